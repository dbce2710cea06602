package deck

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"specdeck/core/phrase"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/store"
)

// The hidden flags that make `specdeck queue` the queue's process, and name the one that it takes over from.
const (
	WorkFlag    = "work"
	RelieveFlag = "relieve"
)

// QueueStatus is the queue, and whether a process works it.
type QueueStatus struct {
	store.Queue
	Worked bool `json:"running"`
	PID    int  `json:"pid,omitempty"`
}

// keysRenewed is said where the queue's process makes way for one with the caller's keys.
const keysRenewed = "this replaces the queue's process, which has other provider keys: all that is left in the queue starts with yours"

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
	leftOpen := func(e store.QueueEntry) bool { return e.State == store.Done && e.Worktree == store.TreeOpen }
	var records []store.Worktree
	if err == nil && slices.ContainsFunc(q.Entries, leftOpen) {
		records, err = d.Store.Worktrees()
	}
	for i, e := range q.Entries {
		if !q.goesOn() && !e.State.Ended() && !e.State.HasRun() {
			q.Entries[i].Reason = q.whileHalted(e)
		}
		if leftOpen(e) {
			q.Entries[i].Reason = cmp.Or(d.sinceByHand(e.Change, records), e.Reason)
		} else if e.State == store.Done {
			q.Entries[i].Reason = cmp.Or(sinceSettled[e.Worktree], e.Reason)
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
// Its remark goes after what the act itself has to say.
func (d *Deck) feedQueue(act func(queue.Clerk) error) (remark string, err error) {
	worked, pid, err := d.Store.QueueWorker()
	relieves := worked && queue.HasOtherKeys(d.Site)
	if err == nil {
		err = d.steerQueue(act)
	}
	switch {
	case err != nil:
		return "", err
	case relieves:
		return " " + phrase.Sentence(keysRenewed), d.startQueue("--"+RelieveFlag, strconv.Itoa(pid))
	}
	return "", d.ReviveQueue()
}

// Enqueue adds changes, and returns what each would do if it started now.
func (d *Deck) Enqueue(changes []string, wish store.Wish, shown queue.Shown) (preflights []*run.Preflight, err error) {
	_, err = d.feedQueue(func(c queue.Clerk) (err error) { // the outlook has the remark
		preflights, err = c.Add(changes, wish, shown)
		return err
	})
	return preflights, err
}

// Requeue adds a change again, with the wish that it had.
func (d *Deck) Requeue(change string) (string, error) {
	remark, err := d.feedQueue(func(c queue.Clerk) error { return c.AddAgain(change) })
	if q, _ := d.Store.Queue(); q.PausedBy != "" {
		return change + " is in the queue again, which is paused." + remark, err
	}
	return change + " is in the queue again." + remark, err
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
	remark, err := d.feedQueue(act)
	return "The queue goes on." + remark, err
}

// QueueAfresh is Queue for one who will wait for it. What has just been done by hand may have freed an entry.
func (d *Deck) QueueAfresh() (QueueStatus, error) {
	q, err := d.Queue()
	if err != nil || !q.goesOn() || refuseInsideRun("") != nil {
		return q, err
	}
	if err := d.Store.StirQueue(); err != nil {
		return q, err
	}
	return d.Queue()
}

// ClearQueue drops the entries that have ended.
func (d *Deck) ClearQueue() (string, error) {
	return "The entries that had ended are cleared.", d.steerQueue(func(queue.Clerk) error { return d.Store.DropEnded() })
}

// ReviveQueue starts the queue's process, if there is work for one. A second one ends by itself.
func (d *Deck) ReviveQueue() error { return d.startQueue() }

func (d *Deck) startQueue(flags ...string) error {
	q, err := d.Store.Queue()
	if err != nil || !queue.HasWork(q) || refuseInsideRun("") != nil {
		return err
	}
	_, err = d.spawn(queue.Workdir(d.Site, q), "queue", append(flags, "--"+WorkFlag)...)
	return err
}

// WorkQueue is the queue's process.
func (d *Deck) WorkQueue(ctx context.Context, relieves int, settledIn func()) error {
	if err := refuseInsideRun("work the queue"); err != nil {
		return err
	}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	worker := queue.Worker{Site: d.Site, HandOver: d.ReviveQueue, Relieves: relieves, Launch: func(choice run.Choice, fingerprint string) (string, error) {
		id, err := d.StartDetached(choice, fingerprint, store.FromQueue)
		if errors.Is(err, errOutlived) {
			leave()
		}
		return id, err
	}}
	return worker.Work(ctx, settledIn)
}
