package run

import (
	"context"
	"fmt"
	"strings"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// turn is a stage about to be performed, and what it is told beyond its usual prompt.
type turn struct {
	stage      stage.Name
	objections string // from a gate
	note       string // from a person
	derived    bool   // it follows from the files, so a person's edit may change it
}

// chain returns the summary of a completed run. A *halt error means cancelled, and any other means failed.
func (r *Run) chain(ctx context.Context) (string, error) {
	now := turn{stage: r.preflight.Entry, objections: r.preflight.standing.unanswered(r.preflight.Entry)}
	for {
		v, err := r.attempt(ctx, now)
		if err != nil || now.stage == stage.Archive {
			return v.summary, err
		}
		next, err := r.after(now.stage, v)
		r.mu.Lock()
		r.stopBetweenStages(next.stage)
		r.mu.Unlock()
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil || next.stage == "":
			return v.summary, err
		}
		if r.preflight.Pause.between(now.stage, next.stage) {
			if next, err = r.checkpoint(ctx, now.stage, v, next); err != nil {
				return "", err
			}
		}
		now = next
	}
}

// after decides what follows a stage. A turn without a stage ends the run.
func (r *Run) after(done stage.Name, v verdict) (turn, error) {
	alone := r.preflight.Pause == OneStage
	if v.passed() && alone {
		return turn{}, nil
	}
	next := turn{stage: mender(done), objections: v.listObjections()}
	why := strings.Join(v.objections, "; ")
	if v.passed() {
		standing, err := r.standing()
		if err != nil {
			return turn{}, err
		}
		next, why = turn{stage: standing.Next, derived: true}, standing.Why
	} else if v.again {
		next = turn{stage: done, objections: v.listObjections()}
	}
	if alone && next.stage != done {
		return turn{}, fmt.Errorf("%s did not pass: %s", done, why)
	}
	// Mending is wasted if the gate that asked for it has no attempt left.
	if limit := r.preflight.MaxAttempts; r.attempts[next.stage] >= limit || !v.passed() && r.attempts[done] >= limit {
		return turn{}, fmt.Errorf("gave up after %s, as maxStageAttempts is %d: %s", done, limit, why)
	}
	return next, nil
}

// standing reads afresh where work is left, and fails if this run cannot do it.
func (r *Run) standing() (Standing, error) {
	change, err := r.readChange()
	if err != nil {
		return Standing{}, err
	}
	standing, err := r.site.Standing(change, r.preflight.settings.SkipsReview(), r.site.Checkout.Fingerprint)
	if err != nil {
		return standing, err
	}
	if standing.Next == stage.Archive && len(standing.WaitsOn) > 0 {
		return standing, fmt.Errorf("the agents' work is verified, and %w. Then start it again", describeWait(standing.WaitsOn))
	}
	if _, listed := r.preflight.step(standing.Next); !listed {
		return standing, fmt.Errorf("it needs %s now, since %s. This run's preflight did not list that stage: start it again", standing.Next, standing.Why)
	}
	return standing, nil
}

// checkpoint waits for a person, and returns the turn that their answer leads to.
func (r *Run) checkpoint(ctx context.Context, done stage.Name, v verdict, next turn) (turn, error) {
	step, _ := r.preflight.step(next.stage)
	r.checkpoints++
	open := &store.Checkpoint{Number: r.checkpoints, Since: time.Now().UTC(), Summary: v.summary, Next: next.stage, NextAgent: step.Agent, BackTo: mender(done)}
	upcoming := fmt.Sprintf("Next: %s by %s.", next.stage, step.Performer())
	said := phrase.Sentence(v.summary) + " " + upcoming
	if err := r.site.Store.Record(r.person.Key, r.entry(store.CheckpointReached, done, said)); err != nil {
		return next, err
	}
	// One step under the lock, so that a stop accepted a moment ago is not left waiting at this checkpoint.
	r.update(func(p *store.Progress) {
		p.Checkpoint = open
		setActivity(p, specdeck, said)
		r.stopBetweenStages(next.stage)
	})
	if err := r.save(); err != nil {
		return next, err
	}
	r.log(Event{Kind: Checkpoint, Stage: done, NextStage: next.stage, NextAgentID: step.Agent, Summary: v.summary, Message: "Waiting for you. " + upcoming})

	select {
	case <-ctx.Done():
		return next, context.Cause(ctx)
	case answer := <-r.answers:
		next.note = answer.Note
		if answer.Kind == SendBack {
			clear(r.attempts)
			return turn{stage: open.BackTo, objections: next.objections, note: answer.Note}, nil
		}
		return r.reconsider(next)
	}
}

// reconsider takes account of what a person edited while the run waited.
func (r *Run) reconsider(next turn) (turn, error) {
	if !next.derived {
		return next, nil
	}
	standing, err := r.standing()
	if err == nil && standing.Next != next.stage {
		r.note(next.stage, "Files changed during the pause, so %s comes next: %s.", standing.Next, standing.Why)
		next.stage = standing.Next
		clear(r.attempts)
	}
	return next, err
}
