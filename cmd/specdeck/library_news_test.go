package main_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenPagesFollowTheFiles(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	s := p.serve()

	search := s.listenTo("?view=search&q=zebra")
	search("No change or spec")
	source := s.listenTo("?view=source&file=" + url.QueryEscape(proposalFile))
	source("no welcome")
	versions := s.listenTo("?view=versions&id=greet")
	versions(`id="versions"`)
	p.write(proposalFile, p.read(proposalFile)+"\nA zebra waits outside.\n")
	search("proposal.md:")
	source("A zebra waits outside.")
	versions("zebra")

	templates := s.listenTo("?view=templates&q=greeting")
	templates(`id="list"`)
	p.write("openspec/templates/greeting/proposal.md", "## Why\n")
	templates("/templates/greeting")

	compare := s.listenTo("?view=compare&id=greet&with=wave")
	compare(`id="overlaps"`)
	must(t, os.RemoveAll(filepath.Join(p.dir, changesFolder, "wave")))
	compare("This page is out of date")
}

func TestABranchThatWasMergedByHandIsToldApart(t *testing.T) {
	for _, how := range []string{"--no-ff", "--squash"} {
		t.Run(how, func(t *testing.T) {
			p := newProject(t)
			p.expect(0, "queue", "greet", "--pause", "never", "--wait")
			s := p.serve()
			contains(t, s.wordsAt("/"), "Ready to land")
			lacks(t, p.expect(0, "status")+p.expect(0, "queue", "list"), "has since")
			contains(t, s.wordsAt("/search?q=visitors"), "Changes 1", "Archive 0", "proposal.md:")
			p.git("merge", "--quiet", how, "greet")
			contains(t, s.wordsAt("/"), "Merged by hand", "discard its worktree")
			contains(t, p.expect(0, "ready"), "has its archive already")
			contains(t, s.wordsAt("/search?q=visitors"), "Changes 0", "Archive 1")
			for _, said := range []string{p.expect(0, "status"), p.expect(0, "queue", "list"), s.wordsAt("/runs")} {
				contains(t, said, "Its archive has since reached main")
			}
			p.git("switch", "--quiet", "-c", "trial")
			lacks(t, p.expect(0, "ready"), "has its archive already")
			lacks(t, p.expect(0, "status"), "has since")
		})
	}
}

func TestARunSaysWhenItsWorktreeWasRemovedWithGit(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "greet", "--pause", "never", "--wait")
	run := p.ended("completed")
	p.git("worktree", "remove", p.tree("greet").dir)
	p.git("branch", "--quiet", "-D", "greet")
	s := p.serve()
	for _, said := range []string{p.expect(0, "status"), p.expect(0, "queue", "list"), s.wordsAt("/runs"), s.wordsAt("/runs/" + run.InstanceID)} {
		contains(t, said, "Its worktree is no longer at "+p.tree("greet").dir)
	}
}

func TestANewChangeUnderAFiledNameIsNoLeftover(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "blocked_by: [greet]\n")
	p.expect(0, "reject", "greet", "--reason", "Not yet")
	contains(t, p.expect(0, "ready"), "was rejected")
	p.expect(0, "new", "greet")
	contains(t, p.expect(0, "ready"), "waits for greet to land")
	s := p.serve()
	lacks(t, s.wordsAt("/changes/greet")+s.wordsAt("/changes"), "Delete it", "Left behind")
}

func TestAnUnresolvedConflictHoldsTheArchive(t *testing.T) {
	const conflict = "<<<<<<< HEAD\r\nOne way.\r\n=======\r\nAnother.\r\n>>>>>>> other\r\n"
	for _, file := range []string{changesFolder + "longer/tasks.md", "openspec/specs/desk/loans/spec.md"} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			p := newProject(t).withLoans()
			whole := p.read(file)
			p.write(file, "```\n"+conflict+"```\n"+whole)
			p.expect(0, "archive", "longer", "--allow-open-tasks", "--dry-run")
			p.write(file, conflict+whole)
			contains(t, p.expect(1, "archive", "longer", "--allow-open-tasks"), file+":1", "unresolved merge conflict")
			if filepath.Base(file) == "spec.md" {
				contains(t, p.serve().wordsAt("/specs/desk/loans"), "unresolved merge conflict at line 1")
			}
		})
	}
}

func TestConflictMarksInAMainSpecAreLeftToAPerson(t *testing.T) {
	coupons := func(t *testing.T) (p *project, spoil func()) {
		t.Helper()
		p = newProject(t).withCart()
		p.cartChange("greet", "ADDED", requirement("Coupon", "take a coupon"))
		p.commit("Propose coupons")
		return p, func() {
			p.write(cartSpec, strings.Replace(p.read(cartSpec), "Hold what", "<<<<<<< HEAD\nA.\n=======\nB.\n>>>>>>> other\nHold what", 1))
			p.commit("Merge badly")
		}
	}
	t.Run("by a chain", func(t *testing.T) {
		p, spoil := coupons(t)
		spoil()
		said := p.expect(1, "run", "greet", "--pause", "never")
		contains(t, said, "unresolved merge conflict")
		lacks(t, said, "--stage propose")
	})
	t.Run("by a landing", func(t *testing.T) {
		p, spoil := coupons(t)
		p.finish("greet")
		spoil()
		contains(t, p.expect(1, "land", "greet"), "unresolved merge conflict")
		lacks(t, p.read(cartSpec), "Coupon")
	})
}

func TestTheGateCallsAValidChangeWithOpenTasksUnfinished(t *testing.T) {
	said := newProject(t).expect(1, "validate", "--change", "greet", "--format", "text")
	contains(t, said, "greet: UNFINISHED", "OPEN 1.1")
	lacks(t, said, "NOT VALID")
}
