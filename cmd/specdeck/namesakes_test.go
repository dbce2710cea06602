package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEarlierChangeOfItsNameDoesNotMakeABranchReadyToLand(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"archive/2024-01-05-greet/proposal.md", "## Why\n\nThe first try.\n")
	p.commit("An earlier one")
	before := p.head("main")
	p.run(0, "--worktree", "--stage", "review")
	there := p.tree("greet")
	there.moveChange("greet", "welcome")
	there.commit("Rename it")
	lacks(t, p.expect(0, "ready"), "ready-to-land")
	contains(t, p.expect(2, "land", "greet"), "its worktree no longer holds it")
	equal(t, "main", p.head("main"), before)

	there.git("revert", "--no-edit", "HEAD")
	p.run(0, "--land")
	equal(t, "it has landed", p.exists("openspec/specs/greet/spec.md"), true)
}

func TestANameThatWasFiledTodayHasAWayOn(t *testing.T) {
	p := newProject(t)
	p.expect(0, "reject", "greet", "--reason", "Too loud")
	p.commit("Reject it")
	contains(t, p.expect(0, "new", "greet"), "only once a day")
	p.addChange("greet", "")
	contains(t, p.expect(1, "run", "greet", "--worktree", "--pause", "never"), "rename that folder in your checkout")

	folder := "archive/" + strings.TrimSpace(p.git("ls-tree", "--name-only", "HEAD:"+changesFolder+"archive"))
	p.git("mv", changesFolder+folder, changesFolder+folder+"-loud")
	p.git("commit", "--quiet", "--message", "Free the name")
	p.tree("greet").git("merge", "--quiet", "--no-edit", "main")
	hook := filepath.Join(p.dir, ".git", "hooks", "pre-commit")
	writeFile(t, hook, "#!/bin/sh\n[ -d openspec/changes/greet ]\n") // so that the archive stays uncommitted
	must(t, os.Chmod(hook, 0o755))
	p.run(1)
	must(t, os.Remove(hook))
	p.run(0, "--land")
	equal(t, "it has landed", p.exists("openspec/specs/greet/spec.md"), true)
}

func TestAnArchivedChangeFollowsTheNamesakeOfItsOwnTime(t *testing.T) {
	p := newProject(t)
	p.addChange("archive/2024-01-05-base", "")
	p.addChange("archive/2024-02-05-child", "follows: [base]\n")
	p.addChange("base", "follows: [child]\n")
	graph := p.serve().wordsAt("/graph")
	lacks(t, graph, "cycle")
	followOneAnother(t, graph, "base ✓ Landed", "child ✓ Landed", "base Draft")
}

func TestARequirementsHistoryIsWholeWithinOneDay(t *testing.T) {
	p := newProject(t)
	for folder, delta := range map[string]string{
		"a-lend":   "## ADDED Requirements\n" + loanRequirement(3),
		"b-raised": "## MODIFIED Requirements\n" + loanRequirement(5),
		"c-last":   "## MODIFIED Requirements\n" + loanRequirement(7),
	} {
		p.write(changesFolder+"archive/2024-01-05-"+folder+"/specs/desk/loans/spec.md", delta)
	}
	p.write("openspec/specs/desk/loans/spec.md", loans(7))
	followOneAnother(t, p.serve().wordsAt("/specs/desk/loans"), "Added by a-lend", "Modified by b-raised", "Modified by c-last")
}
