package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// verdict is what came of a stage that ran to its end.
type verdict struct {
	summary    string
	objections []string // none means a pass
	again      bool     // the same stage must be repeated, with nothing to mend first
	judged     string
}

func (v verdict) passed() bool { return len(v.objections) == 0 }

func (v verdict) listObjections() string {
	if v.passed() {
		return ""
	}
	return phrase.Clip("- "+strings.Join(v.objections, "\n- "), maxEventText)
}

// attempt is one try at one stage.
type attempt struct {
	*Run
	turn      turn
	step      Step
	row       store.Attempt
	change    *openspec.Change // as it was at the start
	debt      debt
	afterVoid bool // the attempt before it was a pass that did not count

	spentBefore usage.Usage // by every earlier attempt at this change
	calls       []usage.Usage
	cutBy       string // the spending ceiling that cut it
	clock       *clock
	last        *call
}

// attempt performs one turn under the time ceilings, and records it whatever comes of it.
func (r *Run) attempt(ctx context.Context, t turn) (verdict, error) {
	ctx, timer, release := startClock(ctx, r.preflight.settings.Timeout, t.stage, r.worked)
	defer release()
	// One step under the lock: a stop either ends the run here, or is judged against the new stage.
	var halted error
	r.update(func(p *store.Progress) {
		r.stopBetweenStages(t.stage)
		if halted = context.Cause(ctx); halted == nil {
			p.Stage = t.stage
		}
	})
	if halted != nil {
		return verdict{}, halted
	}
	a, err := r.begin(t)
	if err != nil {
		return verdict{}, err
	}
	a.clock = timer
	v, err := a.perform(ctx)
	if _, explained := errors.AsType[*halt](err); err != nil && !explained {
		err = cmp.Or(context.Cause(ctx), err)
	}
	r.worked += timer.worked()
	return v, errors.Join(a.finish(v, err), err)
}

func (r *Run) begin(t turn) (*attempt, error) {
	change, err := r.readChange()
	if err != nil {
		return nil, err
	}
	record, err := r.site.Store.ChangeAttempts(change.Name)
	if err != nil {
		return nil, err
	}
	spent := store.TotalUsage(record)
	if c, used := reached(r.preflight.spendCeilings, spending{before: spent}); used && t.stage.UsesAgent() {
		return nil, c.halt(spending{before: spent})
	}
	r.attempts[t.stage]++
	step, _ := r.preflight.step(t.stage)
	a := &attempt{Run: r, turn: t, step: step, change: change, debt: Record(record).owed(t.stage), spentBefore: spent, row: store.Attempt{
		RunID: r.ID(), Stage: t.stage, Number: r.attempts[t.stage], Agent: step.Agent, StartedAt: time.Now(),
	}}
	a.afterVoid, r.lastVoided = r.lastVoided, false
	said := fmt.Sprintf("%s by %s", t.stage, step.Performer())
	if a.row.Number > 1 {
		said += fmt.Sprintf(", attempt %d of %d", a.row.Number, r.preflight.MaxAttempts)
	}
	if step.agent != nil { // its cap shrinks with the budget
		in := r.site.invocation(step, r.preflight.spendCeilings, a.spending())
		in.Resume = r.conversations[t.stage].id
		step.Command, _ = step.agent.Command(in)
	}
	detail := strings.TrimSuffix(said+": "+step.CommandLine(), ": ")
	if err := r.site.Store.StartAttempt(r.person.Key, r.entry(store.StageStarted, t.stage, detail), &a.row); err != nil {
		return nil, err
	}
	r.update(func(p *store.Progress) {
		p.Attempt, p.Agent, p.Task = a.row.Number, step.Agent, ""
		setActivity(p, specdeck, "Started "+said)
	})
	r.log(Event{Kind: StageStarted, Stage: t.stage, AgentID: step.Agent, Attempt: a.row.Number, Message: said})
	return a, r.save()
}

func (a *attempt) perform(ctx context.Context) (verdict, error) {
	switch a.turn.stage {
	case stage.Propose:
		return a.propose(ctx)
	case stage.Review:
		return a.review(ctx)
	case stage.Apply:
		return a.apply(ctx)
	case stage.Verify:
		return a.verify(ctx)
	default:
		return a.archive()
	}
}

func (a *attempt) finish(v verdict, failure error) error {
	name := a.turn.stage
	a.row.EndedAt, a.row.Usage = time.Now(), usage.Sum(a.calls...)
	if a.row.Usage.Reported() {
		a.log(Event{Kind: UsageReported, Stage: name, AgentID: a.step.Agent, Usage: &a.row.Usage, Message: a.row.Usage.WithCache()})
	}
	_, cut := errors.AsType[*halt](failure)
	switch {
	case cut:
		a.row.Result, a.row.Detail = store.Cut, failure.Error()
	case failure != nil:
		a.row.Result, a.row.Detail = store.Broken, phrase.Clip(failure.Error(), maxEventText)
	case v.passed():
		a.row.Result, a.row.Detail, a.row.Judged = store.Passed, v.summary, v.judged
		a.log(Event{Kind: StageCompleted, Stage: name, Message: phrase.Sentence(v.summary)})
	default:
		a.row.Result, a.row.Detail, a.row.Judged = store.Held, v.listObjections(), v.judged
		a.log(Event{Kind: StageHeld, Stage: name, Message: phrase.Sentence(v.summary) + "\n" + a.row.Detail})
	}
	detail := a.row.Detail
	if a.row.Result != store.Passed {
		detail = string(a.row.Result) + ": " + detail
	}
	entry := a.entry(store.StageEnded, name, detail)
	entry.Facts = store.FactsOf(struct {
		Result store.Result `json:"result"`
		Agent  string       `json:"agentId,omitempty"`
		Usage  usage.Usage  `json:"usage,omitzero"`
	}{a.row.Result, a.row.Agent, a.row.Usage})
	return a.site.Store.EndAttempt(a.person.Key, entry, a.row)
}

func (r *Run) readChange() (*openspec.Change, error) {
	change, err := r.site.Root.Change(r.record.Change)
	if errors.Is(err, openspec.ErrNoChange) {
		return nil, fmt.Errorf("the folder of %s is gone, and specdeck did not archive it: look for it in openspec/changes/archive, or restore it with git", r.record.Change)
	}
	return change, err
}
