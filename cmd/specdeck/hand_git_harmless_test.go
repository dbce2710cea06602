package main_test

import (
	"strings"
	"testing"
)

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
	p.tree("greet").git("commit", "--quiet", "--amend", "--message", "Merge it")
	p.expect(0, "land", "greet")
}

func TestWorkThatWasTriedOnTheBaseAndResetLands(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--stage", "apply")
	p.git("merge", "--quiet", "greet")
	p.git("reset", "--quiet", "--hard", "ORIG_HEAD")
	p.run(0, "--land")
}

func TestACommitThatWasMovedFromTheBaseToABranchCanBeAccepted(t *testing.T) {
	p := newProject(t)
	p.write("start.txt", "my start\n")
	p.commit("Begin greet")
	p.git("branch", "greet")
	p.git("reset", "--quiet", "--hard", "HEAD~1")
	p.expect(0, "worktree", "add", "greet", "--branch", "greet")
	p.run(1, "--land") // git cannot tell that from a purge
	p.expect(0, "land", "greet", "--accept-findings")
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

func TestWhatApplyUndoesAfterACleanMergeLands(t *testing.T) {
	p := newProject(t)
	p.expect(0, "worktree", "add", "greet")
	p.write("shim.txt", "for now\n")
	p.commit("Shim it")
	p.tree("greet").git("rebase", "--quiet", "main")
	p.when("apply", "honest; rm shim.txt")
	p.run(0, "--land")
	equal(t, "the shim", p.exists("shim.txt"), false)
}

func TestACopyThatAMergeBringsBackIsNotWorkedOnAgain(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.finish("wave")
	p.commit("Plan it")
	tree := p.tree("wave")
	tree.git("merge", "--quiet", "--no-edit", "main")
	tree.paste(find(t, "(`git rm .*?`)", p.expect(2, "run", "wave")))
	tree.commit("Drop the copy")
	p.expect(0, "land", "wave")
	equal(t, "the copy", p.exists(changesFolder+"wave"), false)
}

func TestOtherBulletsOnTheBaseHoldNoRemoval(t *testing.T) {
	p := newProject(t).withCart()
	p.write(cartSpec, p.read(cartSpec)+"\n"+requirement("Coupon", "take a coupon"))
	p.write(changesFolder+"greet/specs/cart/spec.md", "## REMOVED Requirements\n\n"+removal("Coupon"))
	p.commit("Plan")
	p.finish("greet")
	p.write(cartSpec, strings.ReplaceAll(p.read(cartSpec), "\n- ", "\n* "))
	p.commit("Format")
	p.expect(0, "land", "greet")
	lacks(t, p.read(cartSpec), "Coupon")
}

func TestACommitDuringVerifyIsPutToAPerson(t *testing.T) {
	p := newProject(t)
	p.when("verify.1", "echo mine > mine.txt; git add mine.txt; git commit -qm Mine; honest")
	_, last := p.run(1, "--land", "--pause", "never")
	equal(t, "held for", last.WaitsOn, "guard")
	p.expect(0, "decide", "H1", "keep")
	p.run(0, "--land")
	equal(t, "the commit's file", p.exists("mine.txt"), true)
}

func TestWorkThatTheBaseHasTakenAsAHotfixLands(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "1\n2\n3\n4\n5\n6\n")
	p.commit("Count")
	p.when("apply", "honest; rm -r notes; echo fix >> app.txt")
	p.finish("greet")
	p.git("checkout", "greet", "--", "app.txt")
	p.commit("Fix it now")
	p.write("app.txt", "0\n"+p.read("app.txt"))
	p.commit("Count from zero")
	p.expect(0, "land", "greet")
}
