package run

import (
	"specdeck/core/phrase"
	"specdeck/core/repo"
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
	t := a.site.Tree
	if t == nil || len(t.Copied) == 0 || a.turn.stage != mender(a.turn.stage) {
		return func() error { return nil }
	}
	before := t.BehindLinks()
	return func() error { return a.followCopies(before) }
}

// followCopies keeps a file that was copied into a worktree out of prompts and commits, also under another name.
func (a *attempt) followCopies(before worktree.Linked) error {
	t := a.site.Tree
	changes, err := a.site.Checkout.Compare(a.before.Whole, repo.Snapshot(a.row.After))
	moved, duplicates := t.FollowCopies(changes, before)
	if len(moved)+len(duplicates) == 0 {
		return err
	}
	if len(moved) > 0 {
		a.warn(a.turn.stage, "no commit will have "+phrase.List(phrase.Few(moved, 5), "and")+", as that is what "+worktree.IncludeFile+" copied in, under another name")
	}
	if len(duplicates) > 0 {
		a.warn(a.turn.stage, "the branch gets "+phrase.List(phrase.Few(duplicates, 5), "and")+", copied from what "+worktree.IncludeFile+" names, which may hold secrets: look before you push or merge it by hand")
	}
	return a.site.Grove().Save(t)
}
