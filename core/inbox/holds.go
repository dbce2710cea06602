package inbox

import (
	"errors"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/rollback"
	"specdeck/core/run"
	"specdeck/core/store"
)

func (d Desk) decideHold(h store.Hold, decision run.Decision, note string, overwrite bool) (string, error) {
	choices := []run.Decision{run.Keep, run.Undo}
	if h.Kind == store.AlreadyRed {
		choices = []run.Decision{run.Accept, run.Recheck}
	}
	if !slices.Contains(choices, decision) {
		return "", fault.New(fault.Invalid, "%s takes %s", h.Ref(), phrase.List(choices, "or"))
	}
	note, err := oneLine(note, "")
	if err == nil && decision == run.Undo {
		err = d.undo(h, overwrite)
	}
	if err != nil {
		return "", err
	}
	h.Decision = string(decision)
	detail := strings.TrimSpace(h.Ref() + " " + h.Decision + ": " + h.Summary + "\n" + note)
	said := map[run.Decision]string{
		run.Keep: "It stays as it is.", run.Undo: "It is undone.",
		run.Accept: "The agent is to mend that too.", run.Recheck: "The checks run again before apply.",
	}
	return said[decision], d.Site.Store.DecideHold(d.Person.Key, d.entry(store.HoldDecided, h.Change, h.RunID, detail), h)
}

func (d Desk) undo(h store.Hold, overwrite bool) error {
	if h.Kind == store.OthersTicked {
		return d.untick(h)
	}
	r, err := d.Site.Find(h.RunID)
	if err != nil {
		return err
	}
	_, err = d.Restore(r, overwrite, func(k rollback.Keeper) (*rollback.Plan, error) { return k.OfHold(r, h) })
	if err != nil {
		return err
	}
	if undone, err := d.Site.Warden(h.Change).Undone(h); err != nil || undone {
		return err
	}
	return fault.New(fault.Refused, "%s still holds, as no snapshot has all that was edited, such as a file behind a link or in another repository: mend that yourself, then keep it", h.Ref())
}

func (d Desk) untick(h store.Hold) error {
	change, err := plan.Find(d.Site.Root, h.Change)
	if err != nil {
		return err
	}
	for _, task := range plan.TasksOf(change).ForOthers().Ticked() {
		if slices.Contains(h.Names, task.Wording()) {
			err = errors.Join(err, d.Site.Root.SetTask(task.Task, false))
		}
	}
	return err
}

// Restore plans a rollback and carries it out, while no agent can be at work in the checkout.
func (d Desk) Restore(r store.Run, overwrite bool, planner func(rollback.Keeper) (*rollback.Plan, error)) (*rollback.Plan, error) {
	if atRest := r.Live() && r.Progress.Checkpoint != nil; !atRest {
		lease, err := d.Site.Store.TakeCheckout(r.Change, d.Site.Checkout.Dir)
		if errors.Is(err, store.ErrTaken) {
			return nil, fault.New(fault.Refused, "nothing was restored, as a run is at work in this checkout: wait for it, or stop it")
		}
		if err != nil {
			return nil, err
		}
		defer lease.Release()
	}
	keeper := rollback.Keeper{Checkout: d.Site.Checkout, Store: d.Site.Store}
	planned, err := planner(keeper)
	if err != nil {
		return nil, err
	}
	return planned, keeper.Carry(planned, overwrite, d.Person.Key, d.entry("", r.Change, "", ""))
}
