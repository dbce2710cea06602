package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const listenInterval = 80 * time.Millisecond

// halt is the cause with which a stop or a ceiling ends a run's context.
type halt struct{ store.Ending }

func (h *halt) Error() string { return h.Reason }

// listen is the one loop through which everything from outside reaches the run.
func (r *Run) listen(ctx context.Context) {
	ticker := time.NewTicker(listenInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			r.noticeTicks()
			// A run that can no longer be seen or stopped must not go on spending.
			if err := errors.Join(r.takeRequests(), r.save()); err != nil {
				r.cancel(err)
			}
		}
	}
}

func (r *Run) takeRequests() error {
	rows, err := r.site.Store.PendingRequests(r.ID())
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := r.take(row); err != nil {
			return err
		}
	}
	return nil
}

// take audits and answers one request, and only then acts on it.
func (r *Run) take(row store.Request) error {
	request, from, refusal, err := r.door.admit(row, time.Now())
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.progress
	var d decision
	if refusal == nil {
		d, refusal = r.decide(request, from, &next)
	}
	row.State = store.Accepted
	kind := Steered
	if refusal != nil {
		next, row.State, kind = r.progress, store.Refused, Rebuffed
		d = decision{action: store.RequestRefused, reply: refusal.Error(), detail: refusal.Error(), said: "Refused a request from " + from.name + ": " + refusal.Error()}
	}
	row.Reply = d.reply
	entry := r.entry(d.action, next.Stage, d.detail)
	entry.Actor, entry.KeyID = from.name, from.keyID
	if settled, err := r.site.Store.SettleRequest(r.person.Key, entry, row, &next); !settled {
		return err
	}
	r.progress = next
	r.log(Event{Kind: kind, Stage: next.Stage, By: from.name, Message: d.said})
	switch {
	case refusal != nil:
	case request.Kind != Stop:
		r.answers <- request
	case d.atOnce:
		r.stopNow()
	}
	return nil
}

// decision is what follows from a genuine request.
type decision struct {
	action store.Action
	detail string // for the audit log
	reply  string // for the sender
	said   string // for the run's log
	atOnce bool
}

func (r *Run) decide(request Request, from sender, next *store.Progress) (decision, error) {
	if request.Kind == Stop {
		return r.decideStop(request, from, next)
	}
	open := next.Checkpoint
	switch {
	case open == nil:
		return decision{}, fmt.Errorf("it is not waiting at a checkpoint; it is in %s", next.Stage)
	case open.Number != request.Checkpoint:
		return decision{}, errors.New("that checkpoint has been answered, and the run now waits at a later one: look at it first")
	}
	next.Checkpoint = nil
	what := "continue to " + string(open.Next)
	if request.Kind == SendBack {
		what = "go back to " + string(open.BackTo)
	}
	d := decision{action: store.CheckpointAnswer, detail: what, reply: "It will " + what + "."}
	if request.Note != "" {
		d.detail += ": " + request.Note
	}
	d.said = from.name + " said to " + d.detail
	return d, nil
}

func (r *Run) decideStop(request Request, from sender, next *store.Progress) (decision, error) {
	task, err := r.site.awaitedTask(r.record, request.AfterTask)
	if err != nil {
		return decision{}, err
	}
	stop := &store.PendingStop{Reason: request.Note, By: from.name, At: time.Now(), Now: request.Now}
	if !task.Done {
		stop.AfterTask = task.ID
	}
	next.Stop = stop
	d := decision{action: store.StopRequested, detail: request.Note}
	d.atOnce = stop.Now || next.Checkpoint != nil && stop.AfterTask == ""
	when := "at the next sound point"
	switch {
	case d.atOnce:
		when, stop.WaitsFor = "now", "its processes to end"
	case stop.AfterTask != "":
		when, stop.WaitsFor = "after task "+task.ID, "task "+task.ID+" to be ticked"
	case next.Stage == stage.Apply:
		stop.WaitsFor = "the next task to be ticked"
	default:
		stop.WaitsFor = "the end of " + string(next.Stage)
	}
	d.detail += " (" + when + ")"
	d.reply = "It is stopping, and waits for " + stop.WaitsFor + "."
	d.said = from.name + " asked to stop " + when + ": " + request.Note
	return d, nil
}

// stopNow needs r.mu held.
func (r *Run) stopNow() {
	stop := r.progress.Stop
	r.cancel(&halt{store.Ending{Outcome: store.Cancelled, Reason: stop.Reason, By: stop.By}})
}

// watchTicks starts noticing ticks other than those given.
func (r *Run) watchTicks(already plan.Tasks) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ticked = map[string]bool{}
	for _, task := range already {
		r.ticked[task.ID] = true
	}
}

func (r *Run) unwatchTicks() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ticked = nil
}

// noticeTicks reports each task as it is first ticked. A tick is a sound point to stop at.
func (r *Run) noticeTicks() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ticked == nil {
		return
	}
	// The agent may be half-way through a write. The stage's own reading at its end is the one that counts.
	change, _ := r.site.Root.Change(r.record.Change)
	if change == nil {
		return
	}
	for _, task := range plan.TasksOf(change).Ticked() {
		if r.ticked[task.ID] {
			continue
		}
		r.ticked[task.ID] = true
		r.log(Event{Kind: TaskDone, Stage: stage.Apply, Task: task.ID, Message: task.ID + " " + task.Text})
		if r.progress.Task == task.ID {
			r.progress.Task = ""
		}
		if stop := r.progress.Stop; stop != nil && (stop.AfterTask == "" || stop.AfterTask == task.ID) {
			r.stopNow()
		}
	}
}

// stopBetweenStages acts on a pending stop, unless the task that it waits for is still ahead. It needs r.mu held.
func (r *Run) stopBetweenStages(next stage.Name) {
	if stop := r.progress.Stop; stop != nil && (stop.AfterTask == "" || next == "" || stage.Apply.Before(next)) {
		r.stopNow()
	}
}
