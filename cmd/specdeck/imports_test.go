package main_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers runs from the top down. A package may import only from the layers below its own.
var layers = [][]string{
	{"cmd/specdeck"},
	{"handlers"},
	{"views", "static"},
	{"core/deck"},
	{"core/settings", "core/inbox", "core/queue", "core/review", "core/author"},
	{"core/run", "core/live", "core/demo"},
	{"core/land"},
	{"core/worktree"},
	{"core/gate", "core/filing", "core/rollback"},
	{"core/plan", "core/history", "core/spending", "core/templates"},
	{"core/harness"},
	{"core/agent/registry"},
	{"core/agent/claude", "core/agent/codex", "core/agent/copilot", "core/agent/deepseek", "core/agent/gemini", "core/agent/local", "core/agent/opencode", "core/agent/text"},
	{"core/agent/acp"},
	{"core/agent/structured"},
	{"core/agent"},
	{"core/forge/forgetest"},
	{"core/repo", "core/forge"},
	{"core/store"},
	{"core/identity", "core/proc", "migrations"},
	{"core/scripted"},
	{"core/intent", "core/model"},
	{"core/openspec"},
	{"core/build", "core/calendar", "core/disk", "core/fault", "core/parallel", "core/phrase", "core/search", "core/stage", "core/usage"},
}

func TestImportsRunOneWay(t *testing.T) {
	// By folder: a pattern of import paths has go fetch every module that could match, and the tests have no network.
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../../...").Output()
	must(t, err)
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, strings.TrimPrefix(path, "specdeck/")) })
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
		}
		for _, path := range paths[1:] {
			upward := strings.HasPrefix(path, "specdeck/") && layerOf(path) <= layerOf(importer)
			webInCore := strings.HasPrefix(importer, "specdeck/core/") && (strings.Contains(path, "labstack/echo") || strings.Contains(path, "a-h/templ"))
			if upward || webInCore {
				t.Errorf("%s must not import %s", importer, path)
			}
		}
	}
}
