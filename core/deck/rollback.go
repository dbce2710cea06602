package deck

import (
	"slices"

	"specdeck/core/fault"
	"specdeck/core/rollback"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Rollback names what to go back to: the start of a stage, or with Undo the state before the last rollback.
type Rollback struct {
	Run  string
	To   stage.Name
	Undo bool
}

func (want Rollback) plan(k rollback.Keeper, r store.Run) (*rollback.Plan, error) {
	if want.Undo {
		return k.Undoing(r)
	}
	return k.ToStage(r, want.To)
}

// RunToRollBack passes over a run that was taken up at a checkpoint, and has done nothing yet, for the one whose work is there.
func (d *Deck) RunToRollBack(ref string) (store.Run, error) {
	if err := d.FollowMoves(); err != nil {
		return store.Run{}, err
	}
	r, err := d.Find(ref)
	if err != nil || !r.Live() || r.Progress.Checkpoint == nil {
		return r, err
	}
	attempts, err := d.Store.ChangeAttempts(r.Change)
	for _, a := range slices.Backward(attempts) {
		if a.Before != "" {
			return d.Find(a.RunID)
		}
	}
	return r, err
}

// PreviewRollback says what a rollback would do, and changes no file.
func (d *Deck) PreviewRollback(want Rollback) (*rollback.Plan, error) {
	r, err := d.RunToRollBack(want.Run)
	if err != nil {
		return nil, err
	}
	site, err := d.At(r.Change, r.Workdir)
	if err != nil {
		return nil, err
	}
	return want.plan(site.Keeper(), r)
}

// RollBack carries out the plan that was shown, if it still has that fingerprint.
func (d *Deck) RollBack(want Rollback, shown string, overwrite bool) (*rollback.Plan, error) {
	desk, err := d.desk("roll back")
	if err != nil {
		return nil, err
	}
	r, err := d.RunToRollBack(want.Run)
	if err != nil {
		return nil, err
	}
	return desk.Restore(r, overwrite, func(k rollback.Keeper) (*rollback.Plan, error) {
		plan, err := want.plan(k, r)
		if err == nil && plan.Fingerprint() != shown {
			err = fault.New(fault.Refused, "nothing was restored, as the files have changed since the preview: look again")
		}
		return plan, err
	})
}
