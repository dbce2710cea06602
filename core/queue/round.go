package queue

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// round is one look at every entry.
type round struct {
	*Worker
	store.Queue
	live     []store.Run
	working  []string // the changes of the runs that hold a place
	blockers map[string][]string
	lookout  *worktree.Lookout
}

func (r *round) play() (err error) {
	before := slices.Clone(r.Entries)
	for i := range r.Entries {
		if e := &r.Entries[i]; e.State.HasRun() {
			follow(r.Site.Store, e)
		}
	}
	for i := range r.Entries {
		if e := &r.Entries[i]; e.State == store.Queued || e.State == store.Blocked {
			if err := r.consider(e); err != nil {
				e.Become(store.GivenUp, err.Error())
				e.RunID = ""
			}
		}
	}
	var moving, resting []store.QueueEntry
	for i, e := range r.Entries {
		if r.blockers[e.Change] != nil && r.comes(e.Change, nil) {
			e.State = store.Queued
		} else if r.circles(e.Change, nil) {
			e.Reason += ". Their blocked_by entries lead in a circle: remove one"
		}
		switch {
		case e == before[i]:
		case e.State == store.Queued || e.State == store.Started:
			moving = append(moving, e)
		default:
			resting = append(resting, e)
		}
	}
	// In this order, the queue never looks settled in between.
	for _, e := range append(moving, resting...) {
		err = errors.Join(err, r.Site.Store.UpdateQueueEntry(e))
	}
	for _, e := range resting {
		was, _ := store.Queue{Entries: before}.Find(e.Change)
		if (r.givesUp(e) || e.Cause == store.LeftBranch && was.Cause != e.Cause) && err == nil {
			r.telling.Go(func() { r.Site.TellOfRefusal(e.Change, e.Reason) })
		}
	}
	return err
}

// givesUp reports whether the queue itself has ended an entry. A run that failed has told of that.
func (r *round) givesUp(e store.QueueEntry) bool {
	if e.State != store.GivenUp || e.Refused() {
		return e.Refused()
	}
	last, err := r.Site.Store.FindRun(e.RunID)
	return err != nil || last.Ending.Outcome == store.Interrupted
}

// comes reports whether all that a change waits for will land with nobody's help.
func (r *round) comes(change string, through []string) bool {
	return !slices.Contains(through, change) && !slices.ContainsFunc(r.blockers[change], func(id string) bool {
		e, _ := r.Find(id)
		if r.blockers[id] != nil {
			return !e.Land || !r.comes(id, append(through, change))
		}
		return e.State != store.Started && (!e.Land || e.State != store.Queued)
	})
}

func (r *round) circles(change string, through []string) bool {
	return slices.Contains(through, change) || slices.ContainsFunc(r.blockers[change], func(id string) bool { return r.circles(id, append(through, change)) })
}

func (r *round) handedOver(e store.QueueEntry) bool {
	last, err := r.Site.Store.FindRun(e.Change)
	return err == nil && run.EndsWithAnswer(last.Ending)
}

// consider starts an entry, or says why it waits. An error is why it never can.
func (r *round) consider(e *store.QueueEntry) error {
	if i := slices.IndexFunc(r.live, func(one store.Run) bool { return one.Change == e.Change }); i >= 0 {
		if e.Become(store.Queued, "run "+r.live[i].ID+" is working on it"); r.live[i].Progress.NeedsPerson() {
			e.State = store.Blocked
		}
		if r.live[i].Origin == store.FromQueue {
			e.RunID = r.live[i].ID // a worker that was killed had it under way as this one read the queue
			follow(r.Site.Store, e)
		}
		return nil
	}
	if r.PausedBy != "" {
		return nil
	}
	switch dir := locate(r.Site, e.Checkout); dir {
	case "":
		return fmt.Errorf("the checkout that it was queued in is gone, or has lost its workspace: run %s in the one that you mean", phrase.Command("specdeck queue %s", e.Change))
	case r.Site.Checkout.Dir:
	default:
		e.Become(store.Queued, "it waits for the entries from "+r.Site.Checkout.Dir)
		return nil
	}
	if r.leftItsBranch(*e) {
		e.Become(store.Blocked, "it was queued on "+e.From+", and what is checked out now has other documents for it: switch back, or queue it again")
		e.Cause = store.LeftBranch
		return nil
	}
	return r.start(e)
}

// obstacle reports whether an entry waits for a blocker, a rival or a place, or has nothing left to do, and sets its reason.
func (r *round) obstacle(e *store.QueueEntry) (bool, error) {
	own, err := r.footprint(e.Change, e.Base)
	if errors.Is(err, plan.ErrFiled) && !r.rejected(e.Change) {
		e.Become(store.Done, err.Error())
		return true, nil
	}
	if err != nil {
		return false, err
	}
	if len(own.Blockers) > 0 {
		e.Become(store.Blocked, r.describeBlockers(own.Blockers))
		r.blockers[e.Change] = own.Blockers
		return true, nil
	}
	for _, rival := range r.Entries {
		// Once the rival has landed, this change's review sees what its delta must now build on.
		if name := rival.Change; rival.Land && rival.State == store.Started && !r.awaitsChange(name) {
			theirs, _ := r.footprint(name, "") // one that cannot be read collides with nothing
			if collisions := own.Collisions(plan.Footprint{Touches: theirs.Touches}); len(collisions) > 0 {
				e.Become(store.Queued, fmt.Sprintf("it waits for the run of %s, as %s", name, collisions[0]))
				return true, nil
			}
		}
	}
	shared, err := harness.LoadGlobal(r.Site.Root)
	_, _, configErr := r.Site.Agents()
	switch project, err := shared.Project, cmp.Or(err, configErr); {
	case err != nil: // a file that all entries need may be half-way through an edit
		e.Become(store.Blocked, err.Error())
	case len(r.working) >= project.MaxParallel:
		e.Become(store.Queued, fmt.Sprintf("it waits for a place, as maxParallel is %d", project.MaxParallel))
	default:
		return false, nil
	}
	return true, nil
}

// awaitsChange reports whether a change's run waits at a step, perhaps for the very change that would wait for it.
func (r *round) awaitsChange(name string) bool {
	return slices.ContainsFunc(r.live, func(one store.Run) bool {
		return one.Change == name && one.Progress.Await != nil && !one.Progress.Stage.Delivers()
	})
}

func (r *round) rejected(change string) bool {
	waits, _ := r.Site.Grove().Lookout().WaitsHere([]string{change}) // the archive has just been read
	return len(waits.Rejected) > 0
}

// footprint leaves out the files, and takes the blockers from base unless that is empty.
func (r *round) footprint(name, base string) (f plan.Footprint, err error) {
	site, change, err := r.Site.Read(name)
	if err != nil {
		return f, err
	}
	deltas, _ := site.Root.Deltas(change)
	if f.Name, f.Touches = name, plan.TouchesOf(deltas); base == "" {
		return f, nil
	}
	if site.Tree != nil {
		base = site.Tree.Base
	}
	waits, err := r.lookout.Waits(change.Meta.BlockedBy, base)
	f.Blockers = waits.Blockers
	return f, err
}

func (r *round) describeBlockers(ids []string) string {
	var notes []string
	for _, id := range ids {
		switch e, queued := r.Find(id); {
		case !queued:
			notes = append(notes, id+" is not in the queue")
		case e.State == store.GivenUp:
			notes = append(notes, id+" did not get through")
		case e.State == store.Done:
			notes = append(notes, "landing "+id+" is up to you")
		}
	}
	return strings.TrimSuffix("it waits for "+phrase.List(ids, "and")+" to land: "+phrase.List(notes, "and"), ": ")
}
