package main_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// buildOnFirst has greet modify the requirement that the change first adds.
func (p *project) buildOnFirst() {
	p.withCart().cartChange("first", "ADDED", requirement("Gift", "wrap a gift"))
	p.cartChange("greet", "MODIFIED", requirement("Gift", "wrap a gift")+"#### Scenario: A card\n- **WHEN** one is written\n- **THEN** it goes along\n")
}

func (p *project) blockByFirst() {
	p.write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\nblocked_by: [first]\n")
}

func (p *project) awaitFirst(before string) {
	p.write(changeSet, `{"steps": [{"step": "await-change", "before": "`+before+`", "param": "first"}]}`)
}

func (p *project) waitsForFirst() {
	p.t.Helper()
	p.until("the wait", func(r report) bool { return strings.Contains(r.Waiting.Summary, "first to land") })
}

func TestADeltaIsJudgedOnceWhatItBuildsOnIsThere(t *testing.T) {
	p := newProject(t)
	p.buildOnFirst()
	p.awaitFirst("archive")
	p.commit("Plan")
	lacks(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "archive is held")
	id := p.detach("--land", "--pause", "never")
	p.waitsForFirst()
	p.expect(0, "run", "first", "--land", "--pause", "never")
	contains(t, p.expect(0, "logs", id, "--follow"), "Landed on main")
	contains(t, p.read(cartSpec), "A card")
}

func TestACardWarnsOfADeltaOnceNothingIsAwaited(t *testing.T) {
	p := newProject(t)
	p.buildOnFirst()
	p.awaitFirst("archive")
	p.finishTasks("first")
	p.expect(0, "archive", "first", "--skip-specs")
	contains(t, p.serve().wordsAt("/"), "As it stands")
}

func TestADeltaThatBuildsOnAnotherNeedsNobody(t *testing.T) {
	p := newProject(t)
	p.buildOnFirst()
	p.awaitFirst("archive")
	p.commit("Plan")
	lacks(t, p.serve().wordsAt("/"), "As it stands")
	id := p.detach("--land", "--pause", "never")
	p.waitsForFirst()
	contains(t, p.expect(0, "ready"), "waiting for first to land")
	p.expect(0, "stop", id, "--reason", "later")
	p.ended("cancelled")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")

	p.tree("greet").write(changeSet, "{}")
	p.write(changeSet, "{}")
	contains(t, p.expect(0, "inbox"), "its archive is held")
}

func TestAWaitSaysWhenWhatItAwaitsHasFailed(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.awaitFirst("verify")
	p.commit("Plan")
	p.detach("--land", "--pause", "never")
	p.waitsForFirst()
	p.when("review", "exit 3")
	p.expect(1, "run", "first", "--land", "--pause", "never")
	eventually(t, "the wait to say so", func() bool { return strings.Contains(p.expect(0, "status"), "whose last run did not get through") })
}

func TestProposePassesADeltaThatBuildsOnItsBlockers(t *testing.T) {
	p := newProject(t)
	p.buildOnFirst()
	p.blockByFirst()
	p.commit("Plan")
	p.when("propose", "echo More. >> "+greetProposal)
	p.expect(0, "run", "greet", "--worktree", "--stage", "propose")
	contains(t, p.expect(2, "run", "greet", "--stage", "apply"), "in its worktree, "+p.tree("greet").dir)

	p.expect(0, "run", "first", "--land", "--pause", "never")
	contains(t, p.expect(0, "run", "greet", "--stage", "propose"), "Bringing in main")
	p.tree("greet").replace(changesFolder+"greet/specs/cart/spec.md", "Requirement: Gift", "Requirement: Present")
	contains(t, p.expect(1, "run", "greet", "--stage", "propose"), "Present")
}

func TestAWaitFailsOnceWhatItAwaitsHasGone(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.awaitFirst("verify")
	p.commit("Plan")
	p.detach("--land", "--pause", "never")
	p.waitsForFirst()
	p.moveChange("first", "other")
	p.commit("Rename")
	contains(t, p.ended("failed").Reason, "it awaits first, which has gone")
}

func TestTheQueueStartsNothingWhoseBlockerHasGone(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.blockByFirst()
	p.expect(1, "queue", "greet", "--pause", "never", "--wait")
	p.moveChange("first", "other")
	p.expect(1, "queue", "list", "--wait")
	contains(t, p.expect(0, "inbox"), "a wait for first, which has gone")
}

func TestAChangeCannotAwaitItself(t *testing.T) {
	p := newProject(t)
	p.write(changeSet, `{"steps": [{"step": "await-change", "before": "verify", "param": "greet"}]}`)
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "awaits the change itself")
}

func TestAWaitForTheQueueSeesWhatWasJustLanded(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.blockByFirst()
	p.commit("Plan")
	p.expect(1, "queue", "--pause", "never", "--wait")
	p.expect(0, "land", "first")
	p.expect(0, "queue", "list", "--wait")
}

func TestAnEntryThatASwitchHoldsUpIsToldOfOnce(t *testing.T) {
	p := newProject(t)
	p.configure(readFile(t, filepath.Join(p.userDir(), "config.yaml")) + "notify: 'echo \"$SPECDECK_EVENT $1\" >> \"$CTL/heard\"'\n")
	writeFile(t, filepath.Join(p.ctl, "heard"), "")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.git("switch", "--quiet", "--create", "other")
	p.write(greetProposal, p.read(greetProposal)+"- And wave.\n")
	p.commit("Think again")
	p.expect(1, "queue", "resume", "--wait")
	p.expect(1, "queue", "list", "--wait")
	p.git("switch", "--quiet", "main")
	p.expect(0, "queue", "list", "--wait")
	eventually(t, "the ending to be told", func() bool { return strings.Contains(p.heard(), "completed") })
	equal(t, "times told", strings.Count(p.heard(), "switch back"), 1)
}

func TestAWaitThatClosesACircleIsRefused(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "blocked_by: [second]\n")
	p.addChange("second", "blocked_by: [first]\n")
	p.awaitFirst("verify")
	p.commit("Plan")
	contains(t, p.expect(0, "run", "greet", "--worktree", "--dry-run"), "first to land")

	p.write(changesFolder+"second/harness.json", `{"steps": [{"step": "await-change", "after": "archive", "param": "greet"}]}`)
	contains(t, p.expect(2, "run", "greet", "--worktree"), "awaits first, which cannot land before this change has")
	p.expect(0, "run", "greet", "--worktree", "--stage", "review")
}

func TestAFaultThatNoBlockerCanMendIsFoundAtOnce(t *testing.T) {
	p := newProject(t).withCart()
	p.addChange("archive/2024-01-05-zero", "")
	p.addChange("first", "blocked_by: [zero]\n")
	p.cartChange("greet", "MODIFIED", requirement("Totl", "show a sum"))
	p.blockByFirst()
	p.commit("Plan")
	p.when("propose", "echo More. >> "+greetProposal)
	contains(t, p.expect(1, "run", "greet", "--worktree", "--stage", "propose"), "Totl")
}

func TestAConflictWithWhatItBuildsOnWaitsForApply(t *testing.T) {
	p := newProject(t)
	p.addChange("first", "")
	p.blockByFirst()
	p.commit("Plan")
	p.expect(0, "worktree", "add", "greet")
	p.tree("greet").write("notes/first/1.1.md", "mine\n")
	p.tree("greet").commit("Mine")
	p.expect(0, "run", "first", "--land", "--pause", "never")
	p.when("propose", "echo More. >> "+greetProposal)
	lacks(t, p.expect(0, "run", "greet", "--stage", "propose"), "Bringing in")
	contains(t, p.tree("greet").git("show", "HEAD:"+greetProposal), "More.")
}

func (p *project) runUntilItAwaitsFirst() string {
	p.t.Helper()
	p.addChange("first", "")
	p.awaitFirst("archive")
	p.commit("Plan")
	id := p.detach("--land", "--pause", "never")
	p.waitsForFirst()
	return id
}

func TestAStartAtTheArchiveVerifiesWhatItAwaited(t *testing.T) {
	p := newProject(t)
	id := p.runUntilItAwaitsFirst()
	p.expect(0, "stop", id, "--reason", "later")
	p.ended("cancelled")
	p.expect(0, "run", "first", "--land", "--pause", "never")
	contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "Enters at archive", "what it awaits is brought in", "landed on main")
}

func TestTheStartFormLeadsToNoInboxThatLacksTheChange(t *testing.T) {
	p := newProject(t)
	p.buildOnFirst()
	form := p.serve().get(http.StatusOK, "/changes/greet/start?stage=archive")
	contains(t, form, "archive is held")
	lacks(t, form, "/inbox?for=greet")
}
