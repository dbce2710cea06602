package land

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// Reopen takes the change out of the archive on its branch, with the specs as they were before, so that a run can work on it.
func (l Lander) Reopen() error {
	t := l.Tree
	filed, is := t.Filed()
	if !is {
		return nil
	}
	fork, err := t.Fork()
	if err != nil {
		return err
	}
	exact, byHand, err := l.merged(fork, filed)
	if err != nil {
		return err
	}
	if len(byHand) > 0 {
		return l.Hold(store.InTheWay, "", fmt.Sprintf("it cannot be reopened, as %s holds an edit beside the delta's, which that would lose: run %s in %s, and settle it there",
			openspec.SpecPath(byHand[0].ID), phrase.Command("git merge %s", t.Base), t.Path))
	}
	if err := t.Commit("work so far"); err != nil { // so that a reset loses nothing
		return err
	}
	t.Reopening, t.ReopeningAs = t.Head, filed.Folder
	if err := l.Grove.Save(t); err != nil {
		return err
	}
	err = t.Root.Unfile(filed)
	for i := 0; i < len(exact) && err == nil; i++ {
		err = t.Checkout.Take(fork, openspec.SpecPath(exact[i].ID))
	}
	if err == nil {
		err = t.Commit("reopen")
	}
	if err == nil {
		t.Sealing, t.Sealed, t.SealedAs, t.SealTried = "", "", "", ""
	}
	return cmp.Or(err, l.refile())
}

// refile undoes a reopening that was not committed: a run would take its half-restored specs for work.
func (l Lander) refile() error {
	t := l.Tree
	if t.Reopening == "" {
		return nil
	}
	if t.MidReopening() {
		active, filed := filepath.Join(t.Root.Path, openspec.ChangeDir(t.Name)), openspec.Filed(t.ReopeningAs).Dir()
		if t.Lacks(filed) { // moved, and not restored by git, which would leave its ignored files behind
			if err := os.Rename(active, filepath.Join(t.Root.Path, filed)); err != nil {
				return fmt.Errorf("put %s back in the archive: %w", t.Name, err)
			}
		}
		if err := t.Checkout.AbortMerge(); err != nil {
			return err
		}
	}
	t.Reopening, t.ReopeningAs = "", ""
	return l.Grove.Save(t)
}

// merged is archivedSpecs for the deltas as they were archived, and for a spec that has been edited to match, as they are now.
func (l Lander) merged(fork string, filed openspec.Archived) (exact, byHand []openspec.SpecUpdate, err error) {
	t := l.Tree
	exact, byHand, err = l.archivedSpecs(fork, filepath.Join(t.Root.Path, filed.Dir()))
	if edited, _ := l.editedDeltas(); len(edited) == 0 {
		return exact, byHand, err
	}
	scratch, err := os.MkdirTemp("", "specdeck-reopen-")
	if err != nil {
		return nil, nil, fmt.Errorf("reopen %s: %w", t.Name, err)
	}
	defer os.RemoveAll(scratch)
	if err := t.Checkout.Export(t.Sealed, filed.Dir(), scratch); err != nil {
		return nil, nil, err
	}
	sealed, byHand, err := l.archivedSpecs(fork, filepath.Join(scratch, filed.Dir()))
	return append(sealed, exact...), slices.DeleteFunc(byHand, func(spec openspec.SpecUpdate) bool {
		return slices.ContainsFunc(exact, func(own openspec.SpecUpdate) bool { return own.ID == spec.ID })
	}), err
}
