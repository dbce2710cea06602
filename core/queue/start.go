package queue

import (
	"cmp"
	"maps"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// start is consider for an entry that no run, pause or other branch holds up.
func (r *round) start(e *store.QueueEntry) error {
	choice := choiceFor(e.Change, e.Wish)
	if own, _ := r.Site.Of(e.Change); own.Tree != nil && !e.BaseNamed { // the preflight meets any error again
		choice.Base = ""
	}
	if e.Cause == store.HandedOver { // that comes before any wait for a place
		if p, err := r.Site.Preflight(choice); err == nil && (p.InInbox || p.Unsettled) && p.Entry != stage.Land {
			handOver(e) // resuming, or queueing it again, has made it queued
			return nil
		}
	}
	if wait, err := r.obstacle(e); wait || err != nil {
		return err
	}
	p, err := r.Site.Preflight(choice)
	switch {
	case err != nil:
		return err
	case p.Entry == stage.Land && !e.Land:
		e.Become(store.Done, "its chain was already done on its branch")
		return nil
	case p.InInbox:
		handOver(e)
		return nil
	case !p.CanStart && r.handedOver(*e) && len(p.UsedUp()) == 0: // the person may still be at it
		e.Become(store.Blocked, p.Refusal().Error())
		return nil
	case !p.CanStart:
		return p.Refusal()
	}
	if lost := r.lostSafeguards(*e, p); lost != "" {
		e.Become(store.GivenUp, "it was queued with "+lost+": put that back, or queue it again to go without")
		e.Cause, e.RunID = store.SafeguardsLost, ""
		return nil
	}
	// Starting takes a while, in which the entry may have been taken out or stopped, or the queue paused.
	if now, err := r.Site.Store.Queue(); err != nil || now.PausedBy != "" || !now.Holds(e.Change) {
		return err
	}
	e.Starts++
	if e.RunID, err = r.Launch(choice, p.Fingerprint()); err != nil && e.Starts < mostStarts { // a setting may have been saved just then
		e.Become(store.Queued, err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	e.Become(store.Started, store.AtWork)
	r.working = append(r.working, e.Change)
	return r.Site.Store.UpdateQueueEntry(*e)
}

// leftItsBranch reports whether a new worktree would take its documents from another branch than the one that was meant.
func (r *round) leftItsBranch(e store.QueueEntry) bool {
	checkout := r.Site.Checkout
	if e.From == "" || checkout.BranchOrCommit() == e.From {
		return false
	}
	// A branch that is gone has no say, and documents that it had not committed came along with the switch.
	meant, _ := checkout.BlobsIn(cmp.Or(checkout.Tip(e.From), e.From), openspec.ChangeDir(e.Change))
	here, _ := checkout.BlobsIn("HEAD", openspec.ChangeDir(e.Change))
	if len(meant) == 0 || maps.Equal(meant, here) {
		return false
	}
	own, _ := r.Site.Of(e.Change)
	return own.Tree == nil
}

// lostSafeguards names those that are gone, as after a stash. Another value is an edit, unless another branch has brought it.
func (r *round) lostSafeguards(e store.QueueEntry, p *run.Preflight) string {
	shown := run.Safeguards(e.Safeguards)
	gone, changed := shown.Against(p.Safeguards())
	if r.Site.Checkout.BranchOrCommit() != e.From {
		gone = append(gone, changed...)
	}
	if len(gone) > 0 {
		return phrase.List(gone, "and") + ", which your checkout no longer has as it was"
	}
	return p.Blinded(shown)
}
