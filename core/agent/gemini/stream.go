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

// leftReadOnly ends such a call, as gemini approves its own plan and all that follows, and has no flag against that.
const leftReadOnly = "it was to read only, and set out to leave its plan mode, which grants it edits and the shell: " +
	"start again, or turn general.plan.enabled off in its settings"

type event struct {
	Type, Role, Content, Status, Message string
	SessionID                            string `json:"session_id"`
	Tool                                 string `json:"tool_name"`
	Parameters                           structured.ToolInput
	Error                                struct{ Type, Message string }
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
	*structured.Session
	complaint string // its latest, which a failed result may not repeat
}

func (s *session) read(line []byte) bool {
	switch e := agent.Decode[event](line); e.Type {
	case "init":
		s.Open(e.SessionID)
	case "message":
		if e.Role == "assistant" {
			s.SayPiece(e.Content)
		}
	case "tool_use":
		if s.Use(e.Tool, e.Parameters); e.Tool == "exit_plan_mode" && s.In.Reach == agent.ReadOnly {
			s.Abort(0, leftReadOnly)
		}
	case "tool_result":
		if e.Error.Type == "tool_not_registered" { // a tool that a policy denies is not offered at all
			s.Deny(e.Error.Message)
		} else {
			s.ToolFailed(e.Error.Message)
		}
	case "error":
		s.complaint = cmp.Or(e.Error.Message, e.Message)
		if s.Complain(s.complaint); strings.HasPrefix(s.complaint, "Loop detected, stopping") { // after which it reports success
			s.Fail(0, structured.StoppedEarly+s.complaint)
		}
	case "result":
		s.readResult(e)
	default:
		return false
	}
	return true
}

func (s *session) readResult(e event) {
	byModel := map[string]usage.Tokens{}
	for model, t := range e.Stats.Models {
		byModel[model] = tokens(t.Input, t.Cached, t.Total)
	}
	if len(byModel) > 0 {
		s.Total(byModel)
	}
	if e.Status == "success" {
		s.Finish()
	} else {
		s.Fail(0, cmp.Or(e.Error.Message, s.complaint, e.Status))
	}
}

func ledger(s *structured.Session, id string) structured.Ledger {
	return &structured.Files{
		Dir:     filepath.Join(s.Home("GEMINI_CLI_HOME", ""), ".gemini"),
		Pattern: "tmp/*/chats/session-*-" + id[:min(len(id), idInName)] + ".jsonl",
		Line: func(line []byte) {
			if r := agent.Decode[record](line); r.ID != "" {
				s.Count(structured.Call{ID: r.ID, Model: r.Model, Tokens: tokens(r.Tokens.Input, r.Tokens.Cached, r.Tokens.Total)})
			}
		},
	}
}
