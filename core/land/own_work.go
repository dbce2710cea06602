package land

import (
	"cmp"
	"fmt"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/store"
)

const workGone openspec.FindingCode = "work-gone"

// CheckOwnWork holds a branch that has a commit of the base, and has lost what it had changed at its archive.
// A rebase skips a commit that the base has had and reverted.
func (l Lander) CheckOwnWork(commit string) error {
	t := l.Tree
	if t.Head == t.Sealed || !t.Checkout.Has(t.Sealed) || !t.Checkout.Has(t.SealedOn) {
		return nil
	}
	work, err := t.Checkout.Changed(t.SealedOn, t.Sealed)
	left, headErr := t.Checkout.Changed(t.SealedOn, t.Head)
	brings, baseErr := t.Checkout.Changed(commit, t.Head)
	if err := cmp.Or(err, headErr, baseErr); err != nil {
		return err
	}
	work, brings = slices.DeleteFunc(work, t.InWorkspace), slices.DeleteFunc(brings, t.InWorkspace)
	// Where the branch brings no code at all, a file may differ only by an edit of the base's.
	survives := func(name string) bool {
		return slices.Contains(left, name) && (len(brings) > 0 || l.stillHasEditTo(name))
	}
	if len(work) == 0 || slices.ContainsFunc(work, survives) {
		return nil
	}
	fault := openspec.Finding{Code: workGone, Lines: work, Message: "its branch has nothing left of its work on " + named(work) + ", as after a revert or a dropped commit"}
	return l.holdForHistory(store.InTheWay, fault, fmt.Sprintf("commit %.12s has that work. Bring it back in %s, or if it is meant, run %s", t.Sealed, t.Path, AcceptCommand(t.Worktree)))
}

// stillHasEditTo goes by the lines that the work added to a file and dropped from it. name leads from the top.
func (l Lander) stillHasEditTo(name string) bool {
	t, name := l.Tree, l.fromTop(name)
	before, after, now := l.linesOf(t.SealedOn, name), l.linesOf(t.Sealed, name), l.linesOf(t.Head, name)
	return len(after.minus(before).minus(now)) == 0 && len(before.minus(after).among(now)) == 0
}
