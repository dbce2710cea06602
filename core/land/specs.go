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
	"specdeck/core/store"
)

const staleRemoval openspec.FindingCode = "stale-removal"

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
	inBoth := func(name string) bool { return slices.Contains(incoming, name) && slices.Contains(outgoing, name) }
	specsDir := path.Join(t.Checkout.Prefix, "openspec/specs") + "/"
	if err != nil || !slices.ContainsFunc(outgoing, func(name string) bool { return strings.HasPrefix(name, specsDir) && inBoth(name) }) {
		return nil, err
	}
	folder := filepath.Join(t.Root.Path, filed.Dir())
	exact, byHand, err := l.archivedSpecs(fork, folder)
	if fault.KindOf(err) == fault.Refused {
		return nil, nil // its deltas were skipped
	}
	oursAlone := func(spec openspec.SpecUpdate) bool {
		return !inBoth(path.Join(t.Checkout.Prefix, openspec.SpecPath(spec.ID)))
	}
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

// judge holds the landing for whatever would hold an archive of these specs.
func (l Lander) judge(commit string, specs []openspec.SpecUpdate, again *openspec.ArchivePlan, failure error) error {
	hitch := store.Hitch{Kind: store.StaleDelta, Against: commit, Summary: "its delta no longer fits the specs on " + l.Tree.Base}
	if refusal, refused := errors.AsType[*openspec.RefusalError](failure); refused {
		for _, cause := range refusal.Causes {
			hitch.Items = append(hitch.Items, cause.String())
		}
		return l.hold(hitch)
	} else if failure != nil {
		return failure
	}
	// A Purpose that goes unused is lost only as the second of two for one new capability, and stays in the archive.
	holding := slices.DeleteFunc(again.Findings.Holding(), func(f openspec.Finding) bool {
		return f.Code == openspec.FindingUnusedPurpose || !slices.ContainsFunc(specs, func(spec openspec.SpecUpdate) bool {
			return f.File == spec.Delta.File || f.File == openspec.SpecPath(spec.ID)
		})
	})
	return l.holdUnlessAccepted(append(holding, l.staleRemovals(specs, again.Specs)...), func(open openspec.Findings) store.Hitch {
		hitch.Items = worded(open)
		return hitch
	})
}

// staleRemovals finds the requirements that the delta removes, and that the base has edited since.
func (l Lander) staleRemovals(before, now []openspec.SpecUpdate) (findings openspec.Findings) {
	words := func(e openspec.Effect) string { return strings.Join(strings.Fields(e.Old.Text()), " ") }
	removed := map[[2]string]bool{}
	for i, spec := range slices.Concat(before, now) {
		for _, e := range spec.Effects {
			switch {
			case e.Operation != openspec.Removed || e.Old == nil:
			case i < len(before):
				removed[[2]string{spec.ID, words(e)}] = true
			case !removed[[2]string{spec.ID, words(e)}] && slices.ContainsFunc(before, func(own openspec.SpecUpdate) bool { return own.ID == spec.ID }):
				findings = append(findings, openspec.Finding{
					Code: staleRemoval, Holds: true, File: spec.Delta.File, Line: e.Line, Lines: strings.Split(e.Old.Text(), "\n"),
					Message: fmt.Sprintf("%q has been edited on %s, and this removes it with that edit; check that it should still go", e.Name, l.Tree.Base),
				})
			}
		}
	}
	return findings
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
