package run

import (
	"context"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// withholdCopies takes out of the work an agent's duplicates of what was copied into its worktree.
func (a *attempt) withholdCopies(files []repo.FileChange) (names []string, rest []repo.FileChange) {
	for _, f := range files {
		if t := a.site.Tree; t != nil && t.IsDuplicate(f.Path) {
			names = append(names, f.Path)
		} else {
			rest = append(rest, f)
		}
	}
	return phrase.Few(names, 20), rest
}

// watchCopies is called before a stage, and the function that it returns after it.
func (a *attempt) watchCopies() func() error {
	if !a.site.hasCopies() {
		return func() error { return nil }
	}
	linked := a.site.Tree.BehindLinks()
	return func() error { return a.warnOfCopies(repo.Snapshot(a.row.After), linked) }
}

// followCopiesOfChecks comes before the reviewer is given the work, and before a repair is committed.
func (a *attempt) followCopiesOfChecks(ctx context.Context) error {
	if !a.site.hasCopies() {
		return nil
	}
	now, err := a.site.Checkout.Until(ctx).Capture()
	if err != nil {
		return err
	}
	return a.warnOfCopies(now.Whole, nil)
}

func (a *attempt) warnOfCopies(now repo.Snapshot, linked worktree.Linked) error {
	moved, duplicates, err := a.site.followCopies(a.row, now, linked)
	if scope := a.site.Review; scope != nil && !scope.Fixes() { // it commits nothing
		return err
	}
	if len(moved) > 0 {
		a.warn(a.turn.stage, "no commit will have "+phrase.List(phrase.Few(moved, 5), "and")+", as that is what "+worktree.IncludeFile+" copied in, under another name")
	}
	if len(duplicates) > 0 {
		a.warn(a.turn.stage, "the branch gets "+phrase.List(phrase.Few(duplicates, 5), "and")+", copied from what "+worktree.IncludeFile+" names, which may hold secrets: look before you push or merge it by hand")
	}
	return err
}

func (s Site) hasCopies() bool { return s.Tree != nil && len(s.Tree.Copied) > 0 }

// followCopies keeps a file that was copied into a worktree out of prompts and commits, under any name that an attempt has given it.
func (s Site) followCopies(a store.Attempt, now repo.Snapshot, linked worktree.Linked) (moved, duplicates []string, err error) {
	if !s.hasCopies() || !a.Stage.UsesAgent() {
		return nil, nil, nil
	}
	changes, err := s.Checkout.Compare(repo.Snapshot(a.Before), now)
	if moved, duplicates = s.Tree.FollowCopies(changes, linked); len(moved)+len(duplicates) > 0 {
		err = s.Grove().Save(s.Tree)
	}
	return moved, duplicates, err
}
