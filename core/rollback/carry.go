package rollback

import (
	"cmp"
	"fmt"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// Carry records a plan and carries it out. as gives the actor of the audit entry.
func (k Keeper) Carry(p *Plan, overwrite bool, signer store.Signer, as store.Entry) error {
	if later := p.EditedLater(); len(later) > 0 && !overwrite {
		return fault.New(fault.Refused, "nothing was restored, as a later edit to %s would be overwritten: look at it, then add --overwrite, or tick its box on the page that shows the edit", phrase.List(later, "and"))
	}
	if len(p.Files) == 0 {
		return nil
	}
	record := store.Rollback{RunID: p.RunID, Before: string(p.Now), Files: p.Paths(), Detail: phrase.Count(len(p.Files), "file") + " restored to " + p.Purpose}
	record.Purpose, record.Undoes, record.Base = p.Purpose, p.undoes, string(p.base)
	record.Target = string(p.Target)
	earlier, earlierErr := k.Store.Rollbacks(p.RunID)
	open, err := k.Store.OpenHolds()
	if err := cmp.Or(earlierErr, err); err != nil {
		return err
	}
	overwrites := slices.ContainsFunc(p.Files, func(f File) bool { return f.EditedLater && f.New != "" })
	if n := len(earlier); n > 0 && earlier[n-1].Cut() && !p.undoes && !overwrites { // it only finishes that one, and is undone with it
		cut := earlier[n-1]
		record.Before, record.Holds = cut.Before, cut.Holds
		record.Files = slices.Compact(slices.Sorted(slices.Values(append(cut.Files, record.Files...))))
	}
	for _, h := range open {
		if h.Workdir == k.Checkout.Dir && p.touches(h) {
			record.Holds = append(record.Holds, h.ID)
		}
	}
	as.Action, as.RunID, as.Detail = store.RolledBack, p.RunID, record.Detail+": "+phrase.List(p.Paths(), "and")
	if err := k.Store.StartRollback(signer, as, &record, p.reopens); err != nil {
		return err
	}
	name := fmt.Sprintf("%s/rollback-%d-", p.RunID, record.ID)
	err = k.Checkout.Keep(name+"before", p.Now)
	if err == nil {
		var spared []string
		spared, err = k.Checkout.Restore(p.Target, p.changes())
		p.Spared = append(p.Spared, spared...)
	}
	if err != nil {
		return fmt.Errorf("the rollback stopped part-way, and `specdeck rollback %s --undo` takes it back: %w", p.RunID, err)
	}
	after, err := k.Checkout.Capture(slices.Clone(record.Files)...)
	if err != nil {
		return err
	}
	record.After = string(after.Whole)
	return cmp.Or(k.Checkout.Keep(name+"after", after.Whole), k.noteExposed(p, after.Whole), k.Store.EndRollback(record))
}

func (k Keeper) noteExposed(p *Plan, after repo.Snapshot) error {
	changes, err := k.Checkout.Compare(p.Now, after)
	restored := p.Paths()
	p.Exposed = repo.Paths(slices.DeleteFunc(changes, func(c repo.FileChange) bool { return c.Old != "" || slices.Contains(restored, c.Path) }))
	if err != nil || k.NoteLitter == nil {
		return err
	}
	return k.NoteLitter(p.Exposed)
}
