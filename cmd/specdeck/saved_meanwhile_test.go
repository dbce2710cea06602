package main_test

import (
	"net/http"
	"testing"
)

func (s *server) set(page string, fields ...string) {
	s.t.Helper()
	s.form(page, "settings").fill(fields...).save(http.StatusOK)
}

func TestAPassDoesNotCountUnderOtherGates(t *testing.T) {
	for name, settings := range map[string]string{"a check": "checks: {test: 'true'}\n", "a thorough review": "review: thorough\n"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.detach("--worktree")
			p.pausedBefore("archive")
			p.expect(0, "stop", "greet", "--reason", "later")
			p.ended("cancelled")
			p.write(projectSet, "maxParallel: 2\n")
			contains(t, p.expect(0, "run", "greet", "--dry-run"), "Enters at archive")
			p.write(projectSet, settings)
			stages, _ := p.run(0)
			equal(t, "stages", stages, "verify archive")
		})
	}
}

func TestACheckThatIsSavedAtACheckpointIsNotPassedOverInSilence(t *testing.T) {
	p := newProject(t)
	id := p.detach("--worktree")
	p.pausedBefore("archive")
	p.write(projectSet, "checks: {test: 'false'}\n")
	p.expect(0, "answer", id, "continue")
	contains(t, p.expect(0, "logs", id, "--follow"), "keeps those that its preflight listed")
}

func TestACeilingThatIsSavedVoidsNoPassAndOutlastsARollback(t *testing.T) {
	p := newProject(t)
	p.when("verify", "await go; honest")
	id := p.detach("--pause", "never")
	p.awaiting("go")
	p.serve().set("/settings", "timeout.maxRunSeconds", "500")
	p.release("go")
	p.ended("completed")
	equal(t, "stages", p.stages(id), "review apply verify archive")
	contains(t, p.expect(0, "rollback", id, "--to", "apply", "--yes"), "settings that you saved stay")
	contains(t, p.read(globalSet), "500")
	equal(t, "ticks", p.ticks(), 0)
}

func TestTheQueueGoesWithoutACeilingThatIsTakenAwayOnThePage(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, anHour)
	p.write(projectSet, "checks: {test: 'true'}\n")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.serve().set("/settings", "timeout.maxRunSeconds", "")
	p.write(projectSet, "")
	p.expect(1, "queue", "resume", "--wait")
	contains(t, p.expect(0, "inbox"), "queued with the check test, which")
}

func TestTheSettingsOfAFinishedBranchAreEditedWhereTheCheckoutLacksTheChange(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.git("rm", "-r", "--quiet", changesFolder+"greet")
	p.serve().set("/settings?change=greet", "timeout.maxRunSeconds", "500")
	p.commit("Tidy")
	contains(t, p.expect(0, "land", "greet"), "500")
	contains(t, p.read(p.filed("harness.json")), "500")
}

func TestATimeCeilingCutsAHookThatHangs(t *testing.T) {
	for hook, activity := range map[string]string{"pre-commit": "Committing, with your hooks", "commit-msg": "Trying your rules for commits"} {
		t.Run(hook, func(t *testing.T) {
			p := newProject(t)
			p.write(globalSet, `{"timeout": {"maxStageSeconds": 15}}`)
			p.script(".git/hooks/"+hook, "sleep 600")
			p.detach("--worktree", "--pause", "never")
			p.until("the hook", func(r report) bool { return r.Activity == activity })
			equal(t, "the ceiling", p.ended("cancelled").Ceiling, "timeout.maxStageSeconds")
			p.script(".git/hooks/"+hook, "true")
			p.run(0, "--land")
		})
	}
}

func TestAWithdrawnExemptionHoldsTheLanding(t *testing.T) {
	const exemptions = "openspec/exemptions.yaml"
	p := newProject(t)
	p.failWithAFinding()
	p.run(1, "--worktree")
	p.expect(0, "decide", "F1", "exempt", "--note", "It has ten rows.")
	p.run(0)
	tree := p.tree("greet")
	tree.replace(exemptions, "It scans the table", "It scans another")
	tree.commit("Think again")
	contains(t, p.expect(1, "land", "greet"), "withdrawn, for F1 (It scans the table)")
	p.onlyItem("withdrawn-exemption")
	stages, _ := p.run(0, "--land")
	equal(t, "stages", stages, "verify archive land")
	contains(t, p.prompt("verify.3"), "F1", "It scans the table")
}

func TestACommitDuringALandingsChecksHoldsIt(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write(projectSet, `checks: {test: '[ -e "$CTL/once" ] || { : > "$CTL/once"; git rm -q notes/greet/1.1.md; git commit -qm Mine; }'}`)
	before := p.head("main")
	contains(t, p.expect(1, "land", "greet"), "its branch was moved", "during the checks")
	equal(t, "main", p.head("main"), before)
	p.expect(0, "land", "greet")
	equal(t, "what that commit took out", p.exists("notes/greet/1.1.md"), false)
}
