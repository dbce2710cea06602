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

// Stashed lists, from the top, the files that an entry changes. Its third parent has those that were untracked.
func (c Checkout) Stashed(s Stash) []string {
	tracked, _ := c.Changed(s.ID+"^", s.ID)
	untracked, _ := c.git(nil, "ls-tree", "-r", "-z", "--name-only", "--full-tree", s.ID+"^3")
	return slices.Concat(tracked, splitZero(untracked))
}

// Restash puts an entry that was dropped back, as the newest.
func (c Checkout) Restash(s Stash) error {
	_, err := c.git(nil, "stash", "store", "--quiet", "--message", s.Subject, s.ID)
	return err
}
