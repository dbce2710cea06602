package run

import (
	"slices"

	"specdeck/core/repo"
	"specdeck/core/store"
)

// watchBase returns a function that settles a hold in a worktree, and reports whether it could.
// What came with the base, as an agent or a person merged that in during the stage, is not the guard's to undo.
func (a *attempt) watchBase() (settle func(store.Hold) bool) {
	t := a.site.Tree
	if t == nil || t.Base == "" || !a.turn.stage.UsesAgent() {
		return a.undoAlone
	}
	before, head := a.base, t.Checkout.Head()
	if a.site.Review != nil {
		before, _ = t.BaseFiles() // the landing says so if the base is gone
	}
	return func(h store.Hold) bool {
		now, err := t.BaseFiles()
		if err != nil || before == "" || now == before || !a.differ(before, now, h.Subject) {
			committed := a.turn.stage != mender(a.turn.stage) && t.Checkout.Head() != head // more likely by a person than by a reviewer
			return !committed && a.undoAlone(h)
		}
		if a.differ(now, repo.Snapshot(h.After), h.Subject) { // that is the base's and an agent's together
			return false
		}
		h.Decision = string(Keep)
		said := h.Summary + ". That stays, as it came with " + t.Base
		a.note(h.Stage, "%s.", said)
		return a.site.Store.DecideHold(a.person.Key, a.entry(store.HoldDecided, h.Stage, h.Ref()+" keep: "+said), h) == nil
	}
}

// differ reports whether two snapshots do in what a hold is about, or cannot be compared.
func (a *attempt) differ(one, other repo.Snapshot, held store.Subject) bool {
	changes, err := a.site.Checkout.Compare(one, other)
	return err != nil || slices.ContainsFunc(repo.Paths(changes), held.Covers)
}
