package repo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Overlooked lists, from the top, the files that have been edited, and that git is told to assume unchanged or to skip.
func (c Checkout) Overlooked() ([]string, error) {
	c = c.atTop().harmless()
	out, err := c.git(nil, "ls-files", "-v", "-z")
	var flagged []string
	for _, entry := range splitZero(out) {
		// A sparse checkout skips files too, and keeps those off the disk.
		if tag, name := rune(entry[0]), entry[2:]; tag == 'h' || unicode.ToUpper(tag) == 'S' && present(filepath.Join(c.Dir, name)) {
			flagged = append(flagged, name)
		}
	}
	if len(flagged) == 0 {
		return nil, err
	}
	index, err := c.scratchIndex()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(filepath.Dir(index))
	env := []string{"GIT_INDEX_FILE=" + index}
	if err := cmp.Or(c.unflag(env, flagged), c.keepPointers(env)); err != nil {
		return nil, err
	}
	out, err = c.git(env, "diff", "--name-only", "-z", "--no-ext-diff", "--no-textconv")
	isFlagged := Among(flagged)
	return slices.DeleteFunc(splitZero(out), func(name string) bool { return !isFlagged(name) }), err
}

// OverlooksAll reports whether git is told to assume every file unchanged that it has once looked at.
func (c Checkout) OverlooksAll() bool { return c.turnedOn("core.ignoreStat") }

// SeeAgain has git no longer overlook these files.
func (c Checkout) SeeAgain(names []string) error {
	if len(names) == 0 {
		return nil
	}
	return c.atTop().harmless().unflag(nil, names)
}

// unflag takes a call for each flag, as git heeds only one.
func (c Checkout) unflag(env, names []string) error {
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if _, err := c.reading(strings.Join(names, "\x00")).git(env, "update-index", flag, "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}
