package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
)

// Unresolved lists the conflicts that have been left for apply, and are not settled.
func (t Tree) Unresolved() []string {
	if t.Checkout.MergeHead() != "" {
		return t.Conflicts
	}
	return t.Unsettled()
}

// Leave records the conflicts of a merge, for apply to resolve.
func (t *Tree) Leave(conflicts []string) {
	t.Conflicts, t.Unmarked = conflicts, map[string]string{}
	for _, name := range conflicts {
		if !t.marked(name) {
			t.Unmarked[name], _ = digestOf(filepath.Join(t.Path, name)) // a missing file has the digest of an empty one
		}
	}
}

// Unsettled lists the conflicts that still hold git's marks, and those that had none and have been neither edited nor staged.
func (t Tree) Unsettled() []string {
	var unmerged []string
	if len(t.Unmarked) > 0 {
		unmerged, _ = t.Checkout.Conflicts() // if git cannot tell, the commit fails too
	}
	return slices.DeleteFunc(slices.Clone(t.Conflicts), func(name string) bool {
		now, _ := digestOf(filepath.Join(t.Path, name))
		return !t.marked(name) && (t.Unmarked[name] != now || !slices.Contains(unmerged, name))
	})
}

// NoteRollback takes account of restored files: they are not those that a review passed, and may be in conflict again.
func (g Grove) NoteRollback(t *Tree, restored []string) error {
	t.Reviewed = false
	if marked := t.Marked(restored); len(marked) > 0 && t.Brought != "" && t.Checkout.MergeHead() == "" {
		t.Leave(marked)
	}
	return g.Save(t)
}

// Marked returns those of these paths from the top that hold both of git's conflict marks.
func (t Tree) Marked(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return t.marks(name) < 2 })
}

func (t Tree) marked(name string) bool { return t.marks(name) > 0 }

func (t Tree) marks(name string) (count int) {
	data, _ := os.ReadFile(filepath.Join(t.Path, name)) // deleting the file is one way to settle it
	data = append([]byte("\n"), data...)
	for _, mark := range []string{"\n<<<<<<< ", "\n>>>>>>> "} {
		if bytes.Contains(data, []byte(mark)) {
			count++
		}
	}
	return count
}
