package run

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
)

func (a *attempt) propose(ctx context.Context) (verdict, error) {
	before := a.site.planHash(a.change)
	change, err := a.work(ctx)
	if err != nil {
		return verdict{}, err
	}
	var objections []string
	if gap := planGap(change); gap != "" {
		objections = append(objections, gap)
	}
	for _, issue := range a.site.Root.ValidateChange(change).Errors() {
		objections = append(objections, issue.String())
	}
	asked := len(objections) > 0 || a.turn.objections != "" || a.turn.note != ""
	if asked && a.site.planHash(change) == before {
		return verdict{}, a.idle("wrote nothing in " + change.Dir)
	}
	if len(objections) > 0 {
		return verdict{summary: "the documents are not complete and valid yet", objections: objections, again: true}, nil
	}
	return verdict{summary: "propose finished: a valid plan with " + phrase.Count(len(change.Tasks), "task")}, nil
}

func (a *attempt) review(ctx context.Context) (verdict, error) {
	judged := a.site.planHash(a.change)
	report, change, err := a.report(ctx, nil)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{summary: "review passed: the plan is ready", objections: gate.JudgePlan(report).Objections, judged: judged}
	if !v.passed() {
		v.summary = "review asks for changes to the plan"
	} else if a.site.planHash(change) != judged {
		return voided("the plan"), nil
	}
	return v, nil
}

func (a *attempt) apply(ctx context.Context) (verdict, error) {
	before, err := a.site.Checkout.Snapshot()
	if err != nil {
		return verdict{}, err
	}
	a.firstTree = cmp.Or(a.firstTree, before)
	wasOpen := plan.TasksOf(a.change).ForAgents().Open()
	planBefore := a.site.planHash(a.change)

	a.watchTicks(plan.TasksOf(a.change).Ticked())
	change, err := a.work(ctx)
	a.noticeTicks()
	a.unwatchTicks()
	if err != nil {
		return verdict{}, err
	}
	after, difference, err := a.changedSince(before)
	if err != nil {
		return verdict{}, err
	}
	asked := len(wasOpen) > 0 || a.turn.objections != "" || a.turn.note != ""
	if asked && after == before && a.site.planHash(change) == planBefore {
		return verdict{}, a.idle("edited no file and ticked no task")
	}
	if open := plan.TasksOf(change).ForAgents().Open(); len(open) > 0 {
		return verdict{summary: "apply left tasks open", objections: []string{"still open: " + phrase.List(open.IDs(), "and")}, again: true}, nil
	}
	summary := "apply finished: " + phrase.Count(len(wasOpen), "task") + " ticked"
	if a.site.Checkout.InGit() {
		summary += fmt.Sprintf(", %s changed, +%d −%d", phrase.Count(len(difference.Files), "file"), difference.Added, difference.Removed)
	}
	return verdict{summary: summary}, nil
}

func (a *attempt) verify(ctx context.Context) (verdict, error) {
	before, applied, err := a.changedSince(a.firstTree)
	if err != nil {
		return verdict{}, err
	}
	judged := a.site.workHash(a.change, before)
	report, change, err := a.report(ctx, applied.Files)
	if err != nil {
		return verdict{}, err
	}
	after, touched, err := a.changedSince(before)
	if err != nil {
		return verdict{}, err
	}
	tasks := plan.TasksOf(change)
	judgement := gate.JudgeWork(report, tasks)
	switch {
	case !judgement.Passed():
		return verdict{summary: "verify did not pass the work", objections: judgement.Objections, judged: judged}, a.reopen(judgement.Reopen)
	case a.site.workHash(change, after) != judged:
		return voided(cmp.Or(phrase.List(touched.Files, "and"), "the work")), nil
	}
	return verdict{summary: "verify passed: " + a.step.Agent + " confirmed " + phrase.Count(len(tasks.ForAgents()), "task"), judged: judged}, nil
}

func (a *attempt) archive() (verdict, error) {
	archival, err := a.site.Root.PlanArchive(a.change.Name, openspec.ArchiveOptions{Now: time.Now()})
	if err != nil {
		return verdict{}, err
	}
	for _, warning := range archival.Warnings {
		a.note(a.turn.stage, "%s", warning)
	}
	if err := a.site.Root.Archive(archival); err != nil {
		return verdict{}, err
	}
	var specs []string
	for _, spec := range archival.Specs {
		specs = append(specs, spec.ID)
	}
	merged := "no spec to update"
	if len(specs) > 0 {
		merged = "its deltas merged into " + phrase.List(specs, "and")
	}
	return verdict{summary: "archived as " + archival.Folder + ", with " + merged}, nil
}

// work has the agent edit files, and returns the change as the agent left it.
func (a *attempt) work(ctx context.Context) (*openspec.Change, error) {
	prompt, err := a.prompt(nil, nil)
	if err != nil {
		return nil, err
	}
	if _, err := a.ask(ctx, prompt); err != nil {
		return nil, err
	}
	return a.readChange()
}

// report has the agent judge. A missing or malformed report is asked for once more, and never counts as a pass.
func (a *attempt) report(ctx context.Context, changedFiles []string) (gate.Report, *openspec.Change, error) {
	var earlier *badReport
	for {
		prompt, err := a.prompt(changedFiles, earlier)
		if err != nil {
			return gate.Report{}, nil, err
		}
		message, err := a.ask(ctx, prompt)
		if err != nil {
			return gate.Report{}, nil, err
		}
		report, err := gate.ParseReport(message)
		if err == nil {
			change, err := a.readChange()
			return report, change, err
		}
		if earlier != nil {
			return report, nil, fmt.Errorf("%s was asked twice for its %s report, and %w: choose another agent or model for this stage", a.step.Agent, a.turn.stage, err)
		}
		a.note(a.turn.stage, "Asking once more for the report, as %v.", err)
		earlier = &badReport{Fault: err.Error(), Message: message[max(len(message)-maxEventText, 0):]}
	}
}

// changedSince takes a snapshot and compares it with an earlier one, if there is one.
func (a *attempt) changedSince(earlier repo.Tree) (repo.Tree, repo.Difference, error) {
	now, err := a.site.Checkout.Snapshot()
	if err != nil {
		return now, repo.Difference{}, err
	}
	difference, err := a.site.Checkout.Compare(cmp.Or(earlier, now), now)
	return now, difference, err
}

func (a *attempt) reopen(tasks plan.Tasks) error {
	if len(tasks) == 0 {
		return nil
	}
	said := "unticked " + strings.Join(tasks.IDs(), ", ") + ", which verify did not confirm"
	if err := a.site.Store.Record(a.person.Key, a.entry(store.TasksReopened, a.turn.stage, said)); err != nil {
		return err
	}
	for _, task := range tasks {
		if err := a.site.Root.SetTask(task.Task, false); err != nil {
			return err
		}
	}
	a.note(a.turn.stage, "%s", phrase.Sentence(said))
	return nil
}

// idle is the failure of an agent that claimed success and did nothing. Asking again would only spend more.
func (a *attempt) idle(what string) error {
	return fmt.Errorf("%s ended %s without an error, but %s: read what it said in the log, and check that it may edit files", a.step.Agent, a.turn.stage, what)
}

// voided is the verdict on a pass whose subject changed while it was being judged.
func voided(what string) verdict {
	return verdict{summary: "the pass does not count", objections: []string{what + " changed while it was being judged"}, again: true}
}
