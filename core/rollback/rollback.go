// Package rollback restores the files that a run changed, from its snapshots. Every restoring can itself be undone.
package rollback

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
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
}

// Plan is what a rollback would do.
type Plan struct {
	RunID   string `json:"runId"`
	Purpose string `json:"purpose"` // words that follow "restores the files to"
	Files   []File `json:"files"`
	// Spared is set once it is carried out: new files that the restored ignore rules cover, and that were left.
	Spared []string `json:"spared,omitempty"`
	// Dequeued is set then too, if the queue would have gone on with the change.
	Dequeued bool `json:"dequeued,omitempty"`
	// AnswersKept is the file of questions, where that is left as it is for the answers in it.
	AnswersKept string `json:"answersKept,omitempty"`
	// HoldsAgain names the holds whose edits it brings back.
	HoldsAgain []string `json:"holdsAgain,omitempty"`

	Target, Now repo.Snapshot `json:"-"`

	undoes  bool
	reopens []store.Hold
}

// File is one file that a rollback would change.
type File struct {
	repo.FileChange `json:"-"`
	Name            string `json:"path"`
	Action          string `json:"action"`
	// EditedLater is set where the file holds an edit that the run did not make, which would be overwritten.
	EditedLater bool `json:"editedLater"`
}

// span is one stretch in which files changed, and which of them count.
type span struct {
	before, after repo.Snapshot
	counts        func(path string) bool
	// late is set where its end was seen only after a kill, so that it may hold anyone's edits.
	late bool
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
	for _, a := range attempts[slices.IndexFunc(attempts, func(a store.Attempt) bool { return a.Stage == name && a.Before != "" }):] {
		if a.Before != "" {
			spans = append(spans, span{repo.Snapshot(a.Before), repo.Snapshot(a.After), k.Concerns(r.Change), a.Vanished()})
		}
	}
	planned, err := k.planRun(r, "before "+string(name), spans)
	if err != nil {
		return nil, err
	}
	answers := k.answersFile(r.Change)
	if i := slices.IndexFunc(planned.Files, func(f File) bool { return f.Path == answers }); i >= 0 {
		planned.Files, planned.AnswersKept = slices.Delete(planned.Files, i, i+1), answers
	}
	return planned, nil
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
		planned.Files[i].EditedLater = f.EditedLater || slices.ContainsFunc(writes, byOthers)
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
	return k.planRun(r, "before what "+h.Ref()+" caught", []span{{repo.Snapshot(h.Before), repo.Snapshot(h.After), under(h.Files), slices.ContainsFunc(attempts, store.Attempt.Vanished)}})
}

// Undoing plans the undoing of a run's last rollback.
func (k Keeper) Undoing(r store.Run) (*Plan, error) {
	all, err := k.Store.Rollbacks(r.ID)
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(err, fault.New(fault.Refused, "run %s has had no rollback to undo", r.ID))
	}
	last, purpose := all[len(all)-1], "before the last rollback"
	if last.Undoes {
		purpose = all[len(all)-2].Purpose
	}
	planned, err := k.plan(r, purpose, []span{{repo.Snapshot(last.Before), repo.Snapshot(last.After), under(last.Files), false}})
	if err != nil {
		return nil, err
	}
	holds, err := k.Store.FindHolds(last.Holds)
	planned.undoes = true
	for _, h := range holds {
		if h.Decision == store.Undone && planned.touches(h) {
			planned.reopens, planned.HoldsAgain = append(planned.reopens, h), append(planned.HoldsAgain, h.Ref())
		}
	}
	return planned, err
}

func (p *Plan) touches(h store.Hold) bool {
	held := under(h.Files)
	return slices.ContainsFunc(p.Files, func(f File) bool { return held(f.Path) })
}

func under(paths []string) func(string) bool {
	return func(name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if slices.Contains(paths, name) {
				return true
			}
		}
		return false
	}
}

// trail is what is known of one file through the spans.
type trail struct {
	first, last repo.Version
	broken      bool // it changed between two of them
}

func (k Keeper) plan(r store.Run, purpose string, spans []span) (*Plan, error) {
	if r.Workdir != k.Checkout.Dir {
		return nil, fault.New(fault.Refused, "run %s worked in %s: roll it back from there, or with git if that worktree has landed", r.ID, r.Workdir)
	}
	trails, err := k.follow(spans)
	if err != nil {
		return nil, err
	}
	now, err := k.Checkout.Capture(slices.Collect(maps.Keys(trails))...)
	if err != nil {
		return nil, err
	}
	planned := &Plan{RunID: r.ID, Purpose: purpose, Files: []File{}, Target: spans[0].before, Now: now.Whole}
	changes, err := k.Checkout.Compare(planned.Target, planned.Now)
	for _, c := range changes {
		t := trails[c.Path]
		if t == nil && c.Old == "" && inTheWay(c.Path, trails) {
			t = &trail{broken: true}
		}
		if t != nil && !c.Nested() {
			planned.Files = append(planned.Files, File{FileChange: c, Name: c.Path, Action: actionOn(c), EditedLater: t.broken || t.first != c.Old || t.last != c.New})
		}
	}
	return planned, err
}

// inTheWay reports whether a new file stands where a folder must come back, or lies in a folder where a file must.
func inTheWay(name string, trails map[string]*trail) bool {
	for other, t := range trails {
		if t.first != "" && (strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")) {
			return true
		}
	}
	return false
}

// follow takes a span whose end is unknown to last until now, and all that changed in it as doubtful.
func (k Keeper) follow(spans []span) (map[string]*trail, error) {
	trails := map[string]*trail{}
	for _, s := range spans {
		unended := s.after == ""
		if unended {
			now, err := k.Checkout.Capture()
			if err != nil {
				return nil, err
			}
			s.after = now.Whole
		}
		changes, err := k.Checkout.Compare(s.before, s.after)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if s.counts(c.Path) {
				t := cmp.Or(trails[c.Path], &trail{first: c.Old, last: c.Old})
				t.broken, t.last = t.broken || unended || s.late || t.last != c.Old, c.New
				trails[c.Path] = t
			}
		}
	}
	return trails, nil
}

func actionOn(c repo.FileChange) string {
	switch {
	case c.Old == "":
		return "delete"
	case c.New == "":
		return "bring back"
	}
	return "restore"
}

// Remarks are what a person should know beside the list of files.
func (p *Plan) Remarks() (remarks []string) {
	if p.AnswersKept != "" {
		remarks = append(remarks, "Your answers stay in "+p.AnswersKept+", and so does any open question: delete one that no longer applies.")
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

// Carry records a plan and carries it out. as gives the actor of the audit entry.
func (k Keeper) Carry(p *Plan, overwrite bool, signer store.Signer, as store.Entry) error {
	if later := p.EditedLater(); len(later) > 0 && !overwrite {
		return fault.New(fault.Refused, "nothing was restored, as a later edit to %s would be overwritten: look at it, then tick the box that allows that, or add --overwrite", phrase.List(later, "and"))
	}
	if len(p.Files) == 0 {
		return nil
	}
	changes := make([]repo.FileChange, len(p.Files))
	for i, f := range p.Files {
		changes[i] = f.FileChange
	}
	record := store.Rollback{RunID: p.RunID, Before: string(p.Now), Files: repo.Paths(changes), Detail: phrase.Count(len(changes), "file") + " restored to " + p.Purpose}
	record.Purpose, record.Undoes = p.Purpose, p.undoes
	open, err := k.Store.OpenHolds()
	if err != nil {
		return err
	}
	for _, h := range open {
		if h.Workdir == k.Checkout.Dir && p.touches(h) {
			record.Holds = append(record.Holds, h.ID)
		}
	}
	as.Action, as.RunID, as.Detail = store.RolledBack, p.RunID, record.Detail+": "+phrase.List(record.Files, "and")
	if err := k.Store.StartRollback(signer, as, &record, p.reopens); err != nil {
		return err
	}
	name := fmt.Sprintf("%s/rollback-%d-", p.RunID, record.ID)
	err = k.Checkout.Keep(name+"before", p.Now)
	if err == nil {
		p.Spared, err = k.Checkout.Restore(p.Target, changes)
	}
	if err != nil {
		return fmt.Errorf("the rollback stopped part-way, and can be undone: %w", err)
	}
	after, err := k.Checkout.Capture(slices.Clone(record.Files)...)
	if err != nil {
		return err
	}
	record.After = string(after.Whole)
	return cmp.Or(k.Checkout.Keep(name+"after", after.Whole), k.Store.EndRollback(record))
}
