package worktree

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// mostLitter bounds the files that a worktree's record keeps.
const mostLitter = 50

// WatchLitter is called before a command of the project's. The function that it returns lists the new files
// that git does not ignore, which the next commit would take along.
func (t Tree) WatchLitter() func() []string {
	before := t.untracked()
	return func() []string {
		return slices.DeleteFunc(t.untracked(), func(name string) bool {
			_, known := slices.BinarySearch(before, name)
			return known
		})
	}
}

// NoteLitter remembers such files. Where they are many, one stands for each top folder.
func (t *Tree) NoteLitter(names []string) {
	t.Litter = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Litter, names))))
	if len(t.Litter) > mostLitter {
		t.Litter = slices.CompactFunc(t.Litter, func(a, b string) bool { return topOf(a) == topOf(b) })
		t.Litter = t.Litter[:min(len(t.Litter), mostLitter)]
	}
}

func topOf(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

// CheckLitter refuses while any of those is neither ignored, committed nor gone.
func (t Tree) CheckLitter() error {
	if len(t.Litter) == 0 {
		return nil
	}
	untracked := t.untracked()
	left := slices.DeleteFunc(slices.Clone(t.Litter), func(name string) bool {
		_, found := slices.BinarySearch(untracked, name)
		return !found
	})
	if len(left) == 0 {
		return nil
	}
	return fault.New(fault.Refused, "its setup or checks have left %s. Cover that in .gitignore in %s, or for every worktree in %s; or commit it there if it belongs. Then start again",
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
