package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const rollbackInterval = 250 * time.Millisecond

// checkpoint waits for a person, and returns the turn that their answer leads to.
func (r *Run) checkpoint(ctx context.Context, done stage.Name, v verdict, next turn) (turn, error) {
	open := store.Checkpoint{Number: r.nextQuestion(), Since: time.Now().UTC(), Summary: v.summary, BackTo: mender(done)}
	if next.stage.Delivers() {
		open.BackTo = ""
	} else if mender(next.stage).Before(open.BackTo) { // the plan is in question again
		open.BackTo = mender(next.stage)
	}
	_, open.MayPropose = r.preflight.step(stage.Propose)
	upcoming := r.lookAhead(&open, next.stage)
	said := phrase.Sentence(v.summary) + " " + upcoming
	if err := r.site.Store.Record(r.person.Key, r.entry(store.CheckpointReached, done, said)); err != nil {
		return next, err
	}
	// One step under the lock, so that a stop accepted a moment ago is not left waiting at this checkpoint.
	r.update(func(p *store.Progress) {
		p.Checkpoint = &open
		setActivity(p, specdeck, said)
		r.stopBetweenStages(next.stage)
	})
	if err := r.save(); err != nil {
		return next, err
	}
	r.log(Event{Kind: Checkpoint, Question: open.Number, Stage: done, NextStage: next.stage, NextAgentID: open.NextAgent, Summary: v.summary, Message: "Waiting for you. " + upcoming})
	r.announce("Waiting for you. " + said)

	answer, err := r.awaitThroughRollbacks(ctx, open, next)
	if err := cmp.Or(err, r.noteRollbacks(open.Since)); err != nil {
		return next, err
	}
	if answer.Kind == SendBack {
		clear(r.attempts)
		clear(r.failures)
		next = turn{stage: answer.backTo(open)}
		if _, listed := r.preflight.step(next.stage); !listed {
			return next, errors.New(unlisted(next.stage))
		}
		return next, nil
	}
	if change, err := r.readChange(); err == nil { // reconsider meets any error again
		r.warnOfEditedGates(next.stage, change)
	}
	return r.reconsider(next)
}

func (r Request) backTo(open store.Checkpoint) stage.Name {
	if r.ToPlan {
		return stage.Propose
	}
	return open.BackTo
}

func unlisted(name stage.Name) string {
	return "it was sent back to " + string(name) + ", which this run's preflight did not list. Start it again, and it begins there with the note"
}

// lookAhead sets what follows a checkpoint, and words it.
func (r *Run) lookAhead(open *store.Checkpoint, next stage.Name) string {
	step, _ := r.preflight.step(next)
	open.Next, open.NextAgent, open.Checks = next, step.Agent, nil
	if change, err := r.readChange(); err == nil && next == stage.Verify {
		checks, _ := r.preflight.requiredChecks(change)
		open.Checks = gate.Titles(checks)
	}
	if next == stage.Git {
		open.NextDoes = r.preflight.Describe(step)
		return "Next: " + open.Upcoming() + "."
	}
	return fmt.Sprintf("Next: %s by %s.", next, step.Performer())
}

// awaitThroughRollbacks is await for a checkpoint, which must not go on telling of work that has been taken back.
func (r *Run) awaitThroughRollbacks(ctx context.Context, open store.Checkpoint, next turn) (Request, error) {
	for told := int64(0); ; {
		step, cancel := context.WithTimeout(ctx, rollbackInterval)
		answer, err := r.await(step, open.Number)
		if cancel(); err == nil || ctx.Err() != nil {
			return answer, err
		}
		rollbacks, err := r.site.Store.ChangeRollbacks(r.record.Change)
		if err != nil {
			return answer, err
		}
		if n := len(rollbacks); n > 0 {
			if last := rollbacks[n-1]; last.ID != told && last.After != "" && last.At.After(open.Since) {
				told = last.ID
				r.retell(open, next, last)
			}
		}
	}
}

// noteRollbacks brings the worktree's record up to date, which only the run may do while it lives.
func (r *Run) noteRollbacks(since time.Time) error {
	if r.site.Tree == nil {
		return nil
	}
	rollbacks, err := r.site.Store.ChangeRollbacks(r.record.Change)
	var restored []string
	for _, one := range rollbacks {
		if one.At.After(since) {
			restored = append(restored, one.Files...)
		}
	}
	if len(restored) == 0 {
		return err
	}
	return r.site.Grove().NoteRollback(r.site.Tree, slices.Compact(slices.Sorted(slices.Values(restored))))
}

func (r *Run) retell(open store.Checkpoint, next turn, rollback store.Rollback) {
	if next.derived && r.noteRollbacks(open.Since) == nil {
		if standing, err := r.standing(); err == nil { // reconsider meets any error again
			next.stage = standing.Next
		}
	}
	if open.Summary = rollback.Detail + ". Earlier, " + open.Summary; !rollback.Undoes {
		open.Summary = "rolled back, with " + open.Summary
	}
	said := phrase.Sentence(open.Summary) + " " + r.lookAhead(&open, next.stage)
	r.update(func(p *store.Progress) {
		if p.Checkpoint != nil { // it may just have been answered
			p.Checkpoint = &open
			setActivity(p, specdeck, said)
		}
	})
	r.note("", "%s", said)
}

// reconsider takes account of what a person edited while the run waited.
func (r *Run) reconsider(next turn) (turn, error) {
	if err := r.onItsBranch(); err != nil || !next.derived {
		return next, err
	}
	standing, err := r.standing()
	if err == nil && standing.Next != next.stage {
		r.note(next.stage, "Files have changed meanwhile, so %s comes next: %s.", standing.Next, standing.Why)
		next.stage = standing.Next
		clear(r.attempts)
	}
	return next, err
}
