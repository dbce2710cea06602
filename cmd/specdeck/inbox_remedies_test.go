package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// failWithAFinding has verify report F1, and the agent that should mend it fail.
func (p *project) failWithAFinding() {
	p.when("verify.1", `report '{"verdict":"changes-needed","verified_tasks":["1.1","1.2","1.3"],"findings":[{"severity":"high","rule":"slow","title":"It scans the table"}]}'`)
	p.when("apply.2", "echo 'The model is away' >&2; exit 3")
	p.when("apply.3", "echo index > index.txt")
}

func TestAFailureWithAnOpenFindingGivesItsCauseAndTheWayOn(t *testing.T) {
	p := newProject(t)
	p.failWithAFinding()
	p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
	contains(t, p.expect(0, "inbox"), "F1 open", "The model is away", "`specdeck queue again greet` (--pause never --land --base main)")
	contains(t, p.expect(1, "dismiss", "greet"), "does not list run")
	s := p.serve()
	s.inboxComesToShow("Queue again, to land on main")
	s.post(http.StatusOK, "/queue/greet/again")
	p.entry("greet", "done", "landed on main")
}

func TestTheInboxLetsGoOfARunWhoseWorktreeWasDiscarded(t *testing.T) {
	p := newProject(t)
	p.failWithAFinding()
	p.run(1, "--worktree", "--pause", "never")
	p.expect(0, "worktree", "remove", "greet", "--discard")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
	contains(t, p.serve().wordsAt("/"), "Its worktree has since been removed")
	p.expect(0, "worktree", "add", "greet")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
	p.expect(0, "worktree", "remove", "greet", "--discard")
	p.git("rm", "--quiet", "-r", changesFolder+"greet")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}

func TestTheInboxTellsOfFindingsThatARenameLeftBehind(t *testing.T) {
	p := newProject(t)
	p.failWithAFinding()
	p.run(1, "--pause", "never")
	p.moveChange("greet", "hello")
	equal(t, "unfinished", p.unfinished(), "greet gone")
	p.serve().inboxComesToShow("any more, with F1 (It scans the table) still open")
	p.moveChange("hello", "greet")
	contains(t, p.expect(0, "inbox"), "run failed with F1 open")
	must(t, os.RemoveAll(filepath.Join(p.dir, changesFolder, "greet")))
	p.expect(0, "dismiss", "greet")
	equal(t, "unfinished, once dismissed", p.unfinished(), "")
}

func TestAnEndedRunSaysThatItHasBeenRolledBack(t *testing.T) {
	p := newProject(t)
	p.when("verify", "exit 3")
	p.run(1, "--pause", "never")
	lacks(t, p.expect(0, "status"), "Since then")
	s := p.serve()
	s.inboxComesToShow("greet Failed")
	p.expect(0, "rollback", "greet", "--to", "apply", "--yes")
	const since = "Since then: 4 files restored to"
	s.inboxComesToShow(since)
	for _, said := range []string{p.expect(0, "status"), p.expect(0, "status", "--json"), p.expect(0, "inbox"), s.wordsAt("/"), s.wordsAt("/runs/" + p.ended("failed").InstanceID)} {
		contains(t, said, since)
	}
}

func TestWhatWasReadyToLandSaysWhatBecameOfIt(t *testing.T) {
	for want, command := range map[string][]string{
		"Its branch has since landed":         {"land", "greet"},
		"Its worktree has since been removed": {"worktree", "remove", "greet", "--discard"},
	} {
		t.Run(command[0], func(t *testing.T) {
			p := newProject(t)
			p.expect(0, "queue", "greet", "--pause", "never", "--wait")
			p.entry("greet", "done", "ready to land")
			first := p.queue().Entries[0].RunID
			s := p.serve()
			lacks(t, s.wordsAt("/runs/"+first), "has since")
			p.expect(0, command...)
			contains(t, s.wordsAt("/runs/"+first), want)
			contains(t, s.wordsAt("/runs"), want)
			lacks(t, p.expect(0, "queue", "list"), "ready to land")
			equal(t, "runs that say so", strings.Count(p.expect(0, "status", "--all"), "has since"), 1)
		})
	}
}

func TestARemovalThatFailedIsNotToldAsDone(t *testing.T) {
	p := newProject(t)
	p.failWithAFinding()
	p.run(1, "--worktree", "--pause", "never")
	p.git("worktree", "lock", p.tree("greet").dir)
	p.expect(2, "worktree", "remove", "greet", "--discard")
	lacks(t, p.expect(0, "status"), "has since")
	contains(t, p.expect(0, "inbox"), "run failed with F1 open")
}

func TestALandingIsCreditedOnlyToTheRunsOfItsBranch(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "exit 3")
	p.when("apply.2", "exit 3")
	p.addCheckout().run(1, "--pause", "never")
	p.run(1, "--worktree", "--pause", "never")
	p.git("worktree", "remove", "--force", p.tree("greet").dir)
	p.git("branch", "-D", "greet")
	p.run(0, "--pause", "never", "--land")
	said := p.expect(0, "status", "--all")
	equal(t, "runs that say what came after", strings.Count(said, "has since"), 1)
	contains(t, said, "Its worktree has since been removed")
}

func TestAChangeOfAnotherCheckoutIsNotMissedInThisOne(t *testing.T) {
	p := newProject(t)
	dev := p.addCheckout()
	dev.addChange("wave", "")
	p.failWithAFinding()
	dev.expect(1, "run", "wave", "--pause", "never")
	contains(t, dev.expect(0, "inbox"), "run failed with F1 open")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}

func TestAStalledChangeSaysWhatBlocksItInTheQueue(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.addChange("wave", "")
	p.failWithAFinding()
	p.run(1, "--worktree", "--pause", "never")
	p.tree("greet").write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\nblocked_by: [wave]\n")
	p.when("review", "await never")
	p.expect(0, "queue", "bow", "greet", "--pause", "never")
	const why = "wave is not in the queue"
	p.entry("greet", "blocked", why)
	contains(t, p.expect(0, "inbox"), "run failed with F1 open", why)
	p.serve().inboxComesToShow(why)
}

func TestARollbackThatFailedIsNotToldAsDone(t *testing.T) {
	p := newProject(t)
	p.run(0, "--stage", "apply")
	p.beforeGit("*rollback-1-before*", "exit 1")
	p.expect(2, "rollback", "greet", "--to", "apply", "--yes")
	contains(t, p.expect(0, "status"), "has not finished")
	contains(t, p.expect(0, "inbox"), "has not finished", "roll back again")
	s := p.serve()
	s.inboxComesToShow("Finish or undo the rollback")
	contains(t, s.wordsAt("/"), "Half rolled back")

	p.expect(0, "rollback", "greet", "--to", "apply", "--yes")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}

func TestAnOpenFindingNeedsNobodyWhileTheQueueIsAboutToRunItsChange(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.failWithAFinding()
	p.run(1, "--worktree", "--pause", "never")
	p.when("review", "await never")
	p.expect(0, "queue", "bow", "greet", "--pause", "never")
	p.entry("greet", "queued", "waits for a place")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}

func TestQueueingAgainTakesTheBaseThatTheWorktreeHasNow(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.when("apply.1", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
	p.expect(0, "worktree", "add", "greet", "--base", "release")
	contains(t, p.expect(0, "inbox"), "--land --base release)")
	s := p.serve()
	s.inboxComesToShow("Queue again, to land on release")
	s.post(http.StatusOK, "/queue/greet/again")
	p.entry("greet", "done", "landed on release")
}

func TestTheInboxOffersTheLandingOfWhatWasArchivedByHand(t *testing.T) {
	p := newProject(t)
	p.when("verify", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--wait")
	p.expect(0, "archive", "greet")
	contains(t, p.expect(0, "inbox"), "go on with `specdeck land greet`")
}

func TestTheInboxSaysToRaiseABudgetThatIsUsedUp(t *testing.T) {
	p := newProject(t)
	p.overspend()
	contains(t, p.expect(0, "inbox"), "once budget.maxCostUsd has been raised")
}
