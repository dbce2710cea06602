package main_test

import (
	"strings"
	"testing"
)

func TestTheBasesFilesPassNoPreCommitHookOnTheirWayIn(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.write("golden.txt", "ends in a space \n")
	p.commit("Add a fixture")
	p.preCommit(`echo tidied > golden.txt; git add golden.txt`)
	p.script(".git/hooks/commit-msg", `printf '\nChange-Id: I1\n' >> "$1"`)
	p.script(".git/hooks/pre-merge-commit", `echo not now >&2; [ -e "$CTL/now" ]`)
	contains(t, p.expect(1, "land", "greet"), "not now")
	p.release("now")
	p.expect(0, "land", "greet")
	equal(t, "the fixture", p.read("golden.txt"), "ends in a space \n")
	equal(t, "the merge's message", strings.TrimSpace(p.git("log", "-1", "--merges", "--format=%B")), "chore(greet): bring in main\n\nChange-Id: I1")
}

func TestAnotherWorktreesStashIsNotTakenForPopped(t *testing.T) {
	t.Parallel()
	for name, stash := range map[string]func(*project) (end []string){
		"its owner's": func(wave *project) []string {
			wave.git("stash", "--quiet")
			return []string{"stash", "pop", "--quiet"}
		},
		"a hook's backup": func(wave *project) []string {
			wave.git("stash", "store", "--message", "lint-staged automatic backup", strings.TrimSpace(wave.git("stash", "create")))
			return []string{"stash", "drop", "--quiet"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.addChange("wave", "")
			p.write("app.txt", "one\n")
			p.commit("Begin")
			p.expect(0, "worktree", "add", "wave")
			p.tree("wave").write("app.txt", "import\none\n")
			end := stash(p.tree("wave"))
			p.when("apply", `await gone; honest; printf 'import\none\nmine\n' > app.txt`)
			p.detach("--worktree", "--pause", "never")
			p.awaiting("gone")
			p.tree("wave").git(end...)
			p.release("gone")
			p.ended("completed")
			equal(t, "the agent's work", p.tree("greet").read("app.txt"), "import\none\nmine\n")
			equal(t, "the stash", p.git("stash", "list"), "")
		})
	}
}

func TestABackupThatAHookHasLeftIsAStashLikeAnyOther(t *testing.T) {
	p := newProject(t)
	p.write("app.txt", "one\n")
	p.commit("Begin")
	p.write("app.txt", "half done\n")
	p.extraEnv = []string{"GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"}
	p.git("stash", "push", "--quiet", "--message", "lint-staged automatic backup")
	p.extraEnv = nil
	p.when("apply.1", "git stash pop >&2; honest")
	p.run(0, "--land")
	equal(t, "main", p.read("app.txt"), "one\n")
	contains(t, p.git("stash", "list"), "lint-staged automatic backup")
}

func TestAnAgentIsSentBackToTheConflictOfItsOwnStash(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "one\n")
	p.commit("Count")
	p.when("apply.1", "echo two > a.txt; git stash -q; echo three > a.txt; git commit -qm Three a.txt; git stash pop >&2; honest")
	p.when("apply.2", "echo five > a.txt")
	p.run(0, "--land")
	contains(t, p.prompt("apply.2"), "still in conflict: a.txt")
	equal(t, "the file on main", p.read("a.txt"), "five\n")
}

func TestAConflictThatJujutsuHasCommittedDoesNotLand(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.tree("greet").write(".jjconflict-side-0/a.txt", "one side\n")
	p.tree("greet").commit("Rebased")
	contains(t, p.expect(1, "land", "greet"), "jj has left a conflict", "jj resolve")
}

func TestOnNoBranchACommitIsToldFromASwitch(t *testing.T) {
	p := newProject(t)
	p.extraEnv = []string{"GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"}
	p.git("switch", "--quiet", "--create", "other")
	p.write("other.txt", "other\n")
	p.commit("Work elsewhere")
	p.git("switch", "--quiet", "main")
	p.extraEnv = nil

	p.when("apply.1", "honest; git switch -q --detach; git add --all; git commit -qm Work")
	p.run(0, "--stage", "apply")
	p.when("verify.1", "git commit -q --amend -m Better; honest")
	p.run(0, "--stage", "verify")
	p.when("verify.2", "await never")
	p.detach("--stage", "verify")
	p.awaiting("never")
	p.git("switch", "--quiet", "--detach", "other")
	contains(t, p.ended("failed").Reason, "was switched from")
}

func TestAWorktreeThatGitCannotCheckOutLeavesNoBranch(t *testing.T) {
	p := newProject(t)
	p.write(".gitattributes", "*.secret filter=locked\n")
	p.write("a.secret", "text\n")
	p.commit("Add a secret")
	for key, value := range map[string]string{"clean": "cat", "smudge": "echo no key here >&2; false", "required": "true"} {
		p.git("config", "filter.locked."+key, value)
	}
	contains(t, p.expect(2, "run", "greet", "--worktree", "--pause", "never"), "no key here")
	equal(t, "its branch", p.git("branch", "--list", "greet"), "")
	p.run(0)
}

func TestARollbackSaysWhatAFilterHasStripped(t *testing.T) {
	p := newProject(t)
	p.git("config", "filter.strip.clean", "sed /^output/d")
	p.write(".gitattributes", "*.nb filter=strip\n")
	p.write("sums.nb", "1 + 1\n")
	p.commit("Add a notebook")
	p.when("apply", "echo '2 + 2' >> sums.nb; honest")
	p.run(0)
	contains(t, p.expect(0, "rollback", "greet", "--to", "apply"), "its filter strips, such as a notebook's output: sums.nb.")
}
