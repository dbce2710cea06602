package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

type message struct {
	JSONRPC, Method string
	Params          struct{ Update json.RawMessage }
}

// toolCall is what is known of one use of a tool. Each update, and a permission request, may give only a part of it.
type toolCall struct {
	ToolCallID, Title, Kind, Status string
	RawInput                        json.RawMessage
	RawOutput                       struct{ Message string }
	Content                         []struct {
		Type, Path, OldText, NewText string
		Content                      struct{ Text string }
		Meta                         struct{ Kind string } `json:"_meta"`
	}
	Locations []struct{ Path string }

	words string // what the agent has said of it
	edits []agent.Edit
	hunks bool // the edits are codex's, which names a moved file's source only among the locations
	shown bool
}

func (c *client) read(line []byte) bool {
	switch m := agent.Decode[message](line); {
	case m.JSONRPC == "":
		return false
	case m.Method != sdk.ClientMethodSessionUpdate:
		_, _ = c.forward.Write(append(slices.Clip(line), '\n'))
		_, _ = c.forward.Write([]byte("\n")) // returns once that line is dealt with, so an exit cannot overtake it
	case c.prompted:
		c.readUpdate(m.Params.Update)
	}
	return true
}

func (c *client) readUpdate(raw json.RawMessage) {
	update := agent.Decode[struct {
		SessionUpdate string
		Content       struct{ Text string }
		Cost          struct {
			Amount   float64
			Currency string
		}
	}](raw)
	switch update.SessionUpdate {
	case "agent_message_chunk":
		c.SayPiece(update.Content.Text)
	case "agent_thought_chunk":
		if mark := c.agent.RetryMark; mark != "" && strings.HasPrefix(update.Content.Text, mark) {
			c.Retrying(0, update.Content.Text)
		} else {
			c.Answered()
		}
	case "tool_call":
		c.Answered()
		c.readTool(agent.Decode[toolCall](raw))
	case "tool_call_update":
		c.readTool(agent.Decode[toolCall](raw))
	case "usage_update":
		if update.Cost.Currency == "USD" && c.agent.Ledger == nil {
			c.CostOfConversation(update.Cost.Amount)
		}
	}
}

func (c *client) readTool(update toolCall) {
	call := c.merge(update)
	switch status := sdk.ToolCallStatus(update.Status); status {
	case sdk.ToolCallStatusCompleted, sdk.ToolCallStatusFailed:
		c.show(call)
		delete(c.tools, call.ToolCallID)
		if status == sdk.ToolCallStatusFailed {
			c.ToolFailed(cmp.Or(update.text(), update.RawOutput.Message, call.Title+" failed."))
		}
	default:
		// The first word of a call may come before its input does.
		if status == sdk.ToolCallStatusInProgress || call.input() != (structured.ToolInput{}) {
			c.show(call)
		}
	}
}

func (c *client) merge(update toolCall) *toolCall {
	call := cmp.Or(c.tools[update.ToolCallID], &toolCall{ToolCallID: update.ToolCallID})
	c.tools[update.ToolCallID] = call
	call.Title, call.Kind = cmp.Or(update.Title, call.Title), cmp.Or(update.Kind, call.Kind)
	call.words = cmp.Or(update.text(), call.words)
	if input := string(update.RawInput); input != "" && input != "null" && input != "{}" {
		call.RawInput = update.RawInput
	}
	if len(update.Locations) > 0 {
		call.Locations = update.Locations
	}
	var edits []agent.Edit
	for _, part := range update.Content {
		if part.Type == "diff" {
			edits = append(edits, agent.Edit{Path: part.Path, Old: part.OldText, New: part.NewText, Deletes: part.Meta.Kind == "delete"})
			call.hunks = call.hunks || part.Meta.Kind == "update"
		}
	}
	if edits != nil {
		call.edits = edits
	}
	return call
}

func (c *client) show(call *toolCall) {
	if call.shown {
		return
	}
	call.shown = true
	if in := call.input(); in != (structured.ToolInput{}) && call.Kind != "" && call.Kind != string(sdk.ToolKindOther) {
		c.Use(call.Kind, in)
	} else {
		c.Use(cmp.Or(call.Title, "a tool"), structured.ToolInput{})
	}
}

func (t *toolCall) input() structured.ToolInput {
	if len(t.edits) > 0 && t.Kind != string(sdk.ToolKindExecute) {
		return structured.ToolInput{Path: t.edits[0].Path}
	}
	in := agent.Decode[structured.ToolInput](t.RawInput)
	in.Command = t.command()
	return in
}

func (t *toolCall) text() (text string) {
	for _, part := range t.Content {
		text += part.Content.Text
	}
	return text
}
