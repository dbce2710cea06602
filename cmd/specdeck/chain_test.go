package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const allVerified = `report '{"verdict":"ready","verified_tasks":["1.1","1.2","1.3"]}'`

func TestASentenceBecomesAnArchivedChange(t *testing.T) {
	p := newProject(t)
	p.expect(0, "new", "dark-mode", "--goal", "Follow the system theme: always.")
	out := p.expect(0, "run", "dark-mode", "--pause", "never")

	contains(t, out, "Enters at propose", "[x] 1.2", "Completed: archived as")
	equal(t, "stages", p.stages("dark-mode"), "propose review apply verify archive")
	contains(t, p.read("openspec/specs/dark-mode/spec.md"), "SHALL meet this request: Follow the system theme: always.")
	equal(t, "the change is still active", p.exists("openspec/changes/dark-mode"), false)
	equal(t, "commits", p.git("rev-list", "--count", "HEAD"), "1\n")
	equal(t, "staged files", p.git("diff", "--cached", "--name-only"), "")
	lacks(t, p.git("status", "--short"), "specdeck")
	contains(t, p.expect(0, "audit", "--verify"), "is whole")
}

func TestARunEntersWhereWorkIsLeft(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"autonomyLevel": "assisted"}`)
	next := func(want string) {
		t.Helper()
		equal(t, "the one stage", stagesOf(decodeAll[event](t, p.expect(0, "run", "greet", "--json"))), want)
	}
	next("review")
	p.write("openspec/changes/greet/design.md", "An edit voids the review.\n")
	next("review")
	p.write(changeSet, `{"maxStageAttempts": 2}`) // a setting is no part of the plan
	next("apply")
	next("verify")
	p.write("notes/greet/1.1.md", "An edit voids the verification.\n")
	next("verify")
	p.addChange("other", "")
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", "Neither another change nor a commit voids it")
	next("archive")
}

func TestPromptsCarryTheProjectsSettingsAsData(t *testing.T) {
	p := newProject(t)
	p.write("openspec/config.yaml", "schema: spec-driven\ncontext: We sell teapots.\nrules:\n  tasks: [Keep tasks small]\n"+
		"operations:\n  apply: {guidance: [Run the linter]}\n  archive: {guidance: [Check the changelog]}\n")
	must(t, os.Remove(filepath.Join(p.dir, tasksFile)))
	p.when("verify", `echo "$SPECDECK_RUN $SPECDECK_CHANGE $SPECDECK_STAGE" > "$CTL/prompt.env"; honest`)
	_, last := p.run(0)

	contains(t, p.prompt("propose.1"), `name="context">`+"\nWe sell teapots.", "Keep tasks small", "Visitors get no welcome", "#### Scenario:", "tasks.md (not written yet)")
	contains(t, p.prompt("review.1"), "Keep tasks small", `"verdict"`)
	contains(t, p.prompt("apply.1"), "Run the linter", "Tick it at once", "Starting task", "- 1.2 Implement greet")
	contains(t, p.prompt("verify.1"), "Check the changelog", "verified_tasks", "+++ b/notes/greet/1.2.md", "+Implement greet")
	equal(t, "environment", p.prompt("env"), last.RunID+" greet verify\n")
}

func TestObjectionsGoBackToTheStageThatCanAnswerThem(t *testing.T) {
	p := newProject(t)
	p.when("review.1", `report '{"verdict":"changes-needed","findings":[{"severity":"high","title":"No word on night visits"}]}'`)
	p.when("propose", `echo 'At night too.' >> openspec/changes/greet/proposal.md`)
	p.when("verify.1", `report '{"verdict":"ready","verified_tasks":["1.1"],"failed_tasks":[{"task":"1.2","reason":"never called"}]}'`)
	stages, _ := p.run(0)

	equal(t, "stages", stages, "review propose review apply verify apply verify archive")
	contains(t, p.prompt("propose.1"), "No word on night visits")
	contains(t, p.prompt("apply.2"), "task 1.2 failed: never called", "task 1.3 was not confirmed", "[x] 1.1", "[ ] 1.2", "[ ] 1.3")
	contains(t, p.audit("tasks-reopened")[0].Detail, "1.2, 1.3")
}

func TestNoClaimReachesTheArchiveWithoutEvidence(t *testing.T) {
	for name, c := range map[string]struct{ stage, script, stages, reason string }{
		"apply does nothing":     {"apply", `echo "All done!"`, "review apply", "edited no file and ticked no task"},
		"apply never finishes":   {"apply", `echo more >> work.txt`, "review apply apply apply", "maxStageAttempts is 3: still open: 1.1, 1.2 and 1.3"},
		"the agent fails":        {"apply", `honest; echo "please log in" >&2; exit 3`, "review apply", "exited with code 3 and said: please log in"},
		"a complaint on stdout":  {"apply", `echo "Not logged in."; exit 1`, "review apply", "said: Not logged in."},
		"no report":              {"verify", `echo "Looks great."`, "review apply verify", "asked twice"},
		"the prompt is echoed":   {"review", `cat "$PROMPT"`, "review", "asked twice"},
		"a bad last report":      {"verify", allVerified + `; report '{"verdict":'`, "review apply verify", "not a valid report"},
		"no task is confirmed":   {"verify", `report '{"verdict":"ready"}'`, "review apply verify apply verify", "twice in the same way on the same files: task 1.1 was not confirmed"},
		"the reviewer replans":   {"review", `echo x >> openspec/changes/greet/proposal.md; report '{"verdict":"ready"}'`, "review review", "the plan changed while it was being judged, twice"},
		"the plan is not mended": {"review", `report '{"verdict":"changes-needed"}'`, "review propose", "wrote nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when(c.stage, c.script)
			stages, last := p.run(1)
			equal(t, "stages", stages, c.stages)
			equal(t, "outcome", last.Kind, "failed")
			contains(t, last.Reason, c.reason)
			equal(t, "a spec was merged", p.exists("openspec/specs/greet"), false)
		})
	}
}

func TestAMissingReportIsAskedForOnceMore(t *testing.T) {
	p := newProject(t)
	p.when("review.1", `echo "The plan is fine by me."`)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "review apply verify archive")
	contains(t, p.prompt("review.2"), "has no fenced json block", "The plan is fine by me.")
}

func TestARunEndsWhenOnlyAPersonsTasksAreLeft(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only.** Look at it\n")
	stages, last := p.run(1)
	equal(t, "stages", stages, "review apply verify")
	equal(t, "waits on", last.WaitsOn, "tasks")
	contains(t, last.Reason, "waits on a person to close 1.4 (human-only)")
	contains(t, p.expect(2, "run", "greet"), "waits on a person")

	p.write(tasksFile, strings.Replace(p.read(tasksFile), "[ ]", "[x]", 1)+"  It looks right.\n")
	lacks(t, p.serve().get(http.StatusOK, "/"), "waits on a person")
	stages, _ = p.run(0)
	equal(t, "stages", stages, "archive")
}

func TestFilesSavedOnWindowsRunTheSame(t *testing.T) {
	p := newProject(t)
	p.write(changeSet, "{\n\"skipStages\": [\"review\"]\n}\n")
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, name := range []string{tasksFile, changeSet, "openspec/config.yaml", "openspec/changes/greet/.openspec.yaml", "openspec/changes/greet/specs/greet/spec.md"} {
		p.write(name, windows(p.read(name)))
	}
	p.configure(windows(readFile(t, filepath.Join(p.userDir(), "config.yaml"))))
	p.when("verify.1", `printf '\140\140\140JSON\r\n{"verdict":"Ready","verified_tasks":[1.1]}\r\n\140\140\140\r\n'`)
	stages, last := p.run(0)

	equal(t, "stages", stages, "apply verify apply verify archive")
	archived, err := filepath.Glob(filepath.Join(p.dir, "openspec/changes/archive/*-greet/tasks.md"))
	if err != nil || len(archived) != 1 {
		t.Fatal(archived, err, last)
	}
	equal(t, "tasks", readFile(t, archived[0]), windows("## 1. Work\n\n- [x] 1.1 Write it\n- [x] 1.2 Wire it\n- [x] 1.3 Test it\n"))
}

func TestGitInitHidesNeitherALiveRunNorTheHistory(t *testing.T) {
	p := newProject(t)
	p.addChange("bow", "")
	must(t, os.RemoveAll(filepath.Join(p.dir, ".git")))
	p.when("apply.1", "await on; honest")
	id := p.detach("--pause", "never")
	p.awaiting("on")
	p.git("init", "--quiet", "--initial-branch=main")
	p.commit("Start")
	contains(t, p.expect(2, "run", "bow", "--pause", "never"), id)
	p.expect(0, "stop", id, "--now", "--reason", "enough")
	p.ended("cancelled")
	contains(t, p.expect(0, "run", "bow", "--pause", "never", "--worktree", "--land"), "git clean -x")
	contains(t, p.expect(0, "doctor"), "git clean -x", p.stateDir())

	must(t, os.Rename(filepath.Join(p.dir, ".specdeck"), p.stateDir()))
	lacks(t, p.expect(0, "doctor"), "git clean -x")
	contains(t, p.expect(0, "status"), id, "landed")
	p.expect(0, "audit", "--verify")

	must(t, os.Rename(p.stateDir(), filepath.Join(p.dir, ".specdeck")))
	p.git("add", "--force", ".specdeck")
	lacks(t, p.expect(0, "status"), id) // a state that comes with a clone is not yours
}

func TestARunWorksOutsideGitAndBelowItsTop(t *testing.T) {
	t.Run("outside git", func(t *testing.T) {
		p := newProject(t)
		must(t, os.RemoveAll(filepath.Join(p.dir, ".git")))
		p.run(0)
		equal(t, "the state's .gitignore", p.read(".specdeck/.gitignore"), "*\n")
	})
	t.Run("in a subfolder", func(t *testing.T) {
		p := newProject(t)
		must(t, os.Mkdir(filepath.Join(p.dir, "app"), 0o755))
		p.git("mv", "openspec", "app")
		contains(t, p.expect(0, "run", "greet", "--pause", "never", "--cwd", "app/openspec/changes"), "3 files changed")
		equal(t, "the spec is merged", p.exists("app/openspec/specs/greet/spec.md"), true)
	})
}
