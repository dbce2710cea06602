package main_test

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTwoWorkspacesOfARepositoryKeepChangesOfOneNameApart(t *testing.T) {
	p := newProject(t)
	admin := *p
	admin.dir = filepath.Join(p.dir, "apps", "my admin")
	must(t, os.CopyFS(filepath.Join(admin.dir, "openspec"), os.DirFS(filepath.Join(p.dir, "openspec"))))
	p.commit("Add a second workspace")
	p.when("verify.1", "exit 3")
	admin.run(1, "--worktree", "--pause", "never")

	p.run(0, "--land", "--pause", "never")
	equal(t, "what landed of the other workspace", p.git("diff", "--name-only", "main@{1}", "main", "--", "apps"), "")
	contains(t, admin.expect(0, "worktree", "list"), "apps-my-admin-greet", filepath.Join("my shop-apps-my-admin", "greet"))
	admin.run(0, "--land", "--pause", "never")
	equal(t, "its own landing", admin.exists("openspec/specs/greet/spec.md"), true)
}

func TestAQueueFromADetachedHeadNoticesASwitch(t *testing.T) {
	for reason, edit := range map[string]func(*project){
		"queued with the check test": func(p *project) { p.write(projectSet, "checks: {test: 'true'}\n") },
		"has other documents":        func(p *project) { p.rewrite("greet/proposal.md", "Greet them.", "Insult them.") },
	} {
		t.Run(reason, func(t *testing.T) {
			p := newProject(t)
			p.write(projectSet, "checks: {test: 'false'}\n")
			p.commit("Name a check")
			p.git("switch", "--quiet", "--detach")
			p.expect(0, "queue", "pause")
			contains(t, p.expect(2, "queue", "greet"), "name one with --base")
			p.expect(0, "queue", "greet", "--base", "main", "--pause", "never", "--land")
			edit(p)
			p.commit("Try something")
			contains(t, p.expect(1, "queue", "resume", "--wait"), reason)
			equal(t, "runs", len(p.audit("run-started")), 0)
		})
	}
}

func TestACheckoutThatIsBehindDoesNotRedoWhatHasLanded(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--detach")
	p.expect(0, "queue", "--base", "main", "--pause", "never", "--land", "--wait")
	contains(t, p.expect(1, "queue", "--base", "main", "--pause", "never", "--land"), "no change is ready")
	contains(t, p.expect(0, "ready", "--base", "main"), "archived on main already")
	contains(t, p.expect(2, "run", "greet", "--base", "main", "--pause", "never"), "archived on main already")

	p.git("switch", "--quiet", "--create", "again", "main")
	p.addChange("greet", "")
	lacks(t, p.expect(0, "run", "greet", "--base", "main", "--dry-run"), "archived on main")
}

func TestADocumentThatOnlyTheBaseHasIsNoEditOfTheCopy(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"greet/design.md", "Keep it short.\n")
	p.commit("Design it")
	p.git("switch", "--quiet", "--detach", "HEAD~1")
	contains(t, p.expect(0, "run", "greet", "--base", "main", "--pause", "never", "--land"), "anded on main")
	contains(t, p.git("grep", "Keep it short", "main"), "-greet/design.md")
}
