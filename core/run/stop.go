package run

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// halt is an ending that is no fault: a stop, a ceiling, or work that only a person can take further.
type halt struct{ store.Ending }

func (h *halt) Error() string { return h.Reason }

func (r *Run) decideStop(request Request, from sender, next *store.Progress) (decision, error) {
	if next.Stage == stage.Archive && next.Question() == 0 {
		return decision{}, errors.New("it is already archiving, which is all or nothing and takes a moment")
	}
	task, tasks, err := r.site.awaitedTask(r.record, request.AfterTask)
	if err != nil {
		return decision{}, err
	}
	stop := &store.PendingStop{Reason: request.Note, By: from.name, At: time.Now(), Now: request.Now}
	if !task.Done {
		stop.AfterTask = task.ID
	}
	if pending := next.Stop; pending != nil && (pending.Now || lateness(stop, tasks) > lateness(pending, tasks)) {
		return decision{}, fmt.Errorf("%s has already asked it to stop sooner, and it waits for %s", pending.By, pending.WaitsFor)
	}
	if pending := next.Stop; pending != nil && stop.AfterTask != "" {
		stop.OrAfter = append(slices.Clone(pending.OrAfter), pending.AfterTask)
	}
	next.Stop = stop
	d := decision{action: store.StopRequested, detail: request.Note}
	d.atOnce = stop.Now || next.Ask != nil || next.Question() != 0 && stop.AfterTask == ""
	when := "at the next sound point"
	switch {
	case d.atOnce:
		when, stop.WaitsFor = "now", "its processes to end"
	case stop.AfterTask != "":
		when, stop.WaitsFor = "after task "+task.ID, "task "+task.ID+" to be ticked"
	case next.Stage == stage.Apply && r.hasOpenTask():
		stop.WaitsFor = "the next task to be ticked"
	case next.Stage.Delivers():
		stop.WaitsFor = "its checks or its push to end"
	default:
		stop.WaitsFor = "the end of " + string(next.Stage)
	}
	d.detail += " (" + when + ")"
	d.reply = "It is stopping, and waits for " + stop.WaitsFor + "."
	d.said = from.name + " asked to stop " + when + ": " + request.Note
	return d, nil
}

func (r *Run) hasOpenTask() bool {
	change, _ := r.site.Root.Change(r.record.Change) // a review has none
	return change != nil && len(plan.TasksOf(change).ForAgents().Open()) > 0
}

// lateness orders stops by when they take effect, so that a later request cannot postpone an earlier one.
func lateness(stop *store.PendingStop, tasks plan.Tasks) int {
	if stop.Now {
		return math.MinInt
	}
	return slices.Index(tasks.IDs(), stop.AfterTask)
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
		if stop := r.progress.Stop; stop != nil && (stop.AfterTask == "" || stop.AfterTask == task.ID || slices.Contains(stop.OrAfter, task.ID)) {
			r.stopNow()
		}
	}
}

// stopRatherThanWait acts on a pending stop where an agent has come to a standstill. It needs r.mu held.
func (r *Run) stopRatherThanWait() {
	if stop := r.progress.Stop; stop != nil && stop.AfterTask == "" {
		r.stopNow()
	}
}

// stopBetweenStages acts on a pending stop, unless the task that it waits for is still ahead. It needs r.mu held.
func (r *Run) stopBetweenStages(next stage.Name) {
	if stop := r.progress.Stop; stop != nil && (stop.AfterTask == "" || next == "" || stage.Apply.Before(next)) {
		r.stopNow()
	}
}
