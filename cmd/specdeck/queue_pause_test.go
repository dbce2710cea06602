package main_test

import (
	"net/http"
	"syscall"
	"testing"
)

func (p *project) startsRun(number int) {
	p.t.Helper()
	eventually(p.t, "the queue to start a run", func() bool { return len(p.audit("run-started")) == number })
}

func TestTheQueueWaitsAgainAtACheckpointThatNobodyAnswered(t *testing.T) {
	for next, c := range map[string]struct{ pause, mender string }{
		"apply":   {"every", "propose.1"},
		"archive": {"before-archive", "apply.2"},
	} {
		t.Run(next, func(t *testing.T) {
			p := newProject(t)
			p.when(c.mender, "await mended; honest")
			p.expect(0, "queue", "greet", "--pause", c.pause, "--land")
			for kills := range 4 { // more than the queue's starts
				p.entry("greet", "waiting", "")
				must(t, syscall.Kill(p.pausedBefore(next).PID, syscall.SIGKILL))
				p.startsRun(kills + 2)
			}
			again := p.pausedBefore(next)
			contains(t, p.status().Ended[0].Reason, "at the checkpoint before "+next)
			equal(t, "stages before the answer", p.stages(again.InstanceID), "")
			p.expect(0, "answer", again.InstanceID, "back", "--note", "Use cents.")
			p.awaiting("mended")
			contains(t, p.prompt(c.mender), "Use cents.")
		})
	}
}

func TestTheWorkIsRolledBackAtACheckpointThatTheQueueTookUpAgain(t *testing.T) {
	p := newProject(t)
	p.when("apply", "honest; echo one > code.txt")
	p.expect(0, "queue", "greet", "--pause", "before-archive")
	must(t, syscall.Kill(p.pausedBefore("archive").PID, syscall.SIGKILL))
	p.startsRun(2)
	again := p.pausedBefore("archive")

	s, page := p.serve(), "/runs/"+again.InstanceID
	contains(t, s.get(http.StatusOK, page), page+"/rollback")
	contains(t, s.get(http.StatusOK, page+"/rollback"), "code.txt")
	lacks(t, p.expect(0, "rollback", "greet", "--to", "apply"), "out of the queue")
	equal(t, "the agent's file is there", p.tree("greet").exists("code.txt"), false)
	now := p.pausedBefore("apply")
	equal(t, "the run that tells of it", now.InstanceID, again.InstanceID)
	contains(t, now.Waiting.Summary, "rolled back")
	p.expect(0, "rollback", "greet", "--undo")
	p.pausedBefore("archive")
	equal(t, "the agent's file", p.tree("greet").read("code.txt"), "one\n")
}

func TestSendingBackBeforeAReviewGoesToPropose(t *testing.T) {
	p := newProject(t)
	p.when("apply", "exit 3")
	p.run(1, "--worktree")
	p.tree("greet").write(changesFolder+"greet/design.md", "# Design\n\nAnother way.\n")
	p.expect(0, "queue", "greet", "--pause", "every")
	p.startsRun(2)
	contains(t, p.expect(0, "answer", p.pausedBefore("review").InstanceID, "back", "--note", "Not that way."), "goes back to propose")
}

func TestClosingTheLastTaskIsNoApprovalOfTheArchive(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [ ] 1.1 Write it\n- [ ] 1.2 **Human-only** Look at it\n")
	p.expect(0, "queue", "--land", "--pause", "before-archive")
	p.entry("greet", "blocked", "waits on you")
	p.expect(0, "queue", "pause")
	p.expect(0, "close", "greet", "1.2", "--note", "It looks right.")
	contains(t, p.expect(0, "run", "greet", "--pause", "before-archive", "--dry-run"), "starting it is your approval")
	p.expect(0, "queue", "resume")
	p.startsRun(2)
	id := p.pausedBefore("archive").InstanceID
	contains(t, p.serve().wordsAt("/runs/"+id+"?tab=diff"), "in an earlier run", "notes/greet/1.1.md")
	contains(t, p.expect(1, "answer", id, "continue", "--note", "Rename it first."), "no agent would read that note")
	p.expect(0, "stop", id, "--reason", "Not yet")
	p.ended("cancelled")
	p.expect(0, "queue", "greet", "--land", "--pause", "before-archive")
	p.startsRun(3)
	p.expect(0, "answer", p.pausedBefore("archive").InstanceID, "continue")
	p.entry("greet", "done", "landed on main")
}

func TestAShutdownIsNobodysStop(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "echo half > half.txt; await never")
	p.expect(0, "queue", "greet", "--pause", "never", "--land")
	r := p.awaiting("never")
	p.endQueue()
	must(t, syscall.Kill(r.PID, syscall.SIGTERM))
	contains(t, p.ended("interrupted").Reason, "SIGTERM")
	equal(t, "unfinished", p.unfinished(), " queue, greet run")
	preview := p.expect(0, "rollback", "greet", "--to", "apply", "--dry-run")
	contains(t, preview, "half.txt")
	lacks(t, preview, "later edit")
	p.expect(0, "queue", "resume")
	p.entry("greet", "done", "landed on main")
}

func TestADryRunWarnsOfAPausedQueueInBothFormats(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	for _, format := range []string{"text", "json"} {
		contains(t, p.expect(0, "queue", "greet", "--dry-run", "--format", format), "has paused the queue, so none starts")
	}
}
