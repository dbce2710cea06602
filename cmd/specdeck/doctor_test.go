package main_test

import (
	"strings"
	"testing"
)

func TestTheDoctorNamesWhatStopsARun(t *testing.T) {
	p := newProject(t)
	contains(t, p.expect(0, "doctor", "--change", "greet"), "greet can start", "Nothing needs mending")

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
