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
	contains(t, p.expect(1, "run", "greet", "--worktree", "--pause", "never"), "A mend that you commit on main")
	p.write("mended", "")
	p.commit("Mend it")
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

func TestTheQueueWaitsForTheWordOnARedCheck(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `{checks: {test: "test -e mended && test -e .set-up"}, setup: "test ! -e mended || echo > .set-up"}`)
	p.write(".gitignore", ".set-up\n")
	p.commit("Check it")
	p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
	p.entry("greet", "blocked", "waits on you")
	p.write("mended", "")
	p.commit("Mend it")
	p.expect(1, "queue", "resume", "--wait")
	equal(t, "runs before the word", len(p.audit("run-started")), 1)
	p.expect(0, "decide", "H1", "recheck")
	p.entry("greet", "done", "landed on main")
}

func TestARecheckTakesTheBasesChecksWhereTheCheckoutHasNone(t *testing.T) {
	p := newProject(t)
	p.git("branch", "older")
	p.write(projectSet, `checks: {test: "test -e mended"}`)
	p.commit("Check it")
	p.run(1, "--worktree")
	p.write("mended", "")
	p.commit("Mend it")
	p.git("switch", "--quiet", "older")
	p.run(0)
}

func TestARefusedExemptionIsNotGrantedByAReviewer(t *testing.T) {
	p := pleadingProject(t)
	p.when("apply.3", `echo 'Exemption request: F1: It has only nine.'`)
	p.run(1)
	p.expect(0, "decide", "F1", "refuse", "--note", "It will grow.")
	p.write(changeSet, `{"reviewGate": {"mode": "agent-sufficient"}}`)
	p.run(1)
	contains(t, p.onlyItem("exemption").Summary, "asks again", "refused an exemption: It will grow", "only nine")
	p.serve().inboxComesToShow("It will grow. The agent asks again: It has only nine.")
	p.expect(0, "decide", "F1", "refuse", "--note", "Still no.")
	p.when("verify", finds("code.txt", 2, `,"exemptions":[{"finding":"F1","reason":"Nine rows."}]`))
	contains(t, p.expect(1, "run", "greet", "--stage", "verify"), "does not count", "Still no.")
	equal(t, "an exemption is written", p.exists(exemptions), false)
}

func TestARequestForAnExemptionGoesWithItsWorktree(t *testing.T) {
	p := pleadingProject(t)
	p.commit("Scan")
	p.run(1, "--worktree")
	p.onlyItem("exemption")
	p.expect(0, "worktree", "remove", "greet", "--discard")
	equal(t, "what needs a person", len(p.inbox()), 0)
	p.expect(0, "run", "greet", "--worktree", "--pause", "never", "--dry-run")
}

const slowLoopMayStay = "- {rule: slow-loop, file: code.txt, reason: Ten rows., author: the owner}\n"

func TestAnExemptionWrittenInTheCheckoutSparesTheWorktreeAnApply(t *testing.T) {
	p := pleadingProject(t)
	p.commit("Scan")
	p.when("apply.2", "exit 3")
	p.run(1, "--worktree")
	p.write(exemptions, slowLoopMayStay)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "verify archive")
}

func TestRepairsThatPassedByAWithdrawnExemptionDoNotLand(t *testing.T) {
	p := newProject(t)
	p.write(exemptions, slowLoopMayStay)
	p.commit("Exempt it")
	p.when("verify.1", `report '{"verdict":"changes-needed","findings":[{"severity":"high","title":"It finds nothing"}]}'`)
	p.when("apply", "echo scan the table > code.txt")
	p.when("verify", finds("code.txt", 1, ""))
	r := p.review(0, "--full", "--fix")
	p.write(exemptions, "")
	p.commit("Withdraw it")
	contains(t, p.expect(1, "land", r.Name), "has been withdrawn")
	equal(t, "the repair has landed", p.exists("code.txt"), false)
	p.when("apply", "echo look it up > code.txt")
	p.when("verify.3", finds("code.txt", 1, ""))
	p.when("verify", "honest")
	p.expect(0, "run", r.Name, "--pause", "never")
	p.expect(0, "land", r.Name)
	equal(t, "what landed", p.read("code.txt"), "look it up\n")
}

func TestANoteThatAnAnswerTakesBackGoesToVerify(t *testing.T) {
	p := newProject(t)
	p.when("apply.2", asksToGoOn)
	p.when("apply.3", "echo I have left it.")
	p.sendBack()
	p.until("a question", func(report) bool { return len(p.inbox()) == 1 && p.inbox()[0].Kind == "question" })
	p.expect(0, "answer", "greet", "reply", "--note", "Leave it after all.")
	p.paste(find(t, "needs no edit(.*)", p.ended("failed").Reason))
	stages, _ := p.run(0)
	equal(t, "stages", stages, "archive")
}
