package worktree

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// Seal commits the archive, and records that commit.
func (g Grove) Seal(t *Tree) error {
	earlier := t.Sealing
	if earlier == "" { // git finishes the commit even if the run is killed during its hooks
		t.Sealing = t.Checkout.Head()
		t.SealTriedOn, _ = t.Fork() // a landing says so if the base is gone
	}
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
	tried := footing{cmp.Or(t.Sealing, t.SealTried), t.SealTriedOn}
	if tried.commit == "" {
		return nil
	}
	fork, err := t.Fork()
	if err != nil { // the base is gone, and nothing lands
		return nil
	}
	sealed, now := footing{t.Sealed, t.SealedOn}, footing{t.Head, fork}
	still := slices.DeleteFunc(t.ownChanges(tried, now), t.InWorkspace)
	if len(still) == 0 || t.Sealing != "" || t.Sealed == t.Head {
		return still
	}
	joined := repo.Among(t.ownChanges(tried, sealed))
	later := repo.Among(t.ownChanges(sealed, now))
	return slices.DeleteFunc(still, func(name string) bool { return later(name) && !joined(name) }) // the base may have renamed it
}

// footing is a commit of the branch, with the one of the base that it builds on.
type footing struct{ commit, on string }

// ownChanges lists the files that differ between two of its commits, other than by what the base has brought between them.
func (t Tree) ownChanges(from, to footing) []string {
	changed, err := t.Checkout.Changed(from.commit, to.commit)
	incoming, baseErr := t.Checkout.Changed(from.on, to.on)
	if cmp.Or(err, baseErr) != nil {
		return []string{"files that git can no longer compare"}
	}
	if len(incoming) > 0 {
		edited := repo.Among(t.Checkout.UnlikeRebase(to.commit, from.commit, from.on, to.on))
		incoming = slices.DeleteFunc(incoming, func(name string) bool { return edited(name) && !t.InWorkspace(name) })
	}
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
	t.Sealing, t.Sealed, t.SealedAs, t.Made = "", t.Head, filed.Folder, nil
	t.SealedOn, _ = t.Fork() // a landing says so if the base is gone
}

// Rewritten lists what differs from its archive, other than by the base, once the branch has lost that commit, as by an amend.
func (t Tree) Rewritten() []string {
	if t.Sealed == "" || t.Sealed == t.Head || t.SealedOn == "" || t.Checkout.Contains(t.Head, t.Sealed) {
		return nil
	}
	fork, _ := t.Fork() // ownChanges meets any error again
	changed := t.ownChanges(footing{t.Sealed, t.SealedOn}, footing{t.Head, fork})
	return slices.DeleteFunc(changed, func(name string) bool { return path.Base(name) == "harness.json" })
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

// SurelyVerified reports, without asking git, that the branch has nothing but what verify passed and specdeck has added.
func (t Tree) SurelyVerified() bool {
	commit := cmp.Or(t.Sealing, t.Sealed)
	for range t.Made {
		commit = cmp.Or(t.Made[commit], commit)
	}
	return commit == t.Head && t.SealTried == "" && !t.Unverified
}

func (t Tree) othersSince(commit string) (others []string) {
	for _, c := range t.Checkout.FirstParents(commit, t.Head) {
		if !t.isOwn(c) {
			subject, _, _ := strings.Cut(c.Message, "\n")
			others = append(others, c.Short+" “"+phrase.Line(subject, 60)+"”")
		}
	}
	return others
}

// isOwn knows specdeck's commits by their words, as a kill may leave one unrecorded, and an amend of one by its parent.
func (t Tree) isOwn(c repo.Step) bool {
	if made := cmp.Or(t.Made[c.Parent], c.ID); made != c.ID {
		return slices.ContainsFunc(t.Checkout.FirstParents(c.Parent, made), func(own repo.Step) bool {
			return own.ID == made && own.Parent == c.Parent && own.Files == c.Files && own.Merges == c.Merges && t.isOwn(own)
		})
	}
	return strings.Contains(c.Message, t.subject(bringsIn)) || strings.Contains(c.Message, t.subject(updatesSettings))
}

// noteCommit follows a commit of specdeck's own.
func (t *Tree) noteCommit() {
	parent := t.Head
	if t.Head = t.Checkout.Head(); t.Sealed != "" && t.Head != parent {
		t.Made = withEntry(t.Made, parent, t.Head)
	}
}
