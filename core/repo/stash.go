package repo

import (
	"slices"
	"strings"
	"time"
)

// Stash is an entry of the stash, which all worktrees of a repository share.
type Stash struct{ ID, Subject string }

// MadeOn reports whether the entry was made on a branch, by the subject that git gives it.
func (s Stash) MadeOn(branch string) bool {
	return strings.HasPrefix(s.Subject, "On "+branch+": ") || strings.HasPrefix(s.Subject, "WIP on "+branch+": ")
}

// OfARunningHook reports whether lint-staged or lefthook has just made an entry, which it drops as it ends. One that it has left is the user's.
func (c Checkout) OfARunningHook(s Stash) bool {
	const longestHook = 5 * time.Minute
	isBackup := strings.Contains(s.Subject, "lint-staged automatic backup") || strings.Contains(s.Subject, "lefthook auto backup")
	return isBackup && !c.olderThan(s.ID, time.Now().Add(-longestHook))
}

// OwnerOf returns the worktree that is on the branch where an entry was made, or else this one.
func (c Checkout) OwnerOf(s Stash) Checkout {
	all, _ := c.Worktrees() // without them, this one stands in
	for _, w := range all {
		if owner, there := c.In(w.Path); there && s.MadeOn(w.Branch) {
			return owner
		}
	}
	return c
}

// Stashes lists them, the newest first.
func (c Checkout) Stashes() (all []Stash) {
	out, _ := c.git(nil, "stash", "list", "--no-show-signature", "--format=%H %gs") // what cannot be listed is not watched
	for line := range strings.Lines(out) {
		id, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		all = append(all, Stash{id, subject})
	}
	return all
}

// ShareOf gives the part of an entry's lines that a snapshot has, from 0 to 1. It also lists the entry's files.
func (c Checkout) ShareOf(s Stash, files Snapshot) (share float64, paths []string) {
	tracked, _ := c.Compare(Snapshot(s.ID+"^"), Snapshot(s.ID))        // what cannot be compared has no files
	untracked, _ := c.Compare(Snapshot(s.ID+"^"), Snapshot(s.ID+"^3")) // that parent has nothing else, and may not be there
	stashed := slices.Concat(tracked, slices.DeleteFunc(untracked, func(f FileChange) bool { return f.New == "" }))
	changes, _ := c.Compare(Snapshot(s.ID+"^"), files)
	var has, all int
	for _, edit := range stashed {
		there := edit.Old
		if i := slices.IndexFunc(changes, func(f FileChange) bool { return f.Path == edit.Path }); i >= 0 {
			there = changes[i].New
		}
		kept, added := c.LinesKept(edit, there)
		if there == edit.New { // an edit that adds no line shows only where its file is as it left it
			kept, added = max(added, 1), max(added, 1)
		}
		has, all = has+kept, all+added
	}
	return float64(has) / float64(max(all, 1)), Paths(stashed)
}

// Restash puts an entry that was dropped back, as the newest.
func (c Checkout) Restash(s Stash) error {
	_, err := c.git(nil, "stash", "store", "--quiet", "--message", s.Subject, s.ID)
	return err
}
