package run

import (
	"cmp"
	"context"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/worktree"
)

// withholdCopies takes out of the work any duplicates of what was copied into its worktree.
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

// watchCopies is called before a stage. It follows what a setup, a first check or a person has copied so far.
func (a *attempt) watchCopies() error {
	if !a.site.followsCopies(a.turn.stage) {
		return nil
	}
	a.survey.Linked = a.site.Tree.BehindLinks()
	committed, err := a.site.Tree.FollowCommits()
	if len(committed) > 0 {
		a.warnOfCopies(a.turn.stage, nil, committed)
		err = a.site.Grove().Save(a.site.Tree)
	}
	return cmp.Or(err, a.followCopies(a.site.Checkout.Committed(), a.before.Whole))
}

// followLooseCopies comes before a commit that no attempt has led to.
func (r *Run) followLooseCopies(ctx context.Context, next stage.Name) error {
	if !r.site.followsCopies(next) {
		return nil
	}
	now, err := r.site.Checkout.Until(ctx).Capture()
	if err != nil {
		return err
	}
	moved, duplicates, err := r.site.noteCopies(r.site.Checkout.Committed(), now.Whole, nil)
	r.warnOfCopies(next, moved, duplicates)
	return err
}

// followCopiesOfChecks comes before the reviewer is given the work, and before a repair is committed.
func (a *attempt) followCopiesOfChecks(ctx context.Context) error {
	if !a.site.followsCopies(a.turn.stage) {
		return nil
	}
	now, err := a.site.Checkout.Until(ctx).Capture()
	if err != nil {
		return err
	}
	return a.followCopies(a.before.Whole, now.Whole)
}

func (a *attempt) followCopies(before, now repo.Snapshot) error {
	if !a.site.followsCopies(a.turn.stage) {
		return nil
	}
	moved, duplicates, err := a.site.noteCopies(before, now, a.survey.Linked)
	a.warnOfCopies(a.turn.stage, moved, duplicates)
	return err
}

func (r *Run) warnOfCopies(during stage.Name, moved, duplicates []string) {
	if scope := r.site.Review; scope != nil && !scope.Fixes() { // it commits nothing
		return
	}
	if len(moved) > 0 {
		r.warn(during, "no commit will have "+phrase.List(phrase.Few(moved, 5), "and")+", as that is what "+worktree.IncludeFile+" copied in, under another name")
	}
	if duplicates = r.site.Tree.WithoutLitter(duplicates); len(duplicates) > 0 {
		r.warn(during, "the branch gets "+phrase.List(phrase.Few(duplicates, 5), "and")+", copied from what "+worktree.IncludeFile+" names, which may hold secrets: look before you push or merge it by hand")
	}
}

func (s Site) followsCopies(during stage.Name) bool {
	return s.Tree != nil && len(s.Tree.Copied) > 0 && during.UsesAgent()
}

// noteCopies keeps a file that was copied into a worktree out of prompts and commits, also under another name.
func (s Site) noteCopies(before, now repo.Snapshot, linked worktree.Linked) (moved, duplicates []string, err error) {
	changes, err := s.Checkout.Compare(before, now)
	if moved, duplicates = s.Tree.FollowCopies(changes, linked); len(moved)+len(duplicates) > 0 {
		err = s.Grove().Save(s.Tree)
	}
	return moved, duplicates, err
}
