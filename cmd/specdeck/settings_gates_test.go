package main_test

import (
	"net/http"
	"testing"
)

func TestTheChecksAreEditedInTheBrowser(t *testing.T) {
	p := newProject(t)
	p.write("go.mod", "module shop\n")
	p.write(projectSet, "# Ours\r\nchecks:\r\n  Smoke: old # slow\r\n  lint:\r\n  api: |\r\n    up\r\n    probe\r\n  gone: x\r\n\r\nmaxParallel: 2\r\n")
	s := p.serve()
	open := func() *form { return s.form("/settings/checks", "settings") }
	contains(t, open().text, "the obvious one is go test ./...")
	contains(t, open().fill("checkSeconds", "0").save(http.StatusUnprocessableEntity).text, "checkSeconds must be from 1")
	contains(t, open().fill("newCheck.name", "e2e").save(http.StatusUnprocessableEntity).text, "needs both a name and a command")

	open().fill("checks.smoke", "true", "checks.gone", "", "newCheck.name", "E2E", "newCheck.command", "echo a: b # c", "review", "thorough").save(http.StatusOK)
	equal(t, "the file", p.read(projectSet), "# Ours\r\nchecks:\r\n  Smoke: \"true\" # slow\r\n  lint:\r\n  api: |\r\n    up\r\n    probe\r\n  e2e: 'echo a: b # c'\r\n\r\nmaxParallel: 2\r\nreview: thorough\r\n")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "lint: $ go vet ./... (go.mod)", "e2e: $ echo a: b # c", "thorough")
}

func TestTheCommitPrefixIsSetInTheBrowser(t *testing.T) {
	p := newProject(t)
	p.serve().form("/settings/checks", "settings").fill("commitPrefix", "{change}\u00a0#12:").save(http.StatusOK)
	p.finish("greet")
	equal(t, "the last commit", p.git("log", "-1", "--format=%s", "greet"), "greet #12: archive\n")
}

func TestWhatAgentsMayTakeOverIsSetForOneChange(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Delegated to absent** Measure it\n")
	s := p.serve()
	open := func() *form { return s.form("/settings?change=greet", "settings") }
	open().fill("reviewGate.mode", "agent-sufficient", "taskAgents.1.4", "script").save(http.StatusOK)
	contains(t, p.read(changeSet), `"mode": "agent-sufficient"`, `"1.4": "script"`)
	contains(t, p.expect(0, "run", "greet", "--task", "1.4", "--dry-run"), "script (taskAgents in")
	open().fill("reviewGate.mode", "", "taskAgents.1.4", "").save(http.StatusOK)
	lacks(t, p.read(changeSet), "taskAgents", "reviewGate")
}
