package main_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheDoctorNamesWhatStopsARun(t *testing.T) {
	p := newProject(t)
	contains(t, p.expect(0, "doctor", "--change", "greet"), "greet can start", "Nothing stops a run")

	p.applying()
	contains(t, p.expect(0, "doctor", "--change", "greet", "--json"), `"workspace-held"`, `"worth-knowing"`, `"canStart": false`)
	p.addChange("later", "blocked_by: greet\n")
	contains(t, p.expect(1, "doctor", "--change", "later"), "blocked by greet")

	p.write(globalSet, `{"maxStageAttempts": 0}`)
	p.configure("")
	contains(t, p.expect(1, "doctor", "--json"), `"harness-config"`, `"no-agent"`, `"stops-a-run"`, "npm install")
	p.configure("agents: [")
	contains(t, p.expect(1, "doctor", "--json"), `"user-config"`)
}

func TestTheDoctorNamesAMissingProgramAndWhatAWorktreeLacks(t *testing.T) {
	p := newProject(t)
	p.write("openspec/specdeck.yaml", "checks: {test: nowhere test ./..., lint: cd . && true, typecheck: CI=1 true}\n")
	said := p.expect(1, "doctor")
	contains(t, said, "needs nowhere, which is not on the PATH")
	lacks(t, said, "lint", "typecheck", "worktree")
	contains(t, p.expect(1, "run", "greet", "--stage", "apply"), "as when a program is not on the PATH")

	p.write("openspec/specdeck.yaml", "")
	p.git("checkout", "--quiet", "--orphan", "unborn")
	contains(t, p.expect(0, "doctor"), "No run can have a worktree", "Commit first")
}

func TestAWorktreeThatIsGoneOrCutOffIsNamedOnceWithItsRemedy(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--worktree", "--pause", "never")
	tree := p.tree("greet").dir
	link := readFile(t, filepath.Join(tree, ".git"))
	writeFile(t, filepath.Join(tree, ".git"), "gitdir: "+filepath.Join(p.ctl, "moved"))
	contains(t, p.expect(1, "doctor"), "git worktree repair")
	contains(t, p.expect(2, "worktree", "remove", "greet"), "git worktree repair")

	writeFile(t, filepath.Join(tree, ".git"), link)
	p.write(globalSet, `{"budget": {"maxTokens": 1000}}`)
	lacks(t, p.expect(0, "land", "greet", "--dry-run"), "cuts a running stage")
	must(t, os.RemoveAll(tree))
	equal(t, "times that land says so", strings.Count(p.expect(2, "land", "greet"), "is gone"), 1)
}

func TestWorkbenchsCommandNamesWork(t *testing.T) {
	p := newProject(t)
	p.addChange("change", "")
	for alias, own := range map[string]string{
		"validate changes": "validate", "diagnose workspace": "doctor", "--cwd . show status --json": "status --json", "show lease": "lease",
		"confirm key": "enrol", "run change greet --dry-run": "run greet --dry-run", "run change --dry-run": "run --dry-run change",
	} {
		equal(t, alias, p.expect(0, strings.Fields(alias)...), p.expect(0, strings.Fields(own)...))
	}
	p.expect(0, "stop", "run", p.applying().InstanceID, "--reason", "by its other name", "--now")
	p.ended("cancelled")
	lacks(t, p.expect(0, "--help"), "diagnose")
}
