package rollback

import (
	"cmp"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// Undoing plans the undoing of a run's last rollback.
func (k Keeper) Undoing(r store.Run) (*Plan, error) {
	all, err := k.Store.Rollbacks(r.ID)
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(err, fault.New(fault.Refused, "run %s has had no rollback to undo", r.ID))
	}
	last, purpose := all[len(all)-1], "before the last rollback"
	if last.Undoes {
		purpose = all[len(all)-2].Purpose
	}
	planned, err := k.plan(r, purpose, []span{spanOf(last)})
	if err != nil {
		return nil, err
	}
	if last.Cut() && last.Target != "" {
		if err := k.excuseOwnEdits(planned, repo.Snapshot(last.Target)); err != nil {
			return nil, err
		}
	}
	holds, err := k.Store.FindHolds(last.Holds)
	planned.undoes = true
	for _, h := range holds {
		if h.Decision == store.Undone && planned.touches(h) {
			planned.reopens, planned.HoldsAgain = append(planned.reopens, h), append(planned.HoldsAgain, h.Ref())
		}
	}
	return planned, cmp.Or(err, k.spareBase(r, planned, repo.Snapshot(last.Base)))
}

func spanOf(r store.Rollback) span {
	return span{at: r.At, before: repo.Snapshot(r.Before), after: repo.Snapshot(r.After), counts: store.Subject{Files: r.Files}.Covers}
}

// excuseOwnEdits takes a file that is gone, or as a cut rollback was to leave it, for that rollback's doing.
func (k Keeper) excuseOwnEdits(p *Plan, target repo.Snapshot) error {
	differing, err := k.Checkout.Compare(target, p.Now)
	others := repo.Paths(differing)
	for i, f := range p.Files {
		p.Files[i].EditedLater = f.New != "" && slices.Contains(others, f.Path)
	}
	return err
}
