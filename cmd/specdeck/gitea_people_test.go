//go:build tools

package main_test

import (
	"fmt"
	"strings"
	"testing"

	"specdeck/core/forge/forgetest"
)

func (p *project) cloneOf(remote *forgetest.Repo, branch string) *project {
	theirs := p.at(p.t.TempDir())
	theirs.git("clone", "--quiet", "--branch", branch, remote.URL, ".")
	return theirs
}

// pushOnto adds somebody else's commit to a branch of the remote, and nothing to this repository.
func (p *project) pushOnto(remote *forgetest.Repo, branch, file string) {
	theirs := p.cloneOf(remote, branch)
	theirs.write(file, "theirs\n")
	theirs.commit("Add to it")
	theirs.git("push", "--quiet")
}

func (p *project) awaitApproval() {
	p.write(changeSet, opensGitIfApproved)
	p.detach("--worktree")
	p.pausedBefore("archive")
	p.expect(0, "answer", "greet", "continue")
	p.pausedBefore("git")
}

func TestPeopleAtWorkAroundAPullRequestOnGitea(t *testing.T) {
	t.Parallel()
	server := forgetest.StartGitea(t, "../../.tools/conda/bin/gitea")

	t.Run("a commit at the approval is what is pushed", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.awaitApproval()
		p.tree("greet").git("rm", "--quiet", "notes/greet/1.1.md")
		p.tree("greet").commit("Not that")
		remoteHead := p.head("feature/greet")
		p.expect(0, "answer", "greet", "continue")
		eventually(t, "the pull request", func() bool { return len(remote.Pulls(t)) > 0 })
		equal(t, "its commit", remote.Pulls(t)[0].Commit, remoteHead)
		contains(t, remote.Pulls(t)[0].Body, "Not verified")
	})

	for name, commit := range map[string]string{"its archive": "HEAD~1", "all its work": "main"} {
		t.Run("a reset at the approval drops "+name, func(t *testing.T) {
			p, remote := onGitea(t, server)
			p.awaitApproval()
			p.tree("greet").git("reset", "--quiet", "--hard", commit)
			p.expect(0, "answer", "greet", "continue")
			contains(t, p.ended("failed").Reason, "not the finished work")
			equal(t, "pushed", remote.HasBranch(t, "feature/greet"), false)
		})
	}

	t.Run("one that was merged and reverted has not landed", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.finish("greet")
		p.expect(0, "land", "greet", "--pull-request")
		remote.Merge(t, 1, "merge")
		theirs := p.cloneOf(remote, "main")
		theirs.git("revert", "--no-edit", "-m1", "HEAD")
		theirs.git("push", "--quiet")
		contains(t, p.expect(0, "land", "greet", "--pull-request"), "has not followed", "revert that revert")
		equal(t, "its worktree", p.tree("greet").exists("."), true)
	})

	t.Run("one of another repository is not asked for", func(t *testing.T) {
		p, _ := onGitea(t, server)
		p.write(changeSet, "{}")
		p.finish("greet")
		p.expect(0, "land", "greet", "--pull-request")
		other := server.NewRepo(t, "second")
		p.git("remote", "set-url", "origin", other.URL)
		p.git("push", "--quiet", "origin", "main")
		other.AwaitFirstPush(t)
		p.expect(0, "land", "greet", "--pull-request")
		equal(t, "its pull requests", len(other.Pulls(t)), 1)
	})

	t.Run("one that was closed is not taken for merged", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.finish("greet")
		p.expect(0, "land", "greet", "--pull-request")
		remote.Close(t, 1)
		theirs := p.cloneOf(remote, "main")
		theirs.moveChange("greet", "archive/2020-01-01-greet")
		theirs.commit("Do it otherwise")
		theirs.git("push", "--quiet")
		contains(t, p.expect(1, "land", "greet", "--pull-request"), "in its archive already")
		equal(t, "its worktree is kept", p.tree("greet").exists("."), true)
	})

	t.Run("a commit during the wait holds the merge", func(t *testing.T) {
		p, remote := onGitea(t, server)
		commit := p.awaitingChecks()
		p.tree("greet").write("later.txt", "mine\n")
		p.tree("greet").commit("Later")
		remote.SetStatus(t, commit, "build", "success")
		contains(t, p.ended("failed").Reason, "its branch was moved")
		p.onlyItem("in-the-way")
		equal(t, "merged", remote.Pulls(t)[0].Merged, false)
	})

	t.Run("a purge is known though somebody else has fetched it", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.commitSecret()
		p.git("push", "--quiet", "origin", "main")
		p.awaitApproval()
		p.git("push", "--quiet", "--force", remote.URL, "main^:main")
		p.git("fetch", "--quiet")
		p.expect(0, "answer", "greet", "continue")
		contains(t, p.ended("failed").Reason, "which the remote's main has dropped")
		equal(t, "pushed", remote.HasBranch(t, "feature/greet"), false)
	})

	t.Run("a purge is known though a rebase has kept the commit on your base", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.commitSecret()
		p.git("push", "--quiet", "origin", "main")
		p.finish("greet")
		p.git("push", "--quiet", "--force", remote.URL, "main^:main")
		p.pushOnto(remote, "main", "theirs.txt")
		p.git("fetch", "--quiet")
		p.git("rebase", "--quiet", "--autostash", "origin/main")
		contains(t, p.expect(1, "land", "greet", "--pull-request"), "which the remote's main has dropped")
		equal(t, "pushed", remote.HasBranch(t, "greet"), false)
	})

	t.Run("a commit that both bases have dropped is accepted once", func(t *testing.T) {
		p, _ := onGitea(t, server)
		p.write(changeSet, "{}")
		p.commitSecret()
		p.git("push", "--quiet", "origin", "main")
		p.finish("greet")
		p.git("reset", "--quiet", "--keep", "main^")
		p.git("push", "--quiet", "--force", "origin", "main")
		p.expect(1, "land", "greet", "--pull-request")
		p.expect(0, "land", "greet", "--pull-request", "--accept-findings")
	})

	t.Run("a reviewer pushes", func(t *testing.T) {
		p, remote := onGitea(t, server)
		commit := p.awaitingChecks()
		p.pushOnto(remote, "feature/greet", "review.txt")
		remote.SetStatus(t, commit, "build", "failure")
		contains(t, p.ended("failed").Reason, "has 1 commit that its branch here lacks")
		contains(t, p.expect(0, "land", "greet", "--dry-run"), "has a pull request")
		contains(t, p.expect(0, "rollback", "greet", "--to", "apply", "--dry-run"), "still offers what was pushed")
		held := p.expect(1, "land", "greet", "--pull-request")
		contains(t, held, "push may be refused")
		lacks(t, held, "hint:")
		p.tree("greet").paste(find(t, "(`git pull .*?`)", held))
		p.expect(0, "land", "greet", "--pull-request")
		contains(t, p.expect(0, "worktree", "remove", "greet", "--discard"), "still offers what was pushed")
	})

	for _, style := range []string{"merge", "squash"} {
		t.Run("a reviewer adds to it before a "+style, func(t *testing.T) {
			p, remote := onGitea(t, server)
			p.write(changeSet, "{}")
			p.finish("greet")
			p.expect(0, "land", "greet", "--pull-request")
			p.pushOnto(remote, "greet", "review.txt")
			eventually(t, "the forge to see it", func() bool { return remote.Pulls(t)[0].Commit != p.head("greet") })
			remote.Merge(t, 1, style)
			contains(t, p.expect(0, "land", "greet", "--pull-request"), "The worktree of greet is removed")
			equal(t, "one pull request, and its work", len(remote.Pulls(t)) == 1 && p.exists("review.txt"), true)
		})
	}

	for style, want := range map[string]string{"squash": "cherry-pick what is still wanted", "merge": "its pull request is open"} {
		t.Run("a mending is pushed just after a "+style, func(t *testing.T) {
			p, remote := onGitea(t, server)
			p.write(changeSet, "{}")
			p.finish("greet")
			p.expect(0, "land", "greet", "--pull-request")
			p.tree("greet").write("fix.txt", "mine\n")
			p.tree("greet").commit("Mend it")
			p.write(projectSet, "checks: {test: echo > "+p.ctl+"/checking; until test -e "+p.ctl+"/merged; do sleep 0.05; done}\n")
			p.expect(0, "land", "greet", "--pull-request", "--detach")
			eventually(t, "the check", func() bool { return p.exists("../ctl/checking") })
			remote.Merge(t, 1, style)
			p.release("merged")
			contains(t, p.ended("failed").Reason, "merged with a head other than")
			contains(t, p.expect(strings.Count(style, "squash"), "land", "greet", "--pull-request"), want)
			equal(t, "the mending is kept", p.tree("greet").exists("fix.txt"), true)
		})
	}

	for want, act := range map[string]func(*project, *forgetest.Repo){
		"has been deleted on main": func(p *project, _ *forgetest.Repo) {
			p.git("rm", "--quiet", "-r", changesFolder+"greet")
			p.git("commit", "--quiet", "--message", "Drop it")
		},
		"checkout was edited":          func(p *project, _ *forgetest.Repo) { p.write(proposalFile, "Not so.\n") },
		"harness.json has been edited": func(p *project, remote *forgetest.Repo) { p.pushOnto(remote, "main", changeSet) },
	} {
		t.Run("not merged as "+want, func(t *testing.T) {
			p, remote := onGitea(t, server)
			commit := p.awaitingChecks()
			act(p, remote)
			remote.SetStatus(t, commit, "build", "success")
			contains(t, p.ended("failed").Reason, want)
			equal(t, "merged", remote.Pulls(t)[0].Merged, false)
		})
	}

	t.Run("it is deleted during a retry", func(t *testing.T) {
		p, remote := onGitea(t, server)
		commit := p.awaitingChecks()
		remote.SetStatus(t, commit, "build", "failure")
		p.ended("failed")
		remote.SetStatus(t, commit, "build", "pending")
		p.detach("--stage", "git")
		p.until("the wait for checks", func(r report) bool { return strings.Contains(r.Waiting.Summary, "the checks of") })
		p.git("rm", "--quiet", "-r", changesFolder+"greet")
		p.git("commit", "--quiet", "--message", "Drop it")
		remote.SetStatus(t, commit, "build", "success")
		contains(t, p.ended("failed").Reason, "has been deleted on main")
	})

	t.Run("a deletion that only the remote has is named before it is overruled", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(changeSet, "{}")
		p.commit("Plan")
		p.git("push", "--quiet", "origin", "main")
		p.finish("greet")
		theirs := p.cloneOf(remote, "main")
		theirs.git("rm", "--quiet", "-r", changesFolder+"greet")
		theirs.git("commit", "--quiet", "--message", "Drop it")
		theirs.git("push", "--quiet")
		contains(t, p.expect(1, "land", "greet", "--pull-request"), "make sure that it is still wanted")
		equal(t, "pushed", remote.HasBranch(t, "greet"), false)
		contains(t, p.expect(0, "land", "greet", "--pull-request"), "this start goes on all the same", "its pull request is open")
	})

	t.Run("a conflict arises during the wait", func(t *testing.T) {
		p, remote := onGitea(t, server)
		commit := p.awaitingChecks()
		p.pushOnto(remote, "main", "notes/greet/1.1.md")
		remote.SetStatus(t, commit, "build", "success")
		contains(t, p.ended("failed").Reason, "conflicts with main in notes/greet/1.1.md")
		p.onlyItem("conflict")
	})

	t.Run("the local base has diverged", func(t *testing.T) {
		p, remote := onGitea(t, server)
		commit := p.awaitingChecks()
		p.git("commit", "--quiet", "--allow-empty", "--message", "Mine")
		remote.SetStatus(t, commit, "build", "success")
		p.ended("completed")
		contains(t, p.expect(0, "inbox"), "pull request is merged", "`specdeck run greet --stage git`")
		p.git("clean", "--quiet", "--force")
		p.git("pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main")
		contains(t, p.expect(0, "run", "greet", "--stage", "git"), "The worktree of greet is removed")
	})

	t.Run("four changes add to one spec", func(t *testing.T) {
		p, remote := onGitea(t, server)
		p.write(projectSet, "maxParallel: 4\n")
		queue := []string{"queue", "--pause", "never"}
		for n := range 4 {
			name := fmt.Sprint("part", n)
			p.cartChange(name, "ADDED", requirement(name, "have "+name))
			p.write(changesFolder+name+"/harness.json", opensGit)
			queue = append(queue, name)
		}
		p.expect(0, queue...)
		for n := range 4 { // each merge has its own patience
			eventually(t, fmt.Sprint("merge ", n+1), func() bool {
				merged := 0
				for _, pull := range remote.Pulls(t) {
					if pull.Merged {
						merged++
					} else {
						remote.SetStatus(t, pull.Commit, "build", "success")
					}
				}
				return merged > n
			})
		}
		p.expect(0, "queue", "resume", "--wait")
		equal(t, "requirements", strings.Count(p.read(cartSpec), "Requirement: part"), 4)
	})
}
