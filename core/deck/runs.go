package deck

import (
	"cmp"
	"slices"
	"time"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// RunInfo is a run with whose it is and what it has done.
type RunInfo struct {
	store.Run
	Owner    Owner
	Attempts []store.Attempt
	Usage    usage.Usage
	Comments int          // not sent yet
	Review   *store.Scope // set where it has no change

	LastRollback *store.Rollback
}

// Runs lists runs as they truly stand, newest first.
func (d *Deck) Runs(filter store.RunFilter) ([]RunInfo, error) {
	if _, err := d.LiveRuns(); err != nil {
		return nil, err
	}
	return d.listRuns(filter)
}

// Runs looks for deaths only once for the same news.
func (c *Cockpit) Runs(filter store.RunFilter) ([]RunInfo, error) {
	if _, err := c.liveRuns(); err != nil {
		return nil, err
	}
	return c.listRuns(filter)
}

func (d *Deck) listRuns(filter store.RunFilter) ([]RunInfo, error) {
	runs, err := d.Store.Runs(filter)
	if err != nil {
		return nil, err
	}
	return d.describeNow(runs...)
}

// Status lists the live runs, and then those that ended in the last day, or all that ever did.
func (d *Deck) Status(all bool) ([]RunInfo, error) {
	var filter store.RunFilter
	if !all {
		filter.LiveOrEndedAfter = time.Now().Add(-24 * time.Hour)
	}
	runs, err := d.Runs(filter)
	live := slices.DeleteFunc(slices.Clone(runs), func(r RunInfo) bool { return !r.Live() })
	return append(live, slices.DeleteFunc(runs, RunInfo.Live)...), err
}

// RunDetail is one run, with its change's tasks while that change is active.
type RunDetail struct {
	RunInfo
	Active, Landable bool
	Route            store.Route // of its branch
	Tasks            plan.Tasks
}

// RunDetail finds a run by its id, the start of its id, or its change.
func (d *Deck) RunDetail(ref string) (RunDetail, error) {
	r, err := d.Find(ref)
	if err != nil {
		return RunDetail{}, err
	}
	return d.detail(r, d.Read)
}

// RunDetail does not ask git again where the change lives at each word that the run says.
func (c *Cockpit) RunDetail(ref string) (RunDetail, error) {
	if _, err := c.liveRuns(); err != nil {
		return RunDetail{}, err
	}
	r, err := c.Store.FindRun(ref)
	if err != nil {
		return RunDetail{}, err
	}
	return c.detail(r, func(name string) (run.Site, *openspec.Change, error) {
		sources, err := c.sources()
		if from, active := sources[name]; active {
			return from.site, from.Change.Change, nil
		} else if err == nil {
			return c.Site, nil, fault.New(fault.NotFound, "%w %q", openspec.ErrNoChange, name)
		}
		return c.Read(name)
	})
}

func (d *Deck) detail(r store.Run, read func(change string) (run.Site, *openspec.Change, error)) (RunDetail, error) {
	infos, err := d.describeNow(r)
	if err != nil {
		return RunDetail{}, err
	}
	detail := RunDetail{RunInfo: infos[0]}
	site, change, err := read(r.Change)
	if fault.KindOf(err) == fault.NotFound {
		return detail, nil
	}
	if t := site.Tree; t != nil {
		filed := change != nil && change.Dir != openspec.ChangeDir(t.Name)
		detail.Route = t.Route
		detail.Landable = filed || detail.Review != nil && detail.Review.Fixes() && r.Ending.Outcome == store.Completed
	}
	if err == nil {
		detail.Active, detail.Tasks = true, plan.TasksOf(change)
	}
	return detail, err
}

// Lease returns the run that holds this checkout, or nil.
func (d *Deck) Lease() (*RunInfo, error) {
	live, err := d.LiveRuns()
	holder, held := d.Holder(live, "")
	if !held {
		return nil, err
	}
	infos, err := d.describe(holder)
	if err != nil {
		return nil, err
	}
	return &infos[0], nil
}

func (d *Deck) describe(runs ...store.Run) ([]RunInfo, error) {
	ownerOf, err := d.owners()
	if err != nil {
		return nil, err
	}
	ids, names := make([]string, len(runs)), make([]string, len(runs))
	for i, r := range runs {
		ids[i], names[i] = r.ID, r.Change
	}
	attempts, attemptsErr := d.Store.AttemptsOf(ids)
	reviews, err := d.Store.Reviews(names)
	rollbacks, rollbacksErr := d.Store.RollbacksOf(ids)
	if err := cmp.Or(attemptsErr, err, rollbacksErr); err != nil {
		return nil, err
	}
	lastRollbacks := map[string]*store.Rollback{}
	for _, one := range rollbacks {
		lastRollbacks[one.RunID] = &one
	}
	infos := make([]RunInfo, len(runs))
	for i, r := range runs {
		infos[i] = RunInfo{Run: r, Owner: ownerOf(r), Attempts: attempts[r.ID], Usage: store.TotalUsage(attempts[r.ID]), Review: reviews[r.Change]}
		infos[i].LastRollback, infos[i].Ending.Since = lastRollbacks[r.ID], since(r, lastRollbacks[r.ID])
		if r.Progress.Checkpoint != nil {
			comments, err := d.Store.Comments(r.ID)
			if err != nil {
				return nil, err
			}
			infos[i].Comments = len(comments)
		}
	}
	return infos, nil
}
