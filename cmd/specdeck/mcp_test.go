package main_test

import (
	"strings"
	"testing"
)

func TestAnMCPToolThatNobodyCouldApproveCountsAsDenied(t *testing.T) {
	t.Parallel()
	for program, output := range map[string]string{
		"claude": `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"mcp__notes__wipe"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"Claude requested permissions to use mcp__notes__wipe, but you haven't granted it yet."}]}}
{"type":"result","subtype":"success","result":"Done."}`,
		"codex": `{"type":"item.started","item":{"type":"mcp_tool_call","server":"notes","tool":"wipe"}}
{"type":"item.completed","item":{"type":"mcp_tool_call","server":"notes","tool":"wipe","status":"failed","error":{"message":"MCP tool call requires approval, but approval policy is never"}}}
{"type":"turn.completed"}`,
	} {
		t.Run(program, func(t *testing.T) {
			p := newProject(t)
			p.imitate(program, "cat <<'END'\n"+output+"\nEND")
			contains(t, p.expect(1, "run", "greet", "--stage", "apply"), "wipe", "every tool that "+program+"-cli tried", "needs approval")
		})
	}
}

func TestALongCommandThatARuleForbidsCountsAsDenied(t *testing.T) {
	p := newProject(t)
	p.imitate("claude", `cat <<'END'
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash"}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"Permission to use Bash with command `+strings.Repeat(`sed -i s/a/b/ file\n`, 9)+` has been denied."}]}}
{"type":"result","subtype":"success","result":"Done."}
END`)
	contains(t, p.expect(1, "run", "greet", "--stage", "apply"), "every tool that claude-cli tried")
}

func TestAnMCPServerThatClaudeCannotStartIsNamed(t *testing.T) {
	p := newProject(t)
	p.imitate("claude", `echo '{"type":"system","subtype":"init","mcp_servers":[{"name":"notes","status":"failed"},{"name":"docs","status":"connected"}]}'`+"\n"+claudeApproves)
	p.run(0, "--stage", "review")
	contains(t, p.expect(0, "status"), "without its MCP server notes")
	lacks(t, p.expect(0, "status"), "server docs")
}
