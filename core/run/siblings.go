package run

import (
	"os"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// Sibling returns the checkout at dir, and whether this workspace is there, with this very state.
func (s Site) Sibling(dir string) (repo.Checkout, bool) {
	if root, err := openspec.Find(dir); err != nil || root.Project != dir {
		return repo.Checkout{}, false
	}
	other, err := repo.Open(dir)
	return other, err == nil && s.sharesStateWith(other)
}

// copiedFrom reports whether dir has a state of its own. A record of work there has then come with a copy of the project.
func (s Site) copiedFrom(dir string) bool {
	other, err := repo.Open(dir)
	_, missing := os.Stat(other.StateDir())
	return err == nil && missing == nil && !s.sharesStateWith(other)
}

func (s Site) sharesStateWith(other repo.Checkout) bool {
	theirs, _ := os.Stat(other.StateDir()) // one that is missing is the same as none
	ours, _ := os.Stat(s.Checkout.StateDir())
	return os.SameFile(theirs, ours)
}
