package worktree

import (
	"cmp"
	"path"
	"slices"

	"specdeck/core/repo"
)

// Seal commits the archive, and records that commit.
func (g Grove) Seal(t *Tree) error {
	earlier := t.Sealing
	t.Sealing = cmp.Or(earlier, t.Checkout.Head()) // git finishes the commit even if the run is killed during its hooks
	if err := g.Save(t); err != nil {
		return err
	}
	if err := t.Commit("archive"); err != nil {
		return err
	}
	t.MarkSealed()
	t.SealTried = earlier
	return g.Save(t)
}

// WithSeal lists the code that the archive's commit has, or will have, beyond what there was at the first try to make it.
func (t Tree) WithSeal() []string {
	tried, sealed := t.SealTried, t.Sealed
	if t.Sealing != "" {
		tried, sealed = t.Sealing, t.Head
	}
	if tried == "" {
		return nil
	}
	joined, still := t.ownChanges(tried, sealed), repo.Among(t.ownChanges(tried, t.Head))
	return slices.DeleteFunc(joined, func(name string) bool { return t.InWorkspace(name) || !still(name) })
}

// ownChanges lists the files that differ between two of its commits, and that the base has not changed between them.
func (t Tree) ownChanges(from, to string) []string {
	tip := t.Checkout.Tip(t.Base)
	was, _ := t.Checkout.Fork(from, tip) // a landing meets any error again
	now, _ := t.Checkout.Fork(to, tip)
	changed, _ := t.Checkout.Changed(from, to)
	incoming, _ := t.Checkout.Changed(was, now)
	return slices.DeleteFunc(changed, repo.Among(incoming))
}

// recoverSeal finds the commit that a killed Seal has not recorded, so that what is committed after it is still known to be unverified.
func (t *Tree) recoverSeal() {
	if t.Sealing == "" || t.Sealing == t.Head {
		return
	}
	filed, is := t.Filed()
	if !is {
		return
	}
	since, _, _ := t.Checkout.OwnLine(t.Head, t.Sealing) // a landing meets any error again
	i := slices.IndexFunc(since, func(commit string) bool {
		archived, _ := ArchivedIn(t.Checkout, commit, t.Name)
		return archived
	})
	if i >= 0 {
		t.Sealed, t.SealedAs = since[i], filed.Folder
		t.SealedOn, _ = t.Checkout.Fork(t.Sealed, t.Checkout.Tip(t.Base))
		t.Sealing, t.SealTried = "", t.Sealing
	}
}

// MarkSealed takes the branch's last commit for that of its archive.
func (t *Tree) MarkSealed() {
	filed, _ := t.lastFiled()
	t.Sealing, t.Sealed, t.SealedAs = "", t.Head, filed.Folder
	t.SealedOn, _ = t.Fork() // a landing says so if the base is gone
}

// Rewritten lists what differs from its archive, other than by the base, once the branch has lost that commit, as by an amend.
func (t Tree) Rewritten() []string {
	if t.Sealed == t.Head || t.SealedOn == "" || t.Checkout.Contains(t.Head, t.Sealed) {
		return nil
	}
	fork, forkErr := t.Fork()
	differing, err := t.Checkout.Changed(t.Sealed, t.Head)
	incoming, baseErr := t.Checkout.Changed(t.SealedOn, fork)
	own, ownErr := t.Checkout.Changed(t.SealedOn, t.Sealed)
	if cmp.Or(forkErr, err, baseErr, ownErr) != nil {
		return []string{"files that git can no longer compare"}
	}
	if t.Checkout.WouldConflict(t.Sealed, fork) { // so someone has settled that
		incoming = slices.DeleteFunc(incoming, func(name string) bool { return slices.Contains(own, name) && !t.InWorkspace(name) })
	}
	return slices.DeleteFunc(differing, func(name string) bool { return slices.Contains(incoming, name) || path.Base(name) == "harness.json" })
}

// AfterSeal lists the commits that someone else has made since the archive.
func (t Tree) AfterSeal() []string {
	if t.Sealed == "" || !t.Checkout.Contains(t.Head, t.Sealed) {
		return nil
	}
	return t.othersSince(t.Sealed)
}

// AsTakenUp reports whether nobody else has moved the branch since its last landing or git stage began.
func (t Tree) AsTakenUp() bool {
	return t.TakenUp != "" && t.Checkout.Contains(t.Head, t.TakenUp) && len(t.othersSince(t.TakenUp)) == 0
}

func (t Tree) othersSince(commit string) []string {
	return t.Checkout.OwnCommits(commit, t.Head, t.subject(bringsIn), t.subject(updatesSettings))
}
