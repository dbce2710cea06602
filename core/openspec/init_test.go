package openspec

import (
	"path/filepath"
	"testing"

	"specdeck/core/fault"
)

func TestInitCanBeRepeated(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	root, created, err := Init(dir)
	succeed(t, err)
	wantText(t, created, "[openspec/config.yaml openspec/specs/.gitkeep openspec/changes/archive/.gitkeep]")
	wantText(t, []any{root.Config().Schema, root.Config().Problems}, "[spec-driven []]")
	root.write(t, files{"config.yaml": "context: mine"})
	before := root.snapshot(t, "")
	_, created, err = Init(dir)
	wantText(t, []any{created, err}, "[[] <nil>]")
	wantSame(t, root.snapshot(t, ""), before)
}

func TestInitHidesNothingThatIsThere(t *testing.T) {
	_, created, err := Init(newRoot(t, files{"config.yml": "context: mine", "specs/a/spec.md": ""}).Path)
	wantText(t, []any{created, err}, "[[openspec/changes/archive/.gitkeep] <nil>]")

	t.Setenv("XDG_DATA_HOME", t.TempDir())
	pointer := newRoot(t, files{"config.yaml": "store: shared"})
	_, _, err = Init(pointer.Path)
	wantText(t, err != nil, "true") // the store is not registered
	wantSame(t, pointer.snapshot(t, ""), files{"config.yaml": "store: shared"})

	_, _, err = Init(newRoot(t, files{"specs": "a file"}).Path)
	wantError(t, err, fault.Refused, "openspec/specs")
}
