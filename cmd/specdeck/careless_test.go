package main_test

import (
	"net/http"
	"syscall"
	"testing"
)

func TestATickOfAnAgentThatDidNotFinishItsOneTaskIsTakenBack(t *testing.T) {
	for name, ending := range map[string]string{"it asks": "echo 'Blocker for the operator: I have no password.'", "it fails": "exit 3", "it is cut": "await never"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(tasksFile, p.read(tasksFile)+othersTasks)
			p.write(globalSet, `{"timeout": {"maxStageSeconds": 4}}`)
			p.when("apply", `tick 1.5; echo '  Starting now.' >> "$TASKS"; `+ending)
			p.run(1, "--task", "1.5")
			contains(t, p.read(tasksFile), "[ ] 1.5", "Starting now.")
		})
	}
}

func TestATaskThatWasRunAloneIsResumedAlone(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("apply", "exit 3")
	p.run(1, "--task", "1.5")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --task 1.5 --pause never`")
	contains(t, p.serve().get(http.StatusOK, "/inbox"), "/changes/greet/start?task=1.5")

	p.expect(0, "close", "greet", "1.5", "--note", "I measured it.")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet`")
}

func TestATickThatAKilledRunLeftOnItsOneTaskIsPutToAPerson(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("apply", `tick 1.5; echo '  Starting now.' >> "$TASKS"; await ever`)
	p.detach("--task", "1.5")
	must(t, syscall.Kill(p.awaiting("ever").PID, syscall.SIGKILL))
	p.ended("interrupted")
	contains(t, p.expect(2, "run", "greet"), "task 1.5 was ticked, by an agent that did not finish")
	p.expect(0, "decide", "H1", "undo")
	contains(t, p.read(tasksFile), "[ ] 1.5", "Starting now.")
}

func TestATaskThatAPersonClosesUnderItsAgentStaysClosed(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("apply", "await on; exit 3")
	p.detach("--task", "1.5")
	p.awaiting("on")
	p.expect(0, "close", "greet", "1.5", "--note", "I measured it.")
	p.release("on")
	p.ended("failed")
	contains(t, p.read(tasksFile), "[x] 1.5")
}

func TestAStageThatAskedRunsAgainAlsoWhereTheGuardCaughtIt(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", `honest; echo >> openspec/changes/greet/specs/greet/spec.md; echo 'Question for the operator: Which currency?'`)
	p.when("apply.2", `echo USD > currency.txt`)
	p.run(1)
	p.expect(0, "decide", "H1", "undo")
	p.expect(0, "answer", "greet", "reply", "--note", "Dollars.")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "apply verify archive")
}

func TestChecksRunInTheFilesOrder(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	p.write(projectSet, "checks:\n  Zip: printf z >> \"$CTL/order\"\n  test: printf t >> \"$CTL/order\"\n  build: printf b >> \"$CTL/order\"\n")
	p.run(0)
	equal(t, "the order", readFile(t, p.ctl+"/order"), "ztb")
}

func TestWorkThatVerifyTurnedDownIsArchivedOnlyOnTheRecord(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	p.write(tasksFile, p.read(tasksFile)+"- [x] 1.4 Prove it `check(test)`\n")
	p.write(projectSet, "checks: {test: 'false'}\n")
	p.run(1, "--stage", "verify")
	p.write("other.txt", "another try\n")
	p.run(1)
	p.git("clean", "--quiet", "--force", "-d", "--", "other.txt", "notes")
	for _, args := range [][]string{{"archive", "greet", "--dry-run"}, {"archive", "greet"}, {"ask", "Archive greet"}} {
		contains(t, p.expect(1, args...), "the code as it is now did not pass", "--allow-open-tasks")
	}
	contains(t, p.expect(1, "archive", "greet", "--allow-open-tasks"), "did not pass")
	server := p.serve()
	contains(t, server.wordsAt("/changes/greet/archive"), "Verify objects", "Accept 1 finding", "Archive held by 1 objection")
	contains(t, server.wordsAt("/changes/greet"), "Archive held by 1 objection")
	p.expect(0, "archive", "greet", "--accept-findings", "--allow-open-tasks")
	contains(t, p.audit("findings-accepted")[0].Detail, "did not pass")
}

func TestAFindingThatSaysNothingIsAskedForAgain(t *testing.T) {
	p := newProject(t)
	p.when("verify.1", `report '{"verdict":"changes-needed",`+confirmed+`,"findings":[{"severity":"high","message":"An injection"}]}'`)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "review apply verify archive")
	contains(t, p.prompt("verify.2"), `finding 1 has no "title"`)
}

func TestAReviewerThatFailsAPersonsOpenTaskSendsNothingBack(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("verify", `report '{"verdict":"changes-needed",`+confirmed+`,"failed_tasks":[{"task":"1.4","reason":"It is open."}]}'`)
	stages, last := p.run(1)
	equal(t, "stages and wait", stages+": "+last.WaitsOn, "review apply verify: tasks")
}

func TestATickThatIsKeptPassesTheMergeGate(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("apply", "honest; tick 1.4; tick 1.5")
	p.run(1)
	p.expect(0, "decide", "H1", "keep", "--note", "I looked.")
	contains(t, p.read(tasksFile), "Look at it\n  Closed by first user on ", "Measure it\n  Closed by first user on ", ": I looked.")
	p.run(0)
	p.gate(0, "--base", "HEAD")
}
