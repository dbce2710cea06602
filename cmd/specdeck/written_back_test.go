package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestSavingOneSettingChangesTheMeaningOfNoOther(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks:\n  lint: \"true\"\n  smoke: >\n    test one \\\n      = \\\n      one\n")
	p.serve().form("/settings/checks", "settings").fill("checks.lint", "echo linted", "checkSeconds", "0100").save(http.StatusOK)
	contains(t, p.read(projectSet), "echo linted", "checkSeconds: 100\n")
	p.run(0)
}

func TestASecondDocumentOfSettingsIsRefused(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "---\nreview: simple\n---\n")
	p.expect(0, "doctor")
	p.write(projectSet, "review: simple\n---\nchecks: {test: \"true\"}\n")
	contains(t, p.expect(1, "doctor"), "a second document begins")
	p.write(projectSet, "review: simple\n---\nchecks:\n  test: \"true\n")
	contains(t, p.expect(1, "doctor"), projectSet+": line")
}

func TestAClosingNoteStaysTextWithinItsTask(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "10. [ ] 1.1 **Human-only** Look at it\n11. [ ] 1.2 Write it\n")
	p.expect(0, "close", "greet", "1.1", "--note", "I ran `check(nope)`")
	contains(t, p.read(tasksFile), "Look at it\n    Closed by")
	p.expect(0, "run", "greet", "--pause", "never", "--dry-run")
}

func TestAnExemptionJoinsAnEmptyListAndKeepsItsComment(t *testing.T) {
	p := pleadingProject(t)
	p.write(exemptions, "# None yet\n[]\n")
	p.run(1)
	p.expect(0, "decide", "F1", "exempt", "--note", "Ten rows.")
	contains(t, p.read(exemptions), "# None yet\n- rule: slow-loop")
}

func TestACommentIsNoAnswer(t *testing.T) {
	p := newProject(t)
	p.write(changesFolder+"greet/decisions.md", "## Q-1: In Welsh?\n- Answer: (open) <!-- ask first -->\n")
	p.onlyItem("question")
	p.write(changesFolder+"greet/decisions.md", "## Q-1: In Welsh?\n- Answer: <!-- ask first -->\n")
	p.onlyItem("question")
	for _, answer := range []string{"<!-- yours here -->\n  Yes.", "<!-- a --> Yes. <!-- b -->"} {
		p.write(changesFolder+"greet/decisions.md", "## Q-1: In Welsh?\n- Answer: "+answer+"\n")
		contains(t, p.expect(0, "inbox"), "Nothing needs you")
	}
}

func TestASaveSparesSettingsThatAreReadOnly(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, "{}\n")
	p.write(projectSet, "review: simple\n")
	s := p.serve()
	for _, c := range []struct{ page, file, key, value string }{
		{"/settings", filepath.Join(p.dir, globalSet), "maxStageAttempts", "5"},
		{"/settings/checks", filepath.Join(p.dir, projectSet), "review", "thorough"},
		{"/settings/user", filepath.Join(p.userDir(), "config.yaml"), "worktreeRoot", p.ctl},
	} {
		was := readFile(t, c.file)
		must(t, os.Chmod(c.file, 0o444))
		contains(t, s.form(c.page, "settings").fill(c.key, c.value).save(http.StatusConflict).text, "is read-only", "Your edits are kept")
		equal(t, c.file, readFile(t, c.file), was)
	}
}
