// Package queue starts many changes in their order, each in a worktree, as places and blockers allow.
package queue

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Clerk keeps the queue in one person's name.
type Clerk struct {
	Site   run.Site
	Person run.Person
}

func (c Clerk) entry(action store.Action, change, detail string) store.Entry {
	return store.Entry{Action: action, Actor: c.Person.Name, KeyID: c.Person.Key.ID(), Change: change, Detail: detail}
}

// choiceFor is the start that an entry asks for.
func choiceFor(change string, wish store.Wish) run.Choice {
	return run.Choice{Change: change, Pause: run.Pause(wish.Pause), Agent: wish.Agent, Model: wish.Model, Land: wish.Land, Base: wish.Base, Worktree: true, Queued: true}
}

// Preview returns the preflight that each change would have if it started now.
func Preview(site run.Site, changes []string, wish store.Wish) ([]*run.Preflight, error) {
	if err := site.Grove().Unfit(); err != nil {
		return nil, err
	}
	if err := checkAgent(site, wish.Agent); err != nil {
		return nil, err
	}
	var choices []run.Choice
	for _, name := range changes {
		choices = append(choices, choiceFor(name, wish))
	}
	all, err := site.Preflights(choices)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(p *run.Preflight) (again bool) {
		again, seen[p.Change] = seen[p.Change], true
		return again
	}), nil
}

func checkAgent(site run.Site, id string) error {
	if id == "" {
		return nil
	}
	if agents, _, err := site.Agents(); err == nil { // each preflight reports a broken config
		if _, err := agents.Find(id); err != nil {
			return fault.New(fault.Invalid, "%w", err)
		}
	}
	return nil
}

// CheckBase refuses a wish that comes to no local branch.
func CheckBase(site run.Site, wish store.Wish) error {
	if site.Checkout.Tip(cmp.Or(wish.Base, wish.From, site.Checkout.BranchOrCommit())) == "" {
		return fault.New(fault.Declined, "the queue needs a local branch to start from and land on: check one out, or name one with --base")
	}
	return nil
}

// Add puts changes at the end of the queue, all or none. Unless the wish names a base, it is that of a
// change's worktree, or else the branch that is checked out now.
// It refuses unless each has one of the preflights that the person was shown.
func (c Clerk) Add(changes []string, wish store.Wish, shown Shown) ([]*run.Preflight, error) {
	if wish.From = cmp.Or(wish.From, c.Site.Checkout.BranchOrCommit()); len(changes) == 0 {
		return nil, fault.New(fault.Refused, "no change is ready to start: `specdeck ready` says why")
	}
	preflights, err := Preview(c.Site, changes, wish)
	if err != nil {
		return nil, err
	}
	if err := CheckBase(c.Site, wish); err != nil {
		return nil, err
	}
	here, err := queuerAt(c.Site)
	if err != nil {
		return nil, err
	}
	var entries []store.QueueEntry
	for _, p := range preflights {
		if !shown(p) {
			return nil, fault.New(fault.Declined, "what the queue would do with %s has changed since it was shown: look again, then start", p.Change)
		}
		e := store.QueueEntry{Change: p.Change, Wish: wish, BaseNamed: wish.Base != "", Checkout: here, Safeguards: string(p.Safeguards())}
		if !e.BaseNamed && p.Worktree != nil {
			e.Base = p.Worktree.Base
		}
		e.Base = cmp.Or(e.Base, e.From)
		entries = append(entries, e)
	}
	return preflights, c.enqueue(entries, preflights)
}

// AddAgain is Add for an entry that did not get through, on the terms that it had.
func (c Clerk) AddAgain(change string) error {
	q, err := c.Site.Store.Queue()
	if err != nil {
		return err
	}
	e, _ := q.Find(change)
	if e.State != store.GivenUp {
		return fault.New(fault.NotFound, "the queue has no failed entry for %s any more: `specdeck queue list` shows what it has", change)
	}
	own, _ := c.Site.Of(change) // the preflight meets any error again
	if own.Tree != nil {
		e.Base = own.Tree.Base
	}
	preflights, err := Preview(c.Site, []string{change}, e.Wish)
	if err != nil {
		return err
	}
	if len(preflights[0].UsedUp()) > 0 {
		return preflights[0].Refusal()
	}
	if p := preflights[0]; own.Tree != nil && len(p.Doubts) > 0 && p.CanStart { // this shows no preflight
		return fault.New(fault.Declined, "nothing was queued, as %s: look at that, then go on with `%s`", strings.Join(p.Doubts, "; "), run.DeliveryCommand(own.Tree.Worktree))
	}
	if locate(c.Site, e.Checkout) == "" {
		if e.Checkout, err = queuerAt(c.Site); err != nil {
			return err
		}
	}
	if e.Cause == store.SafeguardsLost { // the person has been told what is lost
		e.Safeguards = string(preflights[0].Safeguards())
	}
	return c.enqueue([]store.QueueEntry{e}, preflights)
}

// enqueue takes a preflight for each entry.
func (c Clerk) enqueue(entries []store.QueueEntry, preflights []*run.Preflight) error {
	turn, err := c.Site.Store.AwaitEnqueuing()
	if err != nil {
		return err
	}
	defer turn.Release()
	q, err := c.Site.Store.Queue()
	if err != nil {
		return err
	}
	var audit []store.Entry
	busyAt := workplace(c.Site, q)
	// Its one process starts every run with one person's key, agents and logins.
	if i := slices.IndexFunc(q.Entries, c.isAnothers); i >= 0 {
		return fault.New(fault.Refused, "nothing was queued, as the queue works for one person at a time, and %s is there under another key: wait for that, or take it out with %s",
			q.Entries[i].Change, phrase.Command("specdeck queue remove %s", q.Entries[i].Change))
	}
	for i, e := range entries {
		if there, _ := q.Find(e.Change); there.State.HasRun() {
			return fault.New(fault.Refused, "nothing was queued, as the queue is already running %s: leave that out, or stop its run first", e.Change)
		}
		if busyAt != "" && busyAt != locate(c.Site, e.Checkout) {
			return fault.New(fault.Refused, "nothing was queued, as the queue works for one checkout at a time, and has entries from %s: wait for those, or remove them", busyAt)
		}
		detail := fmt.Sprintf("from %s, to %s", e.Base, preflights[i].Pause.Describe())
		if e.Land {
			detail += ", and to land"
		}
		audit = append(audit, c.entry(store.ChangeQueued, e.Change, detail))
		entries[i].KeyID = c.Person.Key.ID()
		entries[i].Become(store.Queued, "it has just been added")
	}
	if err := c.Site.Store.NoteQueueKeys(keysDigest(c.Site)); err != nil {
		return err
	}
	return c.Site.Store.Enqueue(c.Person.Key, audit, entries)
}

func (c Clerk) isAnothers(e store.QueueEntry) bool {
	return !e.State.Ended() && e.KeyID != "" && e.KeyID != c.Person.Key.ID()
}

// Remove takes a change out. Its run, if it has one, goes on.
func (c Clerk) Remove(change string) error {
	return c.Site.Store.Dequeue(c.Person.Key, c.entry(store.ChangeDequeued, change, "taken out of the queue"))
}

// Pause keeps the queue from starting any run, or lets it go on.
func (c Clerk) Pause(paused bool) error {
	entry := c.entry(store.QueueResumed, "", "the queue goes on")
	if paused {
		entry = c.entry(store.QueuePaused, "", "the queue starts no run")
	} else if err := c.Site.Store.NoteQueueKeys(keysDigest(c.Site)); err != nil {
		return err
	}
	return c.Site.Store.PauseQueue(c.Person.Key, entry, paused)
}

// HasWork reports whether a worker has anything to do.
func HasWork(q store.Queue) bool {
	return slices.ContainsFunc(q.Entries, func(e store.QueueEntry) bool {
		return e.State.HasRun() || !e.State.Ended() && q.PausedBy == ""
	})
}

// OldFailures names the changes whose entries had failed before others were added, and which are not among those.
func OldFailures(before store.Queue, added []*run.Preflight) (changes []string) {
	for _, e := range before.Entries {
		if e.State == store.GivenUp && !slices.ContainsFunc(added, func(p *run.Preflight) bool { return p.Change == e.Change }) {
			changes = append(changes, e.Change)
		}
	}
	return changes
}

// Recall adds to a queue the entries of an earlier reading that have left it since, so that clearing one hides no failure.
func Recall(site run.Site, earlier, now store.Queue) store.Queue {
	for _, e := range earlier.Entries {
		if _, there := now.Find(e.Change); there {
			continue
		}
		if e.State.HasRun() {
			follow(site.Store, &e)
		}
		if !e.State.Ended() {
			e.Become(store.GivenUp, "it was taken out of the queue")
		}
		now.Entries = append(now.Entries, e)
	}
	return now
}

// Through reports whether every entry is done, but for those of some changes.
func Through(q store.Queue, excused []string) bool {
	return !slices.ContainsFunc(q.Entries, func(e store.QueueEntry) bool { return e.State != store.Done && !slices.Contains(excused, e.Change) })
}

// Settled reports whether nothing more will happen without a person.
func Settled(q store.Queue) bool {
	return !slices.ContainsFunc(q.Entries, func(e store.QueueEntry) bool {
		return e.State == store.Queued && q.PausedBy == "" || e.State == store.Started
	})
}
