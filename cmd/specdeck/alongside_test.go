package main_test

import (
	"fmt"
	"net/http"
	"testing"
)

// applyAlone takes greet as far as verify.
func (p *project) applyAlone(args ...string) {
	p.run(0, append(args, "--stage", "review")...)
	p.run(0, append(args, "--stage", "apply")...)
}

func TestWorkThatAWorktreesBaseHasAlreadyIsNamedToTheReviewer(t *testing.T) {
	p := newProject(t)
	p.applyAlone()
	p.commit("So far")
	p.run(0, "--worktree")
	followOneAnother(t, p.prompt("verify.1"), "its base has that already", "notes/greet/1.1.md", "notes/greet/1.3.md")
}

func TestAWorktreeDoesNotTakeTheTicksWithoutTheWork(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "feature")
	p.applyAlone()
	p.commit("So far")
	contains(t, p.expect(2, "run", "greet", "--pause", "never", "--base", "main"), "its ticks without your checkout's commits")
	p.git("rm", "--quiet", "-r", "notes")
	p.commit("Lose it")
	contains(t, p.finish("greet"), "has no diff to go by")
	contains(t, p.prompt("verify.1"), "A task whose work is not there has failed.")
}

func TestOtherWorkInTheCheckoutDoesNotCrowdOutTheChanges(t *testing.T) {
	p := newProject(t)
	p.applyAlone()
	for i := range 310 {
		p.write(fmt.Sprintf("a/%03d.txt", i), "pulled\n")
	}
	p.run(0)
	followOneAnother(t, p.prompt("verify.1"), "+++ b/notes/greet/1.3.md", "+++ b/a/000.txt", "The implementer did not edit these", "- a/000.txt")
}

func TestAnExemptionThatTheBaseWithdrawsExcusesNothingOnABranch(t *testing.T) {
	p := newProject(t)
	p.write(exemptions, "- {rule: slow, file: find.go, severity: high, reason: It is small., author: first user}\n")
	p.commit("Excuse it")
	p.when("verify", `report '{"verdict":"ready","verified_tasks":["1.1","1.2","1.3"],"findings":[{"severity":"high","rule":"slow","file":"find.go","title":"It scans"}]}'`)
	p.applyAlone("--worktree")

	p.git("switch", "--quiet", "--create", "elsewhere")
	p.write(exemptions, "[]\n")
	p.commit("Withdraw it")
	p.run(0, "--stage", "verify")
	p.git("switch", "--quiet", "main")
	p.git("merge", "--quiet", "elsewhere")
	p.run(1, "--stage", "verify")
}

func TestARunSaysThatItKeepsTheChecksThatItListed(t *testing.T) {
	p := newProject(t)
	id := p.detach("--pause", "before-archive")
	first := p.pausedBefore("archive")
	p.write(projectSet, "checks: {lint: 'exit 1'}\n")
	p.expect(0, "answer", id, "continue")
	p.until("the next checkpoint", func(r report) bool { return r.Waiting.Question > first.Waiting.Question })
	contains(t, p.expect(0, "status"), "keeps those that its preflight listed", "stop it and start it again")
}

func TestAnArchiveByHandSaysThatVerifysPassIsVoid(t *testing.T) {
	const void = "as not passed the files as they are now"
	p := newProject(t)
	p.applyAlone("--worktree")
	p.run(0, "--stage", "verify")
	lacks(t, p.expect(0, "archive", "greet", "--dry-run"), void)
	p.tree("greet").write("late.txt", "unseen\n")
	s := p.serve()
	contains(t, s.wordsAt("/changes/greet/archive"), void)
	contains(t, p.expect(0, "archive", "greet"), void)
	contains(t, s.get(http.StatusOK, "/"), `verify<span class="unseen">: skipped`)
	contains(t, p.expect(0, "land", "greet"), "with edits that verify has not passed")
}

func TestAPreflightSaysWhenAChangesSettingsFallBackToItsWorktree(t *testing.T) {
	const fallen = "its harness.json is that of its worktree"
	p := newProject(t)
	p.addChange("draft", "")
	p.write(changesFolder+"draft/harness.json", `{"autonomyLevel": "autonomous"}`)
	p.expect(0, "worktree", "add", "draft")
	lacks(t, p.expect(0, "run", "draft", "--dry-run"), fallen)
	p.git("stash", "--quiet", "--include-untracked")
	contains(t, p.expect(0, "run", "draft", "--dry-run"), fallen)
}

func TestTheSameTaskAddedToBothCopiesLands(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--stage", "review")
	for _, place := range []*project{p, p.tree("greet")} {
		place.write(tasksFile, place.read(tasksFile)+"- [ ] 1.4 Announce it\n")
	}
	p.run(0, "--land")
	equal(t, "status", p.git("status", "--porcelain"), "")
}

func TestARollbackDoesNotReviveARejectedChange(t *testing.T) {
	p := newProject(t)
	p.applyAlone()
	p.expect(0, "reject", "greet", "--reason", "Too loud")
	p.expect(0, "rollback", "greet", "--to", "apply")
	equal(t, "something is left", p.exists("notes") || p.exists(changesFolder+"greet"), false)
}

func TestDiscardedWorkIsNotSaidToBeInTheBase(t *testing.T) {
	p := newProject(t)
	p.write("shop.txt", "open\n")
	p.commit("Open")
	p.when("apply.1", "honest; echo greeting >> shop.txt")
	p.applyAlone("--worktree")
	p.expect(0, "worktree", "remove", "greet", "--discard")
	p.write("shop.txt", "closed\n")
	p.commit("Close")
	p.when("apply.2", "tick 1.1; tick 1.2; tick 1.3")
	p.finish("greet")
	contains(t, p.prompt("verify.1"), "A task whose work is not there has failed.")
	lacks(t, p.prompt("verify.1"), "shop.txt")
}
