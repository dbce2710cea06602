package harness

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"specdeck/core/disk"
	"specdeck/core/stage"
)

type files fstest.MapFS

func (f files) ReadText(name string) (string, error) {
	return disk.ReadText(fstest.MapFS(f), name, 1<<20)
}

func load(global, change string) (Settings, error) {
	return Load(files{GlobalFile: {Data: []byte(global)}, "c/harness.json": {Data: []byte(change)}}, "c")
}

func TestTheChangesFileMergesOverTheGlobalOne(t *testing.T) {
	s, err := load(`{
		"stepAgents": {
			"propose": {"agent": "claude-cli", "model": "opus", "dispatch": "cli"},
			"apply": {"agent": "claude-cli", "model": "opus", "effort": "high"},
			"verify": {"agent": "claude-cli", "model": "opus"},
			"archive": "claude-cli"
		},
		"timeout": {"maxRunSeconds": 100, "maxStageSeconds": 50}, "skipStages": ["review"], "maxStageAttempts": 5
	}`, `{
		"stepAgents": {"apply": {"agent": "claude-cli", "model": "sonnet"}, "verify": "mine"},
		"timeout": {"maxStageSeconds": 500}, "skipStages": []
	}`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[stage.Name]string{
		stage.Propose: "claude-cli opus  " + GlobalFile,
		stage.Apply:   "claude-cli sonnet high c/harness.json over " + GlobalFile,
		stage.Verify:  "mine   c/harness.json",
	} {
		e := s.Agents[name]
		if got := strings.Join([]string{e.Value.Agent, e.Value.Model, e.Value.Effort, e.Source}, " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if s.Timeout.Value.MaxRunSeconds != nil || *s.Timeout.Value.MaxStageSeconds != 500 {
		t.Errorf("timeout is not replaced whole: %+v", s.Timeout)
	}
	if s.SkipsReview() || s.MaxAttempts.Value != 5 || len(s.Inactive) != 1 || s.Inactive[0].Value != "stepAgents.archive" {
		t.Errorf("got %+v", s)
	}
}

func TestWhatOnlyAChangeMaySet(t *testing.T) {
	for _, text := range []string{
		`{"autonomyLevel": "autonomous"}`,
		`{"reviewGate": {"mode": "agent-sufficient"}}`,
		`{"checkpoints": {"requireConfirmationBetweenSteps": false}}`,
		`{"gitStageAllowlist": {"remotes": ["origin"], "branches": ["feature/*"]}}`,
		`{"taskAgents": {"5.4": "claude-cli"}}`,
		`{"steps": [{"step": "await-change", "before": "apply", "param": "other"}]}`,
		`{"supervisor": {"fallback": {"apply": ["claude-cli"]}}}`,
		`{"supervisor": {"allowCostIncrease": true}}`,
		`{"supervisor": {"allowProviderChange": true}}`,
	} {
		if _, err := load(`{}`, text); err != nil {
			t.Errorf("a change may set %s: %v", text, err)
		}
		if _, err := load(text, `{}`); err == nil || !strings.Contains(err.Error(), "may only be set for one change") {
			t.Errorf("the global file set %s: %v", text, err)
		}
	}
}

func TestABadHarnessFileNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		``:                               "ends before its closing brace",
		`[]`:                             "must be an object",
		`{} {}`:                          "follows the closing brace",
		"{\n\"maxStageAttempts\": 2,\n}": "line 3",
		"{\n\"timeOuts\": {}}":           `line 2: the key "timeOuts" is not known`,
		`{"maxStageAttempts": "2"}`:      "maxStageAttempts must be a whole number, not string",
		`{"maxStageAttempts": 0}`:        "greater than 0",
		`{"autonomyLevel": "Assisted"}`:  "use assisted, semi-autonomous or autonomous",
		`{"skipStages": ["verify"]}`:     "use review",
		`{"stepAgents": {"ship": "x"}}`:  `"ship"`,
		`{"stepAgents": {"apply": {"agent": "x", "engine": "y"}}}`:    `the key "engine" is not known`,
		`{"stepAgents": {"apply": {"agent": "x", "model": "--yes"}}}`: "must start with a letter or digit",
		`{"timeout": {"maxRunSeconds": 5, "maxStageSeconds": 6}}`:     "must not exceed",
		`{"timeout": {"maxRunSeconds": 99999999999}}`:                 "ten years",
	} {
		if _, err := load(`{}`, text); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "c/harness.json: ") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestABadUserConfigNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"agent: {}": "line 1: the key agent is not known",
		"agents:\n  a:\n    command: my-agent --fast":       "line 3: the value has the wrong form",
		"prices: {m: {input: .inf, output: 1}}":             "a finite number",
		"prices: {m: {input: .nan, output: 1}}":             "a finite number",
		"prices: {m: {input: 1, output: 1, cacheRead: -1}}": "0 or more",
		"prices: {m: {input: 3}}":                           "needs an input and an output",
		"agents: {a: {}}":                                   "has no command",
		"agents: {a: {command: [./run.sh]}}":                "give a full path",
		"agents: {a: {command: [x], protocol: grpc}}":       "use text",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, userFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadUser(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
