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

// litterFile is in git's own folder for the worktree, and so goes with it. It may name a whole node_modules.
func (t Tree) litterFile() string { return filepath.Join(t.Checkout.GitDir, "specdeck-litter") }

// beforeLitterFile lists the untracked files that there were when a command began, until its litter is noted.
func (t Tree) beforeLitterFile() string { return t.litterFile() + "-before" }

// ExpectLitter is called before a command whose new files no commit may take, even if the run is killed meanwhile.
func (t Tree) ExpectLitter() error {
	if err := t.CollectLitter(); err != nil {
		return err
	}
	return disk.Replace(t.beforeLitterFile(), []byte(strings.Join(t.untracked(), "\x00")), 0o600)
}

// CollectLitter notes the files that have come since ExpectLitter, unless that has been done.
func (t Tree) CollectLitter() error {
	before, err := os.ReadFile(t.beforeLitterFile())
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("read which files %s had before a command: %w", t.Path, err)
	}
	if err := t.NoteLitter(slices.DeleteFunc(t.untracked(), repo.Among(strings.Split(string(before), "\x00")))); err != nil {
		return err
	}
	return os.Remove(t.beforeLitterFile())
}

// NoteLitter remembers such files.
func (t Tree) NoteLitter(names []string) error {
	if len(names) == 0 {
		return nil
	}
	known, err := t.litter()
	if err == nil {
		err = disk.Replace(t.litterFile(), []byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(append(known, names...)))), "\x00")), 0o600)
	}
	if err != nil {
		return fmt.Errorf("keep the list of what a command left in %s: %w", t.Path, err)
	}
	return nil
}

func (t Tree) litter() ([]string, error) {
	list, err := os.ReadFile(t.litterFile())
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return strings.Split(string(list), "\x00"), err
}

// ToCommit picks from its edits those that its next commit would take.
func (t Tree) ToCommit(edits []repo.Edit) (paths []string) {
	known, _ := t.litter() // CheckLitter reports that
	isLitter := repo.Among(known)
	for _, e := range edits {
		if (!isLitter(e.Path) || !e.Untracked) && t.Copied[e.Path] == "" {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// WithoutLitter leaves out the files that no commit will take.
func (t Tree) WithoutLitter(names []string) []string {
	if len(names) == 0 {
		return nil
	}
	left, _ := t.looseLitter() // CheckLitter reports that
	return slices.DeleteFunc(slices.Clone(names), repo.Among(left))
}

func (t Tree) looseLitter() ([]string, error) {
	known, err := t.litter()
	if err != nil || len(known) == 0 {
		return nil, err
	}
	isLitter := repo.Among(known)
	return slices.DeleteFunc(t.untracked(), func(name string) bool { return !isLitter(name) }), nil
}

// CheckLitter refuses while any litter is neither ignored, committed nor gone.
func (t Tree) CheckLitter() error {
	left, err := t.looseLitter()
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
