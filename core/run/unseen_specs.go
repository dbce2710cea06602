package run

import (
	"path"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// specsLeftOut refuses a change whose specs a sparse checkout hides: an archive would take them for new, and replace them.
func (s Site) specsLeftOut(change *openspec.Change) error {
	var specs []string
	for _, id := range change.DeltaIDs() {
		specs = append(specs, openspec.SpecPath(id))
	}
	hidden, err := s.Checkout.LeftOut(specs...)
	if len(hidden) == 0 {
		return err
	}
	return fault.New(fault.Refused, "a sparse checkout leaves out %s, which its delta is for: run `git sparse-checkout add openspec` in %s", phrase.List(phrase.Few(hidden, 3), "and"), s.Checkout.Dir)
}

// specsIgnored finds a capability with a name such as logs or coverage, which a rule for build output keeps out of every commit.
func (s Site) specsIgnored(change *openspec.Change) error {
	var files []string
	for _, id := range change.DeltaIDs() {
		files = append(files, path.Join(change.Dir, "specs", id, "spec.md"), openspec.SpecPath(id))
	}
	if len(files) == 0 || !s.Checkout.InGit() || s.Root.Path != s.Root.Project {
		return nil
	}
	whole := path.Join(change.Dir, openspec.MetadataFile)     // where that is ignored too, the user means it
	ignored, _ := s.Checkout.Ignored(append(files, whole)...) // git cannot tell behind a link
	if len(ignored) == 0 || slices.Contains(ignored, whole) {
		return nil
	}
	return fault.New(fault.Refused, "git ignores %s, so no commit would have that: add the lines `!/openspec/**/` and `!/openspec/**/spec.md` at the end of .gitignore in %s, and commit",
		phrase.List(phrase.Few(ignored, 4), "and"), s.Checkout.Dir)
}
