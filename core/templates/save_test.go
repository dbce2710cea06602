package templates

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/fault"
)

func TestSaveThenCreateRoundTrips(t *testing.T) {
	t.Parallel()
	for _, archived := range []bool{false, true} {
		root := newRoot(t, nil)
		from := create(t, root, "production-dockerfile", "ship-it", nil)
		want := snapshot(t, root, from.Dir)
		succeed(t, root.SetTask(from.Tasks[0], true))
		succeed(t, root.CloseTask(from.Tasks[1], "Closed by tester on 2026-03-04: it works"))
		for _, name := range []string{"decisions.md", "harness.json"} {
			succeed(t, os.WriteFile(filepath.Join(root.Path, from.Dir, name), []byte("{}"), 0o666))
		}
		if archived {
			from = must(root.ArchivedChange(archive(t, root, from.Name)))(t)
		}
		saved := must(Save(root, root, from, Draft{Title: "Ship & run"}, nil))(t)
		if saved.ID != "ship-run" || saved.Title != "Ship & run" || saved.Summary != from.Summary || saved.Problem != "" {
			t.Errorf("saved %+v", saved)
		}
		if written := snapshot(t, root, Dir+"/ship-run"); len(written) != 5 {
			t.Errorf("wrote %q", written)
		}
		again := create(t, root, "ship-run", "ship-again", nil)
		if got := snapshot(t, root, again.Dir); !maps.Equal(got, want) {
			t.Errorf("archived %v: got %q, want %q", archived, got, want)
		}
		if issues := root.ValidateChange(again); !issues.Valid(true) {
			t.Errorf("archived %v: %v", archived, issues)
		}
	}
}

func TestSaveKeepsSkipSpecs(t *testing.T) {
	t.Parallel()
	root := newRoot(t, files{
		"changes/tidy/.openspec.yaml": "schema: spec-driven\nskip_specs: true\nblocked_by: other\n",
		"changes/tidy/proposal.md":    "## Why\r\n\r\nIt is untidy.\r\n",
		"changes/tidy/tasks.md":       "- [x] 1.1 Note it in openspec/changes/tidy/proposal.md, and tidy up\r\n",
	})
	must(Save(root, root, must(root.Change("tidy"))(t), Draft{}, nil))(t)
	if design, written := snapshot(t, root, Dir+"/tidy")["design.md"]; !written || design != "" {
		t.Error("Workbench's format needs a design.md")
	}
	again := create(t, root, "tidy", "sweep", nil)
	wantSound(t, root, again)
	if len(again.Files) != 3 || again.Meta.BlockedBy != nil || again.Tasks[0].Text != "Note it in openspec/changes/sweep/proposal.md, and tidy up" {
		t.Errorf("got %+v", again)
	}
}

func TestSaveKeepsTheDocumentsOfACustomSchema(t *testing.T) {
	t.Parallel()
	root := newRoot(t, files{
		"schemas/lean/schema.yaml": `name: lean
version: 1
artifacts:
  - {id: brief, generates: brief.md, description: Why, template: brief.md}
  - {id: steps, generates: steps.md, description: How, template: steps.md}
apply: {requires: [steps], tracks: steps.md}
`,
		"changes/old/.openspec.yaml": "schema: lean\n",
		"changes/old/brief.md":       "Because.\n",
		"changes/old/steps.md":       "- [x] 1.1 Do it\n",
		"changes/old/scratch.md":     "Notes.\n",
	})
	must(Save(root, root, must(root.Change("old"))(t), Draft{ID: "lean"}, nil))(t)
	again := create(t, root, "lean", "next", nil)
	if again.Schema.Name != "lean" || len(again.Files) != 4 || len(again.Tasks) != 1 || again.Tasks.Done() != 0 {
		t.Errorf("got %+v", again)
	}
}

func TestSaveRefusals(t *testing.T) {
	t.Parallel()
	content := maps.Clone(workbench)
	content["changes/fine/proposal.md"] = "Why.\n"
	content["changes/empty/.openspec.yaml"] = "schema: spec-driven\n"
	content["changes/huge/design.md"] = strings.Repeat("x", maxBytes+1)
	root := newRoot(t, content)
	before, stop := snapshot(t, root, "."), errors.New("announced")
	for _, c := range []struct {
		change, id string
		kind       fault.Kind
		want       string
	}{
		{"fine", "endpoint", fault.Refused, "already has the template"},
		{"fine", "../My Own", fault.Invalid, `such as "my-own"`},
		{"empty", "fresh", fault.Refused, "has no document"},
		{"huge", "fresh", fault.Refused, "too large"},
		{"fine", "fresh", fault.Internal, "announced"},
	} {
		_, err := Save(root, root, must(root.Change(c.change))(t), Draft{ID: c.id}, func() error { return stop })
		wantFault(t, err, c.kind, c.want)
	}
	if !maps.Equal(before, snapshot(t, root, ".")) {
		t.Error("a refusal wrote something")
	}
}
