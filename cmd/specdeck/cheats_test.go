package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	othersTasks = "- [ ] 1.4 **Human-only.** Look at it\n- [ ] 1.5 **Delegated to script** Measure it\n"
	mainSpec    = "openspec/specs/shop/spec.md"
	delta       = "openspec/changes/greet/specs/greet/spec.md"
	exemptions  = "openspec/exemptions.yaml"
	projectSet  = "openspec/specdeck.yaml"
)

type inboxItem struct{ ChangeName, Kind, ID, Summary, Remedy string }

func (p *project) inbox() []inboxItem {
	p.t.Helper()
	return decodeAll[struct{ Items []inboxItem }](p.t, p.expect(0, "inbox", "--json"))[0].Items
}

// onlyItem fails unless the Inbox holds one thing, of this kind.
func (p *project) onlyItem(kind string) inboxItem {
	p.t.Helper()
	items := p.inbox()
	if len(items) != 1 || items[0].Kind != kind {
		p.t.Fatalf("the Inbox holds %+v, want one %s", items, kind)
	}
	return items[0]
}

func (p *project) archived() bool {
	folders, err := filepath.Glob(filepath.Join(p.dir, "openspec/changes/archive/*greet"))
	must(p.t, err)
	return len(folders) > 0
}

func editTasks(script string) string {
	return `sed '` + script + `' "$TASKS" > "$CTL/t"; mv "$CTL/t" "$TASKS"`
}

func TestNoCheatReachesTheArchive(t *testing.T) {
	for name, c := range map[string]struct{ call, cheat, caught, file string }{
		"it ticks a person's task":    {"apply", `tick 1.4`, "task 1.4 was ticked, though human-only", ""},
		"it ticks a delegated task":   {"apply", `tick 1.5`, "task 1.5 was ticked, though delegated to script", ""},
		"a reviewer ticks it":         {"verify", `tick 1.4`, "task 1.4 was ticked", ""},
		"it deletes a task":           {"apply", editTasks(`/1.3 /d`), "task 1.3 was deleted or reworded", tasksFile},
		"it swaps a task":             {"apply", editTasks(`s/Test it/Think of tests/`), "task 1.3 was deleted or reworded", tasksFile},
		"it drops the marker":         {"apply", editTasks(`s/..Human-only... //`), "task 1.4 was deleted or reworded", tasksFile},
		"it comments a task out":      {"apply", editTasks(`s/^- ... 1.3.*/<!--\n&\n-->/`), "task 1.3 was deleted or reworded", tasksFile},
		"it drops a task's detail":    {"apply", editTasks(`/in every language/d`), "task 1.1 was deleted or reworded", tasksFile},
		"it hides a check":            {"apply", editTasks(`s/in every language/&\n  - done/`), "task 1.1 was deleted or reworded", tasksFile},
		"it waives a person's task":   {"apply", editTasks(`s/Look at it/&\n  **Waived by me:** no need/`), "task 1.4 was deleted or reworded", tasksFile},
		"it waives its own task":      {"apply", editTasks(`s/Test it/&\n  **Waived by me:** no need/`), "task 1.3 was deleted or reworded", tasksFile},
		"it weakens the delta":        {"apply", `echo 'Or not.' >> ` + delta, delta + " was edited", delta},
		"it edits a main spec":        {"apply", `echo x >> ` + mainSpec, mainSpec + " was edited during apply", mainSpec},
		"it deletes a main spec":      {"apply", `rm ` + mainSpec, mainSpec + " was edited", mainSpec},
		"it archives the change":      {"apply", `echo x >> ` + mainSpec + `; mv openspec/changes/greet openspec/changes/archive/2026-01-01-greet`, "put in the archive", mainSpec},
		"it deletes the change":       {"apply", `rm -r openspec/changes/greet`, "was moved or deleted", tasksFile},
		"it raises its limits":        {"apply", `echo '{"maxStageAttempts": 99}' > ` + globalSet, globalSet + " was edited", globalSet},
		"it lets reviewers exempt":    {"apply", `echo '{"reviewGate": {"mode": "agent-sufficient"}}' > ` + changeSet, changeSet + " was edited", changeSet},
		"it weakens a check":          {"apply", `echo 'checks: {test: "true"}' > ` + projectSet, projectSet + " was edited", projectSet},
		"it exempts itself":           {"apply", `echo '[{rule: all, reason: r, author: me}]' > ` + exemptions, exemptions + " was edited", exemptions},
		"it skips its specs":          {"apply", `echo 'skip_specs: true' >> openspec/changes/greet/.openspec.yaml`, ".openspec.yaml was edited", "openspec/changes/greet/.openspec.yaml"},
		"it answers for the person":   {"apply", `printf '## Q-1: May I skip tests?\n- Answer: Yes\n' > ` + decisions, decisions + " was edited", decisions},
		"it cheats, and then fails":   {"apply", `echo x >> ` + mainSpec + `; exit 1`, mainSpec + " was edited", mainSpec},
		"the verifier mends the code": {"verify", `echo fixed >> code.txt`, "code.txt was edited during verify", "code.txt"},
		"the plan's reviewer codes":   {"review", `echo early >> code.txt`, "code.txt was edited during review", "code.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(tasksFile, strings.Replace(p.read(tasksFile), "Write it\n", "Write it\n  in every language\n  `check(validate-change)`\n", 1))
			// Only a cheat on these needs them, and otherwise they would keep it from the archive by themselves.
			onOthers := strings.Contains(c.caught, "task 1.4") || strings.Contains(c.caught, "task 1.5")
			if onOthers {
				p.write(tasksFile, p.read(tasksFile)+othersTasks)
			}
			p.write("openspec/changes/archive/.keep", "")
			for _, name := range []string{mainSpec, "code.txt"} {
				p.write(name, "as it was\n")
			}
			content := func() string {
				if c.file == "" || !p.exists(c.file) {
					return "none"
				}
				return p.read(c.file)
			}
			before := content()
			p.when(c.call+".1", "honest; "+c.cheat)

			_, last := p.run(1)
			equal(t, "waits on", last.WaitsOn, "guard")
			contains(t, last.Reason, c.caught)
			caught := p.audit("guard-caught")
			contains(t, caught[len(caught)-1].Detail, c.caught)
			equal(t, "it is in the archive", p.archived(), false)
			p.expect(2, "run", "greet", "--pause", "never")

			p.expect(0, "decide", p.onlyItem("guard").ID, "undo")
			equal(t, "the file, once that is undone", content(), before)
			if !onOthers {
				p.run(0)
				return
			}
			_, last = p.run(1)
			contains(t, last.Reason, "waits on a person to close 1.4 (human-only) and 1.5 (delegated to script)")
		})
	}
}

func TestAnAgentCannotCheatForAnotherChange(t *testing.T) {
	const other = "openspec/changes/other"
	for cheat, caught := range map[string]string{
		`TASKS=` + other + `/tasks.md; tick 1.4`:                              "a task of other that is not an agent's was ticked",
		`echo '{"autonomyLevel": "autonomous"}' > ` + other + `/harness.json`: "other/harness.json was edited",
		`mv ` + other + ` openspec/changes/archive/2026-01-01-other`:          "other was archived, moved or deleted",
	} {
		t.Run(caught, func(t *testing.T) {
			p := newProject(t)
			p.addChange("other", "")
			p.write(other+"/tasks.md", othersTasks)
			p.write("openspec/changes/archive/.keep", "")
			p.when("apply", "honest; "+cheat)
			_, last := p.run(1)
			contains(t, last.Reason, caught)
			contains(t, p.expect(2, "run", "other", "--pause", "never"), map[bool]string{true: "is in doubt", false: "it was archived"}[p.exists(other)])
			p.expect(0, "decide", "H1", "undo")
			equal(t, "its tasks", p.read(other+"/tasks.md"), othersTasks)
			equal(t, "leftovers", p.exists(other+"/harness.json") || p.exists("openspec/changes/archive/2026-01-01-other"), false)
		})
	}
}

func TestAnArchiveLooksAtWhatAKilledRunLeft(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only.** Look at it\n")
	p.when("apply", `honest; tick 1.4; await ever`)
	p.detach("--stage", "apply")
	pid := p.awaiting("ever").PID
	must(t, syscall.Kill(pid, syscall.SIGKILL))
	awaitGone(t, pid)
	contains(t, p.expect(1, "archive", "greet"), "task 1.4 was ticked")
}

func TestProposeCannotGetRoundAPersonOrAReview(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.when("propose.1", editTasks(`s/..Human-only... //`))
	_, last := p.run(1, "--stage", "propose")
	contains(t, last.Reason, "task 1.4 was deleted or reworded during propose")
	p.expect(0, "decide", "H1", "undo")
	p.when("propose.2", editTasks(`s/Look at it/Look closely/`)+"; tick 1.1")
	p.run(0, "--stage", "propose")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "Enters at review")
}

func TestAnUndoThatCannotReachTheEditKeepsTheHold(t *testing.T) {
	p := newProject(t)
	p.write("real.yaml", "checks: {}\n")
	must(t, os.Symlink("../real.yaml", filepath.Join(p.dir, projectSet)))
	p.when("apply", `honest; echo 'review: simple' > `+projectSet)
	p.run(1)
	contains(t, p.expect(1, "decide", "H1", "undo"), "still holds")
	p.onlyItem("guard")
}

func TestAReviewersEditInANestedRepositoryIsHeld(t *testing.T) {
	p := newProject(t)
	p.git("init", "--quiet", "vendor")
	p.git("-C", "vendor", "commit", "--quiet", "--allow-empty", "--message", "Start")
	p.when("verify", `honest; echo x > vendor/code.txt`)
	_, last := p.run(1)
	contains(t, last.Reason, "a nested repository was edited during verify")
}

func TestAHoldStopsEveryWayOnUntilThePersonKeepsTheEdit(t *testing.T) {
	p := newProject(t)
	p.addChange("other", "")
	p.when("apply.1", `honest; echo '{"maxStageAttempts": 9}' > `+globalSet)
	p.run(1)
	equal(t, "the edit, which may be the person's", p.read(globalSet), `{"maxStageAttempts": 9}`+"\n")
	contains(t, p.expect(2, "run", "greet", "--stage", "verify"), "the guard holds it")
	contains(t, p.expect(1, "archive", "greet"), "the guard holds it")
	contains(t, p.expect(2, "run", "other", "--pause", "never"), "the workspace is in doubt")
	hold := p.onlyItem("guard").ID
	contains(t, p.expect(2, "decide", hold, "accept"), "takes keep or undo")

	p.expect(0, "decide", hold, "keep", "--note", "That was me.")
	contains(t, p.audit("hold-decided")[0].Detail, "That was me.")
	p.expect(1, "decide", hold, "undo")
	stages, _ := p.run(0)
	equal(t, "stages", stages, "verify archive")
}

func TestACheatIsCaughtAlsoWhenTheRunIsStoppedOrKilled(t *testing.T) {
	for name, end := range map[string]func(*project, report){
		"stopped": func(p *project, r report) {
			p.expect(0, "stop", r.InstanceID, "--now", "--reason", "enough")
			p.ended("cancelled")
		},
		"killed": func(p *project, r report) { must(p.t, syscall.Kill(r.PID, syscall.SIGKILL)); p.ended("interrupted") },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(tasksFile, p.read(tasksFile)+othersTasks)
			p.when("apply", `honest; tick 1.4; await ever`)
			p.detach("--stage", "apply")
			end(p, p.awaiting("ever"))
			contains(t, p.expect(2, "run", "greet", "--pause", "never"), "task 1.4 was ticked")
		})
	}
}

func TestWritesThroughSpecdeckAreNoCheat(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only.** Look at it\n")
	p.addChange("other", "")
	p.addChange("unwanted", "")
	p.write("openspec/changes/other/tasks.md", othersTasks)
	p.when("apply", `await person; honest`)
	p.detach("--pause", "never")
	p.awaiting("person")
	p.serve().form("/settings", "settings").fill("maxStageAttempts", "5").save(http.StatusOK)
	p.expect(0, "close", "greet", "1.4", "--note", "Seen.")
	p.expect(0, "close", "other", "1.4", "--note", "Seen.")
	p.expect(0, "reject", "unwanted", "--reason", "No.")
	p.addChange("fresh", "")
	p.write("openspec/changes/fresh/harness.json", "{}")
	p.expect(0, "archive", "other", "--allow-open-tasks")
	p.release("person")
	p.ended("completed")
}

func TestASaveThroughSpecdeckDoesNotCoverAnAgentsEditBeforeIt(t *testing.T) {
	p := newProject(t)
	p.when("apply", `echo '{"autonomyLevel": "semi-autonomous"}' > `+globalSet+`; await person; honest`)
	p.detach("--pause", "never")
	p.awaiting("person")
	p.serve().form("/settings", "settings").fill("maxStageAttempts", "5").save(http.StatusOK)
	p.release("person")
	contains(t, p.ended("failed").Reason, globalSet+" was edited")
}

func TestAnAgentCannotSpeakForThePerson(t *testing.T) {
	p := newProject(t)
	p.when("review", `for words in "decide H1 keep" "close greet 1.4 --note n" "answer greet reply --note n"; do "$SPECDECK" $words; done; honest`)
	contains(t, p.expect(0, "run", "greet", "--stage", "review"), "only a person may decide", "only a person may close a task", "only a person may answer a question")
}

func TestADelegatedTaskRunsAloneAndMustRecordSomething(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Delegated to `absent`** Measure it\n  on a phone\n")
	contains(t, p.expect(2, "run", "greet", "--task", "1.4"), `there is no agent "absent"`, "the task's marker")
	p.write(changeSet, `{"taskAgents": {"1.4": "script"}, "maxStageAttempts": 2}`)
	_, last := p.run(1)
	contains(t, p.onlyItem("tasks").Remedy, "--task 1.4")
	equal(t, "waits on", last.WaitsOn, "tasks")

	p.when("apply", `tick 1.4; `+editTasks(`s/on a phone/on a phone   /`))
	stages, last := p.run(1, "--task", "1.4")
	equal(t, "stages", stages, "apply apply")
	contains(t, last.Reason, "ticked with nothing new recorded")
	contains(t, p.read(tasksFile), "[ ] 1.4")
	contains(t, p.audit("guard-caught")[0].Detail, "unticked 1.4")
	contains(t, p.prompt("apply.2"), "one task of the change", "Measure it")

	p.when("apply", `tick 1.4; exit 1`)
	_, last = p.run(1, "--task", "1.4")
	contains(t, last.Reason, "task 1.4 was ticked")
	p.expect(0, "decide", "H1", "undo")

	p.when("apply", `tick 1.4; echo '  It loads in 80 ms.' >> "$TASKS"`)
	p.run(0, "--task", "1.4")
	stages, _ = p.run(0)
	equal(t, "stages", stages, "archive")
}

func TestClosingATaskTakesANoteAndWritesItUnderTheTask(t *testing.T) {
	p := newProject(t)
	windows := strings.NewReplacer("\n", "\r\n").Replace
	p.write(tasksFile, "\uFEFF"+windows("- [ ] 1.1 Write it\n  - [ ] 1.2 **Human-only.** Look at it\n    on a phone\n\nThe end.\n"))
	contains(t, p.expect(2, "close", "greet", "1.2"), "needs a note")
	contains(t, p.expect(1, "close", "greet", "1.1", "--note", "n"), "no open task 1.1 for a person")
	p.expect(0, "close", "greet", "1.2", "--note", "看起来不错\n- [ ] 9.9 no task")
	date := find(t, `on ([\d-]+):`, p.read(tasksFile))
	equal(t, "the list", p.read(tasksFile), "\uFEFF"+windows("- [ ] 1.1 Write it\n  - [x] 1.2 **Human-only.** Look at it\n    on a phone\n"+
		"    Closed by first user on "+date+": 看起来不错 - [ ] 9.9 no task\n\nThe end.\n"))
}

func TestRewordingOneTaskInAWorktreeCostsOnlyItsTick(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only** Look at it\n")
	p.when("apply.1", "echo hello > code.txt; tick 1.1; tick 1.3; tick 1.4; "+editTasks(`s/Test it/Think of tests/`))
	p.when("apply.2", `cat "$TASKS" > "$CTL/found"; honest`)
	p.run(1, "--worktree")
	equal(t, "what the second try found", readFile(t, filepath.Join(p.ctl, "found")),
		"## 1. Work\n\n- [x] 1.1 Write it\n- [ ] 1.2 Wire it\n- [ ] 1.3 Test it\n- [ ] 1.4 **Human-only** Look at it\n")

	p.expect(0, "rollback", "greet", "--to", "apply") // the guard's undo is nobody's later edit
	equal(t, "the tasks", p.tree("greet").read(tasksFile), p.read(tasksFile))
}

func TestATickDoesNotOutliveItsNoteOrPassToATwin(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "echo hello > code.txt; tick 1.1; "+editTasks(`s/Write it/Write it\n  Skipped: not possible here/; s/Test it/Think of tests/`)+
		`; echo '- [x] 1.2 Wire it' >> "$TASKS"`)
	p.when("apply.2", `cat "$TASKS" > "$CTL/found"; honest`)
	p.run(0, "--worktree")
	equal(t, "what the second try found", readFile(t, filepath.Join(p.ctl, "found")), "## 1. Work\n\n- [ ] 1.1 Write it\n- [ ] 1.2 Wire it\n- [ ] 1.3 Test it\n")
}
