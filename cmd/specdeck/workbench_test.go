package main_test

import (
	"path/filepath"
	"testing"
)

const deferredRecord = `{"version":1,"history":[{"state":"deferred","reason":"after the sale"}]}`

func TestAWaivedTaskIsNotGivenToApply(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 Port it `check(path-unchanged, notes)`\n  **Waived by the owner:** there is no such system.\n")
	contains(t, p.expect(2, "run", "greet", "--task", "1.4"), "task 1.4 is waived")
	stages, last := p.run(1)
	equal(t, "stages", stages, "review apply verify")
	contains(t, last.Reason, "1.4 (waived)")
	p.expect(0, "close", "greet", "1.4", "--note", "Agreed.")
	stages, _ = p.run(0)
	equal(t, "stages once it is closed", stages, "archive")
}

func TestProposeCannotTradeAPersonsTaskForADeferredOne(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [ ] 1.1 **Human-only.** Sign off\n- [ ] 1.2 Test it\n")
	p.when("propose", `printf -- '- [ ] 1.1 Sign off\n- [ ] 1.2 Test it\n  **Deferred:** later.\n' > "$TASKS"`)
	_, last := p.run(1, "--stage", "propose")
	contains(t, last.Reason, "task 1.1 was deleted or reworded")
}

func TestATickWithNoRecordIsNamedAndCanBeGivenOne(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [x] 1.1 **Human-only.** Look\n")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "fails the merge gate", "specdeck close greet 1.1")
	p.expect(0, "close", "greet", "1.1", "--note", "It looks right.")
	p.gate(0, "--change", "greet")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "merge gate")
	p.expect(1, "close", "greet", "1.1", "--note", "Again.")
}

func TestAChangeThatWasSetAsideIsNeitherArchivableNorMerged(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	for record, said := range map[string]string{deferredRecord: "deferred (after the sale)", "\uFEFF" + deferredRecord + "\r\n": "deferred", `{"history": [`: "cannot be read"} {
		p.write("openspec/changes/greet/workbench-disposition.json", record)
		contains(t, p.expect(0, "validate"), `"archivable": false`, said)
		contains(t, p.expect(1, "validate", "--change", "greet", "--format", "text"), "it was set aside", said)
		contains(t, p.expect(0, "show", "greet"), "CANNOT BE ARCHIVED", said)
		contains(t, p.expect(1, "archive", "greet", "--accept-findings"), said)
		lacks(t, p.expect(2, "run", "greet"), "have an agent")
	}
	p.write("openspec/changes/archive/2026-01-01-wave/workbench-disposition.json", deferredRecord)
	contains(t, p.expect(1, "validate", "--change", "wave"), "it was set aside")
}

func TestAWorktreeOfAChangeThatTheBaseHasArchivedIsNotRun(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	p.expect(0, "archive", "greet")
	p.commit("Archive it")
	p.git("worktree", "add", "--quiet", "-b", "greet", p.tree("greet").dir, "HEAD~")
	contains(t, p.expect(2, "run", "greet"), "in the archive of main already", "worktree remove greet")
	contains(t, p.expect(0, "ready", "--json"), "in the archive of main already")
	equal(t, "agents that were called", p.calls("review"), 0)

	p.expect(0, "worktree", "remove", "greet")
	p.addChange("greet", "")
	p.commit("Use the name again")
	p.expect(0, "worktree", "add", "greet")
	p.expect(0, "run", "greet", "--dry-run")
}

func TestWorkbenchsLogInAWorktreeOutlivesIt(t *testing.T) {
	p := newProject(t)
	p.write(".git/info/exclude", ".openspec-ui/\n")
	p.git("worktree", "add", "--quiet", "-b", "greet", p.tree("greet").dir)
	p.tree("greet").write(".openspec-ui/audit.jsonl", workbenchLog)
	contains(t, p.expect(2, "move", "worktree", "greet"), "git worktree move")
	offered := find(t, "log there is kept: (`.*?`)", p.expect(0, "worktree", "remove", "greet"))
	lacks(t, p.expect(0, "spending"), "$")
	p.paste(offered)
	contains(t, p.expect(0, "spending"), "$1.75")
	p.expect(0, "audit", "--verify")
}

func TestAnImportKeepsWhatWasSaidAndDecided(t *testing.T) {
	p := newProject(t)
	log := filepath.Join(p.ctl, "audit.jsonl")
	writeFile(t, log, `{"runId":"r","agent":"chain","outcome":"cancelled","timestamp":"2025-03-01T12:00:00Z","stopRequest":{"reason": "too dear"}}
{"runId":"r","agent":"codex-cli","outcome":"completed","timestamp":"2025-03-01T12:00:01Z","reviewVerdict":"changes-needed","checksFailed":2,"operatorQuestion":null}
{"runId":"r","agent":"chain","outcome":"message","timestamp":"2025-03-01T12:00:02Z","message":{"text":"use the old port"}}
`)
	contains(t, p.expect(0, "audit", "--import", log), "Added 3")
	details := p.expect(0, "audit", "--json")
	contains(t, details, "too dear", `completed; verdict: changes-needed; failed checks: 2"`, "use the old port")
}

func TestCopilotIsGivenItsCapInCredits(t *testing.T) {
	p := newProject(t)
	p.standIn("copilot", "exit 1")
	entry := func(agent, credits string) {
		p.write(globalSet, `{"stepAgents": {"apply": {"agent": "`+agent+`", "budget": {"maxAiCredits": `+credits+`}}}}`)
	}
	entry("copilot-cli", "45")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "--max-ai-credits 45")
	entry("copilot-cli", "29")
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "under 30")
	entry("script", "45")
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "takes no budget.maxAiCredits")
}
