package worktree

import (
	"fmt"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// WatchLitter is called before a command of the project's. The function that it returns says what that has left for the next
// commit to take along, or "". who names the command.
func (t Tree) WatchLitter() func(who string) string {
	before := t.untracked()
	return func(who string) string {
		var tops []string
		left := slices.DeleteFunc(t.untracked(), func(name string) bool {
			_, known := slices.BinarySearch(before, name)
			return known
		})
		for _, name := range left {
			if top, _, inFolder := strings.Cut(name, "/"); inFolder && len(left) > mostNamed {
				name = top + "/"
			}
			tops = append(tops, name)
		}
		if len(left) == 0 {
			return ""
		}
		return fmt.Sprintf("%s left %s that git does not ignore (%s)", who, phrase.Count(len(left), "file"), phrase.List(phrase.Few(slices.Compact(tops), mostNamed), "and"))
	}
}

const mostNamed = 5

// LitterRemedy goes after what WatchLitter says, where a run stops for that.
func (t Tree) LitterRemedy() string {
	return fmt.Sprintf("have .gitignore in %s cover that, then start again. Whatever it does not cover is then committed with the work", t.Path)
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
