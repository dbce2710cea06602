package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// at returns the project as it is seen from another folder.
func (p *project) at(dir string) *project {
	there := *p
	there.dir = dir
	p.t.Cleanup(there.endRuns)
	return &there
}

func (p *project) landingWaitsFor(change, what string) (runID string) {
	runID = decodeAll[event](p.t, p.expect(0, "land", change, "--detach", "--json"))[0].RunID
	p.until("the landing to wait", func(r report) bool { return strings.Contains(r.Waiting.Summary, what) })
	return runID
}

func TestInASubmoduleALandingWaitsForAnAgentInTheCheckout(t *testing.T) {
	p := newProject(t)
	top := p.at(filepath.Join(filepath.Dir(p.dir), "top"))
	p.git("init", "--quiet", top.dir)
	top.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", p.dir, "lib")
	lib := p.at(filepath.Join(top.dir, "lib"))
	lib.addChange("wave", "")
	lib.finish("wave")
	equal(t, "what the superproject sees beside it", top.git("ls-files", "--others", "--exclude-standard"), "")
	p.when("apply", "await go; honest")
	lib.detach()
	lib.awaiting("go")
	landing := lib.landingWaitsFor("wave", "to end or pause")
	p.release("go")
	contains(t, lib.expect(0, "logs", landing, "--follow"), "Completed")
}

func TestTheQueueWorksInTheCheckoutThatItWasGiven(t *testing.T) {
	p := newProject(t)
	dev := p.at(filepath.Join(filepath.Dir(p.dir), "dev"))
	p.git("worktree", "add", "--quiet", "-b", "dev", dev.dir)
	p.addChange("wave", "")
	p.rewrite("wave/proposal.md", "Greet them.", "Do not ship this.")
	dev.addChange("wave", "")
	p.expect(0, "queue", "pause")
	dev.expect(0, "queue", "wave", "--land", "--pause", "never")
	contains(t, p.expect(1, "queue", "greet"), "has entries from "+dev.dir)
	contains(t, p.expect(0, "queue", "resume", "--wait"), "Landed on dev")
	lacks(t, p.git("log", "--patch", "dev"), "Do not ship")
	contains(t, p.read(changesFolder+"wave/proposal.md"), "Do not ship")
	p.expect(0, "queue", "greet", "--pause", "never", "--wait")

	p.expect(0, "queue", "pause")
	dev.addChange("bow", "")
	dev.expect(0, "queue", "bow")
	p.git("worktree", "remove", "--force", dev.dir)
	contains(t, p.expect(1, "queue", "resume", "--wait"), "that it was queued in is gone")
}

func TestACopyOfARepositoryLeavesTheOriginalsWorktreesAlone(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	twin := p.at(filepath.Join(filepath.Dir(p.dir), "twin"))
	must(t, os.CopyFS(twin.dir, os.DirFS(p.dir)))
	record := filepath.Join(twin.dir, ".git", "worktrees", "greet")
	contains(t, twin.expect(2, "land", "greet"), "is a copy of", record)
	contains(t, twin.expect(2, "worktree", "remove", "greet", "--discard"), "is a copy of")
	must(t, os.RemoveAll(record))
	twin.expect(0, "worktree", "add", "greet")
	twin.expect(0, "land", "greet")
	p.expect(0, "land", "greet")
}

func TestAWorktreeThatMovedWithItsRepositoryIsFoundAgain(t *testing.T) {
	p := newProject(t)
	p.expect(0, "worktree", "add", "greet")
	p.tree("greet").write("partial.txt", "Half done\n")
	from, to := filepath.Dir(p.dir), filepath.Join(filepath.Dir(p.dir), "moved")
	must(t, os.Mkdir(to, 0o755))
	for _, folder := range []string{filepath.Base(p.dir), ".worktrees"} {
		must(t, os.Rename(filepath.Join(from, folder), filepath.Join(to, folder)))
	}
	p.dir = filepath.Join(to, filepath.Base(p.dir))
	remedy := "`git worktree repair '" + p.tree("greet").dir + "'`"
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), remedy)
	contains(t, p.expect(2, "worktree", "add", "greet"), remedy)
	p.git("worktree", "repair", p.tree("greet").dir)
	p.run(0, "--land", "--pause", "never")
	equal(t, "what was uncommitted", p.read("partial.txt"), "Half done\n")
}

func TestACheckoutThatIsBehindDoesNotBuildWhatItsBaseHasDeleted(t *testing.T) {
	p := newProject(t)
	p.git("branch", "older")
	p.git("rm", "--quiet", "-r", changesFolder+"greet")
	p.commit("Drop greet")
	p.git("switch", "--quiet", "older")
	p.addChange("wave", "")
	contains(t, p.expect(2, "run", "greet", "--base", "main", "--pause", "never"), "has been deleted on main")
	p.expect(0, "queue", "--base", "main", "--pause", "never", "--wait")
	equal(t, "runs", len(p.audit("run-started")), 1)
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
	contains(t, p.expect(2, "queue", "greet", "--dry-run"), "needs a local branch")
	p.expect(0, "queue", "--base", "main", "--pause", "never", "--land", "--wait")
	contains(t, p.expect(1, "queue", "--base", "main", "--pause", "never", "--land"), "no change is ready")
	contains(t, p.expect(0, "ready", "--base", "main"), "in the archive of main already")
	contains(t, p.expect(2, "run", "greet", "--base", "main", "--pause", "never"), "in the archive of main already")

	p.git("switch", "--quiet", "--create", "again", "main")
	p.addChange("greet", "")
	lacks(t, p.expect(0, "run", "greet", "--base", "main", "--dry-run"), "in the archive of main")
}

func TestADocumentThatOnlyTheBaseHasIsNoEditOfTheCopy(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"greet/design.md", "Keep it short.\n")
	p.commit("Design it")
	p.git("switch", "--quiet", "--detach", "HEAD~1")
	contains(t, p.expect(0, "run", "greet", "--base", "main", "--pause", "never", "--land"), "anded on main")
	contains(t, p.git("grep", "Keep it short", "main"), "-greet/design.md")
}
