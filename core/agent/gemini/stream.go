package gemini

import (
	"cmp"
	"path/filepath"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
	"specdeck/core/usage"
)

// idInName is how much of a session's id is in its file's name.
const idInName = 8

type event struct {
	Type, Role, Content, Status, Message string
	SessionID                            string `json:"session_id"`
	Tool                                 string `json:"tool_name"`
	Parameters                           structured.ToolInput
	Error                                struct{ Message string }
	Stats                                struct {
		Models map[string]struct {
			Input  int64 `json:"input_tokens"`
			Total  int64 `json:"total_tokens"`
			Cached int64
		}
	}
}

// record is one line of a chat file. A message is written again whenever it changes.
type record struct {
	ID, Model string
	Tokens    struct{ Input, Cached, Total int64 }
}

// tokens takes output from the total, which alone includes thoughts.
func tokens(input, cached, total int64) usage.Tokens {
	if input == 0 || total < input {
		return usage.Tokens{}
	}
	return structured.Uncached(usage.Tokens{Input: input, Output: total - input, CacheRead: cached})
}

type session struct {
	structured.Session
	message strings.Builder
	unsaid  string // the line of message that is still arriving
}

func (s *session) read(line []byte) bool {
	switch e := agent.Decode[event](line); e.Type {
	case "init":
		s.Ledger = structured.Ledger{
			Dir: filepath.Join(s.Home("GEMINI_CLI_HOME", ""), ".gemini"), Line: s.readRecord,
			Pattern: "tmp/*/chats/session-*-" + e.SessionID[:min(len(e.SessionID), idInName)] + ".jsonl",
		}
	case "message":
		if e.Role == "assistant" {
			s.readPiece(e.Content)
		}
	case "tool_use":
		s.endMessage()
		s.Use(e.Tool, e.Parameters)
	case "tool_result", "error":
		s.Complain(cmp.Or(e.Error.Message, e.Message))
	case "result":
		s.readResult(e)
	default:
		return false
	}
	return true
}

func (s *session) readPiece(piece string) {
	s.message.WriteString(piece)
	s.unsaid += piece
	if end := strings.LastIndexByte(s.unsaid, '\n'); end >= 0 {
		s.Emit(agent.Event{Kind: agent.Said, Text: s.unsaid[:end]})
		s.unsaid = s.unsaid[end+1:]
	}
	s.Emit(agent.Event{Kind: agent.Saying, Text: s.unsaid})
}

func (s *session) endMessage() {
	s.Emit(agent.Event{Kind: agent.Said, Text: s.unsaid})
	s.Message, s.unsaid = cmp.Or(s.message.String(), s.Message), ""
	s.message.Reset()
}

func (s *session) readResult(e event) {
	s.endMessage()
	if e.Status != "success" {
		s.Fail(0, cmp.Or(e.Error.Message, e.Status))
		return
	}
	byModel := map[string]usage.Tokens{}
	for model, t := range e.Stats.Models {
		byModel[model] = tokens(t.Input, t.Cached, t.Total)
	}
	s.Total(byModel)
	s.Finish()
}

func (s *session) readRecord(line []byte) {
	if r := agent.Decode[record](line); r.ID != "" {
		s.Count(structured.Call{ID: r.ID, Model: r.Model, Tokens: tokens(r.Tokens.Input, r.Tokens.Cached, r.Tokens.Total)})
	}
}
