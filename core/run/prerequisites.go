package run

import (
	"errors"
	"path"
	"slices"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/stage"
)

// buildsOn lists the changes that must have landed before this one is archived.
func buildsOn(change *openspec.Change, settings harness.Settings) []string {
	ids := slices.Clone(change.Meta.BlockedBy)
	for _, step := range settings.Steps {
		if step.Precedes(stage.Archive) {
			ids = append(ids, step.Param)
		}
	}
	return ids
}

// prerequisites gives some changes by name, and all that they still wait for. One that has landed, or cannot be read, is nil.
func (s Site) prerequisites(ids ...string) map[string]*openspec.Change {
	all := map[string]*openspec.Change{}
	for ; len(ids) > 0; ids = ids[1:] {
		if _, seen := all[ids[0]]; seen {
			continue
		}
		own, change, _ := s.Home().Read(ids[0])
		if all[ids[0]] = change; change != nil && change.Dir == openspec.ChangeDir(change.Name) { // one that is archived has done its waiting
			settings, _ := own.Settings(change) // faulty ones start nothing
			ids = append(ids, change.Meta.BlockedBy...)
			for _, step := range settings.Steps {
				ids = append(ids, step.Param)
			}
		}
	}
	return all
}

// lacks reports whether a change is not archived in these files yet, and can still be.
func (s Site) lacks(id string) bool {
	if _, fate := plan.Find(s.Root, id); errors.Is(fate, plan.ErrFiled) {
		return false
	}
	waits, err := s.waitsOn(id)
	return err == nil && len(waits.Unknown)+len(waits.Rejected) == 0
}

func (s Site) preview(change *openspec.Change, history openspec.History) openspec.Preview {
	return s.WithoutUnsettled(change, s.Root.Preview(change, history))
}

// WithoutUnsettled drops what stands against a change's archive in specs that its prerequisites may yet change.
func (s Site) WithoutUnsettled(change *openspec.Change, preview openspec.Preview) openspec.Preview {
	if preview.Archivable() {
		return preview
	}
	var unsettled []string
	settings, _ := s.Settings(change) // faulty ones start nothing
	for name, other := range s.prerequisites(buildsOn(change, settings)...) {
		if !s.lacks(name) {
			continue
		}
		ids := change.DeltaIDs() // any of them, for one whose deltas are not known
		if other != nil && len(other.DeltaIDs()) > 0 {
			ids = other.DeltaIDs()
		}
		for _, id := range ids {
			unsettled = append(unsettled, openspec.SpecPath(id), path.Join(change.Dir, "specs", id, "spec.md"))
		}
	}
	preview.Refusals = slices.DeleteFunc(slices.Clone(preview.Refusals), func(c openspec.Cause) bool { return slices.Contains(unsettled, c.File) })
	preview.Findings = slices.DeleteFunc(slices.Clone(preview.Findings), func(f openspec.Finding) bool { return slices.Contains(unsettled, f.File) })
	return preview
}
