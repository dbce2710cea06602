package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/gate"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/rollback"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Keeper restores files here.
func (s Site) Keeper() rollback.Keeper {
	keeper := rollback.Keeper{Root: s.Root, Checkout: s.Checkout, Store: s.Store}
	if s.Tree != nil && s.Review == nil {
		keeper.Base, keeper.Pull, keeper.NoteLitter = s.Tree.BaseFiles, s.Tree.PullRemark(), s.Tree.NoteLitter
	}
	return keeper
}

// Undo takes back what the guard caught. The caller keeps agents away. as gives the actor of the audit entry.
func (s Site) Undo(signer Person, as store.Entry, r store.Run, h store.Hold, overwrite bool) error {
	if h.Kind == store.OthersTicked {
		return s.untickOthers(h)
	}
	keeper := s.Keeper()
	planned, err := keeper.OfHold(r, h)
	if errors.Is(err, repo.ErrPruned) {
		return fault.New(fault.Refused, "%s cannot be undone, as %w: mend the files yourself, then keep them", h.Ref(), repo.ErrPruned)
	} else if err != nil {
		return err
	}
	if err := keeper.Carry(planned, overwrite, signer.Key, as); err != nil {
		return err
	}
	if undone, err := s.Warden(h.Change).Undone(h); err != nil || undone {
		return err
	}
	return fault.New(fault.Refused, "%s still holds, as no snapshot has all that was edited, such as a file behind a link or in another repository: mend that yourself, then keep it", h.Ref())
}

func (s Site) untickOthers(h store.Hold) error {
	change, err := plan.Find(s.Root, h.Change)
	if err != nil {
		return err
	}
	for _, task := range plan.TasksOf(change).ForOthers().Ticked() {
		if slices.Contains(h.Names, task.Key()) {
			err = errors.Join(err, s.Root.SetTask(task.Task, false))
		}
	}
	return err
}

// HoldPatch returns what the guard caught, for at most so many files, as one patch.
func (s Site) HoldPatch(h store.Hold, most int) (string, error) {
	var patch strings.Builder
	for _, name := range h.Files[:min(len(h.Files), most)] {
		if h.Before != "" && h.After != "" {
			one, err := s.Checkout.Patch(repo.Snapshot(h.Before), repo.Snapshot(h.After), repo.FileChange{Path: name})
			if err != nil {
				return "", err
			}
			patch.WriteString(one + "\n")
		}
	}
	return patch.String(), nil
}

// undoAlone undoes a hold in a worktree, where the edit is the agent's, and keeps it as a patch. What it cannot undo holds.
func (a *attempt) undoAlone(h store.Hold) bool {
	h.Change = a.change.Name
	patch, err := a.site.HoldPatch(h, len(h.Files))
	var file string
	if err == nil {
		file, err = a.site.Store.SavePatch(h, patch)
	}
	if err == nil {
		err = a.undoKeepingTicks(h)
	}
	said := fmt.Sprintf("%s. The guard has undone that, and keeps it as %s", h.Summary, file)
	if h.Decision = string(Undo); err == nil {
		err = a.site.Store.DecideHold(a.person.Key, a.entry(store.HoldDecided, h.Stage, h.Ref()+" undo: "+said), h)
	}
	if err != nil {
		a.note(h.Stage, "The guard could not undo %s: %v.", h.Ref(), err)
		return false
	}
	a.log(Event{Kind: GuardCaught, Stage: h.Stage, Message: said})
	a.update(func(p *store.Progress) { p.Warnings = append(p.Warnings, "Undone by the guard: "+h.Summary+".") })
	return true
}

// undoKeepingTicks spares apply from being paid again for every task, where it has altered one.
func (a *attempt) undoKeepingTicks(h store.Hold) error {
	left, unread := plan.Find(a.site.Root, a.change.Name)
	if err := a.site.Undo(a.person, a.entry("", h.Stage, ""), a.record, h, true); err != nil || unread != nil || h.Kind != store.TasksAltered || h.Stage != stage.Apply {
		return err
	}
	restored, err := plan.Find(a.site.Root, a.change.Name)
	if err != nil {
		return err
	}
	for _, task := range gate.TicksLost(plan.TasksOf(left), plan.TasksOf(restored)) {
		err = errors.Join(err, a.site.Root.SetTask(task.Task, true))
	}
	return err
}

// watchHome watches the settings in the user's checkout, which a run in a worktree reads. The function that it returns adds
// a hold for the change's own file, as that can take a person out of the loop. Every change shares the others, and a
// person or a landing may edit them at any time, so the run only warns of those.
func (a *attempt) watchHome() func([]store.Hold) ([]store.Hold, error) {
	if a.site.Tree == nil || !a.turn.stage.UsesAgent() {
		return func(holds []store.Hold) ([]store.Hold, error) { return holds, nil }
	}
	edited := a.site.Home().Warden(a.change.Name).WatchSettings()
	return func(holds []store.Hold) ([]store.Hold, error) {
		files, err := edited()
		for _, name := range files {
			said := fmt.Sprintf("%s in your own checkout was edited during %s", name, a.turn.stage)
			if !strings.HasPrefix(name, a.change.Dir+"/") {
				a.warn(a.turn.stage, said+". If that was not you, look at it")
				err = errors.Join(err, a.site.Store.Record(a.person.Key, a.entry(store.GuardCaught, a.turn.stage, said)))
				continue
			}
			h := store.Hold{RunID: a.ID(), Change: a.change.Name, Stage: a.turn.stage, Kind: store.SettingsEdited, Summary: said}
			err = errors.Join(err, a.site.Store.AddHold(a.person.Key, a.entry(store.GuardCaught, a.turn.stage, said), &h))
			holds = append(holds, h)
		}
		return holds, err
	}
}
