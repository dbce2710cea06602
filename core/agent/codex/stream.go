package codex

import (
	"cmp"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
	"specdeck/core/usage"
)

type event struct {
	Type     string
	ThreadID string `json:"thread_id"`
	Message  string
	Error    struct{ Message string }
	Item     item
	Usage    tokens
}

type item struct {
	structured.ToolInput
	Type, Text, Message, Server, Tool, Status string
	Error                                     struct{ Message string }
	Changes                                   []struct{ Path, Kind string }
}

// tokens counts the cache within input, and reasoning within output.
type tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheWrite int64 `json:"cache_write_input_tokens"`
	CacheRead  int64 `json:"cached_input_tokens"`
}

// record is one line of a rollout file.
type record struct {
	Type    string
	Payload struct {
		ResponseID                string `json:"response_id"`
		Type, Model, Output, Role string
		Content                   []struct{ Text string }
		Usage                     tokens
		Error                     struct{ Message string }
	}
}

type session struct{ *structured.Session }

func (s session) read(line []byte) bool {
	switch e := agent.Decode[event](line); e.Type {
	case "thread.started":
		s.Open(e.ThreadID)
	case "item.started":
		s.Answered()
		switch e.Item.Type {
		case "command_execution":
			s.Use("shell", e.Item.ToolInput)
		case "mcp_tool_call":
			s.Use(e.Item.Server+": "+e.Item.Tool, e.Item.ToolInput)
		}
	case "item.completed":
		return s.readItem(e.Item)
	case "error":
		s.Retrying(0, e.Message)
	case "turn.failed":
		s.Fail(0, e.Error.Message)
	case "turn.completed":
		s.TotalOfConversation(s.In.Model, structured.Uncached(usage.Tokens(e.Usage)))
		s.Finish()
	case "turn.started", "item.updated":
	default:
		return false
	}
	return true
}

func (s session) readItem(i item) bool {
	switch i.Type {
	case "agent_message":
		s.Say(i.Text)
	case "file_change":
		for _, change := range i.Changes {
			s.Use(change.Kind, structured.ToolInput{Path: change.Path})
		}
	case "web_search":
		s.Use(i.Type, i.ToolInput)
	case "error":
		s.Complain(i.Message)
	case "reasoning":
		s.Answered()
	case "command_execution", "mcp_tool_call", "todo_list":
	default:
		return false
	}
	switch i.Status {
	case "failed":
		s.ToolFailed(cmp.Or(i.Error.Message, "The "+i.Type+" failed."))
	case "declined":
		s.Deny("The " + i.Type + " was declined.")
	}
	return true
}

// transcribe also sees the calls that a rule or the sandbox refused, of which the output says nothing.
func transcribe(t *structured.Transcript, r record) {
	switch p := r.Payload; {
	case p.Type == "task_complete":
		t.Ended()
	case r.Type != "response_item":
	case strings.HasSuffix(p.Type, "_call"):
		t.UsedTool()
	case p.Role == "assistant":
		var text strings.Builder
		for _, part := range p.Content {
			text.WriteString(part.Text)
		}
		t.Said(text.String())
	}
}

// ledger also has what the output leaves out: a command that a rule forbids, and a failure that codex-acp
// reports as the message of a turn that went well.
func ledger(s *structured.Session, thread string) structured.Ledger {
	return &structured.Files{Dir: s.Home("CODEX_HOME", ".codex"), Pattern: "sessions/*/*/*/rollout-*-" + thread + ".jsonl", Line: func(line []byte) {
		r := agent.Decode[record](line)
		transcribe(&s.Transcript, r)
		switch {
		case r.Type == "token_usage_record":
			s.Count(structured.Call{ID: r.Payload.ResponseID, Model: r.Payload.Model, Tokens: structured.Uncached(usage.Tokens(r.Payload.Usage))})
		case strings.HasPrefix(r.Payload.Output, "exec_command failed") && strings.Contains(r.Payload.Output, "` rejected: "):
			s.Emit(agent.Event{Kind: agent.UsedTool, Text: "shell"}) // not Use, as this may be read after its last words
			s.Deny(r.Payload.Output)
		case r.Payload.Type == "task_complete" && r.Payload.Error.Message != "":
			s.Fail(0, r.Payload.Error.Message)
		}
	}}
}
