package main_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// at returns the project as it is seen from another folder.
func (p *project) at(dir string) *project {
	there := *p
	there.dir = dir
	p.t.Cleanup(there.endRuns)
	return &there
}

func (p *project) beside(folder string) *project {
	return p.at(filepath.Join(filepath.Dir(p.dir), folder))
}

// addCheckout makes a worktree of the user's own, on the new branch dev.
func (p *project) addCheckout() *project {
	other := p.beside("dev")
	p.git("worktree", "add", "--quiet", "-b", "dev", other.dir)
	return other
}

func (p *project) landingWaitsFor(change, what string) (runID string) {
	runID = decodeAll[event](p.t, p.expect(0, "land", change, "--detach", "--json"))[0].RunID
	p.until("the landing to wait", func(r report) bool { return strings.Contains(r.Waiting.Summary, what) })
	return runID
}

func TestInASubmoduleALandingWaitsForAnAgentInTheCheckout(t *testing.T) {
	p := newProject(t)
	top := p.beside("top")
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

func TestOfTwoCheckoutsThatQueueAtOnceOneIsRefused(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
	dev.addChange("wave", "")
	p.expect(0, "queue", "pause")
	for range 10 {
		var together sync.WaitGroup
		var here, there []byte
		together.Go(func() { here, _ = p.command(binary, "queue", "greet").CombinedOutput() })
		together.Go(func() { there, _ = dev.command(binary, "queue", "wave").CombinedOutput() })
		together.Wait()
		equal(t, "refusals", strings.Count(string(here)+string(there), "one checkout at a time"), 1)
		if strings.Contains(string(here), "one checkout at a time") {
			p.expect(0, "queue", "remove", "wave")
		} else {
			p.expect(0, "queue", "remove", "greet")
		}
	}
}

func TestTheQueueWorksInTheCheckoutThatItWasGiven(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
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
	dev.expect(0, "queue", "bow", "--pause", "never")
	p.git("worktree", "remove", "--force", dev.dir)
	contains(t, p.expect(1, "queue", "resume", "--wait"), "that it was queued in is gone")
	p.addChange("bow", "")
	p.commit("Propose more")
	p.git("branch", "--force", "dev")
	p.serve().post(http.StatusOK, "/queue/bow/again")
	p.entry("bow", "done", "")
}

func TestTheProcessOfARemovedCheckoutHandsTheQueueOver(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
	p.when("apply.1", "await go; honest")
	dev.expect(0, "queue", "greet", "--pause", "never")
	p.awaiting("go")
	p.git("worktree", "remove", dev.dir)
	p.addChange("wave", "")
	p.expect(0, "queue", "wave", "--pause", "never")
	p.entry("wave", "done", "")
}

func TestTheQueueGivesUpOnACheckoutThatHasLostItsWorkspace(t *testing.T) {
	p := newProject(t)
	p.git("branch", "old")
	other := p.addWorkspace("other")
	dev := p.addCheckout()
	other.expect(0, "queue", "pause")
	p.beside("dev/other").expect(0, "queue", "greet", "--pause", "never")
	dev.git("switch", "--quiet", "old")
	dev.write("other/code.txt", "")
	contains(t, other.expect(1, "queue", "resume", "--wait"), "has lost its workspace")
}

func TestTheQueueFindsAMainCheckoutThatGitDoesNotList(t *testing.T) {
	p := newProject(t)
	p.git("init", "--quiet", "--separate-git-dir", filepath.Join(filepath.Dir(p.dir), "shop.git"))
	dev := p.addCheckout()
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never", "--land")
	contains(t, dev.expect(0, "queue", "resume", "--wait"), "Landed on main")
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
