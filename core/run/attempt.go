package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"specdeck/core/fault"
	"specdeck/core/gate"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

var errGone = errors.New("is gone, and specdeck did not archive it")

// verdict is what came of a stage that ran to its end.
type verdict struct {
	summary    string
	objections []string // none means a pass
	again      bool     // the same stage must be repeated, with nothing to mend first
	asked      bool     // it must be repeated once a person has answered
	judged     string
	failures   []string // by which the same failure is known again
	handOver   error    // the run's ending, where a landing is held
}

func (v verdict) passed() bool { return len(v.objections) == 0 }

// inBrief leaves out what follows the first line of an objection, such as a check's output.
func (v verdict) inBrief() string {
	var lines []string
	for _, objection := range v.objections {
		first, _, _ := strings.Cut(objection, "\n")
		lines = append(lines, strings.TrimSuffix(first, ". Its output ends:"))
	}
	return strings.Join(phrase.Few(lines, 8), "; ")
}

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
	notes     string // a person's, that still stand
	earlier   Record
	afterVoid bool // the attempt before it was a pass that did not count

	spentBefore usage.Usage // by every earlier attempt at this change
	clock       *clock
	waiting     chan struct{} // holds a value while it waits for a person or a limit
	base        repo.Snapshot // the files before the first apply of the change
	before      repo.State
	survey      gate.Survey
	errand      *errand // set in an ask

	books   sync.Mutex
	calls   []*call
	prompts int

	baseLost bool // base is a later one than the work began from
}

// attempt performs one turn under the time ceilings, and records it whatever comes of it.
func (r *Run) attempt(ctx context.Context, t turn) (verdict, error) {
	ctx, timer, release := r.startClock(ctx, t.stage)
	defer release()
	// One step under the lock: a stop either ends the run here, or is judged against the new stage.
	var halted error
	r.update(func(p *store.Progress) {
		r.stopBetweenStages(t.stage)
		if halted = context.Cause(ctx); halted == nil {
			p.Stage = t.stage
		}
	})
	if err := cmp.Or(halted, r.onItsBranch()); err != nil {
		return verdict{}, err
	}
	a, err := r.begin(t)
	if err != nil {
		return verdict{}, err
	}
	a.clock = timer
	if t.stage.UsesAgent() {
		var stop func()
		ctx, stop = a.whileOnBranch(ctx)
		defer stop()
	}
	perform := a.guarded
	if t.stage.Delivers() || t.stage == stage.Ask {
		perform = a.perform // no agent can edit a file in these
	}
	v, err := perform(ctx)
	if _, explained := errors.AsType[*halt](err); err != nil && !explained {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err = a.withSpending(err); err == nil {
		a.noteOvershoot()
	}
	r.worked += timer.worked()
	if fault.DiskFull(err) {
		r.site.Store.FreeReserve()
	}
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
	notes, err := r.site.Store.Notes(change.Name)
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
		RunID: r.ID(), Stage: t.stage, Number: r.attempts[t.stage], Agent: step.Agent, StartedAt: time.Now(), Task: r.preflight.Task,
	}}
	a.earlier = record
	a.notes = a.earlier.standing(notes, t.stage)
	a.waiting = make(chan struct{}, 1)
	if a.row.Task != "" {
		a.debt, a.notes = debt{}, "" // the rest of the work is not its business
	}
	a.afterVoid, r.lastVoided = r.lastVoided, false
	said := fmt.Sprintf("%s by %s", t.stage, step.Performer())
	if a.row.Number > 1 {
		said += fmt.Sprintf(", attempt %d of %d", a.row.Number, r.preflight.MaxAttempts)
	}
	if step.agent != nil { // its cap shrinks with the budget
		in := r.site.invocation(step, r.preflight.spendCeilings, a.spending())
		in.Resume = r.conversations[role{stage: t.stage}].id
		step.Command, _ = step.agent.Command(in)
	}
	detail := strings.TrimSuffix(said+": "+cmp.Or(step.CommandLine(), step.Calls()), ": ")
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
	case stage.Ask:
		return a.interpret(ctx)
	case stage.Propose:
		return a.propose(ctx)
	case stage.Review:
		return a.review(ctx)
	case stage.Apply:
		if a.row.Task != "" {
			return a.applyOne(ctx)
		}
		return a.apply(ctx)
	case stage.Verify:
		return a.verify(ctx)
	case stage.Git:
		return a.deliver(ctx, a.git)
	case stage.Land:
		return a.deliver(ctx, a.land)
	default:
		return a.archive()
	}
}

func (a *attempt) finish(v verdict, failure error) error {
	name := a.turn.stage
	a.row.EndedAt, a.row.Usage = time.Now(), a.spending().attempt
	if a.prompts == 0 {
		a.row.Agent = "" // it was never started, as where a check failed or was cut
	}
	if a.row.Usage.Reported() {
		a.log(Event{Kind: UsageReported, Stage: name, AgentID: a.step.Agent, Usage: &a.row.Usage, Message: a.row.Usage.WithCache()})
	}
	stopped, cut := errors.AsType[*halt](failure)
	switch {
	case v.asked && (failure == nil || cut): // it must act on the answer, whatever the guard holds
		a.row.Result, a.row.Detail = store.Asked, v.summary
	case cut && stopped.WaitsOn == waitsOnGuard:
		a.row.Result, a.row.Detail = store.Caught, failure.Error()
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
	return a.site.Store.EndAttempt(a.person.Key, stageEnded(a.record, a.row), a.row)
}

func stageEnded(r store.Run, a store.Attempt) store.Entry {
	if a.Result != store.Passed {
		a.Detail = string(a.Result) + ": " + a.Detail
	}
	entry := entryOf(r, store.StageEnded, a.Stage, a.Detail)
	entry.Facts = store.FactsOf(struct {
		Result store.Result `json:"result"`
		Agent  string       `json:"agentId,omitempty"`
		Usage  usage.Usage  `json:"usage,omitzero"`
	}{a.Result, a.Agent, a.Usage})
	return entry
}

func (r *Run) readChange() (*openspec.Change, error) {
	if r.subject != nil {
		return r.subject, nil
	}
	change, err := r.site.Root.Change(r.record.Change)
	if errors.Is(err, openspec.ErrNoChange) {
		return nil, fmt.Errorf("the folder of %s %w: look for it in openspec/changes/archive, or restore it with git", r.record.Change, errGone)
	}
	return change, err
}
