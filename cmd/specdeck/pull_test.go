package main_test

import (
	"path/filepath"
	"testing"
)

const opensGit = `{"reviewGate": {"mode": "agent-sufficient"}, "gitStageAllowlist": {"remotes": ["origin"], "branches": ["feature/*"]}}`

var opensGitIfApproved = opensGit[:len(opensGit)-2] + `, "requirePushApproval": true}}`

func TestTheGitStageIsBlockedOutsideItsTermsAndThatIsAudited(t *testing.T) {
	p := newProject(t)
	remote := filepath.Join(t.TempDir(), "remote.git")
	p.git("init", "--quiet", "--bare", remote)
	p.git("remote", "add", "upstream", remote)
	p.write(changeSet, `{"gitStageAllowlist": {"remotes": ["*"], "branches": ["*"]}}`)
	stages, _ := p.run(0, "--worktree")
	equal(t, "stages without agent-sufficient", stages, "review apply verify archive")

	contains(t, p.expect(1, "run", "greet", "--stage", "git"), "takes reviewGate.mode agent-sufficient")
	contains(t, p.expect(0, "inbox"), "`specdeck land greet`")
	p.write(changeSet, opensGit)
	contains(t, p.expect(1, "run", "greet"), "gitStageAllowlist has feature/*, and the branch is greet")
	p.tree("greet").git("branch", "-m", "feature/deep/greet")
	contains(t, p.expect(1, "run", "greet"), "none of the remotes in gitStageAllowlist")
	p.git("remote", "rename", "upstream", "origin")
	p.write(changeSet, opensGitIfApproved)
	contains(t, p.expect(1, "run", "greet", "--pause", "never"), "approve the push with")
	id := p.detach()
	p.pausedBefore("git")
	leave := p.onlyItem("checkpoint")
	contains(t, leave.Summary, "pushes feature/deep/greet to origin", "which it merges")
	lacks(t, leave.Remedy, "back")
	contains(t, p.expect(1, "answer", id, "back", "--note", "no"), "waits only for leave to push")
	p.expect(0, "stop", id, "--reason", "not today")
	p.ended("cancelled")

	equal(t, "blocked attempts on the record", len(p.audit("git-blocked")), 4)
	equal(t, "what was pushed", p.git("ls-remote", "origin"), "")
}

func TestInTheCheckoutTheGitStageCommitsNothing(t *testing.T) {
	p := newProject(t)
	p.write(changeSet, opensGit)
	before := p.head("main")
	p.run(0)
	equal(t, "main", p.head("main"), before)
	contains(t, p.audit("git-blocked")[0].Detail, "start it with --worktree")
}

func TestThePreflightNamesCommitsThatAPushWouldTakeAlong(t *testing.T) {
	p := newProject(t)
	remote := filepath.Join(t.TempDir(), "remote.git")
	p.git("init", "--quiet", "--bare", remote)
	p.git("remote", "add", "origin", remote)
	p.git("push", "--quiet", "origin", "main")
	p.write(changeSet, opensGit)
	lacks(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "origin lacks")
	p.commit("Not for others yet")
	contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "1 commit that origin lacks", p.head("main")[:7])
}

func TestACopiedFileThatIsCommittedWithAMergeHoldsTheBranch(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", ".env\n")
	p.write(".worktreeinclude", ".env\n")
	p.write(".env", "KEY=secret\n")
	p.commit("Ignore the secrets")
	p.finish("greet")
	p.write("other.txt", "meanwhile\n")
	p.commit("Other work")
	tree := p.tree("greet")
	tree.git("merge", "--quiet", "--no-commit", "main")
	tree.git("add", "--force", ".env")
	tree.git("commit", "--quiet", "--no-edit")
	contains(t, p.expect(1, "land", "greet"), "has been committed on its branch, in "+tree.head("HEAD")[:7])
}
