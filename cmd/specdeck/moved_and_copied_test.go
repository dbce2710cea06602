package main_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func (p *project) copied() *project {
	twin := p.beside("twin")
	must(p.t, os.CopyFS(twin.dir, os.DirFS(p.dir)))
	return twin
}

func TestACopyOfARepositoryLeavesTheOriginalsWorktreesAlone(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	twin := p.copied()
	twin.write(projectSet, "setup: ': > from-twin'")
	record := filepath.Join(twin.dir, ".git", "worktrees", "greet")
	contains(t, twin.expect(2, "land", "greet"), "is a copy of", record)
	contains(t, twin.expect(2, "worktree", "add", "greet"), "is a copy of")
	contains(t, twin.expect(1, "doctor"), "is a copy of")
	contains(t, twin.expect(0, "ready"), "is a copy of")
	twin.expect(2, "worktree", "remove", "greet", "--discard")
	twin.expect(1, "rollback", "greet", "--to", "apply", "--yes")
	equal(t, "edits in the original's worktree", p.tree("greet").git("status", "--short"), "")
	must(t, os.Remove(filepath.Join(twin.dir, projectSet)))
	must(t, os.RemoveAll(record))
	twin.expect(0, "worktree", "add", "greet")
	twin.expect(0, "land", "greet")
	p.expect(0, "land", "greet")
}

func TestAWorktreeThatMovedWithItsRepositoryIsFoundAgain(t *testing.T) {
	p := newProject(t)
	p.expect(0, "worktree", "add", "greet")
	p.tree("greet").write("partial.txt", "Half done\n")
	from, to := filepath.Dir(p.dir), filepath.Join(filepath.Dir(p.dir), "moved")
	must(t, os.Mkdir(to, 0o755))
	for _, folder := range []string{filepath.Base(p.dir), ".worktrees"} {
		must(t, os.Rename(filepath.Join(from, folder), filepath.Join(to, folder)))
	}
	p.dir = filepath.Join(to, filepath.Base(p.dir))
	remedy := "`git worktree repair '" + p.tree("greet").dir + "'`"
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), remedy)
	contains(t, p.expect(2, "worktree", "add", "greet"), remedy)
	p.git("worktree", "repair", p.tree("greet").dir)
	contains(t, p.tree("greet").expect(0, "worktree", "list"), p.tree("greet").dir)
	p.run(0, "--land", "--pause", "never")
	equal(t, "what was uncommitted", p.read("partial.txt"), "Half done\n")
}

func TestAWorktreeThatWasMovedAloneIsFoundAgain(t *testing.T) {
	p := newProject(t)
	p.expect(0, "worktree", "add", "greet")
	elsewhere := filepath.Join(filepath.Dir(p.dir), "greet")
	must(t, os.Rename(p.tree("greet").dir, elsewhere))
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "`git worktree repair` in its new place")
	p.git("-C", elsewhere, "worktree", "repair")
	p.run(0, "--land", "--pause", "never")
}

func TestACopyLeavesTheOriginalsAgentAtWork(t *testing.T) {
	for name, flags := range map[string][]string{"in the checkout": nil, "in a worktree": {"--worktree"}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when("apply", "await go; honest")
			id := p.detach(append(flags, "--pause", "never")...)
			p.awaiting("go")
			contains(t, p.copied().expect(0, "inbox"), "was copied while it ran")
			p.release("go")
			contains(t, p.expect(0, "logs", id, "--follow"), "Completed")
		})
	}
}

func TestACopyDoesNotWorkTheQueueOfTheOriginalsOtherCheckout(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
	p.expect(0, "queue", "pause")
	dev.expect(0, "queue", "greet", "--pause", "never")
	contains(t, p.copied().expect(1, "queue", "resume", "--wait"), "that it was queued in is gone")
}

func (p *project) rename() {
	p.t.Helper()
	must(p.t, os.Rename(p.dir, p.dir+" renamed"))
	p.dir += " renamed"
}

func TestTheGuardFollowsAProjectThatIsMovedOrCopied(t *testing.T) {
	for name, leave := range map[string]func(p *project, r report) *project{
		"moved after a kill": func(p *project, r report) *project {
			must(p.t, syscall.Kill(r.PID, syscall.SIGKILL))
			awaitGone(p.t, r.PID)
			p.rename()
			return p
		},
		"moved under the run": func(p *project, r report) *project {
			p.rename()
			awaitGone(p.t, r.PID)
			writeFile(p.t, filepath.Join(p.stateDir(), "crashes.log"), "") // it could not record its ending
			return p
		},
		"copied under the run": func(p *project, _ report) *project { return p.copied() },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			delta := p.read(greetDelta)
			p.when("apply.1", `honest; echo 'Or not.' >> `+greetDelta+`; await go`)
			p.detach("--pause", "never")
			there := leave(p, p.awaiting("go"))
			contains(t, there.expect(2, "run", "greet", "--pause", "never"), "decide H1")
			there.expect(0, "decide", "H1", "undo", "--overwrite")
			equal(t, "the delta", there.read(greetDelta), delta)
			equal(t, "the run's signature", there.status().Ended[0].Signature, "unverified")
			if there != p {
				p.release("go")
				contains(t, p.ended("failed").Reason, greetDelta)
			}
		})
	}
}

func TestAWorktreeKeepsItsRunsUnderAnotherName(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	moved := p.at(filepath.Join(filepath.Dir(p.dir), "elsewhere"))
	p.git("worktree", "move", p.tree("greet").dir, moved.dir)
	p.expect(0, "rollback", "greet", "--to", "apply", "--yes")
	equal(t, "the work is there", moved.exists("notes/greet/1.1.md"), false)
	p.run(0, "--land")
	equal(t, "moves audited", len(p.audit("checkout-moved")), 1)
}

func TestARenamedWorkspaceIsToldWhereItsHistoryIs(t *testing.T) {
	p := newProject(t)
	shop := p.addWorkspace("apps/shop")
	shop.applyAlone()
	p.git("mv", "apps/shop", "apps/store")
	store := p.at(filepath.Join(p.dir, "apps/store"))
	from, to := filepath.Join(p.stateDir(), "workspaces", "apps%2Fshop"), filepath.Join(p.stateDir(), "workspaces", "apps%2Fstore")
	contains(t, store.expect(0, "doctor"), from+" to "+to)
	contains(t, store.expect(0, "run", "greet", "--dry-run"), from+" to "+to)
	must(t, os.Rename(from, to))
	lacks(t, store.expect(0, "doctor"), from)
	store.ended("completed")
}

func TestVerifyingACopyAddsNothingToItsLog(t *testing.T) {
	p := newProject(t)
	p.run(0)
	twin := p.copied().as("an auditor")
	twin.expect(0, "audit", "--verify")
	equal(t, "the log", twin.expect(0, "audit", "--json"), p.expect(0, "audit", "--json"))
}

func TestANewCheckoutInheritsNothingFromOneOfItsName(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
	dev.applyAlone()
	p.expect(0, "queue", "pause")
	dev.expect(0, "queue", "greet", "--pause", "never")
	p.git("worktree", "remove", "--force", dev.dir)
	other := p.at(filepath.Join(t.TempDir(), filepath.Base(dev.dir)))
	p.git("worktree", "add", "--quiet", "-b", "unrelated", other.dir)
	other.expect(0, "run", "greet", "--dry-run")
	contains(t, other.expect(1, "rollback", "greet", "--to", "apply", "--dry-run"), "worked in "+dev.dir)
	contains(t, other.expect(1, "queue", "resume", "--wait"), "that it was queued in is gone")
}
