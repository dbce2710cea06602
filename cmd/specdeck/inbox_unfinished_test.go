package main_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// unfinished gives what `inbox` lists as such, each as its change and its kind.
func (p *project) unfinished() string {
	p.t.Helper()
	var all []string
	for _, item := range decodeAll[struct {
		Unfinished []struct{ ChangeName, Kind string }
	}](p.t, p.expect(0, "inbox", "--json"))[0].Unfinished {
		all = append(all, item.ChangeName+" "+item.Kind)
	}
	return strings.Join(all, ", ")
}

func (s *server) inboxComesToShow(words string) {
	s.t.Helper()
	eventually(s.t, "the Inbox to show "+words, func() bool { return strings.Contains(s.wordsAt("/inbox"), words) })
}

func (s *server) countsUnfinished(n string) {
	s.t.Helper()
	equal(s.t, "the count in the navigation", find(s.t, `Inbox\s*(?:<span class="count unfinished"[^>]*>(\d+)|</a>)`, s.get(http.StatusOK, "/specs")), n)
}

func TestTheInboxListsARunThatEndedWithNobodyAskingItTo(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	p.when("apply", "await never")
	id := p.detach("--pause", "never")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	s.inboxComesToShow("Did not get through greet Interrupted")
	lacks(t, s.wordsAt("/inbox"), "Nothing needs you")
	s.inboxCounts("")
	s.countsUnfinished("1")
	contains(t, p.expect(0, "inbox"), "greet: Interrupted", "specdeck logs "+id, "specdeck run greet", "specdeck dismiss "+id)

	id = p.detach("--pause", "never")
	p.awaiting("never")
	equal(t, "unfinished, while it runs again", p.unfinished(), "")
	p.expect(0, "stop", id, "--now", "--reason", "enough")
	p.ended("cancelled")
	s.inboxComesToShow("Nothing needs you")

	p.when("apply", "echo '<b>out of luck</b>' >&2; exit 3")
	p.run(1)
	s.inboxComesToShow("Did not get through greet Failed")
	equal(t, "unfinished, after a failure", p.unfinished(), "greet run")

	p.when("apply", "await never")
	p.write(globalSet, `{"timeout": {"maxRunSeconds": 1}}`)
	p.run(1)
	s.inboxComesToShow("Did not get through greet Cancelled by a ceiling")
}

func TestADismissedRunLeavesTheInboxAndTheNextFailureComesBack(t *testing.T) {
	p := newProject(t)
	p.when("apply", "echo half > half.txt; exit 3")
	p.run(1)
	s := p.serve()
	s.inboxComesToShow("Did not get through greet Failed")
	id := p.ended("failed").InstanceID
	s.submit(http.StatusOK, "dismiss-"+id)
	s.inboxComesToShow("Nothing needs you")
	s.countsUnfinished("")
	contains(t, s.wordsAt("/"), "greet Failed")
	equal(t, "its work", p.read("half.txt"), "half\n")
	contains(t, p.expect(0, "dismiss", id), "dismissed already")
	equal(t, "dismissals on the record", len(p.audit("run-dismissed")), 1)

	p.when("apply", binary+` dismiss greet 2> "$CTL/refusal"; exit 3`)
	p.run(1)
	contains(t, readFile(t, filepath.Join(p.ctl, "refusal")), "only a person may dismiss")
	equal(t, "unfinished, after another failure", p.unfinished(), "greet run")
	p.expect(0, "dismiss", id)
	equal(t, "unfinished, after dismissing the old one again", p.unfinished(), "greet run")
	var together sync.WaitGroup
	failures := make([]error, 6)
	for i := range failures {
		together.Go(func() { failures[i] = p.command(binary, "dismiss", "greet").Run() })
	}
	together.Wait()
	must(t, errors.Join(failures...))
	equal(t, "unfinished, once that is dismissed too", p.unfinished(), "")
	equal(t, "dismissals on the record, after six at once", len(p.audit("run-dismissed")), 2)
}

func TestDismissingARunHidesNothingThatTheQueueWaitsFor(t *testing.T) {
	p := newProject(t)
	p.when("apply", "exit 3")
	p.run(1, "--worktree")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	contains(t, p.expect(0, "dismiss", "greet"), "The queue will still start greet")
	p.write(changesFolder+"greet/harness.json", "{ not JSON")
	p.tree("greet").write(changesFolder+"greet/harness.json", "{ not JSON")
	p.expect(1, "queue", "resume", "--wait")
	equal(t, "unfinished", p.unfinished(), "greet refusal")
}

// haveTheQueueRefuse spoils greet's settings between its queueing and its start, and then mends them.
func (p *project) haveTheQueueRefuse() {
	p.t.Helper()
	settings := changesFolder + "greet/harness.json"
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.write(settings, "{ not JSON")
	p.expect(1, "queue", "resume", "--wait")
	must(p.t, os.Remove(filepath.Join(p.dir, settings)))
}

func (p *project) killInReview() {
	p.t.Helper()
	p.when("review", "await never")
	p.detach("--pause", "never")
	must(p.t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	p.ended("interrupted")
}

func TestTheInboxListsWhatTheQueueRefusedUntilThatIsOldNews(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	p.haveTheQueueRefuse()
	s.inboxComesToShow("greet Refused by the queue")
	contains(t, p.expect(0, "inbox"), "harness.json", "`specdeck queue again greet` (--pause never --base main)", "specdeck queue remove greet")
	s.submit(http.StatusOK, "card-greet_dequeue")
	equal(t, "unfinished, once it is taken out", p.unfinished(), "")

	p.haveTheQueueRefuse()
	p.killInReview()
	equal(t, "unfinished, with a run after the refusal", p.unfinished(), "greet run")
	p.haveTheQueueRefuse()
	equal(t, "unfinished, with a refusal after the run", p.unfinished(), "greet refusal")
}

func TestAFailedEntryOutlastsTheQueueingOfAnother(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.haveTheQueueRefuse()
	lacks(t, p.expect(0, "queue", "bow", "--pause", "never", "--wait"), "greet:")
	equal(t, "unfinished", p.unfinished(), "greet refusal")
	p.expect(1, "queue", "list", "--wait")

	p.when("review", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--wait")
	equal(t, "entries, as those that were done have gone", len(p.queue().Entries), 1)
}

func TestTheInboxListsAChangeThatTheQueueCannotStart(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\nblocked_by: [bow]\n")
	p.commit("Wait for another change")
	s := p.serve()
	p.expect(1, "queue", "bow", "greet", "--pause", "never", "--wait")
	equal(t, "unfinished", p.unfinished(), "greet blocked")
	contains(t, p.expect(0, "inbox"), "landing bow is up to you", "specdeck queue remove greet")
	s.inboxComesToShow("greet Blocked in the queue It waits for bow to land")

	p.expect(0, "land", "bow")
	p.entry("greet", "done", "")
	s.inboxComesToShow("Nothing needs you")
}

func TestTheInboxLeavesOutOnlyWhatTheQueueWillStartAgain(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.killInReview()
	p.expect(0, "queue", "bow", "greet", "--pause", "never")
	p.entry("greet", "queued", "waits for a place")
	equal(t, "unfinished, while it waits for a place", p.unfinished(), "")

	p.endQueue()
	equal(t, "unfinished, with no process at the queue", p.unfinished(), " queue, greet run")
	contains(t, p.expect(0, "inbox"), "The queue's process has ended, with 2 changes left", "specdeck queue resume")
	p.expect(0, "queue", "pause")
	equal(t, "unfinished, in a paused queue", p.unfinished(), " queue, greet run")
	contains(t, p.expect(0, "inbox"), "The queue is paused by ", "go on with `specdeck queue resume`")
	p.addChange("wave", "")
	p.write(changesFolder+"greet/.openspec.yaml", "schema: spec-driven\nblocked_by: [wave]\n")
	p.commit("Wait for a change that is not queued")
	p.expect(0, "queue", "resume")
	p.entry("greet", "blocked", "wave is not in the queue")
	equal(t, "unfinished, while it is blocked", p.unfinished(), "greet run")
	contains(t, p.expect(0, "inbox"), "It is in the queue again, but it waits for wave")
}

func TestTheInboxResumesAQueueWhoseProcessWasKilled(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.when("review.1", "await on; honest")
	s := p.serve()
	p.expect(0, "queue", "greet", "bow", "--pause", "never")
	p.awaiting("on")
	p.endQueue()
	p.release("on")
	p.ended("completed")
	s.inboxComesToShow("The queue Its process has ended")
	s.countsUnfinished("1")
	s.submit(http.StatusOK, "queue-resume")
	p.entry("bow", "done", "")
	s.inboxComesToShow("Nothing needs you")
}

func TestTheInboxListsAPausedQueueOnlyWhileThatKeepsAChangeWaiting(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	p.expect(0, "queue", "pause")
	equal(t, "unfinished, with nothing queued", p.unfinished(), "")
	p.expect(0, "queue", "greet", "--pause", "never")
	s.inboxComesToShow("It has 1 change left")
	contains(t, s.wordsAt("/inbox"), "The queue Paused by")
	s.countsUnfinished("")
	s.submit(http.StatusOK, "queue-resume")
	p.entry("greet", "done", "")
	s.inboxComesToShow("Nothing needs you")
}

func TestTheInboxListsAReviewThatDidNotPass(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	r := p.review(1, "--base", "main")
	equal(t, "unfinished", p.unfinished(), r.Name+" review")
	followOneAnother(t, p.serve().wordsAt("/inbox"), "Did not get through", r.Name, "It subtracts", "Read findings", "Dismiss")
	p.expect(0, "dismiss", r.Name)
	equal(t, "unfinished, once dismissed", p.unfinished(), "")
}

func TestTheInboxLetsGoOfARepairThatWasDiscarded(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", "exit 3")
	r := p.review(1, "--base", "main", "--fix")
	contains(t, p.expect(0, "inbox"), r.Name)
	p.expect(0, "worktree", "remove", r.Name, "--discard")
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}
