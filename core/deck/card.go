package deck

import (
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
	"specdeck/core/worktree"
)

// Card is one active change on the Pipeline.
type Card struct {
	plan.Place
	Tasks    plan.Tasks
	Standing run.Standing
	Preview  openspec.Preview
	Pending  run.Pending
	Obstacle string     // why it cannot start, other than a blocker
	UsedUp   string     // the ceiling that must be raised first
	Awaits   bool       // a step waits for a change that has not landed
	Run      *RunInfo   // its latest run
	Resume   run.Choice // the start that goes on from that, if it stopped short

	Tree       *worktree.Tree // which all of this is read from
	Review     *store.Scope   // set where there is no change
	EditedCopy []string       // files left behind in the user's checkout that have been edited since

	// Only the Board sets these.
	Queued    *store.QueueEntry
	Footprint plan.Footprint
	Clashes   []plan.Clash
	Merged    bool // this checkout is on its base, and has its archive already

	stalledOn []store.Finding // left open by its failed run
	passing   bool            // it rests on something that no event announces
	site      run.Site
	touches   func() []plan.Touch
	touched   func() ([]string, error) // the files that its branch has changed
	issues    func() openspec.Issues
}

// Landable reports whether its chain is done on its branch.
func (c Card) Landable() bool { return c.Standing.Next == stage.Land }

// Spent is what its latest run used, or once its chain is done, all of them.
func (c Card) Spent() usage.Usage {
	if c.Landable() {
		return store.TotalUsage(c.Standing.Attempts)
	}
	return c.Run.Usage
}

// Hitch returns why its last landing did not go through, if that still stands.
func (c Card) Hitch() *store.Hitch {
	if c.Live() || !c.Landable() {
		return nil
	}
	return c.Tree.Stuck()
}

// HitchMatter describes its Hitch, which it must have.
func (c Card) HitchMatter() run.Matter { return run.HitchMatter(c.Tree.Worktree, *c.Hitch(), c.Resume) }

// Live reports whether a run is working on the change.
func (c Card) Live() bool { return c.Run != nil && c.Run.Live() }

// HalfRestored reports whether a rollback of its latest run, which has ended, was cut short.
func (c Card) HalfRestored() bool { return c.Run != nil && !c.Live() && c.Run.LastRollback.Cut() }

// WaitsOnTasks reports whether only tasks that no agent may do stand between the change and its archive.
func (c Card) WaitsOnTasks() bool {
	st := c.Standing
	return !c.Live() && !c.Landable() && len(st.WaitsOn) > 0 && stage.Apply.Before(st.Next) && st.Attempts.EverPassed(stage.Verify)
}

// ArchiveHeld reports whether the work is verified, and a refusal or a finding keeps it from the archive.
func (c Card) ArchiveHeld() bool {
	return !c.Live() && c.Standing.Next == stage.Archive && !c.Preview.Archivable()
}

// NeedsPerson reports whether nothing more happens until someone acts.
func (c Card) NeedsPerson() bool {
	return c.Needs() > 0
}

// Needs counts what a person has to answer.
func (c Card) Needs() int {
	switch {
	case c.Live() && (c.Run.Progress.Checkpoint != nil || c.Run.Progress.Permission != nil):
		return c.Pending.Count() + 1
	case c.Pending.Count() > 0:
		return c.Pending.Count()
	case c.WaitsOnTasks():
		return len(c.Standing.WaitsOn)
	case c.ArchiveHeld(), c.Hitch() != nil:
		return 1
	}
	return 0
}

// Startable reports whether nothing about the change itself keeps its chain from starting.
func (c Card) Startable() bool { return c.StartableOnceRaised() && c.UsedUp == "" }

// StartableOnceRaised overlooks its budget, which the start form offers to raise.
func (c Card) StartableOnceRaised() bool {
	return !c.Live() && c.Obstacle == "" && !c.Blocked() && !c.NeedsPerson() && !c.Landable()
}
