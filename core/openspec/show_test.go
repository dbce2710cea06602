package openspec

import (
	"errors"
	"testing"

	"specdeck/core/fault"
)

func TestShowAChangeWithoutAProposal(t *testing.T) {
	shown := must(newRoot(t, files{"changes/c/specs/desk/spec.md": renaming("A", "B") + removing("C") + adding("D")}).ShowChange("c"))(t)
	wantText(t, []any{shown.Title, shown.DeltaCount, *shown.Deltas[0].Requirement, shown.Deltas[1].Description, *shown.Deltas[2].Rename},
		`[c 3 {D The desk SHALL lend. [{Asked - **THEN** it does}]} Removes "C" {A B}]`)
}

func TestShowSpec(t *testing.T) {
	root := newRoot(t, files{"specs/lending/spec.md": specWith("A", "B"), "specs/draft/spec.md": "# Draft"})
	wantText(t, must(root.ShowSpec("lending"))(t).RequirementCount, "2")
	wantText(t, len(must(root.ShowSpec("draft"))(t).Problems), "1")
	_, err := root.ShowSpec("lendng")
	wantError(t, err, fault.NotFound, `"lending"`)
	wantText(t, errors.Is(err, ErrNoSpec), "true")
}
