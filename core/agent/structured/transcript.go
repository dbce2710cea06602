package structured

import "strings"

// Transcript follows a conversation in the vendor's ledger. That has tool calls which the output leaves out,
// and tells the agent's own words from a subagent's.
type Transcript struct {
	words  string
	wentOn bool
	ended  bool // without this, the ledger may only be behind
}

// Said takes a message of the agent's own.
func (t *Transcript) Said(text string) {
	if strings.TrimSpace(text) != "" {
		*t = Transcript{words: text}
	}
}

// UsedTool takes a tool call of the agent's own.
func (t *Transcript) UsedTool() { t.wentOn, t.ended = true, false }

// Ended takes the end of the agent's turn.
func (t *Transcript) Ended() { t.ended = true }

// heedTranscript has the last say where the agent went on after its last words.
func (s *Session) heedTranscript() {
	if t := s.Transcript; t.ended && t.wentOn {
		s.Message, s.Stale = t.words, true
	}
}
