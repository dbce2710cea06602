//go:build tools

package openspec

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
)

// sharedFields drops what is specdeck's own: the names that it adds, and the wording of a description.
func sharedFields(value any) any {
	switch value := value.(type) {
	case map[string]any:
		delete(value, "name")
		if value["requirement"] != nil || value["rename"] != nil {
			value["description"] = ""
		}
		for _, inner := range value {
			sharedFields(inner)
		}
	case []any:
		for _, inner := range value {
			sharedFields(inner)
		}
	}
	return value
}

func compareShown(t *testing.T, root Root, id, kind string, shown any) {
	t.Helper()
	var ours any
	succeed(t, json.Unmarshal(must(json.Marshal(shown))(t), &ours))
	theirs := oracle[map[string]any](t, root, "show", id, "--type", kind)
	if theirs["status"] != nil && *oracleWorkspace != "" {
		t.Logf("OpenSpec does not show the %s %s", kind, id)
		return
	}
	// OpenSpec takes a shell comment in a code fence for the title; specdeck does not.
	proposal, _ := root.ReadText(changesDir + "/" + id + "/" + proposalFile)
	if slices.ContainsFunc(splitLines(proposal), func(l line) bool { return l.fenced && l.text == fmt.Sprint("# ", theirs["title"]) }) {
		theirs["title"] = id
	}
	wantSame(t, files{id: string(must(json.Marshal(sharedFields(ours)))(t))}, files{id: string(must(json.Marshal(sharedFields(theirs)))(t))})
}

func TestOracleShows(t *testing.T) {
	t.Parallel()
	root := copyCase(t, "all-four-operations")
	root.write(t, files{"changes/early/proposal.md": "# Change: Early\n## Why\nx\n## What Changes\n- **a**: add a rule\n- **b:** remove one\n* **c**: new\n  - **d**: address it\n- **e**: add and rename\n"})
	if *oracleWorkspace != "" {
		root = newRoot(t, Root{Path: *oracleWorkspace}.snapshot(t, ""))
	}
	for _, name := range must(root.ChangeNames())(t) {
		compareShown(t, root, name, "change", must(root.ShowChange(name))(t))
	}
	for _, id := range must(root.SpecIDs())(t) {
		compareShown(t, root, id, "spec", must(root.ShowSpec(id))(t))
	}
}

func TestOracleReadsWhatInitAndRejectWrite(t *testing.T) {
	t.Parallel()
	root, _, err := Init(t.TempDir())
	succeed(t, err)
	must(root.NewChange("kept", "", testDay))(t)
	must(root.NewChange("dropped", "", testDay))(t)
	must(root.Reject("dropped", Decision{Reason: "No room."}, testDay))(t)
	compareReads(t, root)
}
