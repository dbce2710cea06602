package codex

import (
	"encoding/json"
	"strconv"

	"specdeck/core/agent"
)

// describe words an MCP server's tool, which codex-acp calls a command, and its question. A leave covers no other of either.
func describe(_ string, input json.RawMessage, _ []agent.Edit) (agent.Permission, bool) {
	switch in := agent.Decode[struct {
		Server, Tool, ServerName, Description string
		Arguments                             json.RawMessage
	}](input); {
	case in.Server != "" && in.Tool != "":
		return agent.ToUse(in.Server+": "+in.Tool, string(in.Arguments)), true
	case in.ServerName != "" && in.Description != "":
		return agent.Permission{
			Title: "say yes to a question of " + in.ServerName, Detail: in.Description,
			Class: "repeats of the question " + strconv.Quote(in.Description) + " of " + in.ServerName,
		}, true
	}
	return agent.Permission{}, false
}
