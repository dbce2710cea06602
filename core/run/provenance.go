package run

import (
	"context"
	"maps"
	"path"
	"slices"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// mostNamed bounds a prompt's list of files.
const mostNamed = 300

// applied returns the files that the change's applies have edited, and that are still not as they were before the first.
// It reports false where no snapshot tells.
func (a *attempt) applied(ctx context.Context, now repo.Snapshot) (names map[string]bool, known bool) {
	checkout, edited := a.site.Checkout.Until(ctx), map[string]bool{}
	runs, err := a.site.Store.Runs(store.RunFilter{Change: a.change.Name})
	if err != nil {
		return nil, false
	}
	var first repo.Snapshot
	for _, try := range a.earlier {
		discarded := func(r store.Run) bool { return r.ID == try.RunID && r.Worktree == store.TreeDiscarded }
		if try.Stage != stage.Apply || try.Before == "" || slices.ContainsFunc(runs, discarded) {
			continue
		}
		files, err := checkout.Compare(repo.Snapshot(try.Before), repo.Snapshot(try.After))
		if err != nil {
			return nil, false
		}
		if first == "" {
			first = repo.Snapshot(try.Before)
		}
		for _, f := range a.ofTheWork(files) {
			edited[f.Path] = true
		}
	}
	remaining, err := checkout.Compare(first, now)
	names = map[string]bool{}
	for _, f := range remaining {
		if edited[f.Path] {
			names[f.Path] = true
		}
	}
	return names, first != "" && err == nil
}

// sortOut tells a reviewer where a diff and the agents' work differ, and puts that work first, as a prompt may not hold all.
// A worktree's base may have some of the work already, and the user's checkout holds whatever else was done there.
func (a *attempt) sortOut(ctx context.Context, now repo.Snapshot, changed []repo.FileChange, extra *briefExtra) []repo.FileChange {
	if a.site.Review != nil {
		documents := slices.DeleteFunc(slices.Clone(changed), func(f repo.FileChange) bool { return !a.inChanges(f) })
		return append(slices.DeleteFunc(changed, a.inChanges), documents...)
	}
	if now == "" {
		return changed
	}
	outside, known := a.applied(ctx, now) // until the diff's files are taken out
	var own, others []repo.FileChange
	for _, f := range changed {
		if outside[f.Path] {
			own = append(own, f)
		} else {
			others = append(others, f)
		}
		delete(outside, f.Path)
	}
	if a.site.Tree != nil {
		extra.InBase = phrase.Few(slices.Sorted(maps.Keys(outside)), mostNamed)
	} else if known {
		extra.NotApplied = phrase.Few(repo.Paths(others), mostNamed)
	}
	if extra.NoDiff = len(changed)+len(extra.InBase) == 0; extra.NoDiff {
		a.note(stage.Verify, "No file outside openspec/changes differs from before the work, so the reviewer has no diff to go by.")
	}
	edited := slices.DeleteFunc(slices.Clone(own), isNew) // before the new files, which a generator makes by the hundred
	return slices.Concat(edited, slices.DeleteFunc(own, func(f repo.FileChange) bool { return !isNew(f) }), others)
}

// setMovesApart names the files that have only moved, whose whole text, twice, would crowd the edits out of a prompt.
func (a *attempt) setMovesApart(ctx context.Context, now repo.Snapshot, files []repo.FileChange) (moves []string, rest []repo.FileChange) {
	var refiled []string
	for _, f := range a.site.Checkout.Until(ctx).WithMoves(a.base, now, files) {
		switch {
		case !f.OnlyMoved():
			rest = append(rest, f)
		case path.Base(f.From) == path.Base(f.Path):
			refiled = append(refiled, f.Route())
		default: // first, as a new name can switch a test off
			moves = append(moves, f.Route())
		}
	}
	return phrase.Few(append(moves, refiled...), mostNamed), rest
}

func isNew(f repo.FileChange) bool { return f.Old == "" }
