package land

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/store"
)

const workGone openspec.FindingCode = "work-gone"

// CheckOwnWork holds a branch that has a commit of the base, and has lost what it had changed at its archive.
// A rebase skips a commit that the base has had and reverted, and a merge of a rewritten base cancels removals.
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
	undone := slices.DeleteFunc(l.apartFromOwn(slices.Clone(work)), func(name string) bool { return slices.Contains(left, name) })
	work, brings = slices.DeleteFunc(work, t.InWorkspace), slices.DeleteFunc(brings, t.InWorkspace)
	// Where the branch brings no code at all, a file may differ only by an edit of the base's.
	survives := func(name string) bool {
		return slices.Contains(left, name) && (len(brings) > 0 || l.stillHasEditTo(name))
	}
	switch {
	case len(work) > 0 && !slices.ContainsFunc(work, survives):
		return l.holdForLost(work, "a revert or a dropped commit")
	case len(undone) > 0 && !t.Checkout.Contains(t.Checkout.Tip(t.Base), t.SealedOn) && slices.ContainsFunc(t.AfterSeal(), t.Checkout.IsMerge):
		return l.holdForLost(undone, "a merge by hand of a rewritten base")
	}
	return nil
}

func (l Lander) holdForLost(files []string, likelyCause string) error {
	t := l.Tree
	fault := openspec.Finding{Code: workGone, Lines: files, Message: "its branch has nothing left of its work on " + named(files) + ", as after " + likelyCause}
	return l.holdForHistory(store.InTheWay, fault, fmt.Sprintf("commit %.12s has that work. Bring it back in %s, or if it is meant, run %s", t.Sealed, t.Path, AcceptCommand(t.Worktree)))
}

// stillHasEditTo goes by the lines that the work added to a file and dropped from it. name leads from the top.
func (l Lander) stillHasEditTo(name string) bool {
	t := l.Tree
	name, _ = filepath.Rel(t.Checkout.Prefix, name) // both lead from the top
	name = filepath.ToSlash(name)
	before, after, now := l.linesOf(t.SealedOn, name), l.linesOf(t.Sealed, name), l.linesOf(t.Head, name)
	dropped := before.minus(after)
	return len(after.minus(before).minus(now)) == 0 && len(dropped.minus(now)) == len(dropped)
}
