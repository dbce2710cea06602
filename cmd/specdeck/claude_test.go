//go:build tools

package main_test

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"specdeck/core/scripted"
	"specdeck/core/usage"
)

const dummyKey = "sk-ant-dummy"

// withClaude gives the project the pinned claude as its only agent, and a scripted model on loopback.
func (p *project) withClaude(script scripted.Script, key string) *scripted.Messages {
	pinned, err := filepath.Abs("../../.tools/node_modules/.bin/claude")
	must(p.t, err)
	p.allow(pinned)
	p.allow("bash")
	p.configure("")
	model := &scripted.Messages{Script: script, Dir: p.dir, Key: dummyKey}
	endpoint := httptest.NewServer(model)
	p.t.Cleanup(endpoint.Close)
	p.extraEnv = []string{
		"ANTHROPIC_BASE_URL=" + endpoint.URL, "ANTHROPIC_API_KEY=" + key, "SHELL=" + filepath.Join(p.path, "bash"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
	}
	return model
}

func TestClaudeTakesAnEmptyFolderToTheArchive(t *testing.T) {
	p := newProject(t)
	model := p.withClaude(scripted.Developer{}.Script, dummyKey)
	must(t, os.Mkdir(filepath.Join(p.dir, "openspec/changes/dark-mode"), 0o755))
	p.write(globalSet, `{"stepAgents": {"apply": {"agent": "claude-cli", "model": "sonnet", "effort": "high", "budget": {"maxCostUsd": 50}}}}`)
	out := p.expect(0, "run", "dark-mode", "--pause", "never")

	equal(t, "stages", p.stages("dark-mode"), "propose review apply verify archive")
	contains(t, out, "--model sonnet --effort high --max-budget-usd 50", "  > Write notes/dark-mode/1.2.md", "[x] 1.2")
	lacks(t, out, `"type":`, "  ! ")
	contains(t, p.read("openspec/specs/dark-mode/spec.md"), "### Requirement: dark-mode works as asked")
	equal(t, "the change is still active", p.exists("openspec/changes/dark-mode"), false)

	used := p.ended("completed").Usage
	recorded := usage.Tokens{Input: used.InputTokens, Output: used.OutputTokens, CacheWrite: used.CacheCreationInputTokens, CacheRead: used.CacheReadInputTokens}
	equal(t, "tokens", recorded, model.Served())
	equal(t, "a cost is reported", used.CostUSD > 0, true)
}

func TestClaudeWithoutALoginFailsWithTheRemedy(t *testing.T) {
	for name, key := range map[string]string{"a wrong key": "sk-ant-wrong", "no key": ""} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.withClaude(scripted.Developer{}.Script, key)
			id := p.detach()
			// Claude's own retries last three minutes, which is longer than this waits.
			contains(t, p.ended("failed").Reason, "is not logged in", "claude auth login")
			equal(t, "stages", p.stages(id), "review")
		})
	}
}

func TestStoppingClaudeEndsItsShellAndKeepsItsCost(t *testing.T) {
	p := newProject(t)
	p.withClaude(func(prompt string) []scripted.Step {
		shell := scripted.Step{Tool: scripted.Shell, Text: `"$HELPER" escape "$CTL/pid.orphan"; echo $$ > "$CTL/pid.shell"; while :; do sleep 1; done`}
		return slices.Insert(scripted.Developer{}.Script(prompt), 0, shell)
	}, dummyKey)
	id := p.detach()
	equal(t, "the shell lives at first", alive(p.pid("shell")), true)
	p.until("the command to show", func(r report) bool { return strings.HasPrefix(r.Activity, "Bash ") })
	p.expect(0, "stop", id, "--now", "--reason", "it hangs")

	end := p.ended("cancelled")
	equal(t, "the shell is alive", alive(p.pid("shell")), false)
	equal(t, "the orphan is alive", alive(p.pid("orphan")), false)
	equal(t, "a cost is reported", end.Usage != nil && end.Usage.CostUSD > 0, true)
}
