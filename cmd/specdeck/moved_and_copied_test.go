package main_test

import (
	"os"
	"path/filepath"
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
