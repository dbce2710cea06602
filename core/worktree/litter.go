package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// WatchLitter is called before a command of the project's. The function that it returns lists the new files
// that git does not ignore, which the next commit would take along.
func (t Tree) WatchLitter() func() []string {
	wasThere := repo.Among(t.untracked())
	return func() []string { return slices.DeleteFunc(t.untracked(), wasThere) }
}

// fileList names a list in git's own folder for the worktree, which so goes with it. It may have a whole node_modules.
type fileList string

const (
	litterList fileList = "specdeck-litter" // a person must say whether these belong
	outputList fileList = "specdeck-output" // these do not
)

// NoteLitter remembers such files.
func (t Tree) NoteLitter(names []string) error { return t.addTo(litterList, names) }

// NoteOutput keeps such files out of commits, and lets a removal delete them, for as long as git does not track them.
func (t Tree) NoteOutput(names []string) error { return t.addTo(outputList, names) }

func (t Tree) output() []string {
	names, _ := t.stillUntracked(outputList) // without the list, they count as work
	return names
}

// HasLostFiles reports whether a tracked file is gone, so that a new one may have taken its place.
func (t Tree) HasLostFiles() (bool, error) {
	edits, err := t.Checkout.Edits()
	return slices.ContainsFunc(edits, func(e repo.Edit) bool { return !exists(filepath.Join(t.Checkout.Top(), e.Path)) }), err
}

// stillUntracked returns what is left of a list.
func (t Tree) stillUntracked(list fileList) ([]string, error) {
	known, err := t.listed(list)
	if err != nil || len(known) == 0 {
		return nil, err
	}
	isKnown := repo.Among(known)
	return slices.DeleteFunc(t.untracked(), func(name string) bool { return !isKnown(name) }), nil
}

func (t Tree) addTo(list fileList, names []string) error {
	if len(names) == 0 {
		return nil
	}
	known, err := t.listed(list)
	if err == nil {
		err = disk.Replace(filepath.Join(t.Checkout.GitDir, string(list)), []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(append(known, names...)))), "\x00")), 0o600)
	}
	if err != nil {
		return fmt.Errorf("keep the list of what a command left in %s: %w", t.Path, err)
	}
	return nil
}

func (t Tree) listed(list fileList) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(t.Checkout.GitDir, string(list)))
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return strings.Split(string(text), "\x00"), err
}

// ToCommit picks from its edits those outside the workspace that its next commit would take.
func (t Tree) ToCommit(edits []repo.Edit) (paths []string) {
	litter, _ := t.listed(litterList) // CheckLitter reports that
	isLeftover := repo.Among(append(litter, t.output()...))
	for _, e := range edits {
		if (!isLeftover(e.Path) || !e.Untracked) && t.Copied[e.Path] == "" && !t.InWorkspace(e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// CheckLitter refuses while any of those is neither ignored, committed nor gone.
func (t Tree) CheckLitter() error {
	left, err := t.stillUntracked(litterList)
	if len(left) == 0 {
		return err
	}
	return fault.New(fault.Refused, "its setup, its checks or a rollback have left %s. Cover that in .gitignore in %s, or for every worktree in %s; or delete it, or commit it there if it belongs. Then start again",
		DescribeLitter(left), t.Path, filepath.Join(t.Checkout.CommonDir, "info", "exclude"))
}

// DescribeLitter words a list of such files.
func DescribeLitter(names []string) string {
	return fmt.Sprintf("files that git does not ignore, such as %s", phrase.List(names[:min(len(names), 3)], "and"))
}

func (t Tree) untracked() []string {
	edits, _ := t.Checkout.Edits() // the commit meets any error again
	edits = slices.DeleteFunc(edits, func(e repo.Edit) bool { return !e.Untracked || t.Copied[e.Path] != "" || t.InWorkspace(e.Path) })
	names := make([]string, len(edits))
	for i, e := range edits {
		names[i] = e.Path
	}
	slices.Sort(names)
	return names
}
