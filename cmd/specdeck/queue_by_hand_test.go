package main_test

import (
	"net/http"
	"syscall"
	"testing"
)

func TestAStopOfAnyRunEndsTheEntryOfItsChange(t *testing.T) {
	stop := func(p *project, r report, flags ...string) {
		p.expect(0, append([]string{"stop", r.InstanceID, "--reason", "do not ship"}, flags...)...)
	}
	for name, end := range map[string]func(*project, report){
		"at once": func(p *project, r report) { stop(p, r, "--now") },
		"killed before it could stop": func(p *project, r report) {
			stop(p, r)
			must(p.t, syscall.Kill(r.PID, syscall.SIGKILL))
		},
		"failed before it could stop": func(p *project, r report) {
			stop(p, r)
			p.release("go")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when("review.1", "await go; exit 3")
			p.detach("--worktree", "--pause", "never")
			byHand := p.awaiting("go")
			p.expect(0, "queue", "greet", "--pause", "never", "--land")
			p.entry("greet", "queued", "is working on it")
			end(p, byHand)
			contains(t, p.expect(1, "queue", "list", "--wait"), "do not ship")
			equal(t, "runs", len(p.audit("run-started")), 1)
		})
	}
}

func TestAStopBehindADeadQueueOutlastsItsResuming(t *testing.T) {
	p := newProject(t)
	first := p.outliveTheQueue("honest")
	must(t, syscall.Kill(first.PID, syscall.SIGKILL))
	p.ended("interrupted")
	p.when("apply.2", "await never")
	id := p.detach("--pause", "never")
	p.awaiting("never")
	p.expect(0, "stop", id, "--now", "--reason", "wrong approach")
	contains(t, p.expect(1, "queue", "resume", "--wait"), "wrong approach")
	equal(t, "runs", len(p.audit("run-started")), 2)
}

func TestAFailedEntryGoesWhenItsChangeIsRunByHand(t *testing.T) {
	p := newProject(t)
	p.when("apply", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
	contains(t, p.expect(0, "inbox"), "`specdeck queue greet --pause never --base main --land`")
	p.standIn("claude", "cat > /dev/null; exit 3")
	p.run(1, "--agent", "claude-cli", "--model", "haiku")
	equal(t, "entries", len(p.queue().Entries), 0)
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --pause never --agent claude-cli --model haiku`")
}

func TestTheInboxQueuesAChangeAgainAsItWasSoThatItsDependantFollows(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "blocked_by: [greet]\n")
	p.commit("Wait for greet")
	p.when("review.1", "exit 3")
	p.expect(1, "queue", "greet", "wave", "--pause", "never", "--land", "--wait")
	s := p.serve()
	s.inboxComesToShow("Queue again, to land")
	s.submit(http.StatusOK, "card-greet_requeue")
	p.entry("wave", "done", "")
	equal(t, "landings", len(p.audit("change-landed")), 2)
}
