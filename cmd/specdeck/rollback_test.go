package main_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const rewrites = `honest; echo new > kept.txt; echo new > untracked.txt; rm gone.txt; echo new > "ü [1]*.txt"`

// appliedProject has run apply on top of uncommitted work, staged and not.
func appliedProject(t *testing.T, apply string) *project {
	t.Helper()
	p := newProject(t)
	p.write("kept.txt", "committed\n")
	p.write("gone.txt", "#!/bin/sh\n")
	must(t, os.Chmod(filepath.Join(p.dir, "gone.txt"), 0o755))
	p.write(".gitignore", ".env\n")
	p.write(".env", "secret\n")
	p.git("add", "--all")
	p.write("kept.txt", "uncommitted\n")
	p.write("untracked.txt", "untracked\n")
	p.when("apply", apply)
	return p
}

func (p *project) gitState() string {
	return p.git("status", "--porcelain", "--untracked-files=all") + p.git("diff") + p.git("ls-files", "--stage") + p.git("log", "--all", "--oneline")
}

func TestARollbackRestoresTheStateBeforeAStageAndCanBeUndone(t *testing.T) {
	p := appliedProject(t, rewrites)
	before := p.gitState()
	_, last := p.run(0)
	after := p.gitState()
	contains(t, p.git("for-each-ref", "refs/specdeck/"+last.RunID), "apply-before", "apply-after", "archive-after")
	p.git("gc", "--quiet", "--prune=now")

	contains(t, p.expect(0, "rollback", "greet", "--to", "apply", "--dry-run"), "bring back  gone.txt", "restore     kept.txt", "delete      ü [1]*.txt")
	equal(t, "the state after a preview", p.gitState(), after)
	p.expect(0, "rollback", "greet", "--to", "apply")
	equal(t, "the state", p.gitState(), before)
	equal(t, "the untracked file", p.read("untracked.txt"), "untracked\n")
	equal(t, "folders are left", p.exists("notes") || p.exists("openspec/specs/greet"), false)
	contains(t, p.audit("rolled-back")[0].Detail, "restored to before apply")

	p.expect(0, "rollback", "greet", "--undo")
	equal(t, "the state", p.gitState(), after)
	equal(t, "the untracked file", p.read("untracked.txt"), "new\n")
}

func TestARollbackPastTheArchiveGivesTheChangeItsPastBack(t *testing.T) {
	p := newProject(t)
	p.run(0)
	p.expect(0, "rollback", "greet", "--to", "archive")
	contains(t, p.expect(0, "run", "greet", "--pause", "never", "--dry-run"), "Enters at archive")

	p.expect(0, "rollback", "greet", "--undo")
	p.addChange("greet", "")
	lacks(t, p.serve().wordsAt("/"), "Open run")
	contains(t, p.expect(0, "run", "greet", "--pause", "never", "--dry-run"), "Enters at review")
}

func TestARollbackOverwritesNoLaterEditUnasked(t *testing.T) {
	p := appliedProject(t, rewrites)
	id := p.detach("--pause", "every", "--stage", "apply")
	p.ended("completed")
	p.write("kept.txt", "mine, later\n")
	p.write("unrelated.txt", "mine too\n")
	contains(t, p.expect(1, "rollback", id, "--to", "apply"), "a later edit to kept.txt would be overwritten")
	equal(t, "the other files", p.read("untracked.txt"), "new\n")
	contains(t, p.expect(2, "rollback", id, "--to", "verify"), "choose apply")

	p.expect(0, "rollback", id, "--to", "apply", "--overwrite")
	equal(t, "the files", p.read("kept.txt")+p.read("unrelated.txt"), "uncommitted\nmine too\n")
	p.expect(0, "rollback", id, "--undo")
	equal(t, "the later edit", p.read("kept.txt"), "mine, later\n")
}

func TestARollbackDoubtsWhatItCannotPutDownToTheRun(t *testing.T) {
	t.Run("after a kill", func(t *testing.T) {
		p := appliedProject(t, rewrites+"; await ever")
		p.detach("--stage", "apply")
		pid := p.awaiting("ever").PID
		must(t, syscall.Kill(pid, syscall.SIGKILL))
		awaitGone(t, pid)
		p.write("thesis.txt", "mine\n")
		contains(t, p.expect(1, "rollback", "greet", "--to", "apply"), "thesis.txt")
		equal(t, "the file", p.read("thesis.txt"), "mine\n")
	})
	t.Run("a folder where a file was", func(t *testing.T) {
		p := appliedProject(t, rewrites)
		p.run(0, "--stage", "apply")
		p.write("gone.txt/mine", "mine\n")
		contains(t, p.expect(1, "rollback", "greet", "--to", "apply"), "gone.txt/mine")
		p.expect(0, "rollback", "greet", "--to", "apply", "--overwrite")
		p.expect(0, "rollback", "greet", "--undo")
		equal(t, "the file", p.read("gone.txt/mine"), "mine\n")
	})
}

func TestARollbackKeepsFilteredFilesAndPermissionsWhole(t *testing.T) {
	p := appliedProject(t, `honest; for f in stored.rot fresh.rot; do echo new > $f; done; git add --force .env`)
	p.allow("tr")
	for _, side := range []string{"clean", "smudge"} {
		p.git("config", "filter.rot."+side, "tr a-z n-za-m")
	}
	p.write(".gitattributes", "*.rot filter=rot\n")
	p.write("stored.rot", "stored\n")
	must(t, os.Chtimes(filepath.Join(p.dir, "stored.rot"), time.Time{}, time.Now().Add(-time.Hour))) // so that git trusts its index
	p.git("add", "stored.rot")
	p.write("fresh.rot", "fresh\n")
	must(t, os.Chmod(filepath.Join(p.dir, "fresh.rot"), 0o600))
	p.run(0, "--stage", "apply")
	p.expect(0, "rollback", "greet", "--to", "apply")
	equal(t, "the files", p.read("stored.rot")+p.read("fresh.rot")+p.read(".env"), "stored\nfresh\nsecret\n")
	info, err := os.Stat(filepath.Join(p.dir, "fresh.rot"))
	must(t, err)
	equal(t, "permissions", info.Mode().Perm(), 0o600)
}

func TestARollbackLeavesWhatIsNotTheRuns(t *testing.T) {
	p := appliedProject(t, `honest; : > .gitignore; await person`)
	id := p.detach("--pause", "every")
	p.pausedBefore("apply")
	p.expect(0, "answer", id, "continue")
	p.awaiting("person")
	p.addChange("mine", "")
	contains(t, p.expect(1, "rollback", id, "--to", "review"), "a run is at work")
	p.release("person")
	p.pausedBefore("verify")

	lacks(t, p.expect(0, "rollback", id, "--to", "apply", "--dry-run"), "  .env")
	contains(t, p.expect(0, "rollback", id, "--to", "apply"), "Left in place, as git ignores it again: .env")
	equal(t, "the ignored file", p.read(".env"), "secret\n")
	equal(t, "the other change", p.exists("openspec/changes/mine/tasks.md"), true)
	p.expect(0, "answer", id, "continue")
	p.until("the next checkpoint", func(r report) bool { return r.Waiting.Question == 3 })
	equal(t, "stages", p.stages(id), "review apply apply")
}

func TestACheckpointTellsOfARollbackAndOfWhatThenComesNext(t *testing.T) {
	p := appliedProject(t, rewrites)
	s := p.serve()
	id := p.detach("--pause", "before-archive")
	p.pausedBefore("archive")

	p.expect(0, "rollback", id, "--to", "apply")
	contains(t, p.pausedBefore("apply").Waiting.Summary, "rolled back", "restored to before apply")
	s.inboxComesToShow("Next: apply")
	followOneAnother(t, p.expect(0, "inbox"), "Rolled back", "Earlier, verify passed")

	p.expect(0, "rollback", id, "--undo")
	p.pausedBefore("archive")
	p.expect(0, "rollback", id, "--to", "apply")
	first := p.pausedBefore("apply")
	p.expect(0, "answer", id, "continue")
	next := p.until("the next checkpoint", func(r report) bool { return r.Waiting.Question > first.Waiting.Question })
	lacks(t, next.Waiting.Summary, "rolled back")
	equal(t, "stages, as apply wrote the very files that had passed", p.stages(id), "review apply verify apply")
}

func TestARollbackIsNoLaterEdit(t *testing.T) {
	p := appliedProject(t, rewrites)
	before := p.gitState()
	p.run(0)
	p.expect(0, "rollback", "greet", "--to", "archive")
	p.write("kept.txt", "mine\n")
	contains(t, p.expect(1, "rollback", "greet", "--to", "apply"), "a later edit to kept.txt would")

	p.expect(0, "rollback", "greet", "--to", "apply", "--overwrite")
	equal(t, "the state", p.gitState(), before)
	p.expect(0, "rollback", "greet", "--undo")
	contains(t, p.expect(1, "rollback", "greet", "--to", "apply"), "a later edit to kept.txt would")
}

func TestAnEditThatAnUndoBringsBackIsStillALaterOne(t *testing.T) {
	p := appliedProject(t, rewrites+"; : > .gitignore; : > ':!magic'")
	p.run(0, "--stage", "apply")
	p.expect(0, "rollback", "greet", "--to", "apply")
	lacks(t, p.expect(0, "rollback", "greet", "--to", "apply"), "delete")
	p.write("kept.txt", "mine\n")
	p.expect(0, "rollback", "greet", "--to", "apply", "--overwrite")
	p.expect(0, "rollback", "greet", "--undo")
	contains(t, p.expect(1, "rollback", "greet", "--to", "apply"), "a later edit to kept.txt would")
}
