package history

import (
	"cmp"
	"slices"
	"time"

	"specdeck/core/store"
	"specdeck/core/usage"
)

// Moment is one entry on a change's line. One of its pointers is set.
type Moment struct {
	Date          // zero for what is not committed
	Step    *Step // a revision
	Turn    *Turn // Proposed or Filed, where only the change's files tell of it
	Entry   *store.Entry
	Attempt *store.Attempt // a stage
	Ended   *store.Run     // its ending
	RunID   string
	Usage   *usage.Usage // set where an agent worked
}

// RunRecord is a run with its attempts.
type RunRecord struct {
	store.Run
	Attempts []store.Attempt
}

// told lists the audit entries that belong on the line. Stages and endings come from the runs themselves, with their usage.
func told() []store.Action {
	return []store.Action{
		store.ChangeCreated, store.RunStarted, store.CheckpointReached, store.CheckpointAnswer, store.StopRequested, store.LimitReached,
		store.QuestionAsked, store.QuestionAnswered, store.GuardCaught, store.HoldDecided, store.TaskClosed, store.TasksReopened, store.RolledBack,
		store.ChangeReopened, store.PullOpened, store.PullMerge, store.ChangeLanded, store.WorkbenchEntry,
	}
}

// Weave puts a change's steps, and the runs and audit entries that are its own, on one line, oldest first.
func (l *Life) Weave(steps []Step, runs []RunRecord, entries []store.Entry) []Moment {
	recorded := l.recorded(runs, entries)
	var line []Moment
	if l.Proposed.DayOnly {
		line = append(line, Moment{Date: l.Proposed, Turn: new(Proposed)})
	}
	filed := []Moment{{Date: l.Closed, Turn: new(Filed)}}
	if !l.Closed.DayOnly || slices.ContainsFunc(steps, func(s Step) bool { return s.Turn == Filed && !s.Committed() }) {
		filed = nil
	}
	// Steps keep git's order, whatever their clocks said.
	for i, step := range steps {
		at := step.At
		if i > 0 { // a commit's time is rounded down, and all but the first usually follow what was recorded in their second
			at = at.Add(time.Second)
		}
		for len(recorded) > 0 && (!step.Committed() || recorded[0].At.Before(at)) {
			line, recorded = append(line, recorded[0]), recorded[1:]
		}
		if step.Folder.Archived() {
			line, filed = append(line, filed...), nil
		}
		line = append(line, Moment{Date: Date{At: step.At, By: step.Author}, Step: &steps[i]})
	}
	return slices.Concat(line, recorded, filed)
}

func (l *Life) recorded(runs []RunRecord, entries []store.Entry) []Moment {
	own, imported := map[string]bool{}, map[int64]*usage.Usage{}
	for _, spend := range l.Spends {
		imported[spend.Entry] = &spend.Usage
	}
	var stages, audited, endings []Moment
	for i, r := range runs {
		own[r.ID] = true
		for j, a := range r.Attempts {
			if a.Result != store.SentBack { // the checkpoint's answer says so
				stages = append(stages, Moment{Date: Date{At: cmp.Or(a.EndedAt, a.StartedAt), By: a.Agent}, Attempt: &r.Attempts[j], RunID: r.ID, Usage: usedBy(a)})
			}
		}
		if !r.Live() {
			endings = append(endings, Moment{Date: Date{At: r.Ending.At, By: r.Ending.By}, Ended: &runs[i].Run, RunID: r.ID, Usage: usedBy(r.Attempts...)})
		}
	}
	for i, e := range slices.Backward(entries) {
		if slices.Contains(told(), e.Action) && (own[e.RunID] || e.RunID == "" && l.Owns(e.Change, e.At)) {
			audited = append(audited, Moment{Date: Date{At: e.At, By: e.Actor}, Entry: &entries[i], RunID: e.RunID, Usage: imported[e.Seq]})
		}
	}
	all := slices.Concat(stages, audited, endings)
	slices.SortStableFunc(all, func(a, b Moment) int { return a.At.Compare(b.At) })
	return all
}

func usedBy(attempts ...store.Attempt) *usage.Usage {
	if !slices.ContainsFunc(attempts, func(a store.Attempt) bool { return a.Agent != "" }) {
		return nil
	}
	return new(store.TotalUsage(attempts))
}
