package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

const awaitInterval = 500 * time.Millisecond

var errWaitedTooLong = errors.New("the wait has expired")

// waitFor asks met until it is true, and meanwhile says what the run waits for. A zero until is no limit.
func (r *Run) waitFor(ctx context.Context, what string, until time.Time, interval time.Duration, met func() (bool, error)) error {
	if done, err := met(); done || err != nil {
		return err
	}
	wait := &store.Await{Number: r.nextQuestion(), Since: time.Now().UTC(), Summary: "waiting for " + what, Until: until.UTC()}
	r.update(func(p *store.Progress) {
		p.Await = wait
		setActivity(p, specdeck, phrase.Sentence(wait.Summary))
		r.stopRatherThanWait()
	})
	defer r.update(func(p *store.Progress) { p.Await = nil })
	r.note("", "%s", phrase.Sentence(wait.Summary))
	for tick := time.Tick(interval); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
		}
		if done, err := met(); done || err != nil {
			return err
		}
		if !until.IsZero() && time.Now().After(until) {
			return errWaitedTooLong
		}
	}
}

func describeStep(step harness.Step) string {
	when := "before " + string(step.Before)
	if step.Before == "" {
		when = "after " + string(step.After)
	}
	return fmt.Sprintf("%s to land, %s, for up to %s", step.Param, when, phrase.Span(step.Patience()))
}

// Awaits reports whether one of a change's steps waits for a change that has not landed.
func (s Site) Awaits(settings harness.Settings) bool {
	return slices.ContainsFunc(settings.Steps, func(step harness.Step) bool {
		waits, _ := s.waitsOn(step.Param) // a preflight meets any error again
		return waits.Blocked()
	})
}

// awaitChanges lets a stage begin only once the changes that it builds on have landed, and are in its files.
func (r *Run) awaitChanges(ctx context.Context, next turn) (turn, error) {
	change, err := r.readChange()
	if err != nil {
		return next, err
	}
	for _, step := range r.preflight.settings.Steps {
		if !step.Precedes(next.stage) {
			continue
		}
		err := r.waitFor(ctx, step.Param+" to land", time.Now().Add(step.Patience()), awaitInterval, func() (bool, error) {
			r.tellOfAwaited(step.Param)
			waits, err := r.site.waitsOn(step.Param)
			if len(waits.Rejected) > 0 {
				err = fmt.Errorf("it awaits %s, which was rejected and will never land: take that out of its steps", step.Param)
			} else if len(waits.Unknown) > 0 && slices.Contains(r.preflight.awaited, step.Param) {
				err = fmt.Errorf("it awaits %s, which has gone, as by a rename or a stash: bring that back, or mend its steps", step.Param)
			}
			return !waits.Blocked(), err
		})
		if errors.Is(err, errWaitedTooLong) {
			err = fmt.Errorf("%s did not land within the %s that its step allows: land that, then start again", step.Param, phrase.Span(step.Patience()))
		}
		if err != nil {
			return next, err
		}
	}
	if next.stage.Delivers() {
		return next, nil
	}
	moved, err := r.catchUp(buildsOn(change, r.preflight.settings), next.stage)
	if err != nil || !moved && len(r.preflight.Awaits) == 0 {
		return next, err
	}
	// The files may now be other than those that were verified.
	next.derived = next.derived || next.stage == stage.Archive || moved && len(r.site.Tree.Unresolved()) > 0
	return r.reconsider(next)
}

// tellOfAwaited keeps a wait from looking as if it would end by itself.
func (r *Run) tellOfAwaited(id string) {
	summary := "waiting for " + id + " to land"
	if last, _ := r.site.Store.LatestRun(id); last.StoppedShort() { // the wait goes on where that cannot be read
		summary += ", whose last run did not get through"
	}
	r.mu.Lock()
	wait := r.progress.Await
	r.mu.Unlock()
	if wait != nil && wait.Summary != summary {
		told := *wait
		told.Summary = summary
		r.update(func(p *store.Progress) {
			p.Await = &told
			setActivity(p, specdeck, phrase.Sentence(summary))
		})
	}
}

// catchUp brings the base into a branch that is older than a change which it has waited for. It reports whether it did.
func (r *Run) catchUp(ids []string, next stage.Name) (bool, error) {
	t := r.site.Tree
	if t == nil || len(t.Unresolved()) > 0 {
		return false, nil
	}
	for _, id := range ids {
		tip := t.Checkout.Tip(t.Base)
		there, err := worktree.ArchivedIn(t.Checkout, tip, id)
		here, ownErr := worktree.ArchivedIn(t.Checkout, "HEAD", id)
		if err := errors.Join(err, ownErr); err != nil {
			return false, err
		}
		if !there || here {
			continue
		}
		if next.Before(stage.Apply) && t.Checkout.WouldConflict("HEAD", tip) { // only apply resolves that
			return false, nil
		}
		r.note("", "Bringing in %s, on which %s has landed.", t.Base, id)
		return true, r.lander().CatchUp(tip)
	}
	return false, nil
}
