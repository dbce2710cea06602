package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	greetProposal = "openspec/changes/greet/proposal.md"
)

func (p *project) preCommit(script string) { p.script(".git/hooks/pre-commit", script) }

func (p *project) replace(name, old, text string) {
	p.t.Helper()
	contains(p.t, p.read(name), old)
	p.write(name, strings.Replace(p.read(name), old, text, 1))
}

// filed finds a file of a change in the archive.
func (p *project) filed(name string) string {
	p.t.Helper()
	found, _ := filepath.Glob(filepath.Join(p.dir, "openspec/changes/archive/*-greet", name))
	if len(found) != 1 {
		p.t.Fatalf("the archive has %v for %s", found, name)
	}
	return strings.TrimPrefix(found[0], p.dir+"/")
}

func TestAWorktreeThatWasKeptHoldsWhatItsBaseHasSinceDropped(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	tree := p.tree("greet")
	tree.write("later.txt", "mine\n")
	tree.commit("Later")
	p.git("worktree", "lock", tree.dir)
	p.expect(0, "land", "greet")
	p.git("worktree", "unlock", tree.dir)
	p.git("reset", "--quiet", "--hard", "main^")
	contains(t, p.expect(1, "worktree", "remove", "greet"), "1 unmerged commit")
}

func TestAKeptWorktreeIsReadyToLandAgainOnceItsLandingIsUndone(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	before := p.head("main")
	p.git("worktree", "lock", p.tree("greet").dir)
	p.expect(0, "land", "greet")
	lacks(t, p.expect(0, "ready", "--json"), "greet")
	p.git("reset", "--quiet", "--hard", before)
	contains(t, p.expect(0, "ready", "--json"), "ready-to-land")
}

func TestALandingEndsWhenAHookKeepsPuttingTheBaseBack(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	before := p.head("main")
	p.script(".git/hooks/post-merge", "git reset --quiet --hard "+before)
	contains(t, p.expect(1, "land", "greet"), "does not stay there", "`git reflog main`")
	equal(t, "main", p.head("main"), before)
	must(t, os.Remove(filepath.Join(p.dir, ".git/hooks/post-merge")))
	contains(t, p.expect(0, "land", "greet"), "Landed on main")
}

func TestWhatHoldsALandingLeavesTheBaseAsItWas(t *testing.T) {
	for name, c := range map[string]struct {
		before, after func(p, tree *project)
		exit          int
		says          string
	}{
		"the base dropped a commit": {
			func(p, _ *project) { p.write("secret.txt", "x"); p.commit("Oops") },
			func(p, _ *project) { p.git("reset", "--quiet", "--hard", "HEAD~1") }, 1, "git rebase --onto main"},
		"the worktree is on another branch": {nil,
			func(_, tree *project) { tree.git("switch", "--quiet", "--create", "experiment") }, 2, "run `git switch greet`"},
		"conflict marks are committed": {nil,
			func(_, tree *project) {
				tree.write("a.txt", "<<<<<<< HEAD\n=======\n>>>>>>> main\n")
				tree.commit("Merge")
			}, 1, "conflict marks are committed in a.txt"},
		"a delta of the copy was deleted": {nil,
			func(p, _ *project) { p.git("rm", "--quiet", greetDelta) }, 1, greetDelta},
		"the copy has a staged text of its own": {nil,
			func(p, _ *project) {
				text := p.read(greetProposal)
				p.write(greetProposal, "only in the index")
				p.git("add", greetProposal)
				p.write(greetProposal, text)
			}, 1, greetProposal},
		"a check edits the text": {
			func(p, _ *project) { p.write("a.txt", "bad\n"); p.commit("Add") },
			func(p, _ *project) { p.write(projectSet, "checks: {test: 'echo good > a.txt'}\n") }, 1, "a.txt"},
		"the checks are on the base alone": {
			func(p, _ *project) {
				p.git("branch", "old")
				p.write(projectSet, "checks: {test: '[ $SPECDECK_STAGE != land ]'}\n")
				p.commit("Check")
			},
			func(p, _ *project) { p.git("switch", "--quiet", "old") }, 1, "it fails test"},
		"an edited copy of an ignored file is now tracked": {
			func(p, _ *project) {
				p.write(".git/info/exclude", ".env\n")
				p.write(".worktreeinclude", ".env\n")
				p.write(".env", "A=1\n")
			},
			func(p, tree *project) {
				tree.write(".env", "A=2\n")
				p.git("add", "--force", ".env")
				p.commit("Track")
			}, 1, "now tracks .env"},
		"a hook refuses the merge": {nil,
			func(p, _ *project) {
				p.write("a.txt", "x")
				p.commit("Add")
				p.script(".git/hooks/pre-merge-commit", "echo more >> a.txt; echo not today; exit 1")
			}, 1, "not today"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if c.before != nil {
				c.before(p, nil)
			}
			p.finish("greet")
			c.after(p, p.tree("greet"))
			before := p.head("main") + p.git("status", "--porcelain")
			for range 2 {
				contains(t, p.expect(c.exit, "land", "greet"), c.says)
			}
			equal(t, "the checkout", p.head("main")+p.git("status", "--porcelain"), before)
		})
	}
}

func TestABaseThatWasOnlyRebasedTakesTheLanding(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "x")
	p.commit("Add")
	p.finish("greet")
	p.git("commit", "--quiet", "--amend", "--message", "Add a")
	p.git("tag", "greet")
	p.expect(0, "land", "greet")
}

func TestAConflictSettledByDroppingTheBasesSideIsVerifiedAgain(t *testing.T) {
	p := newProject(t)
	p.write("logo.bin", "\x00one")
	p.commit("Add")
	p.when("apply.1", `honest; printf '\0theirs' > logo.bin`)
	p.finish("greet")
	p.write("logo.bin", "\x00mine")
	p.commit("Redraw")
	p.expect(1, "land", "greet")
	p.when("apply.2", "echo Done.")
	_, last := p.run(1)
	contains(t, last.Reason, "left the conflicts as they were")
	p.when("apply.3", "git add logo.bin")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "apply verify archive")
}

func TestADeltaEditedAfterTheArchiveIsArchivedAfresh(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	tree := p.tree("greet")
	tree.replace(tree.filed("specs/greet/spec.md"), "greet a visitor", "greet a visitor twice")
	tree.commit("Twice")
	contains(t, p.expect(1, "land", "greet"), "Verify has not seen what was committed after the archive", "was edited after the archive")
	stages, _ := p.run(0, "--land")
	equal(t, "stages", stages, "verify archive land")
	contains(t, p.read("openspec/specs/greet/spec.md"), "greet a visitor twice")
}

func TestAcceptingOneHoldLetsNoOtherThrough(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("no-total", "REMOVED", "### Requirement: Total\n")
	p.write("secret.txt", "x")
	p.git("add", "secret.txt")
	p.git("commit", "--quiet", "--message", "Oops")
	p.finish("no-total")
	tree := p.tree("no-total")
	tree.write("a.txt", "<<<<<<< HEAD\n=======\n>>>>>>> main\n")
	tree.commit("Merge")
	p.git("reset", "--quiet", "--keep", "HEAD~1")
	p.replace(cartSpec, "show a total", "show a total with tax")
	p.git("commit", "--quiet", "--message", "Tax", cartSpec)
	s, before := p.serve(), p.head("main")

	accept := []string{"land", "no-total", "--accept-findings"}
	contains(t, p.expect(1, accept...), "Nothing that could be accepted holds it yet", "would bring that along")
	contains(t, s.get(http.StatusOK, "/"), "stage=land&amp;accept=findings")
	contains(t, s.get(http.StatusOK, "/changes/no-total/start?stage=land&accept=findings"), "You accept this", "dropped-commits", "Accept, and land")
	contains(t, p.expect(1, accept...), "conflict marks are committed in a.txt")
	contains(t, p.expect(1, accept...), "stale-removal")
	equal(t, "main", p.head("main"), before)
	p.expect(0, accept...)
	equal(t, "acceptances", len(p.audit("findings-accepted")), 3)
	lacks(t, p.read(cartSpec), "Total")
}

func TestARemovalDoesNotTakeANewerEditWithIt(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("no-total", "REMOVED", "### Requirement: Total\n")
	p.finish("no-total")
	p.replace(cartSpec, "show a total", "show a total with tax")
	p.commit("Tax")
	contains(t, p.expect(1, "land", "no-total"), "stale-removal")
	p.expect(0, "land", "no-total", "--accept-findings")
	lacks(t, p.read(cartSpec), "Total")
}

func TestAFormattingHookKeepsNoSpecFromLanding(t *testing.T) {
	p := newProject(t).withCart()
	p.preCommit(`sed '/^$/d' ` + cartSpec + ` > "$CTL/spec"; [ "$(cat "$CTL/spec")" = "$(cat ` + cartSpec + `)" ] && exit; mv "$CTL/spec" ` + cartSpec + `; exit 1`)
	for _, name := range []string{"tax", "coupon"} {
		p.cartChange(name, "ADDED", requirement(name, "do its part"))
	}
	p.write(cartSpec, strings.ReplaceAll(p.read(cartSpec), "\n\n", "\n"))
	p.commit("Format")
	p.finish("tax")
	p.finish("coupon")
	p.expect(0, "land", "tax")
	p.expect(0, "land", "coupon")
	contains(t, p.read(cartSpec), "Requirement: tax", "Requirement: coupon")
}

func TestAKilledLandingIsFinishedAndKeepsWhatWasDoneSince(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write("later.txt", "x")
	p.commit("Go on")
	p.script(".git/hooks/pre-merge-commit", `[ -e "$CTL/go" ] && exit; echo $PPID > "$CTL/pid.git"; until [ -e "$CTL/go" ]; do sleep 0.02; done; exit 1`)
	p.expect(0, "land", "greet", "--detach")
	git, run := p.pid("git"), p.status().Reports[0].PID
	must(t, syscall.Kill(run, syscall.SIGKILL))
	p.release("go")
	awaitGone(t, run)
	awaitGone(t, git)
	p.tree("greet").write("fix.txt", "my fix\n")
	p.tree("greet").git("add", "fix.txt")
	ref := find(t, `(refs/specdeck/discarded/[\w-]+)`, p.expect(0, "land", "greet"))
	equal(t, "what is kept", p.git("show", ref+":fix.txt"), "my fix\n")
}

func TestAStopTakesEffectBeforeTheBaseMoves(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	before := p.head("main")
	p.write(projectSet, `checks: {test: 'until [ -e "$CTL/go" ]; do sleep 0.02; done'}`)
	p.expect(0, "land", "greet", "--detach")
	p.until("the check", func(r report) bool { return strings.HasPrefix(r.Activity, "Running the check") })
	p.expect(0, "stop", "greet", "--reason", "not yet")
	p.release("go")
	p.ended("cancelled")
	equal(t, "main", p.head("main"), before)
}

func TestSettingsEditedDuringALandingGoWithIt(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write(projectSet, fmt.Sprintf(`checks: {test: 'echo "{\"maxStageAttempts\": 7}" > "%s"'}`, filepath.Join(p.dir, changeSet)))
	p.expect(0, "land", "greet")
	contains(t, p.read(p.filed("harness.json")), "7")
}

func TestARunSaysThatTheSharedSettingsWereEdited(t *testing.T) {
	p := newProject(t)
	p.when("apply", fmt.Sprintf(`honest; echo '{"maxStageAttempts": 9}' > "%s"`, filepath.Join(p.dir, globalSet)))
	contains(t, p.expect(0, "run", "greet", "--worktree", "--stage", "apply"), "agent-harness.json in your own checkout was edited during apply")
}

func TestAnAgentInAWorktreeCannotOpenItsOwnGitStage(t *testing.T) {
	p := newProject(t)
	p.when("apply", fmt.Sprintf(`honest; echo '%s' > "%s"`, opensGit, filepath.Join(p.dir, changeSet)))
	_, last := p.run(1, "--worktree")
	contains(t, last.Reason, "harness.json in your own checkout was edited during apply")
	contains(t, p.onlyItem("guard").Remedy, "mend it yourself")
	s := p.serve()
	for _, told := range []string{last.Reason, p.expect(0, "inbox"), s.wordsAt("/inbox"), s.wordsAt("/decisions/H1")} {
		contains(t, told, "No snapshot can undo that")
		lacks(t, told, "`undo`", "Undo it")
	}
}

func TestCarriedDocumentsAreNeverLost(t *testing.T) {
	p := newProject(t)
	p.replace(greetProposal, "Greet them.", "Greet them warmly.")
	p.preCommit(`[ -e "$CTL/go" ]`)
	p.expect(2, "worktree", "add", "greet")
	tree := p.tree("greet")
	tree.replace(greetProposal, "warmly", "warmly, mended")
	p.release("go")
	p.expect(0, "worktree", "add", "greet")
	contains(t, p.git("show", "greet:"+greetProposal), "warmly, mended")
	p.git("restore", greetProposal)
	contains(t, p.expect(1, "worktree", "remove", "greet"), "1 unmerged commit")
}

func TestNewerDocumentsAreCarriedToAnOlderBaseAndABorrowedBranchStays(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.git("branch", "mine")
	p.replace(greetProposal, "Greet them.", "Greet them warmly.")
	p.commit("Warmer")
	p.expect(0, "worktree", "add", "greet", "--base", "release", "--branch", "mine")
	contains(t, p.tree("greet").read(greetProposal), "warmly")
	p.run(0, "--land")
	equal(t, "the branch", p.head("mine"), p.head("release"))
}
