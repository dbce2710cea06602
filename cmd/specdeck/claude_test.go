//go:build tools

package main_test

import (
	"os"
	"path/filepath"
	"testing"

	"specdeck/core/scripted"
)

func TestClaudeTakesAnEmptyFolderToTheArchive(t *testing.T) {
	p := newProject(t)
	model := p.with(claudeCLI, scripted.Developer{}.Script, dummyKey)
	must(t, os.Mkdir(filepath.Join(p.dir, "openspec/changes/dark-mode"), 0o755))
	p.write(globalSet, `{"stepAgents": {"apply": {"agent": "claude-cli", "model": "sonnet", "effort": "high", "budget": {"maxCostUsd": 50}}}}`)
	out := p.expect(0, "run", "dark-mode", "--pause", "never")

	equal(t, "stages", p.stages("dark-mode"), "propose review apply verify archive")
	contains(t, out, "--model sonnet --effort high --max-budget-usd 50", "  > Write notes/dark-mode/1.2.md", "[x] 1.2")
	lacks(t, out, `"type":`, "  ! ")
	contains(t, p.read("openspec/specs/dark-mode/spec.md"), "### Requirement: dark-mode works as asked")
	equal(t, "the change is still active", p.exists("openspec/changes/dark-mode"), false)

	end := p.ended("completed")
	equal(t, "tokens", end.tokens(), model.Served())
	equal(t, "a cost is reported", end.Usage.CostUSD > 0, true)
}

func TestFiveClaudesReviewSideBySideAndAreEachCountedOnce(t *testing.T) {
	p := newProject(t)
	model := p.with(claudeCLI, scripted.Developer{}.Script, dummyKey)
	p.write(projectSet, "review: thorough\n")
	p.write(tasksFile, "- [x] 1.1 Write it\n")
	contains(t, p.expect(0, "run", "greet", "--stage", "verify"), "One reviewer each now judges")
	equal(t, "tokens", p.ended("completed").tokens(), model.Served())
	equal(t, "prompts in one conversation", model.LongestConversation(), 1)
}
