package structured

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"specdeck/core/agent"
)

const (
	// messageKept is enough for any report, which stands at the end of a message.
	messageKept = 1 << 20
	longestLine = 16 << 10
)

// speech is a message that arrives in pieces.
type speech struct {
	pieces []byte
	unsaid string // the line that is still arriving
}

// Say passes on one whole message of the agent's.
func (s *Session) Say(text string) {
	if strings.TrimSpace(text) != "" {
		s.Message, s.Stale = text, false
		s.sayLines(text)
	}
}

// SayAside passes on a subagent's message, which is not the agent's answer.
func (s *Session) SayAside(text string) { s.sayLines(text) }

// sayLines breaks up a long text, of which a log would keep only the start.
func (s *Session) sayLines(text string) {
	if len(text) <= longestLine {
		s.work(agent.Said, text)
		return
	}
	for line := range strings.SplitSeq(text, "\n") {
		s.work(agent.Said, line)
	}
}

// SayPiece passes on a part of a message, which lasts until EndMessage or a tool call.
func (s *Session) SayPiece(piece string) {
	if s.pieces = append(s.pieces, piece...); len(s.pieces) > 2*messageKept {
		s.pieces = append(s.pieces[:0], s.pieces[len(s.pieces)-messageKept:]...)
	}
	s.unsaid += piece
	if end := strings.LastIndexByte(s.unsaid, '\n'); end >= 0 {
		s.sayLines(s.unsaid[:end])
		s.unsaid = s.unsaid[end+1:]
	}
	if len(s.unsaid) > longestLine {
		s.work(agent.Said, s.unsaid)
		s.unsaid = ""
	}
	s.work(agent.Saying, s.unsaid)
}

// EndMessage closes the message that SayPiece began, if there is one.
func (s *Session) EndMessage() {
	if s.unsaid != "" { // these are old words, and no sign of a new answer
		s.Emit(agent.Event{Kind: agent.Said, Text: s.unsaid})
	}
	if len(bytes.TrimSpace(s.pieces)) > 0 {
		s.Message, s.Stale = string(s.pieces), false
	}
	s.speech = speech{}
}

// Complain passes on a failure that the agent may get over.
func (s *Session) Complain(text string) { s.Emit(agent.Event{Kind: agent.Complaint, Text: text}) }

// Deny passes on that the agent's own rules refused a tool call.
func (s *Session) Deny(why string) { s.Emit(agent.Event{Kind: agent.Denied, Text: why}) }

// ToolInput has the arguments that name a tool's object, under each vendor's spelling.
type ToolInput struct {
	Command     string `json:"command"`
	Pattern     string `json:"pattern"`
	Path        string `json:"path"`
	SnakePath   string `json:"file_path"`
	CamelPath   string `json:"filePath"`
	URL         string `json:"url"`
	Query       string `json:"query"`
	Description string `json:"description"`
}

// Use passes on a tool call.
func (s *Session) Use(tool string, in ToolInput) {
	s.EndMessage()
	s.Stale, s.shortInARow, s.stumbles = true, 0, 0
	path := strings.TrimPrefix(cmp.Or(in.Path, in.SnakePath, in.CamelPath), s.In.Dir+string(filepath.Separator))
	s.work(agent.UsedTool, strings.TrimSpace(tool+" "+cmp.Or(in.Command, in.Pattern, path, in.URL, in.Query, in.Description)))
}

// work emits a sign that the model has answered.
func (s *Session) work(kind agent.EventKind, text string) {
	if text != "" {
		s.forgetTrouble()
		s.Emit(agent.Event{Kind: kind, Text: text})
	}
}
