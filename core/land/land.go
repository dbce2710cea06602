// Package land takes an archived change from its branch to the base, and loses neither a spec's line nor a user's edit.
package land

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// mostItems bounds what a hitch lists.
const mostItems = 50

// Lander works on one branch. Whoever uses it holds the change's lock.
type Lander struct {
	Grove   worktree.Grove
	Tree    *worktree.Tree
	Consent Consent
	Say     func(string)
}

// HeldError is a landing that a person, or a further run, must clear the way for.
type HeldError struct{ store.Hitch }

func (e *HeldError) Error() string { return e.Summary }

// Hold records why the branch, as it is now, does not land.
func (l Lander) Hold(kind store.HitchKind, against, summary string, items ...string) error {
	return l.hold(store.Hitch{Kind: kind, Summary: summary, Items: items, Against: against})
}

func (l Lander) hold(hitch store.Hitch) error {
	hitch.Items, hitch.Head, hitch.At = phrase.Few(hitch.Items, mostItems), l.Tree.Head, time.Now().UTC()
	l.Tree.Hitch = &hitch
	return cmp.Or(l.Grove.Save(l.Tree), error(&HeldError{hitch}))
}

func named(files []string) string { return phrase.List(phrase.Few(files, 8), "and") }

// Prepare leaves the worktree clean, with its archive and the user's latest settings committed, or says what prevents that.
func (l Lander) Prepare() error {
	t := l.Tree
	if err := l.followBranch(); err != nil {
		return err
	}
	if err := cmp.Or(l.Recover(), l.takeBack()); err != nil {
		return err
	}
	dirty, err := t.CommitSettings()
	if err != nil {
		return err
	}
	archived, err := worktree.ArchivedIn(t.Checkout, t.Head, t.Name)
	if err != nil {
		return err
	}
	_, filed := t.Filed()
	if filed && !archived { // the archive's own commit was refused, or cut short
		dirty = slices.DeleteFunc(dirty, t.InWorkspace)
	}
	if len(dirty) > 0 {
		return l.holdForEdits(dirty)
	}
	if filed && !archived {
		if err := l.Grove.Seal(t); err != nil {
			return err
		}
	}
	if err := l.checkHistory(); err != nil {
		return err
	}
	if err := l.Grove.CarrySettings(t); err != nil {
		return err
	}
	t.Hitch = nil
	return l.Grove.Save(t)
}

// followBranch takes what a person has committed while the run waited, unless that leaves nothing to land.
func (l Lander) followBranch() error {
	t := l.Tree
	moved, err := t.LookAgain()
	if !moved {
		return err
	}
	if _, filed := t.Filed(); !filed && (t.SealedAs != "" || t.Checkout.Contains(t.Checkout.Tip(t.Base), t.Head)) {
		return fmt.Errorf("its branch has been moved to %.8s meanwhile, which is not the finished work: start it again", t.Head)
	}
	l.Say(fmt.Sprintf("Its branch has been moved to %.8s meanwhile. That is taken, though verify has not seen it.", t.Head))
	return nil
}

// HoldIfMoved holds a branch that someone has committed on during something which has judged it as it was.
func (l Lander) HoldIfMoved(during string) error {
	moved, err := l.Tree.LookAgain()
	if !moved {
		return err
	}
	return l.Hold(store.InTheWay, "", fmt.Sprintf("its branch was moved to %.8s during %s, which judged another commit: see that it holds what should land", l.Tree.Head, during))
}

// Recover undoes a merge or a reopening that was cut short, and first keeps whatever has been done in the worktree since.
func (l Lander) Recover() error {
	t := l.Tree
	if t.Unsteady() {
		state, err := t.Checkout.Capture()
		if err != nil {
			return err
		}
		ref, err := t.Checkout.Rescue(t.Name, t.Head, state.Whole, "")
		if err != nil {
			return err
		}
		what := "merge that an earlier landing"
		if t.MidReopening() {
			what = "reopening that an earlier run"
		}
		l.Say("The " + what + " left is undone. The files as they were are kept as " + ref + ".")
	}
	return cmp.Or(l.refile(), l.backOut())
}

// backOut undoes a merge that a landing began, and did not commit.
func (l Lander) backOut() error {
	t := l.Tree
	if t.Merging == "" {
		return nil
	}
	if t.MidMerge() {
		if err := t.Checkout.AbortMerge(); err != nil {
			return err
		}
	}
	t.Merging = ""
	return l.Grove.Save(t)
}

func (l Lander) holdForEdits(dirty []string) error {
	t := l.Tree
	if unseen := t.Unseen(); unseen != "" {
		return l.Hold(store.InTheWay, "", fmt.Sprintf("in its worktree, %s, %s. Commit what should land", t.Path, unseen), dirty...)
	}
	said := fmt.Sprintf("its worktree holds uncommitted edits to %s: commit or undo them in %s", named(dirty), t.Path)
	if slices.ContainsFunc(dirty, t.Checkout.CheckedOut) {
		said += ". Do not commit a submodule that a merge has only left behind: run `git submodule update` there"
	}
	return l.Hold(store.InTheWay, "", said, dirty...)
}
