package main_test

import (
	"net/http"
	"testing"
)

const (
	editsDelta = `sed 's/greet a visitor/do nothing/' ` + greetDelta + ` > "$CTL/delta" && mv "$CTL/delta" ` + greetDelta
	asksColour = `echo 'Question for the operator: Is blue right?'`
)

// sendBack starts a run, and sends its work back from before the archive.
func (p *project) sendBack(args ...string) string {
	id := p.detach(append([]string{"--pause", "before-archive"}, args...)...)
	p.pausedBefore("archive")
	p.expect(0, "answer", id, "back", "--note", "Make it blue.")
	return id
}

func TestANoteStandsUntilTheGateHasPassedTheWork(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {test: '[ ! -e broken ]'}\n")
	p.when("apply.2", "echo blue > broken")
	p.when("apply.3", "rm broken") // which leaves the files that had passed
	id := p.sendBack()
	p.pausedBefore("archive")
	equal(t, "stages", p.stages(id), "review apply verify apply verify apply verify")
	for _, call := range []string{"apply.2", "apply.3", "verify.2"} {
		contains(t, p.prompt(call), "Make it blue.")
	}
	p.when("apply.4", "echo big > size")
	p.expect(0, "answer", id, "back", "--note", "Make it big.")
	p.pausedBefore("archive")
	lacks(t, p.prompt("apply.4"), "Make it blue.")
}

func TestAnEditThatTheGuardUndidAnswersNoNote(t *testing.T) {
	p := newProject(t)
	p.when("apply.2", editsDelta)
	p.when("apply.3", "echo blue > colour")
	id := p.sendBack("--worktree")
	p.pausedBefore("archive")
	equal(t, "stages", p.stages(id), "review apply verify apply apply verify")
	contains(t, p.prompt("apply.3"), "Make it blue.", "the guard has undone all that apply edited")
}

func TestANoteThatOnlyProposeCanMeetIsLedThere(t *testing.T) {
	p := newProject(t)
	for _, call := range []string{"apply.2", "apply.3", "propose"} {
		p.when(call, editsDelta)
	}
	id := p.sendBack("--worktree")
	contains(t, p.ended("failed").Reason, "`specdeck run greet --stage propose`")
	equal(t, "stages", p.stages(id), "review apply verify apply apply")
	p.when("propose.1", "echo The plan is fine.")
	p.run(0, "--stage", "propose")
	contains(t, p.expect(1, "archive", "greet"), "Make it blue.")
	p.run(0, "--stage", "propose")
	contains(t, p.prompt("propose.2"), "Make it blue.")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "review verify archive")
	contains(t, p.prompt("verify.2"), "Make it blue.")
}

func TestANoteThatWasActedOnBeforeAQuestionNeedsNoSecondEdit(t *testing.T) {
	for first, outcome := range map[string]string{"echo blue > colour; " + asksColour: "", asksColour: "failed"} {
		t.Run(first, func(t *testing.T) {
			p := newProject(t)
			p.when("apply.2", first)
			p.when("apply.3", "echo Nothing is left to do.")
			p.sendBack()
			p.until("the question", func(r report) bool { return r.Waiting.Kind == "decision" })
			p.write("mine.txt", "no work of the agent's")
			p.expect(0, "answer", "greet", "reply", "--note", "Yes.")
			r := p.until("a verdict", func(r report) bool { return r.Outcome != "" || r.Waiting.Kind == "checkpoint" })
			equal(t, "the outcome", r.Outcome, outcome)
		})
	}
}

func TestAnArchiveByHandIsHeldForANoteAndForAQuestion(t *testing.T) {
	p := newProject(t)
	p.when("apply.2", asksColour)
	id := p.sendBack()
	p.until("the question", func(r report) bool { return r.Waiting.Kind == "decision" })
	p.expect(0, "stop", id, "--reason", "Lunch")
	p.ended("cancelled")
	contains(t, p.expect(1, "archive", "greet"), "Make it blue.", "Is blue right?", "--accept-findings")
	contains(t, p.serve().wordsAt("/changes/greet/archive"), "Make it blue.", "Is blue right?", "Accept 2 findings")
	p.expect(0, "archive", "greet", "--accept-findings")
	equal(t, "accepted on the record", len(p.audit("findings-accepted")), 2)
}

func TestWorkGoesBackToProposeAfterApply(t *testing.T) {
	p := newProject(t)
	p.when("propose", editsDelta)
	id := p.detach("--pause", "before-archive", "--worktree")
	p.pausedBefore("archive")
	s := p.serve()
	contains(t, s.wordsAt("/"), "Send back to apply", "Back to propose")
	s.post(http.StatusOK, "/runs/"+id+"/answer", "to-propose", "yes", "note", "It is to do nothing.")
	p.pausedBefore("archive")
	equal(t, "stages", p.stages(id), "review apply verify propose review verify")
	contains(t, p.prompt("propose.1"), "It is to do nothing.", "The ticked tasks have been done")
	contains(t, p.prompt("verify.2"), "SHALL do nothing")
}

func TestARunThatDidNotListProposeLeavesItToTheNext(t *testing.T) {
	p := newProject(t)
	p.when("propose", editsDelta)
	p.run(0, "--stage", "review")
	id := p.detach("--pause", "before-archive")
	p.pausedBefore("archive")
	contains(t, p.expect(2, "answer", id, "continue", "--to-propose"), "only back")
	contains(t, p.expect(0, "answer", id, "back", "--to-propose", "--note", "It is to do nothing."), "It ends")
	p.ended("failed")
	contains(t, p.expect(0, "inbox"), "sent back to propose", "specdeck run greet --pause before-archive")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "propose review verify archive")
	contains(t, p.prompt("propose.1"), "It is to do nothing.")
}

func TestCommentsThatAnArchiveLeavesUnsentAreNamedAndKept(t *testing.T) {
	p := newProject(t)
	id := p.detach("--pause", "before-archive")
	p.pausedBefore("archive")
	s := p.serve()
	s.post(http.StatusOK, "/runs/"+id+"/comments", "file", proposalFile, "line", "3", "code", "Visitors get no welcome.", "note", "Says who?")
	contains(t, s.wordsAt("/runs/"+id), "Continue without 1 comment")
	contains(t, p.expect(0, "status"), "To send your 1 comment")
	contains(t, p.expect(0, "answer", id, "continue"), "without 1 unsent comment")
	p.ended("completed")
	contains(t, p.expect(0, "audit", "--json"), "Says who?")
}

func TestAStopOfAnApplyWithNoOpenTaskWaitsForItsEnd(t *testing.T) {
	p := newProject(t)
	p.when("apply.2", "await go; echo blue > colour")
	id := p.sendBack()
	p.awaiting("go")
	contains(t, p.expect(0, "stop", id, "--reason", "Lunch"), "waits for the end of apply")
}

func TestARunSaysWhenWhatItEndedOnHasBeenSettled(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", asksColour)
	_, last := p.run(1)
	lacks(t, p.expect(0, "status"), "settled")
	p.expect(0, "answer", "greet", "reply", "--note", "Yes.")
	contains(t, p.expect(0, "status"), "That has since been settled.")
	contains(t, p.serve().wordsAt("/runs/"+last.RunID), "That has since been settled.")
}
