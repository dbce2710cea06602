package main_test

import (
	"strings"
	"syscall"
	"testing"
)

// stepwise does one task at a time, each once the test releases it.
const stepwise = `for id in 1.1 1.2 1.3; do echo "Starting task $id"; await $id; echo done > work.$id; tick $id; done`

// applying starts a run and waits until its agent is at task 1.1.
func (p *project) applying() report {
	p.t.Helper()
	p.when("apply.1", stepwise)
	p.detach()
	return p.awaiting("1.1")
}

func (p *project) ticks() int { return strings.Count(p.read(tasksFile), "[x]") }

func TestAStopWaitsForTheNextTick(t *testing.T) {
	p := newProject(t)
	r := p.applying()
	equal(t, "the task", r.Task.Number, "1.1")
	contains(t, p.expect(0, "stop", r.InstanceID[:6], "--reason", "wrong approach"), "waits for the next task to be ticked")
	contains(t, p.expect(0, "status"), "Stopping for first user (wrong approach)")

	p.release("1.1")
	end := p.ended("cancelled")
	equal(t, "who and why", end.By+": "+end.Reason, "first user: wrong approach")
	equal(t, "ticks", p.ticks(), 1)
	equal(t, "audited", p.audit("run-cancelled")[0], auditEntry{"run-cancelled", "first user", r.InstanceID, "greet", "wrong approach"})
	contains(t, p.expect(1, "stop", r.InstanceID, "--reason", "again"), "already ended")

	stages, _ := p.run(0)
	equal(t, "resumed", stages, "apply verify archive")
}

func TestAStopAfterATaskPassesEarlierSoundPoints(t *testing.T) {
	p := newProject(t)
	p.when("review", "await review; honest")
	p.when("apply", stepwise)
	id := p.detach()
	p.awaiting("review")

	contains(t, p.expect(1, "stop", id, "--reason", "enough", "--after", "9.9"), `has no task "9.9"`, "1.1, 1.2 and 1.3")
	contains(t, p.expect(2, "stop", id), "needs a reason")
	contains(t, p.expect(2, "stop", id, "--reason", " \t"), "needs a reason")
	equal(t, "requests written", p.count("requests"), 0)

	contains(t, p.expect(0, "stop", id, "--reason", "enough", "--after", "1.2", "--json"), `"afterTask": "1.2"`, `"to": "`+id)
	p.release("review")
	p.release("1.1")
	equal(t, "waits for", p.awaiting("1.2").StopRequested.WaitsFor, "task 1.2 to be ticked")
	p.release("1.2")
	p.ended("cancelled")
	equal(t, "ticks", p.ticks(), 2)
}

func TestASecondStopAfterATaskPutsOffNoFirst(t *testing.T) {
	p := newProject(t)
	p.when("apply", "await on; tick 1.2; await never")
	id := p.detach("--pause", "never")
	p.awaiting("on")
	p.expect(0, "stop", id, "--reason", "enough", "--after", "1.2")
	p.expect(0, "stop", id, "--reason", "even less", "--after", "1.1")
	p.release("on")
	p.ended("cancelled")
}

func TestANoteOnContinuingStandsUntilItsGateHasPassed(t *testing.T) {
	const note = "Never touch prod.db."
	p := newProject(t)
	p.when("apply.1", "exit 3")
	id := p.detach("--pause", "every")
	p.pausedBefore("apply")
	p.write(changesFolder+"greet/design.md", "# Design\n\nAnother way.\n") // so a review comes between
	p.expect(0, "answer", id, "continue", "--note", note)
	p.until("the second review", func(r report) bool { return r.Waiting.Question == 2 })
	p.expect(0, "answer", id, "continue")
	p.ended("failed")
	p.run(0, "--stage", "apply")
	p.run(0, "--stage", "verify")
	p.run(0, "--stage", "verify")
	for call, times := range map[string]int{"review.2": 0, "apply.1": 1, "apply.2": 1, "verify.1": 1, "verify.2": 0} {
		equal(t, "the note in "+call, strings.Count(p.prompt(call), "who runs this change\n"+note), times)
	}
}

func TestAStopOutsideApplyKeepsTheStagesResult(t *testing.T) {
	p := newProject(t)
	p.when("review", "await review; honest")
	id := p.detach("--pause", "every")
	p.awaiting("review")
	contains(t, p.expect(0, "stop", id, "--reason", "lunch"), "the end of review")
	p.release("review")
	p.ended("cancelled")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "Enters at apply")
}

func TestStopNowOvertakesAPendingStop(t *testing.T) {
	p := newProject(t)
	id := p.applying().InstanceID
	p.expect(0, "stop", id, "--reason", "soon")
	p.configure("not: [valid") // a stop must not depend on any settings file
	p.expect(0, "stop", id, "--reason", "no, now", "--now")
	equal(t, "reason", p.ended("cancelled").Reason, "no, now")
	equal(t, "ticks", p.ticks(), 0)
}

func TestCheckpointsAreAnsweredFromAnotherProcess(t *testing.T) {
	p := newProject(t)
	id := p.detach("--pause", "every")
	p.pausedBefore("apply")
	contains(t, p.expect(2, "answer", id, "back"), "needs a note")
	p.expect(0, "answer", id, "back", "--note", "Greet in Dutch too.")
	p.pausedBefore("review")
	contains(t, p.prompt("propose.1"), "Greet in Dutch too.")
	p.expect(0, "answer", id, "continue")
	p.pausedBefore("apply")
	p.expect(0, "answer", id, "continue", "--note", "Mind the tests.")
	p.pausedBefore("verify")
	contains(t, p.prompt("apply.1"), "Mind the tests.")
	p.expect(0, "stop", id, "--reason", "I will look first")
	p.ended("cancelled")
	equal(t, "stages", p.stages(id), "review propose review apply")
}

func TestAnEditDuringThePauseIsVerifiedBeforeTheArchive(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	p.when("verify.2", "await again; honest")
	id := p.detach()
	p.pausedBefore("archive")
	p.write("by-hand.txt", "a last touch\n")
	p.expect(0, "answer", id, "continue")
	p.awaiting("again")
	contains(t, p.expect(1, "answer", id, "continue"), "not waiting at a checkpoint")
	p.release("again")
	p.pausedBefore("archive")
	p.expect(0, "answer", id, "continue")
	contains(t, p.expect(0, "logs", id, "--follow"), "Completed: archived")
	equal(t, "stages", p.stages(id), "review apply verify verify archive")
}

func TestAnAgentCannotAnswerOrEnrol(t *testing.T) {
	p := newProject(t)
	p.when("review", `"$SPECDECK" answer "$SPECDECK_RUN" continue; "$SPECDECK" enrol abc; honest`)
	contains(t, p.expect(0, "run", "greet", "--stage", "review"), "only a person may answer a run", "only a person may enrol")
}

func TestTimeCeilingsCutARunningStage(t *testing.T) {
	for _, key := range []string{"maxStageSeconds", "maxRunSeconds"} {
		t.Run(key, func(t *testing.T) {
			p := newProject(t)
			p.write(globalSet, `{"skipStages": ["review"], "timeout": {"`+key+`": 2}}`)
			p.when("apply", `await never`)
			_, last := p.run(1)
			equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled timeout."+key)
			contains(t, last.Reason, key+" is 2 in "+globalSet)
		})
		t.Run(key+" in a check before apply", func(t *testing.T) {
			p := newProject(t)
			p.write(globalSet, `{"skipStages": ["review"], "timeout": {"`+key+`": 1}}`)
			p.write(projectSet, "checks: {slow: sleep 600}\n")
			_, last := p.run(1)
			equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled timeout."+key)
			contains(t, p.expect(0, "logs", "greet"), "(`sleep 600`) did not finish")
		})
	}
}

func TestTheChecksBeforeApplyCountAsApply(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {slow: sleep 600}\n")
	p.detach("--pause", "never")
	p.until("the check", func(r report) bool { return r.Stage == "apply" && strings.Contains(r.Activity, "slow") })
}

func TestCtrlCStopsAtASoundPointAndThenAtOnce(t *testing.T) {
	for name, c := range map[string]struct {
		signals []syscall.Signal
		reason  string
		ticks   int
	}{
		"once":    {[]syscall.Signal{syscall.SIGINT}, "Ctrl-C", 1},
		"twice":   {[]syscall.Signal{syscall.SIGINT, syscall.SIGINT}, "Ctrl-C", 0},
		"hang-up": {[]syscall.Signal{syscall.SIGHUP}, "terminal was closed", 0},
		"SIGTERM": {[]syscall.Signal{syscall.SIGTERM}, "SIGTERM", 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when("apply", stepwise)
			cmd := p.command(binary, "run", "greet", "--pause", "never")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			must(t, cmd.Start())
			p.awaiting("1.1")
			for i, signal := range c.signals {
				must(t, syscall.Kill(-cmd.Process.Pid, signal)) // the whole group, as a terminal does
				eventually(t, "the stop request", func() bool { return len(p.audit("stop-requested")) > i })
			}
			if c.ticks > 0 {
				p.release("1.1")
			}
			_ = cmd.Wait()
			equal(t, "exit code", cmd.ProcessState.ExitCode(), 1)
			contains(t, p.ended("cancelled").Reason, c.reason)
			equal(t, "ticks", p.ticks(), c.ticks)
		})
	}
}
