package repo

import (
	"slices"
	"strings"
)

// Stash is an entry of the stash, which all worktrees of a repository share.
type Stash struct{ ID, Subject string }

// MadeOn reports whether the entry was made on a branch, by the subject that git gives it.
func (s Stash) MadeOn(branch string) bool {
	return strings.HasPrefix(s.Subject, "On "+branch+": ") || strings.HasPrefix(s.Subject, "WIP on "+branch+": ")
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

// PoppedBetween lists the files in which what an entry holds has arrived between two snapshots.
func (c Checkout) PoppedBetween(s Stash, before, after Snapshot) (paths []string) {
	changes, _ := c.Compare(before, after) // what cannot be compared shows no arrival
	tracked, _ := c.Compare(Snapshot(s.ID+"^"), Snapshot(s.ID))
	untracked, _ := c.Compare(Snapshot(s.ID+"^"), Snapshot(s.ID+"^3")) // that parent has nothing else, and may not be there
	for _, stashed := range slices.Concat(tracked, slices.DeleteFunc(untracked, func(f FileChange) bool { return f.New == "" })) {
		i := slices.IndexFunc(changes, func(f FileChange) bool { return f.Path == stashed.Path })
		if i < 0 {
			continue
		}
		had, _ := c.LinesKept(stashed, changes[i].Old)
		has, added := c.LinesKept(stashed, changes[i].New)
		if changes[i].New == stashed.New || had < has && has == added {
			paths = append(paths, stashed.Path)
		}
	}
	return paths
}

// Restash puts an entry that was dropped back, as the newest.
func (c Checkout) Restash(s Stash) error {
	_, err := c.git(nil, "stash", "store", "--quiet", "--message", s.Subject, s.ID)
	return err
}
