package main_test

import (
	"net/http"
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

func (p *project) heldWithMainBroughtIn() *project {
	p.t.Helper()
	p.withNumberedLines()
	p.finish("greet")
	p.replaceLine("9", "nine")
	p.checksAwaitGreen()
	p.expect(1, "land", "greet")
	return p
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

func TestARebaseOnAnAmendedBaseIsNoEdit(t *testing.T) {
	for name, work := range map[string]func(*project){
		"archived": func(p *project) { p.finish("greet") },
		"refused":  func(p *project) { p.runToARefusedArchive("--worktree") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t).withNumberedLines()
			p.replaceLine("9", "debug")
			old := p.head("main")
			p.when("apply", "honest; sed -i 's/^1$/one/' app.txt")
			work(p)
			p.write("app.txt", strings.Replace(numberedLines, "5", "five", 1))
			p.git("commit", "--quiet", "--amend", "--no-edit", "app.txt")
			p.tree("greet").git("rebase", "--quiet", "--autostash", "--onto", "main", old)
			lacks(t, p.expect(0, "land", "greet"), "has not seen")
			equal(t, "the file", p.read("app.txt"), "one\n2\n3\n4\nfive\n6\n7\n8\n9\n")
		})
	}
}

func TestAConflictThatIsSettledAcrossARenameIsNamed(t *testing.T) {
	p := newProject(t).withNumberedLines()
	p.when("apply", "honest; sed -i 's/^1$/one/' app.txt")
	p.finish("greet")
	p.replaceLine("1", "I")
	p.git("mv", "app.txt", "main.txt")
	p.commit("Rename it")
	p.tree("greet").git("rebase", "--quiet", "--strategy-option=ours", "main")
	contains(t, p.expect(0, "land", "greet"), "has not seen what that changed in main.txt")
}

func TestAnAmendOfTheMergeThatALandingMadeIsNamed(t *testing.T) {
	p := newProject(t).heldWithMainBroughtIn()
	lacks(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen")
	p.tree("greet").amendWith("fix.txt")
	amended := p.head("greet")[:7]
	p.replaceLine("5", "five")
	p.expect(1, "land", "greet")
	p.release("green")
	contains(t, p.expect(0, "land", "greet"), "committed after the archive, in "+amended+" “", "bring in main”")
}

func TestRewordingTheMergeThatALandingMadeIsNoEdit(t *testing.T) {
	p := newProject(t).heldWithMainBroughtIn()
	p.tree("greet").git("commit", "--quiet", "--amend", "--message", "chore: merge main")
	p.release("green")
	lacks(t, p.expect(0, "land", "greet"), "has not seen")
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

func TestTheQueueDeliversNothingUnverifiedWithoutSayingSo(t *testing.T) {
	p := newProject(t)
	p.duringTheSeal("[ -e fix.txt ] || { echo 'lint: no fix'; exit 1; }")
	contains(t, p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait"), "git or a hook refused the commit: lint: no fix")
	contains(t, p.serve().get(http.StatusOK, "/"), "Archive not committed")
	p.tree("greet").write("fix.txt", "unseen\n")
	p.tree("greet").commit("Mend")
	const doubt = "has not seen what was committed with the archive, in fix.txt"
	contains(t, p.expect(0, "inbox"), "go on with `specdeck land greet`")
	contains(t, p.expect(2, "queue", "again", "greet"), doubt, "`specdeck land greet`")
	contains(t, p.expect(0, "queue", "greet", "--pause", "never", "--land", "--wait"), doubt)
	contains(t, strings.Join(p.ended("completed").Warnings, "\n"), doubt)
}

func TestAnEditInTheArchivesCommitIsNamedAfterTheBaseHasRenamedItsFile(t *testing.T) {
	p := newProject(t).withNumberedLines()
	p.runToARefusedArchive("--worktree")
	p.tree("greet").replaceLine("1", "one")
	p.git("mv", "app.txt", "main.txt")
	p.commit("Rename it")
	p.checksAwaitGreen()
	contains(t, p.expect(1, "land", "greet"), "committed with the archive, in app.txt")
	p.release("green")
	contains(t, p.expect(0, "land", "greet"), "committed with the archive, in main.txt")
}

func TestAMergeOfANewerBaseWithTheOldFilesIsNotSpecdecksOwn(t *testing.T) {
	p := newProject(t).heldWithMainBroughtIn()
	p.replaceLine("5", "five")
	tree := p.tree("greet")
	tree.git("reset", "--quiet", "--hard", strings.TrimSpace(tree.git("commit-tree", "-p", "HEAD^", "-p", "main", "-m", "My merge", "HEAD^{tree}")))
	contains(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen", "“My merge”")
}

func TestACommitThatAHookAddsToSpecdecksOwnIsNamed(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write(changeSet, `{"maxStageAttempts": 2}`)
	p.script(".git/hooks/post-commit", "[ -e stamp.txt ] && exit; unset GIT_INDEX_FILE; echo 1 > stamp.txt; git add stamp.txt; git commit -q -m Stamp")
	p.checksAwaitGreen()
	p.expect(1, "land", "greet")
	contains(t, p.expect(0, "land", "greet", "--dry-run"), "has not seen", "“Stamp”")
}
