package main_test

import (
	"strings"
	"testing"
)

const numberedLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

func (p *project) replaceLine(old, now string) {
	p.write("app.txt", strings.Replace(p.read("app.txt"), old+"\n", now+"\n", 1))
	p.git("add", "app.txt")
	p.git("commit", "--quiet", "--message", "Put "+now, "app.txt")
}

func (p *project) withNumberedLines() *project {
	p.write("app.txt", numberedLines)
	p.git("add", "app.txt")
	p.git("commit", "--quiet", "--message", "Begin")
	return p
}

// runToARefusedArchive has a hook turn down the archive's commit, and nothing later.
func (p *project) runToARefusedArchive(flags ...string) {
	p.preCommit("case $(git diff --cached --name-only --diff-filter=AR) in *changes/archive/*) exit 1;; esac")
	p.run(1, flags...)
	p.preCommit("")
}

func (p *project) checksAwaitGreen() {
	p.write(projectSet, "checks: {test: '[ -e "+p.ctl+"/green ]'}\n")
}

func (p *project) amendWith(name string) {
	p.write(name, "unseen\n")
	p.git("add", name)
	p.git("commit", "--quiet", "--amend", "--no-edit")
}

func TestAnEditIsNamedThoughTheBaseHasChangedItsFile(t *testing.T) {
	t.Run("after a refused archive", func(t *testing.T) {
		p := newProject(t).withNumberedLines()
		p.runToARefusedArchive("--worktree")
		p.replaceLine("9", "nine")
		p.tree("greet").git("rebase", "--quiet", "--autostash", "main")
		lacks(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen")
		p.tree("greet").replaceLine("1", "one")
		contains(t, p.expect(0, "land", "greet"), "committed with the archive, in app.txt")
	})

	t.Run("after a rebase", func(t *testing.T) {
		p := newProject(t).withNumberedLines()
		p.finish("greet")
		p.replaceLine("9", "nine")
		p.tree("greet").git("rebase", "--quiet", "main")
		lacks(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen")
		p.tree("greet").replaceLine("1", "one")
		contains(t, p.expect(0, "land", "greet"), "has not seen what that changed in app.txt")
	})

	t.Run("after a held landing has brought the base in", func(t *testing.T) {
		p := newProject(t).withNumberedLines()
		p.runToARefusedArchive("--worktree")
		p.tree("greet").replaceLine("1", "one")
		p.replaceLine("9", "nine")
		p.checksAwaitGreen()
		p.expect(1, "land", "greet")
		p.release("green")
		contains(t, p.expect(0, "land", "greet"), "committed with the archive, in app.txt")
	})
}

func TestAnAmendOfTheMergeThatALandingMadeIsNamed(t *testing.T) {
	p := newProject(t).withNumberedLines()
	p.finish("greet")
	p.replaceLine("9", "nine")
	p.checksAwaitGreen()
	p.expect(1, "land", "greet")
	lacks(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen")
	p.tree("greet").amendWith("fix.txt")
	amended := p.head("greet")[:7]
	p.replaceLine("5", "five")
	p.expect(1, "land", "greet")
	p.release("green")
	contains(t, p.expect(0, "land", "greet"), "committed after the archive, in "+amended)
}

func TestAReopenedChangeThatHasPassedAgainRaisesNoOldDoubt(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	p.expect(0, "run", "greet", "--stage", "verify")
	p.tree("greet").write("mine.txt", "meant\n")
	p.tree("greet").commit("Add mine")
	p.expect(0, "archive", "greet", "--yes")
	p.checksAwaitGreen()
	contains(t, p.expect(1, "land", "greet"), "archived by hand")
	p.release("green")
	p.runToARefusedArchive()
	lacks(t, p.expect(0, "land", "greet"), "archived by hand", "rewritten")
}
