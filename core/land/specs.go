package land

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/openspec"
)

// archiveOn works out the archive of the documents in folder as if it had been made on another commit's specs. It touches no worktree.
func (l Lander) archiveOn(commit, folder string, past openspec.History) (*openspec.ArchivePlan, error) {
	t := l.Tree
	scratch, err := os.MkdirTemp("", "specdeck-land-")
	if err != nil {
		return nil, fmt.Errorf("merge the specs: %w", err)
	}
	defer os.RemoveAll(scratch)
	active := filepath.Join(scratch, openspec.ChangeDir(t.Name))
	if err := t.Checkout.Export(commit, "openspec", scratch); err != nil {
		return nil, err
	}
	if err = os.RemoveAll(active); err == nil {
		err = os.CopyFS(active, os.DirFS(folder))
	}
	if err != nil {
		return nil, fmt.Errorf("merge the specs: %w", err)
	}
	return openspec.Root{Path: scratch, Project: scratch}.PlanArchive(t.Name, openspec.ArchiveOptions{AllowOpenTasks: true, AcceptFindings: true, History: past})
}

// archivedSpecs returns what the archive wrote, for each spec that is on the branch as it left it, formatting apart.
// byHand has the others that it should have written.
func (l Lander) archivedSpecs(fork, folder string) (exact, byHand []openspec.SpecUpdate, err error) {
	archival, err := l.archiveOn(fork, folder, nil)
	if err != nil {
		return nil, nil, err
	}
	for _, spec := range archival.Specs {
		switch now, _ := os.ReadFile(filepath.Join(l.Tree.Root.Path, openspec.SpecPath(spec.ID))); {
		case sameDocument(string(now), spec.After):
			exact = append(exact, spec)
		case !sameDocument(string(now), spec.Before): // or else its deltas were skipped
			byHand = append(byHand, spec)
		}
	}
	return exact, byHand, nil
}

// forked is the one history that counts here: the delta has been held against each spec as it was at the fork.
type forked []openspec.SpecUpdate

func (f forked) Versions(block openspec.BlockOrigin) openspec.SpecHistory {
	history := openspec.SpecHistory{Complete: true}
	for _, spec := range f {
		if openspec.SpecPath(spec.ID) == block.SpecFile {
			history.Versions = append(history.Versions, openspec.SpecVersion{ID: spec.ID, Text: spec.Before, Overtaken: true})
		}
	}
	return history
}

// reapply applies the change's deltas again to each spec that the base has changed too, even where git could merge the lines.
// A spec that has also been edited by hand is judged alike, but merged by git, as applying the delta would drop that edit.
func (l Lander) reapply(fork, commit string, incoming []string) ([]openspec.SpecUpdate, error) {
	t := l.Tree
	filed, is := t.Filed()
	if !is {
		return nil, nil
	}
	outgoing, err := t.Checkout.Changed(fork, t.Head)
	incoming, outgoing = l.specsAmong(incoming), l.specsAmong(outgoing)
	inBoth := func(name string) bool {
		return slices.Contains(outgoing, name) && slices.ContainsFunc(incoming, func(other string) bool { return openspec.AreTwins(name, other) })
	}
	if err != nil || !slices.ContainsFunc(outgoing, inBoth) {
		return nil, err
	}
	folder := filepath.Join(t.Root.Path, filed.Dir())
	exact, byHand, err := l.archivedSpecs(fork, folder)
	if fault.KindOf(err) == fault.Refused {
		return nil, nil // its deltas were skipped
	}
	oursAlone := func(spec openspec.SpecUpdate) bool { return !inBoth(openspec.SpecPath(spec.ID)) }
	exact = slices.DeleteFunc(exact, oursAlone)
	shared := slices.Concat(exact, slices.DeleteFunc(byHand, oursAlone))
	if err != nil || len(shared) == 0 {
		return nil, err
	}
	again, err := l.archiveOn(commit, folder, forked(shared))
	if err := l.judge(commit, shared, again, err); err != nil {
		return nil, err
	}
	for _, spec := range exact {
		l.Say(fmt.Sprintf("%s has changed on %s too, so the delta is applied to it again.", spec.ID, t.Base))
	}
	for _, f := range again.Findings {
		if f.Code == openspec.FindingUnusedPurpose {
			l.Say(fmt.Sprintf("The spec keeps the Purpose that it has on %s. That of %s stays in the archive.", t.Base, f.File))
		}
	}
	return slices.DeleteFunc(slices.Concat(again.Specs, again.Unchanged), func(spec openspec.SpecUpdate) bool {
		return !slices.ContainsFunc(exact, func(own openspec.SpecUpdate) bool { return own.ID == spec.ID })
	}), nil
}

// specsAmong keeps the main specs among paths from the top, as paths from the workspace.
func (l Lander) specsAmong(paths []string) (specs []string) {
	const specsDir = "openspec/specs/"
	for _, name := range paths {
		if rest, is := strings.CutPrefix(name, path.Join(l.Tree.Checkout.Prefix, specsDir)+"/"); is {
			specs = append(specs, specsDir+rest)
		}
	}
	return specs
}

// undoSpecRenames gives each spec that only one side has changed that side's text. Git takes a retired spec and a
// similar new one for a rename, and merges edits of the first into the second, where no delta has put them.
func (l Lander) undoSpecRenames(fork, commit string, incoming []string, reapplied []openspec.SpecUpdate) error {
	t := l.Tree
	if !slices.ContainsFunc(reapplied, func(spec openspec.SpecUpdate) bool {
		_, gone := t.Checkout.FileAt(t.Head, openspec.SpecPath(spec.ID))
		return spec.Created || gone != nil
	}) {
		return nil
	}
	outgoing, err := t.Checkout.Changed(fork, t.Head)
	incoming, outgoing = l.specsAmong(incoming), l.specsAmong(outgoing)
	takeOwn := func(side string, own, others []string) {
		for _, name := range own {
			if err == nil && !slices.Contains(others, name) {
				err = t.Checkout.Take(side, name)
			}
		}
	}
	takeOwn(commit, incoming, outgoing)
	takeOwn(t.Head, outgoing, incoming)
	return err
}

func (l Lander) writeSpecs(commit string, specs []openspec.SpecUpdate) error {
	t := l.Tree
	for _, spec := range specs {
		name := openspec.SpecPath(spec.ID)
		err := t.Checkout.Take(commit, name)
		if file := filepath.Join(t.Root.Path, name); err == nil && spec.After != spec.Before {
			if spec.Retired {
				err = os.Remove(file)
			} else if err = os.MkdirAll(filepath.Dir(file), 0o755); err == nil {
				err = disk.Replace(file, []byte(spec.After), 0o644)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := t.Checkout.Stage(name); err != nil {
			return err
		}
	}
	return nil
}
