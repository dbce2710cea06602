package main_test

import (
	"net/http"
	"strings"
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

func TestTheInboxListsARunThatEndedWithNobodyAskingItTo(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	p.when("apply", "await never")
	id := p.detach("--pause", "never")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	s.inboxComesToShow("Did not finish greet Interrupted")
	lacks(t, s.wordsAt("/inbox"), "Nothing needs you")
	s.inboxCounts("")
	contains(t, p.expect(0, "inbox"), "greet Interrupted", "specdeck logs "+id, "specdeck run greet")

	id = p.detach("--pause", "never")
	p.awaiting("never")
	equal(t, "unfinished, while it runs again", p.unfinished(), "")
	p.expect(0, "stop", id, "--now", "--reason", "enough")
	p.ended("cancelled")
	s.inboxComesToShow("Nothing needs you")

	p.when("apply", "echo '<b>out of luck</b>' >&2; exit 3")
	p.run(1)
	s.inboxComesToShow("Did not finish greet Failed")
	equal(t, "unfinished, after a failure", p.unfinished(), "greet run")

	p.when("apply", "await never")
	p.write(globalSet, `{"timeout": {"maxRunSeconds": 1}}`)
	p.run(1)
	s.inboxComesToShow("Did not finish greet Cancelled by a ceiling")
}

func TestTheInboxListsWhatTheQueueCouldNotStartButNotWhatItWill(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.when("review.1", "await never")
	p.detach("--pause", "never")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	p.ended("interrupted")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "wave", "--pause", "never")
	p.write(changesFolder+"wave/harness.json", "{ not JSON")
	p.expect(1, "queue", "resume", "--wait")
	equal(t, "unfinished", p.unfinished(), "greet run, wave queue")

	s := p.serve()
	followOneAnother(t, s.wordsAt("/inbox"), "wave The queue could not start it", "harness.json")
	s.submit(http.StatusOK, "card-wave_dequeue")
	equal(t, "unfinished, once it is taken out", p.unfinished(), "greet run")

	p.write(projectSet, "maxParallel: 1\n")
	p.addChange("bow", "")
	p.when("review.2", "await never")
	p.expect(0, "queue", "bow", "greet", "--pause", "never")
	p.entry("greet", "queued", "waits for a place")
	equal(t, "unfinished, while it waits in the queue", p.unfinished(), "")
}
