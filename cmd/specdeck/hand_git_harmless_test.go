package main_test

import "testing"

func TestAHarmlessRebaseIsNotBlamedForALaterMerge(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.git("add", "--all")
	p.git("rm", "-rfq", changesFolder+"wave/specs")
	p.write(changesFolder+"wave/specs/greet/spec.md", "## Purpose\n\nWave at every visitor who comes by, so that they know that they are seen.\n\n## ADDED Requirements\n\n"+requirement("Wave", "wave"))
	p.commit("Plan")
	p.finish("greet")
	p.write("later.txt", "later\n")
	p.commit("Go on")
	p.tree("greet").git("rebase", "--quiet", "main")
	p.landWave()
	contains(t, p.holdForARedCheck(), "keeps the Purpose")
	p.expect(0, "land", "greet")
}

func TestWorkThatWasTriedOnTheBaseAndResetLands(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--stage", "apply")
	p.git("merge", "--quiet", "greet")
	p.git("reset", "--quiet", "--hard", "ORIG_HEAD")
	p.run(0, "--land")
}

func TestACommitThatWasMovedFromTheBaseToABranchLands(t *testing.T) {
	p := newProject(t)
	p.write("start.txt", "my start\n")
	p.commit("Begin greet")
	p.git("branch", "greet")
	p.git("reset", "--quiet", "--hard", "HEAD~1")
	p.expect(0, "worktree", "add", "greet", "--branch", "greet")
	p.run(0, "--land")
	equal(t, "the start", p.exists("start.txt"), true)
}

func TestACommittedCopyIsNotTakenForARevert(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.finish("wave")
	p.git("merge", "--quiet", "wave")
	p.commit("Take all")
	p.expect(0, "land", "wave")
}

func TestWorkInFilesThatTheBaseHasMovedLands(t *testing.T) {
	p := newProject(t)
	p.write("old.txt", "1\n2\n3\n4\n5\n6\n")
	p.commit("Count")
	p.when("apply", "honest; rm -r notes; echo 7 >> old.txt")
	p.finish("greet")
	p.git("mv", "old.txt", "new.txt")
	p.commit("Move it")
	p.expect(0, "land", "greet")
	contains(t, p.read("new.txt"), "7")
}
