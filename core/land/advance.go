package land

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// ErrBaseMoved marks a base that has gained a commit since it was brought in.
var ErrBaseMoved = errors.New("the base has moved meanwhile")

var errHalfway = errors.New("some files are written already, which the next landing undoes: commit nothing until then")

// BaseCheckout returns where the base is checked out, if it is.
func (l Lander) BaseCheckout() (repo.Checkout, bool, error) {
	all, err := l.Grove.Checkout.Worktrees()
	if i := slices.IndexFunc(all, func(w repo.Worktree) bool { return w.Branch == l.Tree.Base }); i >= 0 {
		checkout, _ := l.Grove.Checkout.In(all[i].Path)
		return checkout, true, nil
	}
	return repo.Checkout{}, false, err
}

// HoldIfEdited holds a change whose copy in the user's checkout has been edited since it moved to its worktree.
func (l Lander) HoldIfEdited() error {
	edited, err := l.Grove.EditedCopy(*l.Tree)
	if err != nil || len(edited) == 0 {
		return err
	}
	return l.Hold(store.InTheWay, "", l.Tree.DescribeEdits(edited), edited...)
}

// CheckWay refuses a move of the base to commit that would touch anything of the user's.
// It returns the tracked files of the copy left behind that are to give way.
func (l Lander) CheckWay(commit string) (yielding []repo.Edit, err error) {
	t := l.Tree
	if err := l.HoldIfEdited(); err != nil {
		return nil, err
	}
	checkout, checkedOut, err := l.BaseCheckout()
	if !checkedOut {
		return nil, cmp.Or(err, l.holdIfReworked())
	}
	edits, statusErr := checkout.Edits()
	var fork string
	var forkErr error
	if commit == t.Head {
		fork, forkErr = t.ForkWith(checkout.Head())
	} else {
		fork, forkErr = checkout.Fork("HEAD", commit)
	}
	changed, err := checkout.Changed(fork, commit)
	if err := cmp.Or(statusErr, forkErr, err); err != nil {
		return nil, err
	}
	var clashes []string
	for _, e := range edits {
		switch inCopy := checkout.Dir == l.Grove.Checkout.Dir && l.Grove.InCopy(*t)(e); {
		case inCopy && e.Staged && e.Unstaged: // the index has a text of its own
			clashes = append(clashes, e.Path)
		case inCopy && !e.Untracked:
			yielding = append(yielding, e)
		case !inCopy && slices.Contains(changed, e.Path):
			clashes = append(clashes, e.Path)
		}
	}
	if len(clashes) > 0 {
		return nil, l.Hold(store.InTheWay, "", fmt.Sprintf("it changes %s, where %s has uncommitted edits: commit those or set them aside", named(clashes), checkout.Top()), clashes...)
	}
	return yielding, nil
}

// holdIfReworked keeps the base still under a rebase, whose end or abort would drop what has landed, or a bisect.
func (l Lander) holdIfReworked() error {
	all, err := l.Grove.Checkout.Worktrees()
	for _, w := range all {
		checkout, _ := l.Grove.Checkout.In(w.Path)
		if act := checkout.Reworks(l.Tree.Base); act != "" {
			return l.Hold(store.InTheWay, "", fmt.Sprintf("%s is in the middle of a %s in %s: end that first", l.Tree.Base, act, w.Path))
		}
	}
	return err
}

// Advance fast-forwards the base to commit. announce comes last before the act.
func (l Lander) Advance(commit string, announce func() error) error {
	t := l.Tree
	if !t.Checkout.Contains(commit, t.Checkout.Tip(t.Base)) {
		return ErrBaseMoved
	}
	yielding, err := l.CheckWay(commit)
	if err != nil {
		return err
	}
	checkout, checkedOut, err := l.BaseCheckout()
	if err == nil {
		err = announce()
	}
	if err == nil && checkedOut {
		t.Advancing = commit
		err = l.Grove.Save(t)
	}
	if err != nil {
		return err
	}
	if checkedOut {
		err = fastForward(checkout, commit, yielding)
	} else {
		err = l.Grove.Checkout.AdvanceBranch(t.Base, commit)
	}
	if !errors.Is(err, errHalfway) {
		t.Advancing = ""
	}
	switch tip := t.Checkout.Tip(t.Base); {
	case err == nil || tip == commit:
		return nil
	case !t.Checkout.Contains(commit, tip):
		return ErrBaseMoved
	}
	return l.Hold(store.InTheWay, "", "git would not move "+t.Base+": "+phrase.Line(err.Error(), 1000))
}

// takeBack undoes what an earlier landing left half done in the base's checkout. Its git may have outlived it, and is waited for.
func (l Lander) takeBack() error {
	const patience, pause = 10 * time.Second, 50 * time.Millisecond
	t := l.Tree
	if t.Advancing == "" {
		return nil
	}
	checkout, checkedOut, err := l.BaseCheckout()
	if !checkedOut {
		return err
	}
	for deadline := time.Now().Add(patience); len(checkout.Locks(t.Base)) > 0; time.Sleep(pause) {
		if locks := checkout.Locks(t.Base); time.Now().After(deadline) && len(locks) > 0 {
			return l.Hold(store.InTheWay, "", "the git of an earlier landing is still at work, or was killed. Commit nothing in "+checkout.Top()+
				" meanwhile. If no git is running, delete "+named(locks))
		}
	}
	if !checkout.Contains("HEAD", t.Advancing) {
		undone, err := checkout.TakeBack(t.Advancing)
		if err != nil {
			return fmt.Errorf("undo what an earlier landing left half done in %s: %w", checkout.Top(), err)
		}
		if len(undone) > 0 {
			l.Say("An earlier landing was cut short. What it had written in " + checkout.Top() + " is undone: " + named(undone) + ".")
		}
	}
	t.Advancing = ""
	return nil
}

// fastForward puts the files that gave way back if git refuses. The branch holds their text, should a kill prevent that.
func fastForward(checkout repo.Checkout, commit string, yielding []repo.Edit) error {
	var before repo.State
	var paths []string
	var err error
	for _, e := range yielding {
		paths = append(paths, e.Path)
	}
	if len(paths) > 0 {
		if before, err = checkout.Capture(); err != nil {
			return err
		}
	}
	untouched, _ := checkout.Edits() // CheckWay has just read them
	if err = checkout.Revert(paths); err == nil {
		err = checkout.FastForward(commit)
	}
	if err == nil || checkout.Head() == commit {
		return err
	}
	// git checks before it writes, so only such a thing as a full disk stops it halfway.
	if now, _ := checkout.Edits(); slices.ContainsFunc(now, func(e repo.Edit) bool { return !slices.Contains(untouched, e) }) {
		if _, undoErr := checkout.TakeBack(commit); undoErr != nil {
			return errors.Join(err, errHalfway, undoErr)
		}
	}
	if len(paths) == 0 {
		return err
	}
	files, listErr := checkout.Compare(before.Whole, checkout.Committed())
	_, restoreErr := checkout.Restore(before.Whole, slices.DeleteFunc(files, func(f repo.FileChange) bool { return !slices.Contains(paths, f.Path) }))
	for _, e := range yielding {
		if e.Staged {
			restoreErr = errors.Join(restoreErr, checkout.Stage(filepath.Join(checkout.Top(), e.Path)))
		}
	}
	return errors.Join(err, listErr, restoreErr)
}
