package run

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// baseline runs the checks that have a command before a change's first apply, and puts any red one to a person.
func (r *Run) baseline(ctx context.Context) error {
	record, err := r.site.Store.ChangeAttempts(r.record.Change)
	if err != nil || Record(record).applied() {
		return err
	}
	accepted, rechecks, err := r.decidedRed()
	if err == nil && rechecks {
		err = r.bringInMend(ctx)
	}
	if err != nil || r.site.Tree != nil && len(r.site.Tree.Unresolved()) > 0 {
		return err
	}
	change, err := r.readChange()
	if err != nil {
		return err
	}
	ctx, timer, release := r.startClock(ctx, stage.Apply)
	defer release()
	defer func() { r.worked += timer.worked() }()
	checks, _ := r.preflight.requiredChecks(change)
	checks = slices.DeleteFunc(checks, func(c gate.Check) bool { return c.Command == "" || slices.Contains(accepted, c.Title()) })
	red, err := r.redAmong(ctx, checks, change)
	if err != nil || len(red) == 0 {
		return err
	}
	said := r.describeRed(red, record, rechecks)
	hold := store.Hold{RunID: r.ID(), Stage: stage.Apply, Kind: store.AlreadyRed, Summary: said, Subject: store.Subject{Names: red}}
	return r.site.Store.AddHold(r.person.Key, r.entry(store.CheckAlreadyRed, stage.Apply, said), &hold)
}

// redAmong makes the checks, and refuses to go on where they leave files that apply's commit would take along.
func (r *Run) redAmong(ctx context.Context, checks []gate.Check, change *openspec.Change) (red []string, err error) {
	if t := r.site.Tree; t != nil && t.Branch != "" && len(checks) > 0 {
		if err := t.ExpectLitter(); err != nil {
			return nil, err
		}
		defer func() { err = cmp.Or(err, t.CollectLitter(), t.CheckLitter()) }()
	}
	for _, c := range checks {
		r.update(func(p *store.Progress) { p.Stage = stage.Apply })
		outcome, err := r.makeCheck(ctx, c, change, store.Attempt{Stage: stage.Apply}, "")
		if err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		if outcome.Failure != "" {
			red = append(red, c.Title())
		}
	}
	return red, nil
}

func (r *Run) describeRed(red []string, record Record, rechecks bool) string {
	said := "the check " + red[0] + " is"
	if len(red) > 1 {
		said = "the checks " + phrase.List(red, "and") + " are"
	}
	if rechecks {
		said = "on another try, " + said
	}
	if slices.ContainsFunc(record, func(a store.Attempt) bool { return a.Task != "" }) {
		said += " already red before apply, perhaps through the task that was run alone"
	} else {
		said += " already red before apply, which is not the agent's doing"
	}
	if t := r.site.Tree; t != nil && t.Base != "" {
		said += ". A mend that you commit on " + t.Base + " is brought in for the next try"
		if suggested := r.preflight.Worktree.Suggested; suggested != nil {
			said += ". If it only lacks what git ignores, put `setup: " + suggested.Command + "` in " + harness.ProjectFile
		}
	}
	return said
}

// bringInMend gives a branch whose check was red the base as it is now. A mend of the commands themselves takes a new preflight.
func (r *Run) bringInMend(ctx context.Context) error {
	change, err := r.readChange()
	if err != nil {
		return err
	}
	now, err := r.site.Settings(change)
	if was := r.preflight.settings.Project; err == nil && (!maps.Equal(now.Project.Checks, was.Checks) || now.Project.Setup != was.Setup) {
		return handOver(waitsOnChecks, "the checks or the setup in "+harness.ProjectFile+" have been edited, and a run keeps the commands that its preflight listed: start it again")
	}
	t := r.site.Tree
	if t == nil || t.Base == "" || len(t.Unresolved()) > 0 {
		return nil
	}
	tip := t.Checkout.Tip(t.Base)
	if tip == "" || t.Checkout.Contains("HEAD", tip) {
		return nil
	}
	r.note(stage.Apply, "Bringing in %s, for the checks to run again.", t.Base)
	if err := r.lander().CatchUp(tip); err != nil {
		return err
	}
	return r.readyWorktree(ctx, stage.Apply)
}

// decidedRed lists the checks that a person has left to the agent, and reports whether the last word was to check again.
// That is what a new start says to an earlier run's undecided hold.
func (r *Run) decidedRed() (accepted []string, rechecks bool, err error) {
	holds, err := r.site.Store.ChangeHolds(r.record.Change)
	for _, h := range holds {
		switch {
		case h.Kind != store.AlreadyRed || err != nil:
			continue
		case Decision(h.Decision) == Accept:
			accepted = append(accepted, h.Names...)
		case h.Decision == "":
			h.Decision = string(Recheck)
			err = r.site.Store.DecideHold(r.person.Key, r.entry(store.HoldDecided, h.Stage, h.Ref()+": this run checks again"), h)
		}
		rechecks = Decision(h.Decision) == Recheck
	}
	return accepted, rechecks, err
}
