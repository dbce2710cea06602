package run

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const (
	waitsOnGuard = "guard"
	// snapshotPatience bounds how long git can delay the end of a run that has been stopped.
	snapshotPatience = 20 * time.Second
)

// Warden is the guard of one change.
func (s Site) Warden(change string) gate.Warden {
	if s.Review != nil {
		change = "" // it has no folder
	}
	return gate.Warden{Root: s.Root, Checkout: s.Checkout, Store: s.Store, Change: change}
}

// guarded performs the attempt between two snapshots. What the guard catches outweighs any verdict, but not a stop.
func (a *attempt) guarded(ctx context.Context) (v verdict, err error) {
	if a.before, err = a.site.Checkout.Until(ctx).Capture(); err != nil {
		return v, err
	}
	if a.base, err = a.beforeWork(); err != nil {
		return v, err
	}
	a.row.Base, a.row.Before = string(a.base), string(a.before.Whole)
	if a.survey, err = a.site.Warden(a.change.Name).Survey(); err != nil {
		return v, err
	}
	if a.survey.On = a.position; a.site.Tree != nil && a.site.Tree.Branch != "" && a.turn.stage.UsesAgent() {
		a.survey.Fork, a.survey.Stashes = a.site.Tree.SharedWithBase(), a.site.Tree.OthersStashes()
	}
	if err := cmp.Or(a.site.keep(a.row, "before", a.before.Whole), a.saveSurvey()); err != nil {
		return v, err
	}
	atHome, inCheckout, settle := a.watchHome(), a.watchCheckout(), a.watchBase()
	if v, err = a.perform(ctx); errors.Is(err, errAsked) {
		v, err = verdict{summary: a.step.Agent + " has a question", asked: true}, nil
	}
	if switched := cmp.Or(a.onItsBranch(), a.site.leftItsCommits(a.survey)); switched != nil { // inspectOrphans looks, once the checkout is back
		return v, switched
	}

	holds, failure := a.site.inspect(patient(ctx), a.person, a.change.Name, &a.row, a.survey)
	inCheckout(repo.Snapshot(a.row.After))
	if failure == nil {
		failure = a.followCopies()
	}
	if found := len(holds); a.site.Tree != nil && failure == nil {
		if holds = slices.DeleteFunc(holds, settle); len(holds) < found {
			failure = a.lookAgain(patient(ctx))
			v, err = a.whatRemains(v, err)
		}
	}
	if failure == nil {
		holds, failure = atHome(holds)
	}
	var caught []string
	for _, h := range holds {
		a.log(Event{Kind: GuardCaught, Stage: h.Stage, Message: "The guard holds the change (" + h.Ref() + "): " + h.Summary + "."})
		caught = append(caught, h.Ref()+": "+h.Summary)
	}
	if len(holds) == 0 || ctx.Err() != nil {
		return v, cmp.Or(err, failure)
	}
	return v, handOver(waitsOnGuard, fmt.Sprintf("the guard holds %s until you settle it in the Inbox. %s\n- %s",
		a.change.Name, phrase.Sentence(HoldMatter(holds[0]).Remedy), strings.Join(caught, "\n- ")))
}

// lookAgain replaces the snapshot after the attempt, so that a rollback takes what the guard undid for nobody's later edit.
func (a *attempt) lookAgain(ctx context.Context) error {
	after, err := a.site.Checkout.Until(ctx).Capture()
	if err != nil {
		return err
	}
	a.row.After = string(after.Whole)
	return cmp.Or(a.site.keep(a.row, "guarded", after.Whole), a.site.Store.SaveAfter(a.row))
}

// whatRemains is the verdict on an attempt once the guard has undone a part of it.
func (a *attempt) whatRemains(v verdict, err error) (verdict, error) {
	name := a.turn.stage
	switch {
	case errors.Is(err, errGone):
		v, err = verdict{summary: string(name) + " ended with the change's folder moved, which is undone"}, nil
		if v.again = name == gateOf(name); v.again {
			v.objections = []string{v.summary}
		}
	case err == nil && v.passed() && !v.asked && name == mender(name) && a.row.After == a.row.Before && a.owesAnEdit():
		v = verdict{summary: "the guard has undone all that " + string(name) + " edited", again: true}
		v.objections = []string{v.summary + ", so nothing of what was asked for is done"}
		if strings.Contains(a.debt.objections, v.objections[0]) {
			err = fmt.Errorf("%s, twice. If what was asked for needs other deltas or tasks, run %s", v.summary, phrase.Command("specdeck run %s --stage propose", a.change.Name))
		}
	}
	return v, err
}

// beforeWork returns the files that the work is compared with.
func (a *attempt) beforeWork() (_ repo.Snapshot, err error) {
	switch t, scope := a.site.Tree, a.site.Review; {
	case scope != nil && scope.From == "":
		return "", nil
	case scope != nil:
		return a.site.Checkout.FilesOf(scope.From)
	case t != nil:
		return t.BaseFiles()
	}
	bases, seesWork := a.earlier.bases(), a.turn.stage == stage.Apply || a.turn.stage == stage.Verify
	kept := slices.IndexFunc(bases, func(s repo.Snapshot) bool { return !a.site.Checkout.Pruned(s) })
	if a.baseLost = len(bases) > 0 && kept != 0; a.baseLost && seesWork {
		a.warn(a.turn.stage, "the snapshot from before its work has been deleted, so the diff that verify is shown may lack work that you have committed")
	}
	switch {
	case kept >= 0:
		return bases[kept], nil
	case !seesWork:
		return "", nil
	case a.before.Whole != "" && (a.baseLost || a.change.Tasks.Done() > 0): // the files already hold some of the work
		return cmp.Or(a.site.Checkout.Committed(), a.before.Whole), nil
	}
	return a.before.Whole, nil
}

func (a *attempt) saveSurvey() error {
	data, err := json.Marshal(a.survey)
	if err != nil {
		return fmt.Errorf("save what the guard saw: %w", err)
	}
	return a.site.Store.SaveSurvey(a.row, data)
}

// judging tells the guard that from here on, any edit to the code is a reviewer's.
func (a *attempt) judging(files repo.State) error {
	a.survey.Judged = files
	return cmp.Or(a.site.keep(a.row, "judged", files.Whole), a.saveSurvey())
}

// capture takes the snapshot that is held against an earlier one. In a worktree, what git has come to ignore is gone: no commit has it.
func (s Site) capture(ctx context.Context, earlier repo.Snapshot) (repo.State, error) {
	if s.Tree != nil {
		return s.Checkout.Until(ctx).Capture()
	}
	return s.Checkout.Until(ctx).CaptureSince(earlier)
}

func (s Site) keep(a store.Attempt, moment string, files repo.Snapshot) error {
	return s.Checkout.Keep(fmt.Sprintf("%s/%d-%s-%s", a.RunID, a.ID, a.Stage, moment), files)
}

// inspect sets the snapshot after an attempt, and records what the guard holds. It looks even where git fails.
func (s Site) inspect(ctx context.Context, signer Person, change string, a *store.Attempt, before gate.Survey) (holds []store.Hold, err error) {
	entry := func(detail string) store.Entry {
		return store.Entry{Action: store.GuardCaught, Actor: specdeck, RunID: a.RunID, Change: change, Stage: a.Stage, Detail: detail}
	}
	warden := s.Warden(change)
	if a.Stage.UsesAgent() {
		if holds, err = warden.Inspect(*a, before, func(said string) error { return s.Store.Record(signer.Key, entry(said)) }); err != nil {
			return nil, err
		}
	}
	after, gitErr := s.capture(ctx, repo.Snapshot(a.Before))
	a.After = string(after.Whole)
	edits, compareErr := warden.ReviewerEdits(*a, before.Judged, after)
	if holds = append(holds, edits...); s.Tree != nil && s.Review == nil && a.Stage.UsesAgent() && compareErr == nil {
		holds, compareErr = s.addStrays(holds, change, *a, before)
	}
	var entries []store.Entry
	for i, h := range holds {
		holds[i].After, entries = a.After, append(entries, entry(h.Summary))
	}
	return holds, cmp.Or(s.Store.SaveInspection(signer.Key, entries, *a, holds), gitErr, compareErr, s.keep(*a, "after", after.Whole))
}

// addStrays adds the holds for what in a worktree is plainly not the change's.
func (s Site) addStrays(holds []store.Hold, change string, a store.Attempt, before gate.Survey) ([]store.Hold, error) {
	warden, concerns := s.Warden(change), s.Keeper().Concerns(change)
	taken, stashErr := warden.StashesTaken(a, before.Stashes, s.Home().Checkout)
	holds = append(holds, taken...)
	foreign, err := warden.ForeignEdits(a, before, func(name string) bool {
		return concerns(name) || slices.ContainsFunc(holds, func(h store.Hold) bool { return h.Covers(name) })
	})
	return append(holds, foreign...), cmp.Or(stashErr, err)
}
