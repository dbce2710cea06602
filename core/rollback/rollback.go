// Package rollback restores the files that a run changed, from its snapshots. Every restoring can itself be undone.
package rollback

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Keeper restores files in one checkout.
type Keeper struct {
	Root     openspec.Root
	Checkout repo.Checkout
	Store    *store.Store
	// Base is set in a change's worktree. It returns the files of the base that the branch now builds on.
	Base func() (repo.Snapshot, error)
	// Pull is a remark on the pull request that has the work, if any.
	Pull string
	// NoteLitter is set in a worktree, and keeps files out of its next commit.
	NoteLitter func([]string) error
}

// Plan is what a rollback would do.
type Plan struct {
	RunID   string `json:"runId"`
	Purpose string `json:"purpose"` // words that follow "restores the files to"
	Files   []File `json:"files"`
	// Spared are new files that the restored ignore rules cover, and that are left.
	Spared []string `json:"spared,omitempty"`
	// Exposed is set once it is carried out: files that git ignored only by a rule which is taken back.
	Exposed []string `json:"exposed,omitempty"`
	// Dequeued is set then too, if the queue would have gone on with the change.
	Dequeued bool `json:"dequeued,omitempty"`
	// AnswersKept is the file of questions, where that is left as it is for the answers in it.
	AnswersKept string `json:"answersKept,omitempty"`
	// SettingsKept were saved through specdeck during the run, and are left as they are.
	SettingsKept []string `json:"settingsKept,omitempty"`
	// HoldsAgain names the holds whose edits it brings back.
	HoldsAgain []string `json:"holdsAgain,omitempty"`

	Target, Now repo.Snapshot `json:"-"`

	base     repo.Snapshot
	stripped []string
	pull     string
	store    string // the workspace's folder, where that is apart from the code
	undoes   bool
	reopens  []store.Hold
}

// File is one file that a rollback would change.
type File struct {
	repo.FileChange `json:"-"`
	Name            string `json:"path"`
	Action          string `json:"action"`
	// EditedLater is set where the file holds an edit that the run did not make, which would be overwritten.
	EditedLater bool `json:"editedLater"`

	savedByOthers bool
}

// ToStage plans the return to the state before a run first entered a stage.
// It covers only what changed during the run's stages from there on.
func (k Keeper) ToStage(r store.Run, name stage.Name) (*Plan, error) {
	attempts, err := k.Store.RunAttempts(r.ID)
	if err != nil {
		return nil, err
	}
	stages := Stages(attempts)
	if !slices.Contains(stages, name) {
		return nil, k.lacks(r, name, stages)
	}
	var spans []span
	attempts = attempts[slices.IndexFunc(attempts, func(a store.Attempt) bool { return a.Stage == name && a.Before != "" }):]
	for _, a := range attempts {
		if a.Before != "" {
			spans = append(spans, span{at: a.StartedAt, before: repo.Snapshot(a.Before), after: repo.Snapshot(a.After), counts: k.Concerns(r.Change), late: a.Vanished()})
		}
	}
	if spans, err = k.withRollbacks(r, attempts, spans); err != nil {
		return nil, err
	}
	planned, err := k.planRun(r, "before "+string(name), spans)
	if err != nil {
		return nil, err
	}
	if k.wasRejected(r.Change) {
		planned.Files = slices.DeleteFunc(planned.Files, func(f File) bool { return k.IsOwn(r.Change, f.Path) })
	}
	planned.Files = slices.DeleteFunc(planned.Files, func(f File) bool {
		kept := f.savedByOthers && k.isSettings(r.Change, f.Path)
		if kept {
			planned.SettingsKept = append(planned.SettingsKept, f.Path)
		}
		return kept
	})
	if planned.pull = k.Pull; k.Root.Path != k.Root.Project {
		planned.store = k.Root.Path
	}
	answers := k.answersFile(r.Change)
	if i := slices.IndexFunc(planned.Files, func(f File) bool { return f.Path == answers }); i >= 0 {
		planned.Files, planned.AnswersKept = slices.Delete(planned.Files, i, i+1), answers
	}
	return planned, k.spareBase(r, planned, repo.Snapshot(attempts[0].Base))
}

// spareBase refuses to go back, in a file that the base has changed, to before that was merged in: the next landing would take it from the base.
func (k Keeper) spareBase(r store.Run, p *Plan, then repo.Snapshot) error {
	restored := p.Paths()
	brought, err := k.Checkout.Compare(then, p.base)
	brought = slices.DeleteFunc(brought, func(c repo.FileChange) bool {
		return k.IsOwn(r.Change, c.Path) || !slices.Contains(restored, c.Path)
	})
	if len(brought) == 0 {
		return err
	}
	return fault.New(fault.Refused, "its base has been merged in since, and going back would undo what that has landed in %s: edit the files in %s yourself, or start afresh with %s",
		phrase.List(phrase.Few(repo.Paths(brought), 5), "and"), k.Checkout.Dir, phrase.Command("specdeck worktree remove %s --discard", r.Change))
}

// IsOwn reports whether a path is in the change's active folder, of which a merge keeps the branch's side.
func (k Keeper) IsOwn(change, name string) bool {
	return strings.HasPrefix(name, path.Join(k.Checkout.Prefix, openspec.ChangeDir(change))+"/")
}

// isSettings reports whether a path is that of a settings file which is there. That of an archived change is not.
func (k Keeper) isSettings(change, name string) bool {
	return slices.ContainsFunc([]string{harness.GlobalFile, harness.ProjectFile, harness.FileOf(openspec.ChangeDir(change))}, func(file string) bool {
		_, err := k.Root.ReadText(file)
		return path.Join(k.Checkout.Prefix, file) == name && err == nil
	})
}

// lacks is the error for a stage that a run has no snapshot of.
func (k Keeper) lacks(r store.Run, name stage.Name, has []stage.Name) error {
	earlier, err := k.Store.AttemptsIn(r.Change, r.Workdir)
	for _, a := range slices.Backward(earlier) {
		if a.Stage == name && a.Before != "" && a.StartedAt.Before(r.StartedAt) {
			return fault.New(fault.Invalid, "run %s has no stage %q to go back to, but an earlier one has: `specdeck rollback %s --to %[2]s`", r.ID, name, a.RunID)
		}
	}
	if len(has) == 0 {
		return cmp.Or(err, fault.New(fault.Refused, "run %s has no snapshot to go back to: those are made only in a git repository, and not by a landing. `specdeck status --all` lists the earlier runs", r.ID))
	}
	return cmp.Or(err, fault.New(fault.Invalid, "run %s has no stage %q to go back to: choose %s", r.ID, name, phrase.List(has, "or")))
}

// wasRejected reports whether a change's folder has been filed as such, so that bringing a part of it back would revive it.
func (k Keeper) wasRejected(change string) bool {
	if _, fate := plan.Find(k.Root, change); !errors.Is(fate, plan.ErrFiled) {
		return false
	}
	archived, _ := k.Root.Archived() // an archive that cannot be listed holds no rejection
	filed, _ := plan.Filed(archived, change)
	return filed.Rejected
}

// answersFile is where an active change keeps a person's answers, if it has any. They outlast the work that asked for them.
func (k Keeper) answersFile(name string) string {
	change, err := k.Root.Change(name)
	if err != nil {
		return ""
	}
	if questions, _ := plan.QuestionsOf(k.Root, change); len(plan.Unanswered(questions)) == len(questions) {
		return ""
	}
	return path.Join(k.Checkout.Prefix, plan.DecisionsFile(change.Dir))
}

// planRun is plan for stretches of the run itself, during which others may have written through specdeck.
func (k Keeper) planRun(r store.Run, purpose string, spans []span) (*Plan, error) {
	planned, err := k.plan(r, purpose, spans)
	if err != nil {
		return nil, err
	}
	writes, err := k.Store.WritesSince(r.Workdir, r.StartedAt)
	for i, f := range planned.Files {
		byOthers := func(w store.Write) bool { return w.RunID != r.ID && path.Join(k.Checkout.Prefix, w.Name) == f.Path }
		saved := slices.ContainsFunc(writes, byOthers)
		planned.Files[i].EditedLater, planned.Files[i].savedByOthers = f.EditedLater || saved, saved
	}
	return planned, err
}

// Stages lists those that a run can go back to the start of.
func Stages(attempts []store.Attempt) (names []stage.Name) {
	for _, a := range attempts {
		if a.Before != "" && !slices.Contains(names, a.Stage) {
			names = append(names, a.Stage)
		}
	}
	return names
}

// Concerns tells a path that may be a run's work from one in another change, which a person may write up meanwhile.
func (k Keeper) Concerns(change string) func(string) bool {
	const datedLength = len("2006-01-02-")
	changes := path.Join(k.Checkout.Prefix, "openspec/changes") + "/"
	return func(name string) bool {
		rest, inside := strings.CutPrefix(name, changes)
		rest, filed := strings.CutPrefix(rest, "archive/")
		folder, _, _ := strings.Cut(rest, "/")
		return !inside || folder == change || filed && len(folder) > datedLength && folder[datedLength:] == change
	}
}

// OfHold plans the undoing of what the guard caught.
func (k Keeper) OfHold(r store.Run, h store.Hold) (*Plan, error) {
	if !h.Undoable() {
		return nil, fault.New(fault.Refused, "there is no snapshot to undo %s from, as those files are outside git or the run's worktree: mend the files yourself, then keep them", h.Ref())
	}
	attempts, err := k.Store.RunAttempts(r.ID)
	if err != nil {
		return nil, err
	}
	return k.planRun(r, "before what "+h.Ref()+" caught", []span{{before: repo.Snapshot(h.Before), after: repo.Snapshot(h.After), counts: h.Covers, late: slices.ContainsFunc(attempts, store.Attempt.Vanished)}})
}

func (p *Plan) touches(h store.Hold) bool {
	return slices.ContainsFunc(p.Files, func(f File) bool { return h.Covers(f.Path) })
}

func (p *Plan) changes() (changes []repo.FileChange) {
	for _, f := range p.Files {
		changes = append(changes, f.FileChange)
	}
	return changes
}

// Paths lists its files, from the top.
func (p *Plan) Paths() (paths []string) {
	for _, f := range p.Files {
		paths = append(paths, f.Path)
	}
	return paths
}

// Remarks are what a person should know beside the list of files.
func (p *Plan) Remarks() (remarks []string) {
	if len(p.Spared) > 0 {
		remarks = append(remarks, "Left in place, as git ignores it again: "+phrase.List(phrase.Few(p.Spared, 5), "and")+".")
	}
	if p.AnswersKept != "" {
		remarks = append(remarks, "Your answers stay in "+p.AnswersKept+", and so does any open question: delete one that no longer applies.")
	}
	if len(p.SettingsKept) > 0 {
		remarks = append(remarks, "The settings that you saved stay in "+phrase.List(p.SettingsKept, "and")+".")
	}
	if len(p.stripped) > 0 {
		remarks = append(remarks, "Restored as git stores it, without anything that its filter strips, such as a notebook's output: "+phrase.List(phrase.Few(p.stripped, 5), "and")+".")
	}
	if p.store != "" {
		remarks = append(remarks, "No snapshot holds the store in "+p.store+", so ticks, specs and an archive stay as they are there: take those back yourself.")
	}
	if p.pull != "" {
		remarks = append(remarks, p.pull)
	}
	if len(p.HoldsAgain) > 0 {
		remarks = append(remarks, "That brings back what the guard caught, so it holds the change again: "+phrase.List(p.HoldsAgain, "and")+".")
	}
	return remarks
}

// EditedLater lists the files in which an edit that is not the run's would be overwritten.
func (p *Plan) EditedLater() (names []string) {
	for _, f := range p.Files {
		if f.EditedLater {
			names = append(names, f.Path)
		}
	}
	return names
}

// Fingerprint changes with anything that the plan would do differently.
func (p *Plan) Fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, p.Files)))
}
