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
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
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
	if a.site.Tree == nil && a.turn.stage.UsesAgent() {
		a.survey.Head = a.site.Checkout.Head()
	}
	a.survey.Rules = a.site.rulesBefore(a.turn.stage)
	if err := cmp.Or(a.watchCopies(), a.site.keep(a.row, "before", a.before.Whole), a.saveSurvey()); err != nil {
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
	inCheckout()
	for _, warning := range a.site.editedRules(a.row, a.survey) {
		a.warn(a.turn.stage, warning)
	}
	if failure == nil {
		failure = a.followCopies(a.before.Whole, repo.Snapshot(a.row.After))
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
			remedy := "If what was asked for needs other deltas or tasks, run " + phrase.Command("specdeck run %s --stage propose", a.change.Name)
			if a.site.Review != nil {
				remedy = "A review repairs no spec, plan or setting: mend that yourself, or exempt the finding"
			}
			err = fmt.Errorf("%s, twice. %s", v.summary, remedy)
		}
	case err == nil && v.passed() && !v.asked && name == stage.Apply && a.site.Review == nil:
		return a.withTicksUndone(v)
	}
	return v, err
}

// withTicksUndone takes back apply's pass where some of its ticks have gone with the file that the guard restored.
func (a *attempt) withTicksUndone(v verdict) (verdict, error) {
	change, err := a.readChange()
	if err != nil {
		return v, err
	}
	open := plan.TasksOf(change).ForAgents().Open().IDs()
	if a.row.Task != "" {
		open = slices.DeleteFunc(plan.TasksOf(change).Open().IDs(), func(id string) bool { return id != a.row.Task })
	}
	if len(open) == 0 {
		return v, nil
	}
	return verdict{summary: "the guard has restored the tasks", again: true, objections: []string{
		"open again, as a task was deleted or reworded, and the file is restored: " + phrase.List(open, "and") + ". The work on the code is kept, and any new note in that file has gone",
	}}, nil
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
