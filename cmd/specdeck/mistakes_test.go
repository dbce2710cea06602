package main_test

import (
	"strings"
	"testing"
)

func TestAMistakeOnTheCommandLineIsNamedInPlainWords(t *testing.T) {
	p := newProject(t)
	for line, said := range map[string]string{
		"help nope":                           `unknown command "nope"`,
		"spending --days -1":                  `--days cannot be "-1"`,
		"new c --template any --goal x":       "leave out --goal or --template",
		"rollback greet":                      "--to apply, or --undo",
		"rollback greet --to apply --undo -y": "--to apply, or --undo",
	} {
		contains(t, p.expect(2, strings.Fields(line)...), said)
	}
	p.configure("agents: {}")
	contains(t, p.expect(2, "run", "greet", "--dry-run"), "apply    no agent")
}
