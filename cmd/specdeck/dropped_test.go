package main_test

import (
	"strings"
	"testing"
)

func (p *project) withSecondInConflict() *project {
	p.addChange("first", "")
	p.addChange("second", "")
	p.landInConflict()
	return p
}

func (p *project) droppedOnMain(change string) *project {
	p.git("rm", "--quiet", "-r", changesFolder+change)
	p.git("commit", "--quiet", "--message", "Drop it")
	return p
}

func TestADeletionOnTheBaseIsNamedBeforeMoreIsPaidFor(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "deleted")
	p.droppedOnMain("greet")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "deleted on main since it began, which will hold its landing", "specdeck worktree remove greet --discard")
}

func TestADeletionHoldsALandingThoughTheBaseHasBeenBroughtIn(t *testing.T) {
	p := newProject(t).withSecondInConflict().droppedOnMain("second")
	contains(t, p.expect(1, "run", "second", "--pause", "never", "--land"), "which will hold its landing", "make sure that it is still wanted")
	contains(t, p.expect(0, "land", "second"), "this start goes on all the same", "landed on main")
}

func TestAChangeThatWasDeletedLandsOnceTheOldCommitsArePruned(t *testing.T) {
	p := newProject(t).withSecondInConflict().droppedOnMain("second")
	p.expect(1, "run", "second", "--pause", "never", "--land")
	p.git("reset", "--quiet", "--soft", strings.TrimSpace(p.git("commit-tree", "-m", "All in one", "main^{tree}")))
	p.tree("second").git("reset", "--quiet", "--soft", "main")
	p.tree("second").commit("Second")
	p.git("reflog", "expire", "--expire=now", "--all")
	p.git("gc", "--quiet", "--prune=now")
	contains(t, p.expect(0, "land", "second"), "this start goes on all the same", "landed on main")
}

func TestAChangeThatTheBaseHasRejectedIsNotReopened(t *testing.T) {
	p := newProject(t).withSecondInConflict()
	p.moveChange("second", "archive/2020-01-01-second")
	p.commit("Turn it down")
	before := p.head("second")
	contains(t, p.expect(2, "run", "second", "--pause", "never", "--land"), "in its archive already")
	equal(t, "its branch", p.head("second"), before)
	contains(t, p.expect(1, "land", "second"), "in its archive already")
}

func TestAnEarlierChangeOfItsNameMakesNoRejectionOfADeletion(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"archive/2020-01-01-second/proposal.md", "## Why\n\nIt was needed then.\n")
	p.withSecondInConflict().droppedOnMain("second")
	contains(t, p.expect(1, "run", "second", "--pause", "never", "--land"), "make sure that it is still wanted")
	contains(t, p.expect(0, "land", "second"), "landed on main")
}

func TestADeletionIsNotNamedOnceTheBranchHasBeenMerged(t *testing.T) {
	p := newProject(t).withSecondInConflict().droppedOnMain("second")
	p.expect(1, "run", "second", "--pause", "never", "--land")
	p.git("merge", "--quiet", "--ff-only", p.head("second"))
	lacks(t, p.expect(0, "run", "second", "--pause", "never", "--land"), "has been deleted")
}

func TestAReopeningWhoseBaseIsGoneSaysSoOnce(t *testing.T) {
	p := newProject(t).withSecondInConflict()
	p.git("branch", "--move", "main", "trunk")
	equal(t, "mentions", strings.Count(p.expect(2, "run", "second", "--pause", "never"), "is gone"), 1)
}

func TestARejectionDoesNotComeInWithAChangeThatWasAwaited(t *testing.T) {
	p := newProject(t)
	id := p.runUntilItAwaitsFirst()
	p.moveChange("greet", "archive/2020-01-01-greet")
	p.commit("Turn it down")
	p.expect(0, "run", "first", "--land", "--pause", "never")
	contains(t, p.expect(0, "logs", id, "--follow"), "in its archive already")
}
