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
	contains(t, p.expect(0, "inbox"), "`specdeck queue again greet` (--pause never --land --base main)")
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
	s.inboxComesToShow("Queue again, to land on main")
	s.submit(http.StatusOK, "card-greet_requeue")
	p.entry("wave", "done", "")
	equal(t, "landings", len(p.audit("change-landed")), 2)
}

func TestTheQueueDoesNotTakeOverFromARunByHandThatFailed(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never", "--land")
	p.when("apply.1", "exit 3")
	p.expect(1, "run", "greet", "--worktree", "--pause", "never")
	contains(t, p.expect(1, "queue", "resume", "--wait"), "exited with code 3")
	equal(t, "runs", len(p.audit("run-started")), 1)
}

func TestUndoingAChangesWorkTakesItOutOfTheQueue(t *testing.T) {
	for _, undo := range [][]string{{"worktree", "remove", "greet", "--discard"}, {"rollback", "greet", "--to", "apply", "--yes"}} {
		t.Run(undo[0], func(t *testing.T) {
			p := newProject(t)
			p.when("apply.1", `honest; echo; echo "Question for the operator: may I drop a table?"`)
			p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
			p.entry("greet", "blocked", "waits on you")
			contains(t, p.expect(0, undo...), "out of the queue")
			contains(t, p.expect(0, "queue", "resume", "--wait"), "The queue is empty")
			equal(t, "runs", len(p.audit("run-started")), 1)
			equal(t, "takings out", len(p.audit("change-dequeued")), 1)
		})
	}
}

func TestAStopThatFindsNoRunSaysThatTheQueueWillStartOne(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	first := p.outliveTheQueue("honest", "wave")
	must(t, syscall.Kill(first.PID, syscall.SIGKILL))
	p.ended("interrupted")
	for _, change := range []string{"greet", "wave"} {
		contains(t, p.expect(1, "stop", change, "--reason", "do not ship"), "`specdeck queue remove "+change+"`")
	}
	p.expect(0, "queue", "clear")
	p.expect(0, "queue", "remove", "greet")
	equal(t, "a process works the queue", p.queue().Running, false)
	lacks(t, p.expect(1, "stop", "greet", "--reason", "do not ship"), "queue remove")
}

func TestTheQueueLandsOnlyOnTheBaseThatItNames(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	start := p.head("main")
	p.expect(0, "worktree", "add", "greet")
	contains(t, p.expect(1, "queue", "greet", "--pause", "never", "--land", "--base", "release", "--wait"), "its worktree lands on main")
	equal(t, "main", p.head("main"), start)

	p.expect(0, "worktree", "add", "greet", "--base", "release")
	p.expect(0, "queue", "greet", "--pause", "never", "--land", "--wait")
	equal(t, "main", p.head("main"), start)
	contains(t, p.expect(0, "queue", "list", "--json"), `"release"`, "landed on release")
}

func TestTheQueueTakesNoDocumentsFromABranchThatItWasNotGiven(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.commit("Propose wave")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "wave", "--pause", "never")
	p.git("switch", "--quiet", "--create", "experiment")
	p.rewrite("greet/proposal.md", "Greet them.", "Insult them.")
	p.commit("Try something")
	p.expect(1, "queue", "resume", "--wait")
	p.entry("greet", "blocked", "it was queued on main")
	p.entry("wave", "done", "")

	p.git("switch", "--quiet", "main")
	p.entry("greet", "done", "")
	lacks(t, p.git("log", "--patch", "greet"), "Insult")
}

func TestAChangeThatWasDeletedOnItsBaseLandsOnlyWhenAskedTo(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "await go; honest")
	p.expect(0, "queue", "greet", "--pause", "never", "--land")
	p.awaiting("go")
	p.git("rm", "--quiet", "-r", changesFolder+"greet")
	p.commit("Drop greet")
	dropped := p.head("main")
	p.release("go")
	p.expect(1, "queue", "list", "--wait")
	equal(t, "main", p.head("main"), dropped)
	contains(t, p.expect(0, "inbox"), "has been deleted on main", "specdeck land greet")
	contains(t, p.expect(0, "land", "greet"), "landed on main")
}

func TestTheInboxListsAQueuedChangeThatIsGoneUnlessItWasRejected(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "wave", "--pause", "never")
	p.moveChange("greet", "hello")
	p.expect(0, "reject", "wave", "--reason", "not now")
	p.expect(1, "queue", "resume", "--wait")
	equal(t, "unfinished", p.unfinished(), "greet refusal")
	s := p.serve()
	s.inboxComesToShow("greet Refused by the queue")
	s.submit(http.StatusOK, "card-greet_dequeue")
	equal(t, "unfinished, once it is taken out", p.unfinished(), "")
}

func TestTheQueueGoesOnAfterAQuestionInARunByHand(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", `await go; echo "Question for the operator: in which colour?"`)
	p.detach("--worktree", "--pause", "never")
	p.awaiting("go")
	p.expect(0, "queue", "greet", "--pause", "never", "--land")
	p.release("go")
	p.entry("greet", "blocked", "waits on you")
	p.expect(0, "answer", "greet", "reply", "--note", "green")
	p.entry("greet", "done", "landed on main")
}

func TestAnEntryOutlastsAStageThatFailedAlone(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.when("review.1", "exit 3")
	p.expect(1, "run", "greet", "--worktree", "--stage", "review")
	p.expect(0, "queue", "resume", "--wait")
}

func TestDocumentsThatCameAlongToAnotherBranchAreNotHeld(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "wave", "--pause", "never")
	p.git("switch", "--quiet", "--create", "feature")
	p.commit("Propose wave")
	p.expect(0, "queue", "resume", "--wait")
}

func TestABaseThatNobodyNamedGivesWayToThatOfALaterWorktree(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.expect(0, "queue", "pause")
	contains(t, p.expect(0, "queue", "greet", "--pause", "never", "--land"), "has paused the queue")
	p.expect(0, "worktree", "add", "greet", "--base", "release")
	contains(t, p.expect(0, "queue", "resume", "--wait"), "Landed on release")
}

func TestQueueingABlockedEntryAgainWaitsForItsNewTurn(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.git("switch", "--quiet", "--create", "experiment")
	p.rewrite("greet/proposal.md", "Greet them.", "Greet them warmly.")
	p.commit("Try something")
	p.expect(1, "queue", "resume", "--wait")
	p.expect(0, "queue", "greet", "--pause", "never", "--wait")
}

func TestWhatIsDoneByHandWarnsOfWhatTheQueueWillDo(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--base", "main")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "the queue has it")
	p.expect(0, "queue", "greet", "--base", "main", "--land")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "goes on to land it")
	lacks(t, p.expect(0, "queue", "greet", "--dry-run"), "goes on to land it")
	lacks(t, p.expect(0, "worktree", "add", "greet"), "will refuse it")
	contains(t, p.expect(0, "worktree", "add", "greet", "--base", "release"), "The queue has it for main, and will refuse it")
}
