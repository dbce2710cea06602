package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/filing"
	"specdeck/core/gate"
	"specdeck/core/history"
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
	objections := a.site.planFaults(change, history.Of(a.site.Root))
	if gap := planGap(change); gap != "" {
		objections = slices.Insert(objections, 0, gap)
	}
	asked := len(objections) > 0 || a.debt != debt{}
	if asked && a.site.planHash(change) == before {
		return verdict{}, a.idle("wrote nothing in " + change.Dir)
	}
	if len(objections) > 0 {
		return verdict{summary: "the documents are not complete and sound yet", objections: objections, again: true}, nil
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
		return a.voided("the plan")
	}
	return v, nil
}

func (a *attempt) apply(ctx context.Context) (verdict, error) {
	before, _, err := a.changedSince(ctx, "")
	if err != nil {
		return verdict{}, err
	}
	a.firstTree = cmp.Or(a.firstTree, before)
	listed := plan.TasksOf(a.change)
	planBefore := a.site.planHash(a.change)

	a.watchTicks(listed.Ticked())
	change, err := a.work(ctx)
	a.noticeTicks()
	a.unwatchTicks()
	if err != nil {
		return verdict{}, err
	}
	after, difference, err := a.changedSince(ctx, before)
	if err != nil {
		return verdict{}, err
	}
	tasks, wasOpen := plan.TasksOf(change), listed.ForAgents().Open()
	if len(tasks) < len(listed) {
		return verdict{}, fmt.Errorf("%s vanished from %s during apply: put them back, or start again if that was you", phrase.Count(len(listed)-len(tasks), "task"), listed[0].File)
	}
	asked := len(wasOpen) > 0 || a.debt != debt{}
	if asked && after == before && a.site.planHash(change) == planBefore {
		return verdict{}, a.idle("edited no file and ticked no task")
	}
	if open := tasks.ForAgents().Open(); len(open) > 0 {
		return verdict{summary: "apply left tasks open", objections: []string{"still open: " + phrase.List(open.IDs(), "and")}, again: true}, nil
	}
	summary := "apply finished: " + phrase.Count(len(wasOpen), "task") + " ticked"
	if len(difference.Files) > 0 {
		summary += fmt.Sprintf(", %s changed, +%d\u00a0−%d", phrase.Count(len(difference.Files), "file"), difference.Added, difference.Removed)
	}
	return verdict{summary: summary}, nil
}

func (a *attempt) verify(ctx context.Context) (verdict, error) {
	before, applied, err := a.changedSince(ctx, a.firstTree)
	if err != nil {
		return verdict{}, err
	}
	judged := a.site.workHash(a.change, before)
	report, change, err := a.report(ctx, applied.Files)
	if err != nil {
		return verdict{}, err
	}
	after, touched, err := a.changedSince(ctx, before)
	if err != nil {
		return verdict{}, err
	}
	tasks := plan.TasksOf(change)
	judgement := gate.JudgeWork(report, tasks)
	switch {
	case !judgement.Passed():
		return verdict{summary: "verify did not pass the work", objections: judgement.Objections, judged: judged}, a.reopen(judgement.Reopen)
	case a.site.workHash(change, after) != judged:
		return a.voided(cmp.Or(phrase.List(touched.Files, "and"), "the work"))
	}
	return verdict{summary: "verify passed: " + a.step.Agent + " confirmed " + phrase.Count(len(tasks.ForAgents()), "task"), judged: judged}, nil
}

func (a *attempt) archive() (verdict, error) {
	clerk := a.site.Clerk(a.person, a.entry("", a.turn.stage, ""))
	archival, err := clerk.Archive(a.change.Name, openspec.ArchiveOptions{History: history.Of(a.site.Root)})
	if err != nil {
		return verdict{}, err
	}
	for _, warning := range archival.Warnings {
		a.note(a.turn.stage, "%s", warning)
	}
	for _, finding := range archival.Findings {
		a.note(a.turn.stage, "%s", finding)
	}
	return verdict{summary: filing.Describe(archival)}, nil
}

// work has the agent edit files, and returns the change as the agent left it.
func (a *attempt) work(ctx context.Context) (*openspec.Change, error) {
	if _, err := a.ask(ctx, briefExtra{}); err != nil {
		return nil, err
	}
	return a.readChange()
}

// report has the agent judge. A missing or malformed report is asked for once more, and never counts as a pass.
func (a *attempt) report(ctx context.Context, changedFiles []string) (gate.Report, *openspec.Change, error) {
	var earlier *badReport
	for {
		message, err := a.ask(ctx, briefExtra{ChangedFiles: changedFiles, BadReport: earlier})
		if err != nil {
			return gate.Report{}, nil, err
		}
		report, err := gate.ParseReport(message)
		if err == nil {
			change, err := a.readChange()
			return report, change, err
		}
		if earlier != nil {
			return report, nil, fmt.Errorf("the agent %s was asked twice for its %s report, and %w: choose another agent or model for this stage", a.step.Agent, a.turn.stage, err)
		}
		a.note(a.turn.stage, "Asking once more for the report, as %v.", err)
		earlier = &badReport{Fault: err.Error(), Message: message[max(len(message)-maxEventText, 0):]}
	}
}

// changedSince takes a snapshot and compares it with an earlier one, if there is one.
func (a *attempt) changedSince(ctx context.Context, earlier repo.Tree) (repo.Tree, repo.Difference, error) {
	checkout := a.site.Checkout.Until(ctx)
	now, err := checkout.Snapshot()
	if err != nil {
		return now, repo.Difference{}, err
	}
	difference, err := checkout.Compare(cmp.Or(earlier, now), now)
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
	if remedy := a.last.denialRemedy(); remedy != "" {
		return fmt.Errorf("the agent %s %s in %s, as its tools were denied: %s", a.step.Agent, what, a.turn.stage, remedy)
	}
	remedy := "read what it said in the log, and check that it may edit files"
	if a.debt != (debt{}) {
		remedy += fmt.Sprintf(". If what was asked for needs no edit, run %s alone", gateOf(a.turn.stage))
	}
	return fmt.Errorf("the agent %s ended %s without an error, but %s: %s", a.step.Agent, a.turn.stage, what, remedy)
}

// voided is the verdict on a pass whose subject changed while it was being judged.
// One repeat settles a cache that a first test run makes. What changes every time never settles.
func (a *attempt) voided(what string) (verdict, error) {
	cause := what + " changed while it was being judged"
	if a.afterVoid {
		return verdict{}, fmt.Errorf("%s, twice running: if tests or tools write that, add it to .gitignore; otherwise choose a reviewer that edits nothing", cause)
	}
	a.lastVoided = true
	return verdict{summary: "the pass does not count", objections: []string{cause}, again: true}, nil
}
