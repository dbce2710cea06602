package main_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestFaultABranchSwitchedUnderTheServerAndARun(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "other")
	p.addChange("wave", "")
	p.write(shelfSpec, shelfBefore)
	p.commit("Plan a wave")
	next := p.serve().listen()
	next("wave")
	p.git("switch", "--quiet", "main")
	next("1 change")

	p.when("apply.1", `await same; await never`)
	p.detach("--pause", "never")
	p.awaiting("same")
	p.git("switch", "--quiet", "--create", "mine")
	p.release("same")
	p.awaiting("never")
	p.git("switch", "--quiet", "other")
	contains(t, p.ended("failed").Reason, "switched from main to other")
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "it worked on main")
	equal(t, "uncommitted", p.git("status", "--short"), "")
	p.git("switch", "--quiet", "mine")

	id := p.detach()
	p.pausedBefore("archive")
	p.git("switch", "--quiet", "other")
	p.expect(0, "answer", id, "continue")
	contains(t, p.ended("failed").Reason, "switched from mine to other")
	equal(t, "archived on the other branch", p.hasFiled("greet"), false)
	equal(t, "holds", len(p.audit("guard-caught")), 0)
}

func TestFaultAWorktreeThatGitLeftHalfMadeIsMadeAgain(t *testing.T) {
	p := newProject(t)
	p.write("slow.txt", "kept\n")
	p.write(".gitattributes", "slow.txt filter=slow\n")
	p.commit("Add a file that is slow to check out")
	p.git("config", "filter.slow.smudge", `echo $PPID > "$CTL/pid.git"; sleep 600`)
	p.killWithItsGit("git", "run", "greet", "--land", "--pause", "never")
	p.git("config", "--unset", "filter.slow.smudge")
	p.write("../.worktrees/my shop/greet/notes.txt", "mine")
	p.run(0, "--land")
	kept, _ := filepath.Glob(filepath.Join(p.dir, "../.worktrees/my shop/greet.unfinished-*/notes.txt"))
	equal(t, "what was put there meanwhile is kept", len(kept), 1)
	equal(t, "the file", p.read("slow.txt"), "kept\n")
}

func TestFaultAKillBetweenAWorktreesRemovalAndItsBranchs(t *testing.T) {
	p := newProject(t)
	hook := filepath.Join(p.dir, ".git", "hooks", "reference-transaction")
	writeFile(t, hook, "#!/bin/sh\n"+`read old new ref; case "$1 $new $ref" in "prepared 0000000"*" refs/heads/greet") `+
		`echo $$ > "$CTL/pid.hook"; until [ -e "$CTL/killed" ]; do sleep 0.02; done; exit 1; esac`)
	must(t, os.Chmod(hook, 0o755))
	p.detach("--land", "--pause", "never")
	waiting := p.pid("hook")
	run := p.status().Reports[0].PID
	must(t, syscall.Kill(run, syscall.SIGKILL))
	must(t, os.Remove(hook))
	p.release("killed")
	awaitGone(t, waiting)
	contains(t, p.ended("interrupted").Reason, "nothing is left to do")
	equal(t, "branches", p.git("branch", "--format=%(refname:short)"), "main\n")
}

func TestFaultALandingWhoseGitIsKilledInTheUsersCheckoutIsFinished(t *testing.T) {
	p := newProject(t)
	p.write(".gitattributes", "spec.md filter=slow\n")
	p.write("mine.txt", "committed\n")
	p.commit("Filter the specs")
	p.run(0, "--worktree")
	p.write("mine.txt", ownEdit)
	p.git("config", "filter.slow.smudge", `case "$PWD %f" in *"my shop "*openspec/specs/*) echo $PPID > "$CTL/pid.git"; sleep 600; esac; cat`)
	p.killWithItsGit("git", "land", "greet")
	p.git("config", "--unset", "filter.slow.smudge")
	equal(t, "git had begun to write", p.hasFiled("greet"), true)

	contains(t, p.expect(1, "land", "greet"), "If no git is running, delete", "index.lock")
	must(t, os.Remove(filepath.Join(p.dir, ".git", "index.lock")))
	contains(t, p.expect(0, "land", "greet"), "An earlier landing was cut short")
	equal(t, "uncommitted", p.git("status", "--short"), " M mine.txt\n")
	equal(t, "the user's edit", p.read("mine.txt"), ownEdit)
	p.expect(0, "validate", "--all", "--strict")
}

func TestFaultALandingKilledWithTheChangesFolderOutOfPlaceIsFinished(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree")
	p.git("commit", "--quiet", "--allow-empty", "--message", "Move on")
	hook := filepath.Join(p.dir, ".git", "hooks", "pre-merge-commit")
	writeFile(t, hook, "#!/bin/sh\n"+`git rm -rfq openspec/changes/archive; echo $$ > "$CTL/pid.hook"; sleep 600`)
	must(t, os.Chmod(hook, 0o755))
	p.killWithItsGit("hook", "land", "greet")
	must(t, os.Remove(hook))
	stages, _ := p.run(0, "--land")
	equal(t, "resumed", stages, "land")
	equal(t, "landed", p.hasFiled("greet"), true)
}

func TestFaultTheTemporaryFileOfAKilledWriteIsRemoved(t *testing.T) {
	p := newProject(t)
	const left = "openspec/changes/greet/.specdeck-4PEI2JNZJODEZ3T2KDLM5S6WRK"
	p.when("apply", "echo half > "+left+"; echo mine > .specdeck-notes; await never")
	p.detach()
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	p.ended("interrupted")
	equal(t, "uncommitted", p.git("status", "--short"), "?? .specdeck-notes\n")
}

// killWithItsGit runs specdeck until something that its git has started records a pid under this name.
func (p *project) killWithItsGit(name string, args ...string) {
	run := p.command(binary, args...)
	must(p.t, run.Start())
	git, err := syscall.Getpgid(p.pid(name))
	must(p.t, err)
	must(p.t, run.Process.Kill())
	must(p.t, syscall.Kill(-git, syscall.SIGKILL))
	_ = run.Wait()
}

func TestFaultAnEditCountsThoughGitFailedToRecordIt(t *testing.T) {
	p := newProject(t).withCart()
	p.overtakeARemoval()
	p.expect(1, "land", "second")
	p.when("propose", `printf '%s' '## REMOVED Requirements`+"\n\n"+removal("Size")+`' > openspec/changes/second/specs/cart/spec.md; : > "$CTL/edited"; echo Done.`)
	p.beforeGit("*' add --all '*", `if [ -e "$CTL/edited" ] && [ ! -e "$CTL/struck" ]; then : > "$CTL/struck"; echo 'fatal: out of memory' >&2; exit 128; fi`)
	contains(t, p.expect(1, "run", "second", "--pause", "never"), "out of memory")
	p.expect(0, "run", "second", "--pause", "never")
}
