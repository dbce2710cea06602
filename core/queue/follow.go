package queue

import (
	"errors"
	"slices"

	"specdeck/core/run"
	"specdeck/core/store"
)

func handOver(e *store.QueueEntry) {
	e.Become(store.Blocked, "it waits on you in the Inbox, and goes on once that is settled")
	e.Cause = store.HandedOver
}

// Stuck reports whether an entry waits for a person, who has not been handed a question, a task or a hold for it.
func Stuck(e store.QueueEntry) bool { return e.State == store.Blocked && e.Cause != store.HandedOver }

// follow makes an entry say what its run does.
func follow(state *store.Store, e *store.QueueEntry) {
	one, err := state.FindRun(e.RunID)
	switch p := one.Progress; {
	case err != nil:
		e.Become(store.GivenUp, err.Error())
	case one.Live() && p.NeedsPerson():
		e.Become(store.Attending, "its run waits for you, and has given up its place")
		if p.Checkpoint != nil { // restarts that find it there cost nothing
			e.Starts = 1
		}
	case one.Live() && p.Await != nil:
		e.Become(store.Started, "its run is "+p.Await.Summary)
	case one.Live() && p.Limit != nil:
		e.Become(store.Started, "its run waits, as "+p.Limit.Summary)
	case one.Live():
		e.Become(store.Started, store.AtWork)
	case one.Ending.Outcome == store.Completed:
		e.Become(store.Done, one.Ending.Reason)
	case run.EndsWithAnswer(one.Ending):
		handOver(e)
	case one.Ending.Outcome == store.Interrupted && p.Reached != "":
		e.Become(store.GivenUp, "its run was interrupted at a ceiling: "+p.Reached)
	case one.Ending.Outcome == store.Interrupted && e.Starts < mostStarts:
		e.Become(store.Queued, "its run was interrupted, and starts again")
		if attempts, err := state.RunAttempts(one.ID); err != nil || run.CostIsLost(one, attempts) {
			e.Become(store.GivenUp, "its run was interrupted, and what that stage cost is unknown: another start could pass the budget, and is up to you")
			e.Cause = store.CostLost
		}
	default:
		e.Become(store.GivenUp, one.Ending.String())
	}
}

// FollowRuns is for a queue that no process works, as its runs go on without one. It returns the entries that it changed.
func FollowRuns(site run.Site, entries []store.QueueEntry) (changed []store.QueueEntry, err error) {
	if !slices.ContainsFunc(entries, func(e store.QueueEntry) bool { return e.State.HasRun() }) {
		return nil, nil
	}
	if _, err := site.LiveRuns(); err != nil { // which records those that were killed
		return nil, err
	}
	for i, before := range entries {
		if before.State.HasRun() {
			follow(site.Store, &entries[i])
		}
		if entries[i] != before {
			changed = append(changed, entries[i])
		}
	}
	return changed, nil
}

// CatchUp saves what FollowRuns finds, unless a process works the queue and so does that itself.
func CatchUp(site run.Site) error {
	if worked, _, err := site.Store.QueueWorker(); worked || err != nil {
		return err
	}
	q, err := site.Store.Queue()
	if err != nil {
		return err
	}
	changed, err := FollowRuns(site, q.Entries)
	for _, e := range changed {
		err = errors.Join(err, site.Store.FollowQueueEntry(e))
	}
	return err
}
