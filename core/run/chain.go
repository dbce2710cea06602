package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"specdeck/core/stage"
	"specdeck/core/store"
)

// turn is a stage about to be performed.
type turn struct {
	stage   stage.Name
	derived bool // it follows from the files, so a person's edit may change it
}

// chain returns the summary of a completed run. A *halt error is its ending, and any other means failed.
func (r *Run) chain(ctx context.Context) (string, error) {
	now, err := r.first(ctx)
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	for {
		if now, err = r.settle(ctx, now); err != nil {
			return "", cmp.Or(context.Cause(ctx), err)
		}
		v, err := r.attempt(ctx, now)
		if err == nil && v.passed() && !v.asked {
			err = r.commitInTime(ctx, now.stage)
		}
		if err != nil || now.stage.Delivers() || now.stage == stage.Ask {
			return v.summary, cmp.Or(err, v.handOver)
		}
		next, err := r.after(now.stage, v)
		if next.stage == "" && (now.stage == stage.Archive || now.stage == stage.Verify && r.site.Review != nil) {
			return r.conclude(v), err
		}
		r.update(func(*store.Progress) { r.stopBetweenStages(next.stage) })
		switch {
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err != nil || next.stage == "":
			return v.summary, err
		}
		if step, _ := r.preflight.step(next.stage); r.preflight.Pause.between(now.stage, next.stage) || next.stage.Delivers() && step.PausesBefore {
			if next, err = r.checkpoint(ctx, now.stage, v, next); err != nil {
				return "", cmp.Or(context.Cause(ctx), err)
			}
		}
		now = next
	}
}

// first returns the run's first turn.
func (r *Run) first(ctx context.Context) (turn, error) {
	p, first := r.preflight, turn{stage: r.preflight.Entry}
	if t := r.site.Tree; t != nil {
		r.note("", "It works in %s.", t.Describe())
		var err error
		if first, err = r.steady(first); err != nil {
			return first, err
		}
		if first.stage.Delivers() {
			if err := r.setOut(); err != nil {
				return first, err
			}
		}
	}
	switch {
	case p.reopens != nil:
		return r.reopen(*p.reopens)
	case first.stage.Delivers() && p.Steps[0].PausesBefore:
		return r.checkpoint(ctx, stage.Archive, verdict{summary: p.EntryReason}, first)
	case p.entersAfter != "":
		return r.checkpoint(ctx, p.entersAfter, verdict{summary: "it is taken up again, and " + p.EntryReason}, turn{stage: p.Entry, derived: true})
	}
	return first, nil
}

// conclude returns the summary of a chain that has come to its end.
func (r *Run) conclude(v verdict) string {
	switch t := r.site.Tree; {
	case r.site.Review != nil:
		return r.leave(v).summary
	case t != nil:
		return fmt.Sprintf("%s. It is on the branch %s, ready to land: %s", v.summary, t.Branch, r.preflight.onward(t.Worktree))
	}
	return v.summary
}

// after decides what follows a stage. A turn without a stage ends the run.
func (r *Run) after(done stage.Name, v verdict) (turn, error) {
	alone := r.preflight.Pause == OneStage
	next, why := turn{stage: mender(done)}, v.inBrief()
	switch {
	case v.asked:
		return turn{stage: done}, nil
	case v.passed() && (done == stage.Archive || done == stage.Verify && r.site.Review != nil):
		return r.afterChain()
	case v.passed() && alone:
		return turn{}, nil
	case v.passed():
		standing, err := r.standing()
		if err != nil {
			return turn{}, err
		}
		next, why = turn{stage: standing.Next, derived: true}, standing.Why
	case v.again:
		next.stage = done
	case alone && r.site.Review != nil:
		return turn{}, fmt.Errorf("the review did not pass: %s", why)
	case alone:
		return turn{}, fmt.Errorf("%s did not pass: %s", done, why)
	case r.repeats(done, v):
		return turn{}, fmt.Errorf("gave up after %s, which failed twice in the same way on the same files: %s", done, why)
	}
	// Mending is wasted if the gate that asked for it has no attempt left.
	if limit := r.preflight.MaxAttempts; r.attempts[next.stage] >= limit || !v.passed() && r.attempts[done] >= limit {
		return turn{}, fmt.Errorf("gave up after %s, as maxStageAttempts is %d: %s", done, limit, why)
	}
	return next, nil
}

func (r *Run) repeats(name stage.Name, v verdict) bool {
	last := r.failures[name]
	r.failures[name] = fmt.Sprintf("%s %q", v.judged, slices.Sorted(slices.Values(v.failures)))
	return r.failures[name] == last
}

// standing reads afresh where work is left, and fails if this run cannot or may not do it.
func (r *Run) standing() (Standing, error) {
	change, err := r.readChange()
	if err != nil {
		return Standing{}, err
	}
	standing, err := r.site.Standing(change, r.preflight.settings.SkipsReview(), r.site.Checkout.Until(r.ctx).Fingerprint)
	if err != nil {
		return standing, err
	}
	waits, err := r.site.waitsOn(change.Meta.BlockedBy...)
	if err := cmp.Or(err, r.site.blockage(waits, change, standing.Next)); err != nil {
		return standing, err
	}
	if obstacle := r.site.Obstacle(change); obstacle != "" {
		return standing, errors.New(obstacle)
	}
	if _, listed := r.preflight.step(standing.Next); !listed {
		return standing, fmt.Errorf("it needs %s now, since %s. This run's preflight did not list that stage: start it again", standing.Next, standing.Why)
	}
	if standing.Next == stage.Archive {
		return standing, r.site.readyForArchive(change, standing, r.site.History())
	}
	return standing, nil
}
