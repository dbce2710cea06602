//go:build tools

package main_test

import (
	"strings"
	"testing"

	"specdeck/core/forge/forgetest"
)

// onGitea gives a project an origin on a real Gitea, and opens greet's git stage.
func onGitea(t *testing.T, server *forgetest.Gitea) (*project, *forgetest.Repo) {
	t.Helper()
	p := newProject(t).withCart()
	remote := server.NewRepo(t, strings.ToLower(t.Name()[strings.LastIndex(t.Name(), "/")+1:]))
	p.extraEnv = remote.Env
	p.git("remote", "add", "origin", remote.URL)
	p.git("push", "--quiet", "origin", "main")
	remote.AwaitFirstPush(t)
	p.write(changeSet, opensGit)
	return p, remote
}

func (p *project) awaitingChecks() (commit string) {
	p.t.Helper()
	p.detach("--worktree", "--pause", "never")
	p.until("the wait for checks", func(r report) bool { return strings.Contains(r.Waiting.Summary, "the checks of") })
	return p.head("feature/greet")
}

func TestTheGitStageAgainstGitea(t *testing.T) {
	t.Parallel()
	server := forgetest.StartGitea(t, "../../.tools/conda/bin/gitea")

	t.Run("red then green", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(projectSet, "checks: {test: 'true'}\n")
		commit := p.awaitingChecks()
		remote.SetStatus(t, commit, "build", "success")
		remote.SetStatus(t, commit, "lint", "failure")
		contains(t, p.ended("failed").Reason, "is not merged, as lint failed")
		pull := remote.Pulls(t)[0]
		equal(t, "left in place", pull.Open && remote.HasBranch(t, "feature/greet"), true)
		contains(t, pull.Body, "Visitors get no welcome", "greet: Greeting", "3 of 3 tasks", "confirmed 3 tasks", "Check passed: `test: true`", "## Spend", "not reported")

		contains(t, p.expect(0, "inbox"), "`specdeck run greet --stage git`")
		contains(t, p.serve().wordsAt("/changes/greet"), "Push and merge…")

		remote.Edit(t, 1, "body", "Closes nothing.\n\n"+pull.Body+"\n\nMy notes.")
		remote.SetStatus(t, commit, "lint", "success")
		out := p.expect(0, "run", "greet")
		pulls := remote.Pulls(t)
		contains(t, pulls[0].Body, "Closes nothing.", "My notes.")
		equal(t, "descriptions", strings.Count(pulls[0].Body, "## Spend"), 1)
		equal(t, "one pull request, merged at that commit", len(pulls) == 1 && pulls[0].Merged && pulls[0].Commit == commit, true)
		equal(t, "main", p.head("main^2"), commit)
		equal(t, "tidied", p.tree("greet").exists(".") || p.exists("openspec/changes/greet"), false)
		lacks(t, out+p.expect(0, "audit", "--json"), server.Token)
		equal(t, "on the record", len(p.audit("git-push"))+len(p.audit("git-blocked"))+len(p.audit("pull-request-merge")), 4)
	})

	t.Run("no checks then skipped", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(projectSet, "pullSeconds: 1\n")
		_, last := p.run(1, "--worktree")
		contains(t, last.Reason, "it has no checks")
		remote.SetStatus(t, p.head("feature/greet"), "build", "skipped")
		_, last = p.run(1)
		contains(t, last.Reason, "all of its checks were skipped")
		pulls := remote.Pulls(t)
		equal(t, "one pull request, open", len(pulls) == 1 && pulls[0].Open, true)
	})

	t.Run("a spec moves during the checks", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write("openspec/changes/greet/specs/cart/spec.md", "## ADDED Requirements\n\n"+requirement("Welcome", "say hello"))
		first := p.awaitingChecks()
		p.write(cartSpec, p.read(cartSpec)+requirement("Tax", "add tax"))
		p.git("commit", "--quiet", "--all", "--message", "Tax")
		p.git("push", "--quiet", "origin", "main")
		remote.SetStatus(t, first, "build", "success")
		eventually(t, "a second push", func() bool { return remote.Pulls(t)[0].Commit != first })
		remote.SetStatus(t, p.head("feature/greet"), "build", "success")
		p.ended("completed")
		contains(t, p.read(cartSpec), "Requirement: Tax", "Requirement: Welcome")
	})

	t.Run("the rules want it up to date and squashed", func(t *testing.T) {
		p, remote := onGitea(t, server)
		remote.RequireUpToDate(t)
		remote.AllowOnlySquashes(t)
		first := p.awaitingChecks()
		p.write("other.txt", "another's\n")
		p.git("add", "other.txt")
		p.git("commit", "--quiet", "--message", "Other work")
		p.git("push", "--quiet", "origin", "main")
		remote.SetStatus(t, first, "build", "success")
		eventually(t, "a second push", func() bool { return remote.Pulls(t)[0].Commit != first })
		before := p.head("main")
		remote.SetStatus(t, p.head("feature/greet"), "build", "success")
		p.ended("completed")
		equal(t, "one commit on top", strings.TrimSpace(p.git("log", "-1", "--format=%P", "main")), before)
		equal(t, "landed and tidied", p.exists("openspec/specs/greet/spec.md") && !p.tree("greet").exists("."), true)
	})

	t.Run("squashed with a commit that was never pushed", func(t *testing.T) {
		p, remote := onGitea(t, server)
		remote.AllowOnlySquashes(t)
		p.commit("Open the git stage")
		remote.SetStatus(t, p.awaitingChecks(), "build", "success")
		p.git(strings.Fields(find(t, "`git (rebase --onto [^`]+)`", p.ended("completed").Reason))...)
		contains(t, p.expect(0, "run", "greet", "--stage", "git"), "landed")
		equal(t, "main", p.head("main"), p.head("origin/main"))
	})

	t.Run("given another base", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.git("push", "--quiet", "origin", "main:release")
		commit := p.awaitingChecks()
		remote.Edit(t, 1, "base", "release")
		remote.SetStatus(t, commit, "build", "success")
		contains(t, p.ended("failed").Reason, "now leads into release, and not main")
		equal(t, "merged", remote.Pulls(t)[0].Merged, false)
	})

	t.Run("closed during the wait", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.awaitingChecks()
		remote.Close(t, 1)
		contains(t, p.ended("failed").Reason, "was closed without being merged")
		contains(t, p.expect(1, "run", "greet"), "has been closed")
		equal(t, "pull requests", len(remote.Pulls(t)), 1)
	})

	for _, style := range []string{"merge", "squash", "rebase"} {
		t.Run("merged by hand during the wait as a "+style, func(t *testing.T) {
			p, remote := onGitea(t, server)
			p.awaitingChecks()
			remote.Merge(t, 1, style)
			contains(t, p.ended("completed").Reason, "merged "+server.URL)
			equal(t, "main", p.head("main"), p.head("origin/main"))
			equal(t, "tidied", p.tree("greet").exists(".") || p.exists("openspec/changes/greet"), false)
			equal(t, "merges of specdeck's", len(p.audit("pull-request-merge")), 0)
		})
	}

	t.Run("squashed after the run", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.commit("Plan")
		p.git("push", "--quiet", "origin", "main")
		p.finish("greet")
		p.expect(0, "land", "greet", "--pull-request")
		remote.Merge(t, 1, "squash")
		p.git("pull", "--quiet", "origin", "main")
		contains(t, p.expect(1, "land", "greet"), "`specdeck land greet --pull-request`")
		p.tree("greet").write("later.txt", "mine\n")
		p.tree("greet").commit("Later")
		p.expect(1, "land", "greet", "--pull-request")
		p.tree("greet").git("reset", "--quiet", "--hard", "HEAD^")
		contains(t, p.expect(0, "land", "greet", "--pull-request"), "The worktree of greet is removed")
		equal(t, "pull requests", len(remote.Pulls(t)), 1)
	})

	t.Run("fetched from a mirror that lags", func(t *testing.T) {
		p, remote := onGitea(t, server)
		mirror := t.TempDir()
		p.git("clone", "--quiet", "--bare", ".", mirror)
		p.git("remote", "set-url", "origin", mirror)
		p.git("remote", "set-url", "--push", "origin", remote.URL)
		remote.SetStatus(t, p.awaitingChecks(), "build", "success")
		contains(t, p.ended("completed").Reason, "your main has not followed", "lacks the work")
		p.onlyItem("in-the-way")
		equal(t, "merged, and its worktree kept", remote.Pulls(t)[0].Merged && p.tree("greet").exists("."), true)

		p.git("push", "--quiet", mirror, "feature/greet:main")
		p.expect(0, "run", "greet")
		equal(t, "tidied", p.tree("greet").exists(".") || p.exists("openspec/changes/greet"), false)
		equal(t, "pull requests", len(remote.Pulls(t)), 1)
	})

	t.Run("a commit is purged from the base", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.pushSecretElsewhere()
		commit := p.awaitingChecks()
		p.git("push", "--quiet", "--force", "origin", "main")
		remote.SetStatus(t, commit, "build", "success")
		contains(t, p.ended("failed").Reason, "which the remote's main has dropped")
		contains(t, p.expect(1, "run", "greet"), "which the remote's main has dropped", "`specdeck run greet --stage git`")
		equal(t, "merged", remote.Pulls(t)[0].Merged, false)
	})

	t.Run("a commit was purged before the run", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.commitSecret()
		later := strings.TrimSpace(p.git("commit-tree", "-p", "main", "-m", "Later", "main^{tree}"))
		p.git("push", "--quiet", "origin", later+":refs/heads/main")
		p.git("push", "--quiet", "--force", remote.URL, "main^:main")
		_, held := p.run(1, "--worktree")
		contains(t, held.Reason, "which the remote's main has dropped")
		p.git("reflog", "expire", "--expire=now", "--all")
		p.git("gc", "--quiet", "--prune=now")
		p.run(1)
		equal(t, "pushed", remote.HasBranch(t, "feature/greet"), false)
		p.tree("greet").paste(held.Reason)
		p.git("reset", "--quiet", "--keep", "main^")
		p.git("reflog", "expire", "--expire=now", "--all")
		p.git("gc", "--quiet", "--prune=now")
		p.expect(0, "land", "greet", "--pull-request")
		lacks(t, p.git("ls-tree", "--name-only", remote.Pulls(t)[0].Commit), "password.txt")
	})

	t.Run("a purged commit is rebased and pruned", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.commitSecret()
		p.git("push", "--quiet", "origin", "main")
		other := strings.TrimSpace(p.git("commit-tree", "-p", "main^", "-m", "Other", "main^^{tree}"))
		p.git("push", "--quiet", "--force", remote.URL, other+":refs/heads/main")
		p.run(1, "--worktree")
		p.tree("greet").git("rebase", "--quiet", "origin/main")
		p.git("reset", "--quiet", "--keep", "origin/main")
		p.git("reflog", "expire", "--expire=now", "--all")
		p.git("gc", "--quiet", "--prune=now")
		contains(t, p.expect(1, "land", "greet", "--pull-request"), "which the remote's main has dropped")
		equal(t, "pushed", remote.HasBranch(t, "feature/greet"), false)
		p.expect(0, "land", "greet", "--pull-request", "--accept-findings")
		contains(t, p.git("ls-tree", "--name-only", remote.Pulls(t)[0].Commit), "password.txt")
	})

	t.Run("a rebase has put a purged commit above the work", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.pushSecretElsewhere()
		p.write(changeSet, "{}")
		p.finish("greet")
		p.expect(0, "land", "greet", "--pull-request")
		other := strings.TrimSpace(p.git("commit-tree", "-p", "main", "-m", "Other", "main^{tree}"))
		p.git("push", "--quiet", "--force", "origin", other+":refs/heads/main")
		tree := p.tree("greet")
		tree.git("rebase", "--quiet", "origin/main")
		tree.paste(find(t, "(`git rebase .*?`)", p.expect(1, "land", "greet", "--pull-request")))
		files := tree.git("ls-files")
		contains(t, files, "-greet/proposal.md")
		lacks(t, files, "password.txt")
		tree.git("push", "--quiet", "--force", "origin", "HEAD")
		p.expect(0, "land", "greet", "--pull-request")
		equal(t, "pull requests", len(remote.Pulls(t)), 1)
	})

	t.Run("red here is not pushed", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(projectSet, "checks: {test: '[ $SPECDECK_STAGE != git ]'}\n")
		_, last := p.run(1, "--worktree")
		equal(t, "held for", last.WaitsOn, "red-checks")
		p.expect(1, "run", "greet", "--stage", "git")
		equal(t, "pushed", remote.HasBranch(t, "feature/greet"), false)
	})

	t.Run("a person opens one", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.finish("greet")
		remote.SetStatus(t, p.head("main"), "build", "success")
		for range 2 {
			contains(t, p.expect(0, "land", "greet", "--pull-request"), "pull request is open: "+server.URL)
		}
		pulls := remote.Pulls(t)
		equal(t, "one pull request, open", len(pulls) == 1 && pulls[0].Open, true)
		contains(t, p.expect(2, "run", "greet"), "`specdeck land greet --pull-request`")

		p.write(changeSet, opensGit)
		p.tree("greet").git("branch", "-m", "feature/greet")
		contains(t, p.expect(1, "run", "greet"), "no longer leads from feature/greet into main")
		p.expect(0, "land", "greet", "--pull-request")
		p.awaitingChecks()
		equal(t, "pull requests after a rename", len(remote.Pulls(t)), 2)
	})
}

func (p *project) commitSecret() {
	p.write("password.txt", "secret\n")
	p.git("add", "password.txt")
	p.git("commit", "--quiet", "--message", "Oops")
}

// pushSecretElsewhere gives it to the remote's main, and not to the local one.
func (p *project) pushSecretElsewhere() {
	p.git("switch", "--quiet", "--create", "careless")
	p.commitSecret()
	p.git("push", "--quiet", "origin", "careless:main")
	p.git("switch", "--quiet", "main")
}
