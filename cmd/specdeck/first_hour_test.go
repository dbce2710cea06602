package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestACheckThatIsCorrectedDuringTheWaitTakesANewStart(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `checks: {test: "test -e opnespec"}`)
	p.commit("Check it")
	p.expect(0, "queue", "greet", "--pause", "before-archive")
	p.entry("greet", "waiting", "waits for you")
	p.write(projectSet, `checks: {test: "test -e openspec"}`)
	p.expect(0, "decide", "H1", "recheck")
	eventually(t, "a second run to pass its check", func() bool { return len(p.audit("checkpoint-reached")) == 1 })
	equal(t, "red checks", len(p.audit("check-already-red")), 1)
	contains(t, p.audit("run-failed")[0].Detail, "have been edited")
}

func TestSlipsInTheSettingsOfChecksAreNamed(t *testing.T) {
	for name, c := range map[string]struct{ file, text, want string }{
		"no space":    {projectSet, `checks: {test:"true"}`, "put a space after its colon"},
		"no command":  {projectSet, `checks: {test: }`, "command is known for the check test"},
		"a short end": {"openspec/specdeck.yml", `checks: {test: "true"}`, "rename it to " + projectSet},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(c.file, c.text)
			contains(t, p.expect(1, "doctor"), c.want)
		})
	}
}

func TestWorkInAWorktreeIsPointedAtUntilItLands(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--worktree", "--stage", "apply")
	contains(t, p.expect(0, "list"), "0 of 3 tasks here, and it has a worktree")
	p.paste(p.expect(0, "show", "greet"))
	inside := p.tree("greet").expect(0, "show", "greet")
	contains(t, inside, "Tasks: 3 of 3")
	lacks(t, inside, "checkout's copy")

	p.finish("greet")
	p.serve().inboxComesToShow("Can wait greet")
	p.paste(p.expect(0, "inbox"))
	equal(t, "it has landed", p.archived(), true)
	lacks(t, p.expect(0, "inbox"), "ready to land")
}

func TestAStartSaysWhatItLacksToGoOn(t *testing.T) {
	p := newProject(t)
	p.expect(0, "new", "wave")
	contains(t, p.expect(0, "run", "wave", "--pause", "never", "--dry-run"), "only its name to go on")
	must(t, os.RemoveAll(filepath.Join(p.dir, ".git")))
	said := p.expect(0, "run", "greet", "--pause", "never", "--dry-run")
	contains(t, said, "cannot be reviewed or undone")
	lacks(t, said, "only its name")
	contains(t, p.serve().get(http.StatusOK, "/ask"), "It works in your own checkout.", "worktree needs a git repository")
	contains(t, p.expect(2, "begin"), "specdeck --help")
}
