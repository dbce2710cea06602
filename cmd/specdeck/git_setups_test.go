package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (p *project) script(name, text string) {
	p.write(name, "#!/bin/sh\n"+text+"\n")
	must(p.t, os.Chmod(filepath.Join(p.dir, name), 0o755))
}

func (p *project) discardedFiles(change string) string {
	ref := find(p.t, `(refs/specdeck/discarded/[\w-]+)`, p.expect(0, "worktree", "remove", change, "--discard"))
	return p.git("diff", "--name-only", "main", ref)
}

func TestWorkOutsideASparseCheckoutsPatternsIsKept(t *testing.T) {
	sparse := func(t *testing.T, folders ...string) *project {
		t.Helper()
		p := newProject(t).withCart()
		p.cartChange("bigger", "ADDED", requirement("Wishes", "keep wishes"))
		p.write("far/old.txt", "old\n")
		p.commit("Plan")
		p.git(append([]string{"sparse-checkout", "set"}, folders...)...)
		p.when("apply", "honest; mkdir -p docs; echo new > docs/new.md")
		p.allow("mkdir")
		return p
	}
	t.Run("by a landing", func(t *testing.T) {
		p := sparse(t, "openspec/changes/bigger")
		p.expect(0, "run", "bigger", "--land", "--pause", "never")
		contains(t, p.git("ls-tree", "-r", "--name-only", "main"), "docs/new.md", "far/old.txt", "-bigger/proposal.md")
		contains(t, p.git("show", "main:"+cartSpec), "Total", "Wishes")
	})
	t.Run("by a discard", func(t *testing.T) {
		p := sparse(t, "openspec")
		p.expect(0, "worktree", "add", "bigger")
		p.tree("bigger").write("docs/new.md", "new\n")
		equal(t, "the files in its ref", p.discardedFiles("bigger"), "docs/new.md\n")
	})
	t.Run("for a rollback", func(t *testing.T) {
		p := sparse(t, "openspec")
		p.expect(0, "run", "bigger", "--pause", "never")
		p.expect(0, "rollback", "bigger", "--to", "apply")
		equal(t, "the agent's file is there", p.exists("docs/new.md"), false)
	})
	t.Run("and a spec that is left out is not replaced", func(t *testing.T) {
		p := sparse(t, "openspec/changes")
		p.finishTasks("bigger")
		contains(t, p.expect(2, "run", "bigger", "--pause", "never"), "a sparse checkout leaves out "+cartSpec)
		p.paste(p.expect(1, "archive", "bigger"))
		p.expect(0, "archive", "bigger")
		contains(t, p.read(cartSpec), "Total", "Wishes")
	})
}

// withLargeFile commits big.bin through a filter that stands in for Git LFS, and writes its pointers.
func (p *project) withLargeFile() {
	p.allow("sha256sum")
	store := filepath.Join(p.dir, ".git/lfs")
	p.script(".git/lfs/clean", `cd "`+store+`"; cat > $$; set -- $(sha256sum $$); mv $$ $1; printf 'version 1\noid sha256:%s\n' $1`)
	p.script(".git/lfs/smudge", `read version; IFS=: read oid digest; cat "`+store+`/$digest"`)
	for _, filter := range []string{"clean", "smudge"} {
		p.git("config", "filter.lfs."+filter, `"`+store+"/"+filter+`"`)
	}
	p.write(".gitattributes", "*.bin filter=lfs -text\n")
	p.write("big.bin", "large\n")
	p.commit("Add a large file")
}

func (p *project) touch(name string) {
	earlier := time.Now().Add(-time.Hour)
	must(p.t, os.Chtimes(filepath.Join(p.dir, name), earlier, earlier))
}

func TestALargeFileThatWasOnlyTouchedIsNoEdit(t *testing.T) {
	t.Run("to the guard", func(t *testing.T) {
		p := newProject(t)
		p.withLargeFile()
		p.touch("big.bin")
		p.when("review", "git status --short; honest")
		p.run(0, "--stage", "review")
	})
	t.Run("unlike one that was edited", func(t *testing.T) {
		p := newProject(t)
		p.withLargeFile()
		p.when("review", "echo LARGE > big.bin; honest")
		_, held := p.run(1, "--stage", "review", "--pause", "never")
		contains(t, held.Reason, "big.bin")
	})
	t.Run("in a worktree", func(t *testing.T) {
		p := newProject(t)
		p.withLargeFile()
		p.expect(0, "worktree", "add", "greet")
		p.tree("greet").touch("big.bin")
		p.tree("greet").write("note.txt", "mine\n")
		lacks(t, p.expect(0, "worktree", "list"), "big.bin")
		equal(t, "the files in its ref", p.discardedFiles("greet"), "note.txt\n")
	})
}

func TestHooksThatAWorktreeLacksAreNamed(t *testing.T) {
	const warning = "hooks do not see the commits in its worktree, which lacks .husky/_"
	p := newProject(t)
	p.write(".husky/_/.gitignore", "*\n")
	p.script(".husky/_/pre-commit", `echo ran >> "$CTL/hooked"`)
	p.git("config", "core.hooksPath", ".husky/_")
	contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), warning)

	p.write(projectSet, "setup: 'true'\n")
	contains(t, p.expect(0, "run", "greet", "--worktree", "--stage", "review"), warning)
	p.expect(0, "worktree", "remove", "greet")

	p.write(".worktreeinclude", ".husky/_/\n")
	lacks(t, p.finish("greet"), warning)
	contains(t, readFile(t, filepath.Join(p.ctl, "hooked")), "ran")
}

func TestRulesThatWouldRefuseItsCommitsStopARunBeforeItPays(t *testing.T) {
	refused := func(p *project, cause ...string) {
		_, last := p.run(1, "--worktree")
		contains(p.t, last.Reason, cause...)
		equal(p.t, "stages", p.stages(p.ended("failed").InstanceID), "")
	}
	t.Run("a signer", func(t *testing.T) {
		p := newProject(t)
		p.git("config", "commit.gpgSign", "true")
		p.git("config", "gpg.program", "no-such-signer")
		refused(p, "git cannot sign", "no-such-signer")
	})
	const wantsATicket = `read subject < "$1"; case $subject in SHOP-*) ;; *) echo name a ticket; exit 1;; esac`
	t.Run("a rule for messages", func(t *testing.T) {
		p := newProject(t)
		p.script(".git/hooks/commit-msg", wantsATicket)
		refused(p, `"chore(greet): apply"`, "commitPrefix", "name a ticket")
		p.write(projectSet, "commitPrefix: SHOP-1 {change},\n")
		p.finish("greet")
		equal(t, "commits", p.git("log", "--format=%s", "main..greet"), "SHOP-1 greet, archive\nSHOP-1 greet, apply\n")
		p.tree("greet").git("commit", "--quiet", "--allow-empty", "--message", "SHOP-1 greet, by hand")
		contains(t, p.expect(0, "land", "greet", "--dry-run"), "Verify has not seen")
	})
	t.Run("the same, for a plan that is not committed", func(t *testing.T) {
		p := newProject(t)
		p.script(".git/hooks/commit-msg", wantsATicket)
		p.addChange("fresh", "")
		contains(t, p.expect(1, "worktree", "add", "fresh"), "commitPrefix", "name a ticket")
	})
	t.Run("but not one that another hook meets", func(t *testing.T) {
		p := newProject(t)
		p.script(".git/hooks/commit-msg", wantsATicket)
		p.script(".git/hooks/prepare-commit-msg", `read subject < "$1"; echo "SHOP-2 $subject" > "$1"`)
		p.finish("greet")
	})
	t.Run("and only once for one that looks at the files", func(t *testing.T) {
		p := newProject(t)
		p.script(".git/hooks/commit-msg", `! git diff --cached --quiet`)
		refused(p, "a hook refuses")
		p.finish("greet")
	})
}

func TestAFormatterIsNoEditByHandToASpec(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("wishes", "ADDED", requirement("Wishes", "keep wishes"))
	p.cartChange("notes", "ADDED", requirement("Notes", "keep notes"))
	p.preCommit(`sed 's/^- /* /' ` + cartSpec + ` > formatted; mv formatted ` + cartSpec + `; git add ` + cartSpec)
	p.finish("wishes")
	p.finish("notes")
	p.expect(0, "land", "wishes")
	p.expect(0, "land", "notes")
	contains(t, p.read(cartSpec), "Wishes", "Notes", "\n* **WHEN**")
	lacks(t, p.read(cartSpec), "\n- **WHEN**")
}

func TestAConflictInASpecIsNotOfferedToAnAgent(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("wishes", "ADDED", requirement("Wishes", "keep wishes"))
	p.finish("wishes")
	tree := p.tree("wishes")
	tree.replace(cartSpec, "or leave", "or go")
	tree.commit("Reword")
	p.replace(cartSpec, "or leave", "or depart")
	p.git("commit", "--quiet", "--message", "Reword", cartSpec)
	held := p.expect(1, "land", "wishes")
	contains(t, held, "which no agent may edit: run `git merge main`")
	lacks(t, held, "have an agent")

	_ = tree.command("git", "merge", "main").Run() // it conflicts
	tree.write(cartSpec, strings.Replace(tree.git("show", "HEAD:"+cartSpec), "or go", "or depart", 1))
	tree.commit("Settle")
	p.expect(0, "land", "wishes")
	contains(t, p.read(cartSpec), "or depart", "Wishes")
}

func TestAGitThatIsTooOldIsNamed(t *testing.T) {
	p := newProject(t)
	git := filepath.Join(p.path, "git")
	must(t, os.Rename(git, filepath.Join(p.path, "current")))
	pretend := func(version, more string) {
		must(t, os.WriteFile(git, []byte(`#!/bin/sh
case "$*" in version) echo git version `+version+`; exit;; `+more+` esac
exec current "$@"`), 0o755))
	}
	pretend("2.38.0", "")
	lacks(t, p.expect(0, "doctor"), "2.38")
	pretend("2.34.1", "")
	contains(t, p.expect(0, "doctor"), "git 2.38 or later")

	pretend("2.30.2", "*--path-format*) echo --path-format=absolute;;") // like any option that rev-parse does not know
	for _, command := range [][]string{{"doctor"}, {"run", "greet"}} {
		contains(t, p.expect(2, command...), "git version 2.30.2 on your PATH is too old", "2.31 or later")
	}
}

func TestOtherLineEndsThatGitConvertsAreNoEdit(t *testing.T) {
	p := newProject(t)
	p.git("config", "core.autocrlf", "true")
	for _, name := range []string{"theirs.txt", "ours.txt", "idle.txt"} {
		p.write(name, "one\r\n")
	}
	p.commit("Add some text")
	p.when("apply", "echo two >> ours.txt; honest")
	p.finish("greet")
	p.write("theirs.txt", "one\r\ntwo\r\n")
	p.commit("Go on")

	p.write("ours.txt", "one\n")
	p.tree("greet").write("theirs.txt", "one\n")
	p.tree("greet").write("idle.txt", "One\n")
	contains(t, p.expect(1, "land", "greet"), "edits to idle.txt:")
	p.write(projectSet, "checks: {lint: echo one > idle.txt}\n")
	p.tree("greet").write("idle.txt", "one\r\n")
	p.expect(0, "land", "greet")
	equal(t, "what landed", p.git("show", "main:ours.txt", "main:theirs.txt"), "one\ntwo\none\ntwo\n")
	equal(t, "the worktree", p.tree("greet").exists("."), false)
}

func TestASplitIndexIsLeftAsItWas(t *testing.T) {
	p := newProject(t)
	p.git("config", "core.splitIndex", "true")
	p.git("config", "splitIndex.sharedIndexExpire", "now")
	p.write("staged.txt", "mine\n")
	p.git("add", "staged.txt")
	p.run(0, "--pause", "never")
	equal(t, "staged", p.git("diff", "--cached", "--name-only"), "staged.txt\n")
}

func TestWhatAFilterStripsIsStillAnEdit(t *testing.T) {
	p := newProject(t)
	p.git("config", "filter.strip.clean", "sed /^output/d")
	p.write(".gitattributes", "*.nb filter=strip\n")
	p.write("sums.nb", "1 + 1\n")
	p.commit("Add a notebook")
	p.when("apply", "echo '2 + 2' >> sums.nb; honest")
	p.finish("greet")
	p.write("sums.nb", "1 + 1\noutput 2\n")
	contains(t, p.expect(1, "land", "greet"), "sums.nb", "uncommitted edits")
	contains(t, p.read("sums.nb"), "output 2")
}

func TestConflictsThatAStashLeftAreNotCommitted(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "one\n")
	p.commit("Count")
	p.expect(0, "worktree", "add", "greet")
	tree := p.tree("greet")
	tree.write("a.txt", "two\n")
	tree.git("stash", "--quiet")
	tree.write("a.txt", "three\n")
	tree.commit("Count on")
	_ = tree.command("git", "stash", "pop").Run() // which fails at the conflict
	contains(t, p.expect(2, "run", "greet"), "has conflicts in a.txt")
}
