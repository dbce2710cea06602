package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// imitate puts a shell script on the PATH in place of a vendor's CLI, to print what the pinned one never does.
func (p *project) imitate(program, script string) {
	p.imitateTalk(program, "cat > /dev/null\n"+script)
}

// imitateTalk leaves the script its standard input.
func (p *project) imitateTalk(program, script string) {
	p.configure("")
	path := filepath.Join(p.path, program)
	writeFile(p.t, path, "#!/bin/sh\n"+script)
	must(p.t, os.Chmod(path, 0o755))
}

func TestAUsageFileOfAnotherShapeIsSaidToBlindTheCeiling(t *testing.T) {
	for name, file := range map[string]string{
		"missing": "",
		"changed": `{"type":"token_usage_record","payload":{"usage":{"in":900,"out":900}}}` + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if file != "" {
				writeFile(t, filepath.Join(p.home, ".codex/sessions/2026/01/01/rollout-x-one.jsonl"), file)
			}
			p.imitate("codex", `cat <<'END'
{"type":"thread.started","thread_id":"one"}
{"type":"novelty"}
plain words
{"type":"item.completed","item":{"type":"agent_message","text":"~~~json\n{\"verdict\":\"ready\"}\n~~~"}}
{"type":"turn.completed","usage":{"input_tokens":70,"cached_input_tokens":50,"output_tokens":5}}
END`)
			p.write(globalSet, `{"budget": {"maxTokens": 1000}}`)
			contains(t, p.expect(0, "run", "greet", "--stage", "review"), "gone blind", `{"type":"novelty"}`, "plain words")
			contains(t, p.expect(0, "status")+p.audit("ceiling-blind")[0].Detail, "  The agent codex-cli reports no usage")
			contains(t, p.serve().get(http.StatusOK, "/"), "gone blind")
			used := p.ended("completed").Usage
			equal(t, "the closing total", [3]int64{used.InputTokens, used.CacheReadInputTokens, used.OutputTokens}, [3]int64{20, 50, 5})
		})
	}
}

func TestAFailureThatExitsZeroStillFails(t *testing.T) {
	for name, c := range map[string]struct{ program, output, says string }{
		"a refused login": {"copilot", `{"type":"session.error","data":{"statusCode":401,"message":"no"}}` + "\n" + `{"type":"result","exitCode":0}`, "copilot login"},
		"work cut short":  {"opencode", `{"type":"step_finish","part":{"reason":"tool-calls"}}`, "opencode-cli exited with code 0"},
		"a step in error": {"opencode", `{"type":"step_finish","part":{"reason":"error"}}`, "it stopped early, with the reason error"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.imitate(c.program, "cat <<'END'\n"+c.output+"\nEND")
			_, last := p.run(1)
			equal(t, "ending", last.Kind, "failed")
			contains(t, last.Reason, c.says)
		})
	}
}

func TestARequestThatClaudeWithdrawsGivesWayToItsNext(t *testing.T) {
	p := newProject(t)
	p.imitateTalk("claude", `read -r prompt
ask() { echo '{"type":"control_request","request_id":"'$1'","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{"command":"'$1'"}}}'; }
ask first
while [ ! -e "$CTL/seen" ]; do sleep 0.02; done
echo '{"type":"control_cancel_request","request_id":"first"}'
ask second
read -r reply; echo "$reply" > "$CTL/heard"`)
	id := p.detach("--stage", "apply", "--agent", "claude-cli-acp")
	first := p.asked(report{})
	p.release("seen")
	equal(t, "the open request", p.asked(first).Waiting.Detail, "second")
	p.expect(0, "answer", id, "allow")
	p.ended("failed")
	contains(t, p.heard(), `"request_id":"second"`, `"allow"`)
}

func TestOpencodeIsNotMadeToAskOverRulesThatCannotBeRead(t *testing.T) {
	p := newProject(t)
	p.imitate("opencode", "echo no such command >&2; exit 1")
	p.detach("--stage", "apply", "--agent", "opencode-cli-acp")
	contains(t, p.ended("failed").Reason, "without losing your own rules", "no such command")
}
