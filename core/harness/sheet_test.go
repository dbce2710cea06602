package harness

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/stage"
)

func with(values, edits Values) Values {
	all := maps.Clone(values)
	maps.Copy(all, edits)
	return all
}

func TestAnEditLeavesTheRestOfAHarnessFileAsItWas(t *testing.T) {
	agent, model := StepKey(stage.Apply, AgentOption), StepKey(stage.Apply, ModelOption)
	for name, c := range map[string]struct {
		before string
		edits  Values
		after  string
	}{
		"tabs and CRLF": {
			"{\r\n\t\"hints\" : { },\r\n\r\n\t\"maxStageAttempts\": 2\r\n}", Values{TokensKey: "9"},
			"{\r\n\t\"hints\" : { },\r\n\r\n\t\"maxStageAttempts\": 2,\r\n\t\"budget\": {\r\n\t\t\"maxTokens\": 9\r\n\t}\r\n}",
		},
		"a number's spelling": {`{"budget": {"maxTokens": 1e6, "maxCostUsd": 5.00}}`, Values{CostKey: "6"}, `{"budget": {"maxTokens": 1e6, "maxCostUsd": 6}}`},
		"the last key goes":   {"{ \"hints\": {}\n, \"maxStageAttempts\": 2\n}", Values{AttemptsKey: ""}, "{ \"hints\": {}\n}"},
		"the first key goes":  {`{"timeout": {"maxRunSeconds": 1}, "hints": {}}`, Values{RunSecondsKey: ""}, `{"hints": {}}`},
		"another case":        {`{"MaxStageAttempts": 1}`, Values{AttemptsKey: "2"}, `{"maxStageAttempts": 2}`},
		"null":                {`{"budget": null}`, Values{CostKey: "1"}, `{"budget": {"maxCostUsd": 1}}`},
		"an id gains options": {`{"stepAgents": {"apply": "a", "git": "b"}}`, Values{model: "m"}, `{"stepAgents": {"apply": {"agent": "a", "model": "m"}, "git": "b"}}`},
		"an old dispatch":     {`{"stepAgents": {"apply": {"agent": "a", "dispatch": "vscode-chat"}}}`, Values{agent: "a"}, `{"stepAgents": {"apply": {"agent": "a"}}}`},
	} {
		sheet, err := OpenSheet(files{GlobalFile: {Data: []byte(c.before)}}, "")
		if err != nil {
			t.Fatal(name, err)
		}
		if draft := sheet.Edit(with(sheet.Values, c.edits)); draft.Text != c.after || draft.Faults != nil {
			t.Errorf("%s: got %q with faults %v, want %q", name, draft.Text, draft.Faults, c.after)
		}
	}
}

func TestWhatWorkbenchWouldRejectIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"stepAgents": {"apply": {"agent": "codex-cli", "effort": "high", "model": "m"}}}`:     "",
		`{"stepAgents": {"apply": {"agent": "codex-cli", "effort": "minimal"}}}`:                `takes no effort "minimal"`,
		`{"stepAgents": {"apply": "opencode-cli"}}`:                                             "Workbench does not have",
		`{"autonomyLevel": "autonomous", "supervisor": {"mode": "act"}, "maxStageAttempts": 1}`: "more than one attempt",
	} {
		sheet, err := OpenSheet(files{"c/harness.json": {Data: []byte(text)}}, "c")
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(sheet.Edit(sheet.Values).Workbench, "; "); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAnEditLeavesTheRestOfTheUsersConfigAsItWas(t *testing.T) {
	const refused = "refused"
	input := PriceKey("m", "input")
	for name, c := range map[string]struct {
		before string
		edits  Values
		after  string
	}{
		"no file":       {"", Values{WithholdKey: "A"}, "withholdEnv: [A]\n"},
		"only comments": {"# mine", Values{WithholdKey: "A 1"}, "# mine\nwithholdEnv: [A, \"1\"]\n"},
		"four spaces and CRLF": {
			"---\r\nprices:\r\n    m:\r\n        input: 3 # a guess\r\n        output: 15\r\n    # more to come\r\n\r\nnotify:   true\r\n", Values{input: "4"},
			"---\r\nprices:\r\n    m:\r\n        input: 4 # a guess\r\n        output: 15\r\n    # more to come\r\n\r\nnotify:   true\r\n",
		},
		"mixed line ends":  {"# a\n# b\r\n# c\u2028\nwithholdEnv: [A]\nnotify: true", Values{WithholdKey: "B"}, "# a\n# b\r\n# c\u2028\nwithholdEnv: [B]\r\nnotify: true"},
		"a block list":     {"withholdEnv:\n  - A # why\n  - B\n", Values{WithholdKey: "A C"}, "withholdEnv:\n  - A # why\n  - C\n"},
		"an empty key":     {"withholdEnv:\nnotify: true\n", Values{WithholdKey: "A"}, "withholdEnv: [A]\nnotify: true\n"},
		"a comment on it":  {"withholdEnv: # why\nnotify: true\n", Values{WithholdKey: "A"}, "withholdEnv: [A] # why\nnotify: true\n"},
		"the last price":   {"# mine\nprices: {m: {input: 1, output: 2}}\nnotify: true\n", Values{PriceKey("m", Removal): "yes"}, "# mine\nnotify: true\n"},
		"all in braces":    {"{notify: true, withholdEnv: [A]}\n", Values{WithholdKey: "B"}, "{notify: true, withholdEnv: [B]}\n"},
		"an alias":         {"prices:\n  a: &p {input: 1, output: 2}\n  m: *p\n", Values{input: "3"}, "prices:\n  a: &p {input: 1, output: 2}\n  m: {input: 3, output: 2}\n"},
		"a shared anchor":  {"prices:\n  m: &p {input: 1, output: 2}\n  b: *p\n", Values{input: "3"}, refused},
		"a price twice":    {"prices: {m: {input: 1, output: 2}}\n", Values{NewModelKey: "m", PriceKey("", "input"): "1", PriceKey("", "output"): "1"}, refused},
		"a row is emptied": {"prices: {m: {input: 1, output: 2}}\n", Values{input: "", PriceKey("m", "output"): ""}, ""},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, userFile), []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		sheet, err := OpenUserSheet(dir)
		if err != nil {
			t.Fatal(name, err)
		}
		got, wrong := sheet.Edit(with(sheet.Values, c.edits))
		if wrong != nil {
			got = refused
		}
		if got != c.after {
			t.Errorf("%s: got %q with faults %v, want %q", name, got, wrong, c.after)
		}
	}
}

func TestAnEditOfOneCheckChangesNoOther(t *testing.T) {
	const refused = "refused"
	for name, c := range map[string]struct {
		before string
		edits  Values
		after  string
	}{
		"a shared anchor": {"checks:\n  test: &a make\n  lint: *a\n", Values{CheckKey("test"): "true"}, refused},
		"a shared number": {"checkSeconds: &a 100\nsetupSeconds: *a\n", Values{CheckSecondsKey: "5"}, refused},
		"an alias":        {"checks:\n  test: &a make\n  lint: *a\n", Values{CheckKey("lint"): "vet"}, "checks:\n  test: &a make\n  lint: vet\n"},
		"the shell's comment": {
			"checks:\n  test: |\n    make\n    # slow\n\n# mine\nreview: simple\n", Values{CheckKey("e2e"): "a" + lineEnd + "b"},
			"checks:\n  test: |\n    make\n    # slow\n  e2e: |-\n    a\n    b\n\n# mine\nreview: simple\n",
		},
	} {
		project, err := parseProject(c.before)
		if err != nil {
			t.Fatal(name, err)
		}
		sheet := ProjectSheet{Snapshot{Name: ProjectFile, Text: c.before, Values: project.values()}, project}
		got, wrong := sheet.Edit(with(sheet.Values, c.edits))
		if wrong != nil {
			got = refused
		}
		if got != c.after {
			t.Errorf("%s: got %q with faults %v, want %q", name, got, wrong, c.after)
		}
	}
}
