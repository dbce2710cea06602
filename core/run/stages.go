package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/filing"
	"specdeck/core/gate"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
)

func (a *attempt) propose(ctx context.Context) (verdict, error) {
	before := a.site.planHash(a.change)
	answer, change, err := a.work(ctx)
	if err != nil {
		return verdict{}, err
	}
	objections := a.site.planFaults(change, a.site.History())
	_, unknown := a.preflight.catalogue.Required(a.preflight.settings.Project, plan.TasksOf(change))
	objections = append(objections, unknown...)
	if gap := planGap(change); gap != "" {
		objections = slices.Insert(objections, 0, gap)
	}
	asked := len(objections) > 0 || a.owesAnEdit()
	if asked && a.site.planHash(change) == before {
		return verdict{}, answer.idle("wrote nothing in " + change.Dir)
	}
	if len(objections) > 0 {
		return verdict{summary: "the documents are not complete and sound yet", objections: objections, again: true}, nil
	}
	return verdict{summary: "propose finished: a valid plan with " + phrase.Count(len(change.Tasks), "task")}, nil
}

func (a *attempt) apply(ctx context.Context) (verdict, error) {
	listed := plan.TasksOf(a.change)
	planBefore, unseenBefore := a.site.planHash(a.change), a.unseen()
	a.watchTicks(listed.Ticked())
	answer, change, err := a.work(ctx)
	a.noticeTicks()
	a.unwatchTicks()
	if err != nil && !errors.Is(err, errAsked) {
		return verdict{}, err
	}
	pleaded, pleaErr := a.passOnPleas(answer.message)
	if err := cmp.Or(pleaErr, err); err != nil {
		return verdict{}, err
	}
	after, changed, err := a.changedSince(ctx, a.before.Whole)
	if err != nil {
		return verdict{}, err
	}
	if conflicts := a.conflictsLeft(); len(conflicts) > 0 {
		if after.Work == a.before.Work {
			return verdict{}, answer.idle("left the conflicts as they were")
		}
		return verdict{summary: "apply left conflicts", objections: []string{"still in conflict: " + phrase.List(conflicts, "and")}, again: true}, nil
	}
	if unseen := a.unseen(); unseen != "" && unseen != unseenBefore {
		return verdict{summary: "apply left files that git cannot see", objections: []string{unseen}, again: true}, nil
	}
	wasOpen := listed.ForAgents().Open()
	asked := len(wasOpen) > 0 || a.owesAnEdit()
	if asked && !pleaded && len(changed) == 0 && after.Work == a.before.Work && a.site.planHash(change) == planBefore {
		return verdict{}, answer.idle("edited no file and ticked no task")
	}
	if open := plan.TasksOf(change).ForAgents().Open(); len(open) > 0 {
		return verdict{summary: "apply left tasks open", objections: []string{"still open: " + phrase.List(open.IDs(), "and")}, again: true}, nil
	}
	size := a.describeChanges(ctx, after.Whole, changed)
	if len(wasOpen) == 0 && len(changed) > 0 {
		return verdict{summary: "apply finished: " + strings.TrimPrefix(size, ", ")}, nil
	}
	return verdict{summary: "apply finished: " + phrase.Count(len(wasOpen), "task") + " ticked" + size}, nil
}

// owesAnEdit reports whether a note or an objection stands that no earlier try has edited anything for, as one may before it asks or is stopped.
// The answer to its question may be that an objection needs none.
func (a *attempt) owesAnEdit() bool {
	if a.debt == (debt{}) || a.debt.note == "" && a.earlier.asker() == a.turn.stage {
		return false
	}
	edited := func(before, after string) []string {
		files, _ := a.site.Checkout.Compare(repo.Snapshot(before), repo.Snapshot(after)) // without them, the edit is owed
		return repo.Paths(files)
	}
	concerns, answers := a.site.Keeper().Concerns(a.change.Name), path.Join(a.site.Checkout.Prefix, plan.DecisionsFile(a.change.Dir))
	return !slices.ContainsFunc(a.earlier.unfinished(a.turn.stage), func(try store.Attempt) bool {
		remaining := edited(try.Before, a.row.Before)
		after := cmp.Or(try.After, a.row.Before) // git may have failed to take that snapshot
		return slices.ContainsFunc(edited(try.Before, after), func(name string) bool {
			return concerns(name) && name != answers && slices.Contains(remaining, name)
		})
	})
}

// conflictsLeft lists those of a landing, or else any of the agent's own making, as by a stash.
func (a *attempt) conflictsLeft() []string {
	t := a.site.Tree
	if t == nil {
		return nil
	}
	if unsettled := t.Unsettled(); len(unsettled) > 0 {
		return unsettled
	}
	unmerged, _ := t.Checkout.Conflicts() // if git cannot tell, the commit fails too
	return t.Marked(unmerged)
}

func (a *attempt) unseen() string {
	if a.site.Tree == nil {
		return "" // nothing is committed in the user's checkout
	}
	return a.site.Tree.Unseen()
}

func (a *attempt) describeChanges(ctx context.Context, after repo.Snapshot, files []repo.FileChange) string {
	files = a.site.Checkout.Until(ctx).WithMoves(a.before.Whole, after, files)
	var added, removed int
	for _, f := range files {
		added, removed = added+f.Added, removed+f.Removed
	}
	if len(files) == 0 {
		return ""
	}
	return fmt.Sprintf(", %s changed, +%d\u00a0−%d", phrase.Count(len(files), "file"), added, removed)
}

// applyOne does a task alone. Its tick stands only with a new note under it, as no reviewer is asked about that task.
func (a *attempt) applyOne(ctx context.Context) (verdict, error) {
	was, _ := plan.TasksOf(a.change).Find(a.row.Task)
	answer, change, err := a.work(ctx)
	if err != nil {
		return verdict{}, cmp.Or(a.takeBackTick(was), err)
	}
	after, changed, err := a.changedSince(ctx, a.before.Whole)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{summary: "task " + was.ID + " is not done", again: true}
	switch task, _ := plan.TasksOf(change).Find(was.ID); {
	case task.Done && gate.RecordsSomethingNew(was, task):
		return verdict{summary: a.step.Agent + " closed task " + task.ID + a.describeChanges(ctx, after.Whole, changed)}, nil
	case task.Done:
		v.objections = []string{"task " + task.ID + " was ticked with nothing new recorded under it, and is unticked"}
		return v, a.untick(store.GuardCaught, plan.Tasks{task}, "which was ticked with nothing new recorded under it")
	case after.Whole == a.before.Whole && after.Work == a.before.Work:
		return v, answer.idle("edited no file and ticked no task")
	}
	v.objections = []string{"still open: " + was.ID}
	return v, nil
}

// takeBackTick is for an agent that failed, asked or was cut, as no reviewer judges its task. The guard sees to a tick with no note.
func (a *attempt) takeBackTick(was plan.Task) error {
	change, _ := a.readChange() // the guard reports one that is gone
	if change == nil {
		return nil
	}
	task, _ := plan.TasksOf(change).Find(was.ID)
	if !task.Done || !gate.RecordsSomethingNew(was, task) {
		return nil
	}
	if byPerson, err := a.site.Warden(change.Name).ClosedSince(task, a.survey); byPerson || err != nil {
		return err
	}
	return a.untick(store.TasksReopened, plan.Tasks{task}, "as its agent did not finish")
}

func (a *attempt) archive() (verdict, error) {
	clerk := a.site.Clerk(a.person, a.entry("", a.turn.stage, ""))
	var archival *openspec.ArchivePlan
	err := a.site.Warden("").Vouch(a.ID(), func() (err error) {
		archival, err = clerk.Archive(a.change.Name, openspec.ArchiveOptions{History: a.site.History()})
		return err
	})
	if err != nil {
		return verdict{}, err
	}
	if ids := plan.TasksOf(a.change).Unrecorded().IDs(); len(ids) > 0 { // nobody reads the preflight of a start by the queue
		a.warn(a.turn.stage, "it is archived with nothing written under the ticked "+phrase.List(ids, "and")+", which fails the merge gate")
	}
	for _, warning := range archival.Warnings {
		a.note(a.turn.stage, "%s", warning)
	}
	for _, finding := range archival.Findings {
		a.note(a.turn.stage, "%s", finding)
	}
	return verdict{summary: filing.Describe(archival)}, nil
}

// work has the agent edit files, and returns the change as the agent left it.
func (a *attempt) work(ctx context.Context) (*call, *openspec.Change, error) {
	answer, err := a.ask(ctx, briefExtra{})
	if err != nil {
		return answer, nil, err
	}
	change, err := a.readChange()
	return answer, change, err
}

// changedSince takes a snapshot, and lists what differs from an earlier one outside openspec/changes.
func (a *attempt) changedSince(ctx context.Context, earlier repo.Snapshot) (repo.State, []repo.FileChange, error) {
	checkout := a.site.Checkout.Until(ctx)
	now, err := checkout.Capture()
	if err != nil {
		return now, nil, err
	}
	files, err := checkout.Compare(earlier, now.Whole)
	if a.site.Tree == nil {
		files = slices.DeleteFunc(files, checkout.Veiled)
	}
	return now, a.ofTheWork(files), err
}

// ofTheWork drops a file that was copied into a worktree, which may hold a secret, and but for a review the changes' documents.
func (a *attempt) ofTheWork(files []repo.FileChange) []repo.FileChange {
	return slices.DeleteFunc(files, func(f repo.FileChange) bool {
		return a.site.Review == nil && a.inChanges(f) || a.site.Tree != nil && a.site.Tree.Copied[f.Path] != ""
	})
}

func (a *attempt) inChanges(f repo.FileChange) bool {
	return strings.HasPrefix(f.Path, path.Join(a.site.Checkout.Prefix, openspec.ChangesDir)+"/")
}

// idle is the failure of an agent that claimed success and did nothing. Asking again would only spend more.
func (c *call) idle(what string) error {
	if err := disk.Probe(c.site.Checkout.Dir); err != nil {
		return fmt.Errorf("the agent %s %s, and could not have: %w", c.step.Agent, what, err)
	}
	if remedy := c.denialRemedy(); remedy != "" {
		return fmt.Errorf("the agent %s %s in %s, as its tools were denied: %s", c.step.Agent, what, c.turn.stage, remedy)
	}
	remedy := "read what it said in the log, and check that it may edit files"
	if c.debt != (debt{}) {
		remedy += fmt.Sprintf(". If what was asked for needs no edit, as after a flaky check, run %s, or exempt any finding in the Inbox",
			phrase.Command("specdeck run %s --stage %s", c.change.Name, string(gateOf(c.turn.stage))))
	}
	return fmt.Errorf("the agent %s ended %s without an error, but %s: %s", c.step.Agent, c.turn.stage, what, remedy)
}
