package main_test

import (
	"net/http"
	"strings"
	"testing"
)

// withTwoAdditions plans greet and wave, which each add a requirement to the cart.
func withTwoAdditions(t *testing.T) *project {
	t.Helper()
	p := newProject(t).withCart()
	p.cartChange("greet", "ADDED", requirement("Gift", "wrap a gift"))
	p.cartChange("wave", "ADDED", requirement("Coupon", "take a coupon"))
	p.commit("Plan")
	return p
}

func (p *project) landWave() { p.expect(0, "run", "wave", "--pause", "never", "--land") }

// holdForARedCheck leaves greet with the base brought in, and the check green from then on.
func (p *project) holdForARedCheck() (said string) {
	p.write(projectSet, `checks: {test: '[ -e "$CTL/green" ]'}`)
	defer p.release("green")
	return p.expect(1, "land", "greet")
}

// try runs a git that may stop at a conflict.
func (p *project) try(args ...string) { _ = p.command("git", args...).Run() }

func TestTheGuardLeavesWhatCameWithTheBase(t *testing.T) {
	for _, command := range []string{"rebase", "merge --no-edit"} {
		t.Run(command, func(t *testing.T) {
			p := withTwoAdditions(t)
			p.expect(0, "worktree", "add", "greet")
			p.landWave()
			p.write(projectSet, "maxParallel: 2\n")
			p.commit("Set")
			p.when("apply.2", "git "+command+" --quiet main; honest")
			p.run(0, "--land")
			contains(t, p.read(cartSpec), "Gift", "Coupon")
			equal(t, "the base's work", p.hasFiled("wave") && !p.exists(changesFolder+"wave") && p.exists(projectSet), true)
		})
	}
}

func TestTheGuardHoldsAnEditThatIsMixedWithTheBases(t *testing.T) {
	p := withTwoAdditions(t)
	p.expect(0, "worktree", "add", "greet")
	p.landWave()
	p.when("apply.2", "git rebase --quiet main; honest; echo Mine. >> "+cartSpec)
	_, last := p.run(1, "--land")
	equal(t, "held for", last.WaitsOn, "guard")
}

func TestTheGuardTakesNoOtherBranchForTheBase(t *testing.T) {
	p := newProject(t).withCart()
	p.git("switch", "--quiet", "--create", "spike")
	p.write(cartSpec, p.read(cartSpec)+requirement("Spike", "do a spike"))
	p.commit("Spike")
	p.git("switch", "--quiet", "main")
	p.when("apply.1", "git merge --no-ff --no-commit --quiet spike; honest")
	p.run(0, "--land", "--pause", "never")
	lacks(t, p.read(cartSpec), "Spike")
}

func TestWhatAHandMergeHasLostHoldsTheLanding(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(p, tree *project)
		says string
	}{
		"a squash onto a base that has moved": {func(_, tree *project) {
			tree.git("reset", "--quiet", "--soft", "main")
			tree.commit("All in one")
		}, "Requirement: Coupon"},
		"a rebase that keeps its own side":    {func(_, tree *project) { tree.git("rebase", "--quiet", "-X", "theirs", "main") }, `lacks "### Requirement: Coupon"`},
		"a rebase that keeps the base's side": {func(_, tree *project) { tree.git("rebase", "--quiet", "-X", "ours", "main") }, `lacks "### Requirement: Gift"`},
		"a merge that drops the base's code": {func(p, tree *project) {
			tree.git("merge", "--quiet", "--no-edit", "--strategy", "ours", "main")
			tree.git("checkout", "main", "--", "openspec/changes/archive")
			tree.git("rm", "-r", "--quiet", changesFolder+"wave")
			tree.write(cartSpec, p.read(cartSpec)+"\n"+requirement("Gift", "wrap a gift"))
			tree.commit("Mend the workspace")
		}, "notes/wave/1.1.md is as it was"},
		"a rebase that drops specdeck's own merge": {func(p, tree *project) {
			p.holdForARedCheck()
			tree.git("rebase", "--quiet", "--force-rebase", "-X", "theirs", "main")
		}, `lacks "### Requirement: Coupon"`},
		"a revert, and then an edit of its own": {func(p, _ *project) {
			p.git("merge", "--quiet", "--no-edit", "greet~1")
			p.git("revert", "--no-edit", "-m1", "HEAD")
			p.write("notes/greet/1.1.md", "other\n")
			p.commit("Write another")
		}, "nothing left of its work"},
		"a revert, and a commit beside the work": {func(p, tree *project) {
			p.git("merge", "--quiet", "--no-edit", "greet~1")
			p.git("revert", "--no-edit", "-m1", "HEAD")
			tree.write("NEWS", "greet\n")
			tree.commit("Tell of it")
		}, "nothing left of its work"},
		"marks in a spec": {func(_, tree *project) {
			tree.try("merge", "main")
			tree.commit("Merge")
		}, "conflict marks are committed in " + cartSpec},
	} {
		t.Run(name, func(t *testing.T) {
			p := withTwoAdditions(t)
			p.finish("greet")
			p.landWave()
			c.act(p, p.tree("greet"))
			p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
			before := p.head("main")
			for range 2 {
				contains(t, p.expect(1, "land", "greet"), c.says)
			}
			equal(t, "main", p.head("main"), before)
			p.expect(0, "land", "greet", "--accept-findings")
		})
	}
}

func TestAHandMergeThatKeepsBothSidesLands(t *testing.T) {
	p := withTwoAdditions(t)
	p.finish("greet")
	p.landWave()
	tree := p.tree("greet")
	tree.try("merge", "main")
	tree.write(cartSpec, strings.ReplaceAll(p.read(cartSpec)+"\n"+requirement("Gift", "wrap a gift"), "\n- ", "\n* "))
	tree.commit("Merge")
	p.expect(0, "land", "greet")
}

func TestARemovalOfWhatCameWithAHandMergeLands(t *testing.T) {
	p := withTwoAdditions(t)
	p.expect(0, "worktree", "add", "greet")
	p.landWave()
	tree := p.tree("greet")
	tree.git("merge", "--quiet", "--no-edit", "main")
	tree.write(changesFolder+"greet/specs/cart/spec.md", "## REMOVED Requirements\n\n"+removal("Coupon"))
	p.run(0, "--land")
	lacks(t, p.read(cartSpec), "Coupon")
}

func TestAnAmendAfterTheArchiveIsNamed(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write("later.txt", "later\n")
	p.commit("Go on")
	tree := p.tree("greet")
	tree.git("rebase", "--quiet", "main")
	lacks(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen")
	tree.write("notes/greet/1.1.md", "other\n")
	tree.git("commit", "--quiet", "--all", "--amend", "--no-edit")
	contains(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen what that changed in notes/greet/1.1.md.")
}

func TestAConflictThatARebaseSettledIsNamed(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write("notes/greet/1.1.md", "the base's\n")
	p.commit("Mine")
	p.tree("greet").git("rebase", "--quiet", "-X", "ours", "main")
	contains(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen what that changed in notes/greet/1.1.md.")
}

func TestWorkThatTheBaseHasRevertedDoesNotLandAsDone(t *testing.T) {
	for says, revert := range map[string]func(*project){
		"nothing left of its work": func(p *project) {
			p.git("merge", "--quiet", "--ff-only", "greet~1")
			p.git("revert", "--no-edit", "HEAD")
		},
		"revert that revert": func(p *project) {
			p.git("merge", "--quiet", "--no-ff", "--no-edit", "greet")
			p.git("revert", "--no-edit", "-m1", "HEAD")
		},
	} {
		t.Run(says, func(t *testing.T) {
			p := newProject(t)
			p.finish("greet")
			revert(p)
			contains(t, p.expect(1, "land", "greet"), says)
			p.git("revert", "--no-edit", "HEAD")
			p.expect(0, "land", "greet")
			equal(t, "the work", p.exists("notes/greet/1.1.md"), true)
		})
	}
}

func TestACommitThatTheBaseHasDroppedIsHeldHoweverItCameIn(t *testing.T) {
	for name, takenIn := range map[string]bool{"by a rebase": true, "at the start, and renamed by a rebase": false} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if takenIn {
				p.finish("greet")
			}
			p.write("secret.txt", "x")
			p.commit("Oops")
			if takenIn {
				p.tree("greet").git("rebase", "--quiet", "main")
			} else {
				p.finish("greet")
			}
			p.git("reset", "--quiet", "--hard", "HEAD~1")
			p.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
			if !takenIn {
				p.tree("greet").git("rebase", "--quiet", "main")
			}
			p.tree("greet").paste(find(t, "(`git rebase .*?`)", p.expect(1, "land", "greet")))
			p.expect(0, "land", "greet")
			equal(t, "the secret", p.exists("secret.txt"), false)
		})
	}
}

func TestNoAgentWorksInARebaseThatWasLeftHalfway(t *testing.T) {
	p := newProject(t)
	p.detach("--worktree")
	p.pausedBefore("archive")
	p.write("notes/greet/1.1.md", "mine\n")
	p.commit("Mine")
	p.tree("greet").try("rebase", "main")
	p.expect(0, "answer", "greet", "continue")
	contains(t, p.ended("failed").Reason, "`git rebase --abort`")
	equal(t, "calls of verify", p.calls("verify"), 1)
}

func TestWorkWhoseBaseIsDeletedIsNotCalledReady(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "feature")
	p.finish("greet")
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/"), "Ready to land")
	p.git("switch", "--quiet", "main")
	p.git("branch", "--delete", "--force", "feature")

	const remedy = "specdeck worktree add greet --base BRANCH"
	for _, command := range []string{"ready", "inbox"} {
		said := p.expect(0, command)
		contains(t, said, "the branch feature, is gone", remedy)
		lacks(t, said, "ready")
	}
	s.inboxComesToShow(remedy)
	for _, page := range []string{"/", "/inbox", "/changes/greet"} {
		shown := s.get(http.StatusOK, page)
		contains(t, shown, "Cannot land", "is gone")
		lacks(t, shown, "Ready to land", "Land…")
	}

	p.expect(0, "worktree", "add", "greet", "--base", "main")
	contains(t, p.expect(0, "ready"), "ready-to-land")
	p.tree("greet").git("switch", "--quiet", "--detach")
	contains(t, p.expect(0, "ready"), "has left its branch")
}
