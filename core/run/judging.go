package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// maxDiff bounds the diff in a prompt. The files that do not fit are named.
const maxDiff = 128 << 10

func (a *attempt) review(ctx context.Context) (verdict, error) {
	if err := a.judging(a.before); err != nil {
		return verdict{}, err
	}
	judged := a.site.planHash(a.change)
	report, err := a.report(ctx, briefExtra{})
	if err != nil {
		return verdict{}, a.keepFindings(err, report)
	}
	change, err := a.readChange()
	if err != nil {
		return verdict{}, err
	}
	if a.site.planHash(change) != judged {
		return a.voided("the plan")
	}
	findings, err := a.recordFindings(true, report)
	if err != nil || report.Verdict == gate.Ready {
		for _, f := range report.Findings {
			if strings.EqualFold(strings.TrimSpace(f.Severity), "critical") {
				a.warn(stage.Review, "the review passed the plan, though it found something critical: "+phrase.Line(cmp.Or(f.Title, f.Rule), maxActivity))
			}
		}
		return verdict{summary: "review passed: the plan is ready", judged: judged}, err
	}
	return refusal("review asks for changes to the plan", gate.Judgement{}.With(findings, report), judged), nil
}

// keepFindings records what reviewers reported before a question or a failure ended the stage, and returns that cause.
func (a *attempt) keepFindings(cause error, reports ...gate.Report) error {
	_, err := a.recordFindings(false, reports...)
	return cmp.Or(err, cause)
}

func refusal(summary string, j gate.Judgement, judged string) verdict {
	return verdict{summary: summary, objections: j.Objections, failures: j.Failures, judged: judged}
}

// verify is three gates in order: checks, tasks, quality. A later one costs nothing unless the earlier have passed.
func (a *attempt) verify(ctx context.Context) (verdict, error) {
	if err := a.reviveWithdrawn(); err != nil {
		return verdict{}, err
	}
	checked, passes, err := a.checkGate(ctx)
	if err == nil {
		err = a.followCopiesOfChecks(ctx)
	}
	if err == nil {
		err = a.answerForEdits(ctx, &checked)
	}
	if err != nil {
		return verdict{}, err
	}
	files, changed, err := a.changedSince(ctx, a.base)
	if err != nil {
		return verdict{}, err
	}
	judged := a.site.workHash(a.change, files.Work)
	if reportsOnly := a.site.Review != nil && !a.site.Review.Fixes(); !checked.Passed() && !reportsOnly {
		return refusal("the checks did not pass", checked, judged), a.untick(store.TasksReopened, checked.Reopen, "whose check failed")
	}
	extra := briefExtra{PassedChecks: passes, BaseLost: a.baseLost}
	changed = a.sortOut(ctx, files.Whole, changed, &extra)
	extra.Copies, changed = a.withholdCopies(changed)
	if extra.Unveiled, changed, err = a.withholdUnveiled(ctx, changed); err != nil {
		return verdict{}, err
	}
	if len(changed) > mostNamed {
		extra.ListCommand = fmt.Sprintf("git diff --stat %.12s %.12s", a.base, files.Whole)
	}
	extra.Moved, changed = a.setMovesApart(ctx, files.Whole, changed)
	extra.Diff, extra.ChangedFiles, err = a.diff(ctx, files.Whole, changed)
	if err := cmp.Or(err, a.judging(files)); err != nil {
		return verdict{}, err
	}
	reports, whole, err := a.reviewers(ctx, extra)
	if err != nil {
		return verdict{}, a.keepFindings(err, reports...)
	}
	change, err := a.readChange()
	if err != nil {
		return verdict{}, err
	}
	now, touched, err := a.changedSince(ctx, files.Whole)
	if err != nil {
		return verdict{}, err
	}
	if a.site.workHash(change, now.Work) != judged || a.site.Review != nil && len(touched) > 0 {
		return a.voided(cmp.Or(phrase.List(repo.Paths(touched), "and"), "the work"))
	}
	v, err := a.judgeWork(ctx, change, reports, whole, passes)
	if !checked.Passed() {
		v.summary, v.objections = "the checks did not pass", append(checked.Objections, v.objections...)
	}
	return v, err
}

// reviewers returns the report on the tasks first. whole says that quality was judged too.
func (a *attempt) reviewers(ctx context.Context, extra briefExtra) (reports []gate.Report, whole bool, err error) {
	extra.TasksOnly = a.preflight.Review == harness.Thorough
	if extra.TasksOnly && a.site.Review != nil { // it has no tasks
		reports, err = a.sideBySide(ctx, extra)
		return reports, true, err
	}
	first, err := a.report(ctx, extra)
	if reports = append(reports, first); err != nil || !extra.TasksOnly {
		return reports, true, err
	}
	if !gate.JudgeTasks(first, plan.TasksOf(a.change)).Passed() {
		return reports, false, nil
	}
	a.note(stage.Verify, "Every task is confirmed. One reviewer each now judges %s.", phrase.List(gate.Dimensions(), "and"))
	quality, err := a.sideBySide(ctx, extra)
	return append(reports, quality...), true, err
}

// sideBySide ends the other reviewers when one fails. A question lets them finish, so that all are asked at once.
func (a *attempt) sideBySide(ctx context.Context, extra briefExtra) ([]gate.Report, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	reports, failures := make([]gate.Report, len(gate.Dimensions())), make([]error, len(gate.Dimensions()))
	var reviewers sync.WaitGroup
	for i, dimension := range gate.Dimensions() {
		own := extra
		own.TasksOnly, own.Dimension = false, dimension
		a.clock.join()
		reviewers.Go(func() {
			defer a.clock.leave()
			if reports[i], failures[i] = a.report(ctx, own); failures[i] != nil && !errors.Is(failures[i], errAsked) {
				cancel(failures[i])
			}
			for j := range reports[i].Findings {
				reports[i].Findings[j].Dimension = dimension
			}
		})
	}
	defer a.clock.pause()() // only the reviewers are at work
	reviewers.Wait()
	return reports, a.withClosingFigures(cmp.Or(context.Cause(ctx), cmp.Or(failures...)))
}

func (a *attempt) judgeWork(ctx context.Context, change *openspec.Change, reports []gate.Report, whole bool, passes []string) (verdict, error) {
	if err := a.grantExemptions(reports); err != nil {
		return verdict{}, err
	}
	findings, err := a.recordFindings(whole, reports...)
	if err != nil {
		return verdict{}, err
	}
	files, err := a.site.Checkout.Until(ctx).Fingerprint() // a grant has changed them
	if err != nil {
		return verdict{}, err
	}
	tasks, judged := plan.TasksOf(change), a.site.workHash(change, files)
	j := gate.JudgeTasks(reports[0], tasks).With(findings, reports...)
	if j.Reopen, err = a.withoutSignedOff(j.Reopen); err != nil {
		return verdict{}, err
	}
	for _, f := range j.Doubted {
		a.warn(stage.Verify, fmt.Sprintf("verify finds task %s undone, which is not for apply to mend: %s", f.Task, phrase.Line(cmp.Or(f.Reason, "it gives no reason"), maxActivity)))
	}
	if err := a.untick(store.TasksReopened, j.Reopen, "which verify did not confirm", j.Doubted...); err != nil || !j.Passed() {
		return refusal("verify did not pass the work", j, judged), err
	}
	if len(j.Reopen) > 0 { // no pass is recorded, so that verify sees it again
		id := j.Reopen[0].ID
		return verdict{}, fmt.Errorf("verify did not confirm the delegated task %s: have it done again with %s, or close it. Then start it again",
			id, phrase.Command("specdeck run %s --task %s", change.Name, id))
	}
	summary := "verify passed: " + a.step.Agent + " confirmed " + phrase.Count(len(tasks.ForAgents()), "task")
	if a.site.Review != nil {
		summary = "the review passed: " + a.step.Agent + " found nothing that blocks"
	}
	if len(passes) > 0 {
		summary += ", after " + phrase.Count(len(passes), "check")
	}
	return verdict{summary: summary, judged: judged}, nil
}

// withholdUnveiled takes out of the work the files that git used to ignore.
func (a *attempt) withholdUnveiled(ctx context.Context, files []repo.FileChange) (names []string, rest []repo.FileChange, err error) {
	unveiled, err := a.site.Checkout.Until(ctx).Unveiled(a.base, files)
	if len(unveiled) > 0 {
		a.warn(a.turn.stage, "git no longer ignores "+phrase.List(phrase.Few(unveiled, 5), "and")+", which may hold secrets. The reviewer is given only the names")
	}
	return phrase.Few(unveiled, 20), slices.DeleteFunc(files, func(f repo.FileChange) bool { return slices.Contains(unveiled, f.Path) }), err
}

// diff returns as much of the work as fits a prompt, and the paths of the rest.
func (a *attempt) diff(ctx context.Context, now repo.Snapshot, files []repo.FileChange) (diff string, rest []string, err error) {
	for i, f := range files {
		var patch string
		if i < mostNamed && len(diff) < maxDiff {
			if patch, err = a.site.Checkout.Until(ctx).Patch(a.base, now, f); err != nil {
				return "", nil, err
			}
		}
		fits := patch != "" && len(diff)+len(patch) <= maxDiff
		if fits {
			diff += phrase.Plain(patch) + "\n"
		}
		if !fits || f.Binary && f.New != "" { // an attribute can make git call any text binary
			rest = append(rest, f.Route())
		}
	}
	return diff, phrase.Few(rest, mostNamed), nil
}

// report has the agent judge. A missing or malformed report is asked for once more, and never counts as a pass.
func (a *attempt) report(ctx context.Context, extra briefExtra) (gate.Report, error) {
	for {
		answer, asked := a.ask(ctx, extra)
		if asked != nil && !errors.Is(asked, errAsked) {
			return gate.Report{}, asked
		}
		report, err := gate.ParseReport(answer.message)
		if err == nil {
			err = answer.doubt(report, extra.BadReport != nil)
		}
		if err == nil || asked != nil {
			return report, asked
		}
		if extra.BadReport != nil {
			return gate.Report{}, fmt.Errorf("the agent %s was asked twice for its %s report, and %w: choose another agent or model for this stage", a.step.Agent, a.turn.stage, err)
		}
		a.note(a.turn.stage, "Asking once more for the report, as %v.", err)
		extra.BadReport = &badReport{Fault: err.Error(), Message: answer.message[max(len(answer.message)-maxEventText, 0):]}
	}
}

// doubt says why a report may be only a draft. A reviewer that has been asked again may end on a whole sentence.
func (c *call) doubt(r gate.Report, askedAgain bool) error {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(r.After, `*_)"'”’」`))
	switch signsOff := askedAgain && unicode.Is(unicode.Sentence_Terminal, last); {
	case c.trailedOff:
		return errors.New("it went on after its json block, which may have been a draft, and ended without a word")
	case r.Verdict != gate.Ready || r.After == "":
	case c.prolonged && (!askedAgain || c.workedOn):
		return errors.New("a stop hook or a summary had it go on after its json block, which may no longer hold")
	case c.step.agent.Info().HidesCuts && !signsOff:
		return errors.New("the message goes on after its json block, which may have been a draft")
	}
	return nil
}

// voided is the verdict on a judgement whose subject changed meanwhile. The guard holds any edit to the code.
func (a *attempt) voided(what string) (verdict, error) {
	cause := what + " changed while it was being judged"
	if a.afterVoid {
		return verdict{}, fmt.Errorf("%s, twice running: if those edits were not yours, choose a reviewer that edits nothing", cause)
	}
	a.lastVoided = true
	return verdict{summary: "the verdict does not count", objections: []string{cause}, again: true}, nil
}

// OpenFindings lists those of one gate that still stand.
func (s Site) OpenFindings(change string, name stage.Name) ([]store.Finding, error) {
	all, err := s.Store.ChangeFindings(change)
	return slices.DeleteFunc(gate.Blocking(all), func(f store.Finding) bool { return f.Stage != name }), err
}
