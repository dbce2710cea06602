package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

// addWorkspace commits a copy of the workspace in a subfolder.
func (p *project) addWorkspace(folder string) *project {
	other := p.at(filepath.Join(p.dir, folder))
	must(p.t, os.CopyFS(filepath.Join(other.dir, "openspec"), os.DirFS(filepath.Join(p.dir, "openspec"))))
	p.commit("Add a workspace")
	return other
}

func TestTwoWorkspacesOfARepositoryKeepChangesOfOneNameApart(t *testing.T) {
	p := newProject(t)
	admin := p.addWorkspace("apps/my admin")
	p.when("verify.1", "exit 3")
	admin.run(1, "--worktree", "--pause", "never")

	p.run(0, "--land", "--pause", "never")
	equal(t, "what landed of the other workspace", p.git("diff", "--name-only", "main@{1}", "main", "--", "apps"), "")
	contains(t, admin.expect(0, "worktree", "list"), "apps-my-admin-greet", "my shop-apps-my-admin-")
	admin.run(0, "--land", "--pause", "never")
	equal(t, "its own landing", admin.exists("openspec/specs/greet/spec.md"), true)
}

func TestWorkspacesWithAlikePathsShareNoWorktree(t *testing.T) {
	p := newProject(t)
	nested, flat := p.addWorkspace("apps/shop"), p.addWorkspace("apps-shop")
	nested.expect(0, "worktree", "add", "greet")
	contains(t, flat.expect(2, "run", "greet", "--land", "--pause", "never"), "there is already a branch apps-shop-greet")
	flat.expect(0, "worktree", "add", "greet", "--branch", "other")
}

func TestAnAgentInTheCheckoutKeepsOtherWorkspacesOut(t *testing.T) {
	p := newProject(t)
	other := p.addWorkspace("other")
	other.addChange("wave", "")
	other.finish("wave")
	p.when("apply", "await go; honest")
	p.detach()
	p.awaiting("go")
	contains(t, other.expect(2, "run", "greet", "--pause", "never"), "another workspace")
	landing := other.landingWaitsFor("wave", "to end or pause")
	p.release("go")
	contains(t, other.expect(0, "logs", landing, "--follow"), "Completed")
	equal(t, "runs left at their checkpoint", len(p.status().Reports), 1)
}

func TestWorkspacesOfARepositoryLandOneAtATime(t *testing.T) {
	p := newProject(t)
	other := p.addWorkspace("other")
	p.finish("greet")
	other.finish("greet")
	p.write(projectSet, `checks: {test: ': > "$CTL/checking"; until [ -e "$CTL/go" ]; do sleep 0.02; done'}`)
	p.expect(0, "land", "greet", "--detach")
	eventually(t, "the first landing's check", func() bool { _, err := os.Stat(filepath.Join(p.ctl, "checking")); return err == nil })
	landing := other.landingWaitsFor("greet", "another landing")
	p.release("go")
	contains(t, other.expect(0, "logs", landing, "--follow"), "Completed")
	equal(t, "what git sees", p.git("status", "--short"), "?? "+projectSet+"\n")
}
