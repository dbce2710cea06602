package deck

import (
	"context"
	"slices"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/store"
)

// WorkFlag is the hidden flag that makes `specdeck queue` the queue's process.
const WorkFlag = "work"

// QueueStatus is the queue, and whether a process works it.
type QueueStatus struct {
	store.Queue
	Worked bool `json:"running"`
	PID    int  `json:"pid,omitempty"`
}

// Stalled reports whether the queue has work and no process, as after a restart.
func (q QueueStatus) Stalled() bool { return !q.Worked && queue.HasWork(q.Queue) }

// Left counts the entries that have not ended.
func (q QueueStatus) Left() (n int) {
	for _, e := range q.Entries {
		if !e.State.Ended() {
			n++
		}
	}
	return n
}

func (q QueueStatus) byChange() map[string]store.QueueEntry {
	entries := map[string]store.QueueEntry{}
	for _, e := range q.Entries {
		entries[e.Change] = e
	}
	return entries
}

// unended is nil unless an entry is still to come or under way.
func unended(e store.QueueEntry) *store.QueueEntry {
	if e.State == "" || e.State.Ended() {
		return nil
	}
	return &e
}

func (q QueueStatus) goesOn() bool { return q.Worked && q.PausedBy == "" }

// willGoOnWith reports whether an entry needs nobody's help to be worked on.
func (q QueueStatus) willGoOnWith(e store.QueueEntry) bool {
	return q.goesOn() && (e.State == store.Queued || e.State.HasRun())
}

// Queue reads it.
func (d *Deck) Queue() (q QueueStatus, err error) {
	if q.Worked, q.PID, err = d.Store.QueueWorker(); err == nil {
		q.Queue, err = d.Store.Queue()
	}
	if err == nil && !q.Worked {
		_, err = queue.FollowRuns(d.Site, q.Entries)
	}
	for i, e := range q.Entries {
		if !q.goesOn() && !e.State.Ended() && !e.State.HasRun() {
			q.Entries[i].Reason = q.whileHalted(e)
		}
	}
	return q, err
}

// whileHalted is the reason of an entry that nobody has looked at for a while.
func (q QueueStatus) whileHalted(e store.QueueEntry) string {
	reason := "it waits for the queue to be resumed"
	if q.PausedBy != "" {
		reason = "the queue is paused"
	}
	if e.State == store.Blocked {
		reason += ". Last known: " + e.Reason
	}
	return reason
}

func (d *Deck) steerQueue(act func(queue.Clerk) error) error {
	desk, err := d.desk("change the queue")
	if err == nil {
		err = queue.CatchUp(d.Site)
	}
	if err != nil {
		return err
	}
	return act(queue.Clerk(desk))
}

// feedQueue is steerQueue for an act that asks for work to be done, and so for a process to do it.
func (d *Deck) feedQueue(act func(queue.Clerk) error) error {
	if err := d.steerQueue(act); err != nil {
		return err
	}
	return d.ReviveQueue()
}

// Enqueue adds changes, and returns what each would do if it started now.
func (d *Deck) Enqueue(changes []string, wish store.Wish) (preflights []*run.Preflight, err error) {
	err = d.feedQueue(func(c queue.Clerk) (err error) {
		preflights, err = c.Add(changes, wish)
		return err
	})
	return preflights, err
}

// Requeue adds a change again, with the wish that it had.
func (d *Deck) Requeue(change string) (string, error) {
	err := d.feedQueue(func(c queue.Clerk) error { return c.AddAgain(change) })
	if q, _ := d.Store.Queue(); q.PausedBy != "" {
		return change + " is in the queue again, which is paused.", err
	}
	return change + " is in the queue again.", err
}

// Dequeue takes a change out.
func (d *Deck) Dequeue(change string) (string, error) {
	return change + " is out of the queue. A run that it has goes on.", d.steerQueue(func(c queue.Clerk) error { return c.Remove(change) })
}

// PauseQueue pauses it, or lets it go on.
func (d *Deck) PauseQueue(paused bool) (string, error) {
	act := func(c queue.Clerk) error { return c.Pause(paused) }
	if paused {
		return "The queue is paused. Runs that have started go on.", d.steerQueue(act)
	}
	return "The queue goes on.", d.feedQueue(act)
}

// ClearQueue drops the entries that have ended.
func (d *Deck) ClearQueue() (string, error) {
	return "The entries that had ended are cleared.", d.steerQueue(func(queue.Clerk) error { return d.Store.DropEnded() })
}

// ReviveQueue starts the queue's process, if there is work for one. A second one ends by itself.
func (d *Deck) ReviveQueue() error {
	q, err := d.Store.Queue()
	if err != nil || !queue.HasWork(q) || refuseInsideRun("") != nil {
		return err
	}
	_, err = d.spawn("queue", "--"+WorkFlag)
	return err
}

// WorkQueue is the queue's process.
func (d *Deck) WorkQueue(ctx context.Context, settledIn func()) error {
	if err := refuseInsideRun("work the queue"); err != nil {
		return err
	}
	worker := queue.Worker{Site: d.Site, Launch: func(choice run.Choice, fingerprint string) (string, error) {
		return d.StartDetached(choice, fingerprint, store.FromQueue)
	}}
	return worker.Work(ctx, settledIn)
}

// QueueOutlook is what the queue would do with some of the changes that it can take.
type QueueOutlook struct {
	Preflights  []*run.Preflight
	Total       int // of those that it can take
	MaxParallel int
	Queue       QueueStatus // as it is before they are added
}

// QueueOutlook works that out for those on one page, as each takes git several calls.
func (c *Cockpit) QueueOutlook(wish store.Wish, page Paging) (o QueueOutlook, err error) {
	board, err := c.BoardOn("")
	if err != nil {
		return o, err
	}
	project, err := harness.LoadProject(c.Root)
	if err != nil {
		return o, err
	}
	changes := board.Queueable(wish.Land)
	o.Total, o.MaxParallel, o.Queue = len(changes), project.MaxParallel, board.Queue
	o.Preflights, err = queue.Preview(c.Site, OnPage(changes, page), wish)
	return o, err
}

// Commands lists, once each, what the runs start or push beside their agents.
func (o QueueOutlook) Commands() []string { return o.gather((*run.Preflight).Commands) }

// Warnings lists each once. One that only some changes have is given with their names.
func (o QueueOutlook) Warnings() []string {
	warnings := o.gather(func(p *run.Preflight) []string { return p.Warnings })
	for i, warning := range warnings {
		var names []string
		for _, p := range o.Preflights {
			if slices.Contains(p.Warnings, warning) {
				names = append(names, p.Change)
			}
		}
		if len(names) < len(o.Preflights) {
			warnings[i] = "for " + phrase.List(names, "and") + ": " + warning
		}
	}
	switch q := o.Queue; {
	case q.PausedBy != "":
		warnings = append(warnings, q.PausedBy+" has paused the queue, so none starts before `specdeck queue resume`")
	case q.Stalled():
		warnings = append(warnings, "this also resumes the queue, whose process ended with "+phrase.Count(q.Left(), "change")+" left")
	}
	return warnings
}

func (o QueueOutlook) gather(of func(*run.Preflight) []string) (all []string) {
	for _, p := range o.Preflights {
		for _, item := range of(p) {
			if !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}
