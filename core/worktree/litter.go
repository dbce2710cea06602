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

// mostLitter is how many files a worktree's record names one by one.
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

// NoteLitter remembers such files. Where they are many, a top folder, with its slash, stands for all that is in it.
func (t *Tree) NoteLitter(names []string) {
	all := slices.Concat(t.Litter, names)
	if len(all) > mostLitter {
		for i, name := range all {
			all[i] = topOf(name)
		}
	}
	t.Litter = slices.Compact(slices.Sorted(slices.Values(all)))
}

func topOf(name string) string { return strings.SplitAfterN(name, "/", 2)[0] }

// CheckLitter refuses while any of those is neither ignored, committed nor gone.
func (g Grove) CheckLitter(t *Tree) error {
	if len(t.Litter) == 0 {
		return nil
	}
	left := slices.DeleteFunc(t.untracked(), func(name string) bool {
		_, named := slices.BinarySearch(t.Litter, name)
		_, inFolder := slices.BinarySearch(t.Litter, topOf(name))
		return !named && !inFolder
	})
	if len(left) == 0 { // from now on, what is new in such a folder is the agents' work
		t.Litter = slices.DeleteFunc(t.Litter, func(name string) bool { return strings.HasSuffix(name, "/") })
		return g.Save(t)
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
