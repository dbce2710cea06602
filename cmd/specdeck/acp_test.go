package main_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// acpScript speaks ACP around agentScript, whose scripts gain these words. Their standard output is the protocol.
const acpScript = `
send() { printf '{"jsonrpc":"2.0",%s}\n' "$1"; }
answer() { send "\"id\":$id,\"result\":$1"; }
refuse() { send "\"id\":$id,\"error\":{\"code\":$1,\"message\":\"$2\"}"; }
done_with() { answer "{\"stopReason\":\"end_turn\",\"usage\":${1:-null}}"; }
update() { send "\"method\":\"session/update\",\"params\":{\"update\":{$1}}"; }
costs() { update "\"sessionUpdate\":\"usage_update\",\"cost\":{\"amount\":$1,\"currency\":\"USD\"}"; }
ask() {
  asked=$((asked+1))
  send "\"id\":\"q$asked\",\"method\":\"session/request_permission\",\"params\":{\"toolCall\":{\"toolCallId\":\"$asked\",$1},\"options\":[
    {\"optionId\":\"ever\",\"kind\":\"allow_always\"},{\"optionId\":\"yes\",\"kind\":\"allow_once\"},{\"optionId\":\"no\",\"kind\":\"reject_once\"}]}" | sed 'N;s/\n//'
  read -r reply <&3
  case "$reply" in *'"yes"'*) return 0;; *) return 1;; esac
}
ask_run() { ask "\"kind\":\"execute\",\"rawInput\":{\"command\":\"$1\"}"; }
ask_edit() { ask "\"kind\":\"edit\",\"content\":[{\"type\":\"diff\",\"path\":\"$1\",\"oldText\":\"old\\n\",\"newText\":\"new\\n\"}]"; }
exec 3<&0
while read -r line; do
  printf '%s\n' "$line" >> "$CTL/heard"
  id=$(printf '%s\n' "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\),.*/\1/p')
  case "$line" in
  *'"method":"initialize"'*) answer '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}';;
  *'"method":"session/new"'*) answer '{"sessionId":"s1","configOptions":[{"id":"brain","category":"model"}]}';;
  *'"method":"session/load"'*) if [ -e "$CTL/forgetful" ]; then refuse -32602 "no such session"; else answer '{}'; fi;;
  *'"method":"session/set_config_option"'*) answer '{}';;
  *'"method":"session/prompt"'*) printf '%s\n' "$line" | . "$CTL/agent.sh";;
  esac
done
`

// hugeText sets $huge to 8 MiB of text.
const hugeText = `huge=abcdefgh; while [ ${#huge} -lt 8000000 ]; do huge=$huge$huge; done; `

const tickAndEnd = "tick 1.1; tick 1.2; tick 1.3; done_with"

// acpProject is newProject with an agent that speaks ACP, and does this in apply.
func acpProject(t *testing.T, apply string) *project {
	t.Helper()
	p := newProject(t)
	script := filepath.Join(p.ctl, "acp.sh")
	writeFile(t, script, acpScript)
	p.configure(fmt.Sprintf("agents:\n  asker: {command: [sh, %q], protocol: acp}\n", script))
	p.when("apply", apply)
	return p
}

func (p *project) heard() string { return readFile(p.t, filepath.Join(p.ctl, "heard")) }

func TestAnACPCommandGetsItsModelAndItsUsageIsCounted(t *testing.T) {
	p := acpProject(t, tickAndEnd+` '{"inputTokens":620,"cachedReadTokens":500,"outputTokens":20,"thoughtTokens":10,"totalTokens":650}'`)
	p.run(0, "--stage", "apply", "--model", "big")
	contains(t, p.heard(), `"configId":"brain"`, `"value":"big"`)
	used := p.ended("completed").Usage
	equal(t, "input, output and cache", fmt.Sprint(used.InputTokens, used.OutputTokens, used.CacheReadInputTokens), "120 30 500")
	contains(t, p.expect(0, "logs", "greet"), "150 tokens, cost not reported (plus 500 cache tokens)")
}

func TestAFurtherAttemptResumesTheConversationOrElseStartsAfresh(t *testing.T) {
	for name, forgetful := range map[string]bool{"resumed": false, "forgotten": true} {
		t.Run(name, func(t *testing.T) {
			p := acpProject(t, tickAndEnd+` '{"inputTokens":200,"outputTokens":40}'`)
			p.when("apply.1", `tick 1.1; done_with '{"inputTokens":100,"outputTokens":20}'`)
			if forgetful {
				p.release("forgetful")
			}
			stages, _ := p.run(0, "--stage", "apply")
			equal(t, "stages", stages, "apply apply")
			equal(t, "input, which is the conversation's so far", p.ended("completed").Usage.InputTokens, map[bool]int64{false: 200, true: 300}[forgetful])
			equal(t, "tries to resume", strings.Count(p.heard(), "session/load"), 1)
			equal(t, "the proposal is quoted again", strings.Contains(p.prompt("apply.2"), "Visitors get no welcome"), forgetful)
			equal(t, "it says so", strings.Contains(p.expect(0, "logs", "greet"), "could not be resumed"), forgetful)
		})
	}
}

func TestAnACPCommandsFailuresNameTheirCause(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"login":                        {`refuse -32000 "Authentication required"`, "asker is not logged in"},
		"refusal":                      {`answer '{"stopReason":"max_tokens"}'`, "it stopped early, with the reason max_tokens"},
		"crash":                        {`echo "out of memory" >&2; kill -9 $$`, "out of memory"},
		"a stop that nobody asked for": {`answer '{"stopReason":"cancelled"}'`, "it stopped early, with the reason cancelled"},
		"after another's limit":        {`echo "update check: rate limit exceeded" >&2; sleep 0.2; refuse 400 "prompt is too long"`, "asker ended with an error: prompt is too long"},
		"after another's login":        {`echo "mcp server x: authentication required" >&2; sleep 0.2; refuse -32603 boom`, "asker ended with an error: boom"},
		"a request too long to read":   {hugeText + `ask "\"title\":\"$huge\""`, "a message of more than 4 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			stages, last := acpProject(t, c.script).run(1, "--stage", "apply")
			equal(t, "stages", stages, "apply")
			contains(t, last.Reason, c.want)
		})
	}
}

func TestAnUpdateTooLongToReadDoesNotEndTheTurn(t *testing.T) {
	_, last := acpProject(t, hugeText+`update "\"rawOutput\":\"$huge\""; `+tickAndEnd).run(0, "--stage", "apply")
	equal(t, "ending", last.Kind, "completed")
}

func TestAnACPCommandsCostOutlivesItsFailure(t *testing.T) {
	p := acpProject(t, `costs 5; refuse -32603 boom`)
	p.run(1, "--stage", "apply")
	contains(t, p.expect(0, "spending"), "$5.00")
	equal(t, "it is a floor", p.ended("failed").Usage.Partial, true)
}

func TestCeilingsActOnAnACPCommandAsThePreflightSays(t *testing.T) {
	for _, c := range []struct{ key, script, says string }{
		{"maxStageCostUsd", `costs 101; sleep 600`, "cuts a running stage, if asker reports its cost"},
		{"maxTokens", `tick 1.1; done_with '{"inputTokens":100,"outputTokens":20}'`, "acts only between attempts with asker"},
	} {
		t.Run(c.key, func(t *testing.T) {
			p := acpProject(t, c.script)
			p.write(globalSet, fmt.Sprintf(`{"budget": {%q: 100}}`, c.key))
			contains(t, p.expect(0, "run", "greet", "--dry-run"), c.says)
			_, last := p.run(1, "--stage", "apply")
			equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget."+c.key)
		})
	}
}

func TestDeepSeekIsMarkedAsNeverRun(t *testing.T) {
	p := newProject(t)
	const mark = "never run by specdeck"
	contains(t, p.expect(2, "run", "greet", "--dry-run", "--agent", "deepseek-cli-acp"), mark, "@deepseek-ai/dsh")
	s := p.serve()
	contains(t, s.form("/settings", "settings").offers("stepAgents.apply.agent"), "deepseek-cli-acp, "+mark)
	contains(t, s.get(200, "/changes/greet/start"), "deepseek-cli-acp: DeepSeek Harness, "+mark)
}
