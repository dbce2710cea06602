package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/spending"
	"specdeck/core/store"
)

// Work is what a worktree holds that is nowhere else.
type Work struct {
	Uncommitted []string `json:"uncommitted"`
	Unmerged    int      `json:"unmergedCommits"`
}

// None reports whether a removal would lose nothing.
func (w Work) None() bool { return len(w.Uncommitted) == 0 && w.Unmerged == 0 }

func (w Work) String() string {
	var parts []string
	if w.Unmerged > 0 {
		parts = append(parts, phrase.Count(w.Unmerged, "unmerged commit"))
	}
	if len(w.Uncommitted) > 0 {
		parts = append(parts, "uncommitted work in "+phrase.List(phrase.Few(w.Uncommitted, 5), "and"))
	}
	return cmp.Or(phrase.List(parts, "and"), "nothing that is not elsewhere")
}

// WorkIn finds out what a removal would lose.
func (g Grove) WorkIn(t Tree) (w Work, err error) {
	w.Uncommitted = []string{}
	if !t.Missing {
		edits, err := t.Uncommitted()
		if err != nil {
			return w, err
		}
		documents := slices.DeleteFunc(t.Ignored(), func(name string) bool { return !t.InWorkspace(name) || filepath.Base(name) == disk.FinderFile })
		w.Uncommitted = append(w.Uncommitted, slices.Concat(edits, documents, g.EditedCopies(t))...)
	}
	if tip := g.Checkout.Tip(t.Base); !g.untouched(t) && !g.Checkout.Contains(tip, t.Head) && !g.staysLanded(tip, t) {
		w.Unmerged = max(g.Checkout.Ahead(cmp.Or(tip, t.Start), t.Head), 1)
	}
	return w, nil
}

// staysLanded reports whether its head has landed, perhaps squashed by a forge, and the base still has that.
func (g Grove) staysLanded(tip string, t Tree) bool {
	return t.Landed == t.Head && t.LandedAs != "" && g.Checkout.Contains(tip, t.LandedAs)
}

// untouched reports whether its only commit, if any, is of documents that the user's checkout still has.
func (g Grove) untouched(t Tree) bool {
	if t.Head != t.Start {
		return false
	}
	if t.Base == "" {
		return true // a review that only reports
	}
	carried, err := g.committedDocuments(t, t.Head)
	mine, homeErr := g.documents(t)
	fork, forkErr := g.Checkout.Fork(t.Head, g.Checkout.Tip(t.Base))
	paths, gitErr := g.Checkout.Changed(fork, t.Head)
	forked, baseErr := g.committedDocuments(t, fork)
	lost := slices.ContainsFunc(slices.Collect(maps.Keys(carried)), func(name string) bool { return carried[name] != mine[name] && carried[name] != forked[name] })
	foreign := slices.ContainsFunc(paths, func(name string) bool { return !g.InCopy(t)(repo.Edit{Path: name}) })
	return cmp.Or(err, homeErr, forkErr, gitErr, baseErr) == nil && !lost && !foreign && g.Checkout.Ahead(fork, t.Head) <= 1
}

// EditedCopies lists the files that were copied in, and are now like neither what was copied nor the user's own.
func (g Grove) EditedCopies(t Tree) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Copied)), func(name string) bool {
		now, err := digestOf(filepath.Join(t.Path, name))
		mine, _ := digestOf(filepath.Join(g.Checkout.Top(), name))
		return errors.Is(err, os.ErrNotExist) || now == t.Copied[name] || now == mine
	})
}

// Ignored lists what a removal deletes without counting it as work, apart from the files that were copied in.
func (t Tree) Ignored() []string {
	names, _ := t.Checkout.IgnoredHere() // a folder that is gone has none
	return slices.DeleteFunc(names, func(name string) bool { return t.Copied[name] != "" })
}

// Remove deletes a worktree and its branch, and says so. It refuses one that holds work, unless that is to be discarded,
// and then first keeps it under a ref. The caller holds the change's lock. as gives the actor of the audit entry.
func (g Grove) Remove(t Tree, discard bool, signer store.Signer, as store.Entry) (string, error) {
	if t.Strayed && !t.Missing {
		return "", fault.New(fault.Refused, "%w", t.strayed())
	}
	if t.adrift() || t.MovedTo != "" || t.outOfSight() {
		return "", t.Fault()
	}
	work, err := g.WorkIn(t)
	if err != nil {
		return "", err
	}
	submodules, unpushed, err := t.Checkout.Submodules()
	if !t.Missing && (err != nil || len(unpushed) > 0) {
		return "", cmp.Or(err, fault.New(fault.Refused, "the worktree of %s is kept, as only it has some commits of the submodule %s: push them first", t.Name, phrase.List(unpushed, "and")))
	}
	said := "The worktree of " + t.Name + " is removed."
	if ignored := t.Ignored(); len(ignored) > 0 {
		said = "The worktree of " + t.Name + " is removed, with what git ignored there: " + phrase.List(phrase.Few(ignored, 5), "and") + "."
	}
	var kept string
	if !work.None() {
		if !discard {
			return "", fault.New(fault.Refused, "the worktree of %s is kept, as it holds %s. To give that up: %s", t.Name, work, phrase.Command("specdeck worktree remove %s --discard", t.Name))
		}
		ref, err := g.rescue(t)
		if err != nil {
			return "", fmt.Errorf("the worktree of %s is kept, as its work could not be set aside: %w", t.Name, err)
		}
		kept = " Its work is kept as " + ref + "."
		if copies := g.EditedCopies(t); len(copies) > 0 {
			kept += " That includes " + phrase.List(phrase.Few(copies, 5), "and") + ", which git ignores, and `git push --mirror` would send."
		}
		said = strings.TrimSpace(said + kept + " " + t.PullRemark())
	}
	if log, err := g.keepWorkbenchLog(t); err != nil {
		return "", fmt.Errorf("the worktree of %s is kept, as %s there could not be copied: %w", t.Name, spending.WorkbenchLog, err)
	} else if log != "" {
		said += " Workbench's log there is kept: " + phrase.Command("specdeck audit --import %s", log) + " adds it to yours."
	}
	as.Action, as.Change, as.Detail = store.WorktreeRemoved, t.Name, t.Describe()+".\n"+said
	if err := g.Store.Record(signer, as); err != nil {
		return "", err
	}
	if err := g.delete(t, submodules || !work.None()); err != nil {
		return "", errors.Join(err, g.afterFailedRemoval(t, kept))
	}
	return said, g.Store.ForgetWorktree(t.Name)
}

// keepWorkbenchLog returns the path of a copy, or "" where there is no log, or git has it.
func (g Grove) keepWorkbenchLog(t Tree) (string, error) {
	name := filepath.Join(t.Checkout.Dir, spending.WorkbenchLog)
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() || t.Checkout.Tracks(path.Join(t.Checkout.Prefix, spending.WorkbenchLog)) {
		return "", nil
	}
	log, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer log.Close()
	kept, err := os.CreateTemp(g.Checkout.StateDir(), "workbench-audit-*.jsonl")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(kept, log)
	return kept.Name(), errors.Join(err, kept.Sync(), kept.Close())
}

// FinishRemoval deletes the branch of a worktree whose removal was cut short after its folder had gone, and reports whether it did.
// It is best effort, as that removal had found nothing on the branch to lose.
func (g Grove) FinishRemoval(name string) bool {
	records, _ := g.Store.Worktrees()
	i := slices.IndexFunc(records, func(r store.Worktree) bool { return r.Name == name && r.Removing != "" && !exists(r.Path) })
	if i < 0 {
		return false
	}
	r := records[i]
	linked, err := g.Checkout.Worktrees()
	if err != nil || slices.ContainsFunc(linked, func(w repo.Worktree) bool { return w.Branch == r.Branch }) {
		return false
	}
	return (g.Checkout.Tip(r.Branch) == "" || g.Checkout.DeleteBranch(r.Branch, r.Removing) == nil) && g.Store.ForgetWorktree(name) == nil
}

// rescue takes the copied files that have been edited too: the ref stays on this machine.
func (g Grove) rescue(t Tree) (string, error) {
	var files, staged repo.Snapshot
	if !t.Missing {
		overlooked, err := t.overlooked()
		if err := cmp.Or(err, t.Checkout.SeeAgain(overlooked)); err != nil {
			return "", err
		}
		state, err := t.Checkout.Capture(g.EditedCopies(t)...)
		if err != nil {
			return "", err
		}
		edits, err := t.Uncommitted()
		isRepository := func(name string) bool {
			info, err := os.Lstat(filepath.Join(t.Path, name))
			return err == nil && info.IsDir()
		}
		if err != nil || slices.ContainsFunc(edits, isRepository) {
			return "", cmp.Or(err, errors.New("it holds work in a submodule or a repository of its own, which no ref can keep: move that out first"))
		}
		if err := t.checkTaken(state.Whole); err != nil {
			return "", err
		}
		if staged = t.Checkout.OnlyStaged(); state.Whole != t.Checkout.Committed() || staged != "" {
			files = state.Whole
		}
	}
	return g.Checkout.Rescue(t.Name, t.Head, files, staged)
}

// checkTaken makes sure that a snapshot has every new file, as git passes over one that it cannot read.
func (t Tree) checkTaken(files repo.Snapshot) error {
	edits, err := t.Checkout.Edits()
	taken, treeErr := t.Checkout.Changed(t.Head, string(files))
	slices.Sort(taken)
	for _, e := range edits {
		if _, found := slices.BinarySearch(taken, e.Path); e.Untracked && !found && !t.Checkout.Tracks(e.Path) {
			return cmp.Or(treeErr, fmt.Errorf("git cannot store %s: move that out first", e.Path))
		}
	}
	return cmp.Or(err, treeErr)
}

// afterFailedRemoval says what is left to do where git has forgotten the worktree, and not deleted it.
func (g Grove) afterFailedRemoval(t Tree, kept string) error {
	if still, _ := g.Find(t.Name); still != nil {
		return g.Save(&t)
	}
	if !exists(t.Path) {
		return fmt.Errorf("its folder is gone, and its branch is left: run %s again.%s", phrase.Command("specdeck worktree remove %s", t.Name), kept)
	}
	return fmt.Errorf("git no longer knows the folder: delete %s yourself, and then run %s again.%s", t.Path, phrase.Command("specdeck worktree remove %s", t.Name), kept)
}

func (g Grove) delete(t Tree, force bool) error {
	ownBranch := t.Branch != "" && t.Branch != t.Base && !t.Borrowed && !t.Strayed
	if ownBranch {
		t.Removing = t.Head
		if err := g.Save(&t); err != nil {
			return err
		}
	}
	turn, err := g.Store.AwaitWorktrees()
	if err != nil {
		return err
	}
	defer turn.Release()
	if root, err := os.OpenRoot(t.Path); err == nil {
		for name := range t.Copied {
			_ = root.Remove(name) // one that stays makes git refuse
		}
		root.Close()
	}
	if !force && !t.Missing {
		t.Checkout.Refresh()
	}
	if err := g.Checkout.RemoveWorktree(t.Path, force); err != nil || !ownBranch {
		return err
	}
	return g.Checkout.DeleteBranch(t.Branch, t.Head)
}
