package main_test

import "testing"

const asksToGoOn = `echo "Question for the operator: May it stay?"`

func TestAnAnswerHoldsTheArchiveUntilAnAgentHasReadIt(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "honest; "+asksToGoOn)
	p.run(1)
	p.expect(0, "answer", "greet", "reply", "--note", "No, take it out.")
	contains(t, p.expect(1, "archive", "greet"), "no agent has acted on the answer")
}

func TestAnAnswerThatIsCorrectedIsVerifiedAgain(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "honest; "+asksToGoOn)
	p.run(1)
	p.expect(0, "answer", "greet", "reply", "--note", "Yes, surely.")
	p.run(0, "--stage", "apply")
	p.run(0, "--stage", "verify")
	p.replace(changesFolder+"greet/decisions.md", "Yes, surely.", "Never.")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "verify archive")
	contains(t, p.prompt("verify.2"), "Never.")
}

func TestAFindingMayBeLeftAsItIsAfterAQuestion(t *testing.T) {
	p := pleadingProject(t)
	p.when("apply.2", `echo "Exemption request: F1: It has ten rows."; echo; `+asksToGoOn)
	p.when("apply.3", "echo I have left it.")
	p.run(1)
	contains(t, p.expect(0, "inbox"), "May it stay?", "It has ten rows.")
	p.expect(0, "answer", "greet", "reply", "--note", "Leave it.")
	p.expect(0, "decide", "F1", "exempt", "--note", "So it has.")
	p.run(0)
}

func TestAWithdrawnExemptionHoldsTheArchiveAndOutranksAReviewer(t *testing.T) {
	p := pleadingProject(t)
	p.write(changeSet, `{"reviewGate": {"mode": "agent-sufficient"}}`)
	p.when("verify", finds("code.txt", 2, `,"exemptions":[{"finding":"F1","reason":"Ten rows."},{"finding":"F2","reason":"Ten rows."}]`))
	p.run(0, "--stage", "apply")
	p.run(1, "--stage", "verify")
	p.run(0, "--stage", "verify")
	p.write(exemptions, "")
	contains(t, p.expect(1, "archive", "greet"), "has been withdrawn, for F2")
	contains(t, p.expect(1, "run", "greet", "--stage", "verify"), "does not count, as the owner has withdrawn")
}

func TestAnArchiveByHandSaysThatVerifyTurnedTheWorkDown(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: "false"}`)
	p.finishTasks("greet")
	p.run(1, "--stage", "verify")
	p.write("README.md", "Another matter\n")
	contains(t, p.expect(0, "archive", "greet"), "last turned this work down")
}

func TestACheckThatIsMendedOnTheBaseReachesTheWorktree(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: "test -e mended"}`)
	p.commit("Check it")
	said := p.expect(1, "run", "greet", "--worktree", "--pause", "never")
	p.write("mended", "")
	p.commit("Mend it")
	p.tree("greet").paste(find(t, "A mend on main(.*)", said))
	p.expect(0, "decide", "H1", "recheck")
	p.finish("greet")
}

func TestOneFaultThatTwoReportsNameIsOneFinding(t *testing.T) {
	const fault = `"severity":"high","title":"It leaks","file":"code.txt","line":1`
	p := newProject(t)
	p.finishTasks("greet")
	p.when("verify", `report '{"verdict":"changes-needed","verified_tasks":["1.1","1.2","1.3"],"findings":[{`+fault+`,"dimension":"style"},{`+fault+`,"dimension":"security"}]}'`)
	said := p.expect(1, "run", "greet", "--stage", "verify")
	contains(t, said, "F1")
	lacks(t, said, "F2")
}
