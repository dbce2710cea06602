package run

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/worktree"
)

// watchIgnored is called before a stage. The function that it returns warns of what git ignored, and has been moved into its sight:
// that looks new, so a rollback would delete the only copy.
func (a *attempt) watchIgnored() func(changed []repo.FileChange) {
	checkout := a.site.Checkout
	look := func(name string) os.FileInfo {
		info, _ := os.Lstat(filepath.Join(checkout.Top(), name))
		return info
	}
	names, _ := checkout.IgnoredHere() // the guard reports a git that fails
	ignored := map[string]os.FileInfo{}
	for _, name := range names {
		ignored[name] = look(name)
	}
	return func(changed []repo.FileChange) {
		arrivals := map[string]bool{}
		for _, f := range changed {
			for name := f.Path; f.Old == "" && name != "."; name = path.Dir(name) {
				arrivals[name] = true
			}
		}
		for from, was := range ignored {
			if was == nil || os.SameFile(was, look(from)) {
				continue
			}
			for to := range arrivals {
				if now := look(to); os.SameFile(was, now) && was.ModTime().Equal(now.ModTime()) { // a new file may be given an old one's inode
					a.warn(a.turn.stage, fmt.Sprintf("your %s, which git ignores, was moved to %s during %s. Move it back before a rollback or an undo, which would delete it", from, to, a.turn.stage))
				}
			}
		}
	}
}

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
