package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// guardsTheFile is green until broken.txt appears.
const guardsTheFile = "checks:\n  test: 'if [ -e broken.txt ]; then echo \"FAIL: the greeting is rude\" >&2; exit 3; fi'\n"

func (p *project) calls(stage string) int {
	prompts, err := filepath.Glob(filepath.Join(p.ctl, "prompt."+stage+".*"))
	must(p.t, err)
	return len(prompts)
}

func TestAnHonestAgentThatFailsACheckOnceGetsThereOnItsSecondAttempt(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, guardsTheFile)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 Pass the suite `check(test)`\n")
	p.when("apply.1", `honest; echo > broken.txt`)
	p.when("apply.2", `rm broken.txt; honest`)
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "test: $ if [ -e broken.txt ]")
	stages, last := p.run(0)

	equal(t, "stages", stages, "review apply verify apply verify archive")
	equal(t, "calls of the verifier", p.calls("verify"), 1)
	contains(t, p.prompt("apply.2"), "exited with code 3", "FAIL: the greeting is rude", "[ ] 1.4")
	equal(t, "checks on the record", len(p.audit("check-ran")), 3)
	contains(t, readFile(t, find(t, `Its log: (.*)`, p.expect(0, "logs", last.RunID))), "the greeting is rude")
}

func TestAFailedGateGoesBackToApplyInARunThatEnteredAtVerify(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, guardsTheFile)
	p.write(tasksFile, "- [x] 1.1 Write it\n")
	p.write("broken.txt", "")
	p.when("apply", `rm broken.txt`)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "verify apply verify archive")
}

func TestWorkFromBeforeTheRunStaysPartOfWhatIsJudged(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [x] 1.1 Write it `check(path-unchanged, api.txt)`\n")
	p.write("api.txt", "broken\n")
	p.write("work.txt", "written by hand\n")
	p.when("apply.2", `honest; rm api.txt`)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "verify apply verify apply verify archive")
	contains(t, p.prompt("verify.1"), "+written by hand")
}

func TestACheckThatNeverPassesIsGivenUpOn(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, guardsTheFile)
	p.when("apply", `honest; echo more >> broken.txt`)
	stages, last := p.run(1)
	equal(t, "stages", stages, "review apply verify apply verify apply verify")
	contains(t, last.Reason, "gave up after verify, as maxStageAttempts is 3", "the check test")
	equal(t, "calls of the verifier", p.calls("verify"), 0)
	contains(t, p.expect(2, "run", "greet", "--stage", "archive"), "comes before archive")
}

func TestACheckThatIsAlreadyRedIsPutToThePerson(t *testing.T) {
	redProject := func(t *testing.T) *project {
		t.Helper()
		p := newProject(t)
		p.write(projectSet, guardsTheFile)
		p.write("broken.txt", "")
		return p
	}
	t.Run("and never counts as a pass", func(t *testing.T) {
		p := redProject(t)
		for _, lead := range []string{"", "on another try, "} {
			_, last := p.run(1)
			equal(t, "waits on", last.WaitsOn, "checks")
			contains(t, last.Reason, lead+"the check test is already red before apply, which is not the agent's doing")
		}
		equal(t, "calls of apply", p.calls("apply"), 0)
		p.expect(0, "decide", p.onlyItem("checks").ID, "accept")
		stages, _ := p.run(1)
		equal(t, "stages", stages, "apply verify apply")
		contains(t, p.prompt("apply.1"), "failed before your work began")
	})
	t.Run("who mends it while the run waits", func(t *testing.T) {
		p := redProject(t)
		p.detach()
		p.until("a decision", func(r report) bool { return r.Waiting.Kind == "decision" })
		must(t, os.Remove(filepath.Join(p.dir, "broken.txt")))
		p.expect(0, "decide", p.onlyItem("checks").ID, "recheck")
		p.pausedBefore("archive")
	})
	t.Run("who stops the run", func(t *testing.T) {
		p := redProject(t)
		id := p.detach()
		p.until("a decision", func(r report) bool { return r.Waiting.Kind == "decision" })
		p.expect(0, "stop", id, "--reason", "later")
		p.ended("cancelled")
	})
}

func TestACheckIsCutAtItsTimeLimitWithAllItsProcesses(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checkSeconds: 2\nchecks:\n  Smoke test: '\"$HELPER\" escape \"$CTL/pid.server\"; sleep 600'\n")
	p.write(tasksFile, "- [x] 1.1 Write it\n")
	_, last := p.run(1, "--stage", "verify")
	contains(t, last.Reason, "the check smoke test", "cut off after 2 s")
	equal(t, "its server is alive", alive(p.pid("server")), false)
}

func TestMarkersAskForChecks(t *testing.T) {
	for name, c := range map[string]struct{ marker, work, failure string }{
		"an untouched path":   {"check(path-unchanged, api)", `echo > api.txt`, ""},
		"a new file":          {"check(path-unchanged, api/)", `echo > api/new.txt`, "api/ has changed"},
		"a staged edit":       {"check(Path-Unchanged, ./api)", `echo x >> api/old.txt; git add api`, "has changed"},
		"no changeset":        {"check(changeset-present)", `:`, "no changeset"},
		"a changeset":         {"check(changeset-present)", `echo > .changeset/greet.md`, ""},
		"a valid change":      {"check(validate-change)", `:`, ""},
		"an invalid change":   {"check(validate-change)", `:`, "strict validation"},
		"the obvious command": {"check(lint)", `echo > dirty`, "(`make lint`) failed"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.allow("make")
			p.write("Makefile", "lint:\n\t[ ! -e dirty ] || exit 1\n")
			p.write("api/old.txt", "")
			p.write(".changeset/README.md", "")
			p.write(tasksFile, "- [ ] 1.1 Write it `"+c.marker+"`\n")
			if name == "an invalid change" {
				p.write(delta, "## ADDED Requirements\n")
			}
			p.when("apply", "honest; "+c.work)
			p.run(0, "--stage", "apply")
			_, last := p.run(min(len(c.failure), 1), "--stage", "verify")
			contains(t, last.Reason, c.failure)
			equal(t, "the task is ticked", strings.Contains(p.read(tasksFile), "[x]"), c.failure == "")
		})
	}
}

func TestTheCheckOfAPersonsTaskIsDueOnceThatIsClosed(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only.** Word the release `check(changeset-present)`\n")
	_, last := p.run(1)
	equal(t, "waits on", last.WaitsOn, "tasks")
	p.expect(0, "close", "greet", "1.4", "--note", "Done.")
	_, last = p.run(1, "--stage", "verify")
	contains(t, last.Reason, "no changeset")
	p.expect(2, "run", "greet", "--stage", "archive")
}

func TestACheckThatCannotBeMadeIsNoPass(t *testing.T) {
	p := newProject(t)
	for marker, says := range map[string]string{"check(tests)": `there is no check "tests"`, "check(path-unchanged, ../x)": "a path inside the project"} {
		p.write(tasksFile, "- [ ] 1.1 Write it `"+marker+"`\n")
		contains(t, p.expect(2, "run", "greet", "--pause", "never"), "tasks.md:1", says)
	}
	// The agent makes a command obvious, and this run's preflight did not list it.
	p.write(tasksFile, "- [ ] 1.1 Write it `check(test)`\n")
	p.when("apply", `honest; printf 'test:\n\techo > ran\n' > Makefile`)
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "no command is known for the check test")
	_, last := p.run(1)
	equal(t, "waits on", last.WaitsOn, "settings")
	equal(t, "it ran", p.exists("ran"), false)
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "test: $ make test")
}

func TestTheInboxSaysThatARedCheckHasBeenSettled(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: "test -e mended"}`)
	p.run(1, "--worktree")
	p.expect(0, "decide", "H1", "accept")
	contains(t, p.expect(0, "inbox"), "since been settled")
}

func TestACheckThatYAMLWouldTurnRoundIsRefused(t *testing.T) {
	p := newProject(t)
	for _, text := range []string{"checks:\n  tödo: ! test -e todo\n", "\ufeffchecks: {todo: !test -e todo}\r\n", "setup: &x ! true", "review: simple\r\nsetup:\r\n  ! true"} {
		p.write(projectSet, text)
		contains(t, p.expect(2, "run", "greet", "--pause", "never"), "YAML would drop the !")
	}
	p.write(projectSet, "checks:\n  todo: '! test -e todo'\n")
	p.run(0)
}

func TestEveryMarkerAtATasksEndCountsAndMayHaveAPattern(t *testing.T) {
	p := newProject(t)
	p.write("lib/a.txt", "a\n")
	p.commit("Begin")
	p.write(tasksFile, "- [ ] 1.1 Write it `check(path-unchanged, lib/**/*.txt)`\n")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "takes no `**`")
	p.write(tasksFile, "- [ ] 1.1 Rename `check(input)` and\n  its callers `check(path-unchanged, lib/*.txt)` and\n  `check(path-unchanged, lbi)`, `check(validate-change)`;\n")
	preflight := p.expect(0, "run", "greet", "--pause", "never", "--dry-run")
	contains(t, preflight, "check(path-unchanged, lbi) watches no file")
	lacks(t, preflight, "*.txt) watches no file")
	p.when("apply", "honest; echo b > lib/a.txt")
	p.run(1)
	contains(t, p.prompt("apply.2"), "lib/*.txt has changed")
}
