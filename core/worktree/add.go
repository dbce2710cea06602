package worktree

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// Wish is what a person says about a new worktree. An empty field has its default.
type Wish struct {
	Base, Branch, Path string
	// Named is the branch's name where the person gives none. Unlike Branch, it must be new.
	Named string
}

// Unfit says why no change of this checkout can have a worktree, or is nil.
func (g Grove) Unfit() error {
	err := g.unfitForAny()
	if err == nil && resolved(filepath.Join(g.Root.Path, openspec.ChangesDir)) != filepath.Join(resolved(g.Root.Path), openspec.ChangesDir) {
		return fault.New(fault.Declined, "git does not follow the link on the way to %s, so a branch cannot hold its changes: work in your own checkout, or put the folder in the link's place", openspec.ChangesDir)
	}
	return err
}

// unfitForAny also holds for a review, which has no change.
func (g Grove) unfitForAny() error {
	switch {
	case !g.Checkout.InGit():
		return fault.New(fault.Declined, "a worktree needs a git repository: run `git init`, and commit")
	case g.Root.Path != g.Checkout.Dir:
		return fault.New(fault.Declined, "this workspace is in a store outside the repository, so a branch cannot hold its changes: work in your own checkout")
	case g.Checkout.Head() == "":
		return fault.New(fault.Declined, "a worktree starts from a commit, and there is none yet: commit first")
	case !g.Checkout.CanCommit():
		return fault.New(fault.Declined, "specdeck commits in a worktree, and git does not know who you are: set user.name and user.email with `git config`")
	}
	return nil
}

// Plan works out a change's new worktree, and makes nothing.
func (g Grove) Plan(name string, wish Wish) (*Tree, error) {
	if err := g.Unfit(); err != nil {
		return nil, err
	}
	records, err := g.Store.Worktrees()
	if err != nil {
		return nil, err
	}
	record := store.Worktree{Name: name, Branch: cmp.Or(wish.Branch, wish.Named, name), Base: cmp.Or(wish.Base, g.Checkout.Branch())}
	if dormant, found := g.dormantAmong(records, name); found && wish.Branch == "" {
		record = dormant
		record.Base = cmp.Or(wish.Base, record.Base)
		if err := g.tree(record).foreign(); err != nil {
			return nil, err
		}
	} else if record.Borrowed = g.Checkout.Tip(record.Branch) != ""; record.Borrowed && wish.Branch == "" {
		return nil, fault.New(fault.Declined, "there is already a branch %s: to go on with it, or to name another, run %s", record.Branch, phrase.Command("specdeck worktree add %s --branch NAME", name))
	}
	t := g.place(record, wish.Path)
	ignored, _ := g.Checkout.Ignored(openspec.ChangeDir(name) + "/")
	switch {
	case t.Base == "":
		return nil, fault.New(fault.Declined, "your checkout is on no branch, so there is none to land on: name one with --base")
	case g.Checkout.Tip(t.Base) == "":
		return nil, fault.New(fault.Declined, "the base must be a local branch, which is what a landing moves, and there is no branch %q", t.Base)
	case !g.Checkout.CanBeBranch(t.Branch) || t.Branch == t.Base:
		return nil, fault.New(fault.Declined, "%q cannot be its branch: name another with %s", t.Branch, phrase.Command("specdeck worktree add %s --branch NAME", name))
	case len(ignored) > 0:
		return nil, fault.New(fault.Declined, "git ignores %s, so a branch cannot hold it: work in your own checkout, or stop ignoring it", openspec.ChangeDir(name))
	}
	return t, g.checkPlace(t)
}

// PlanReview works out the worktree of a review, which has a branch only if it repairs.
func (g Grove) PlanReview(name string, scope store.Scope) (*Tree, error) {
	record := store.Worktree{Name: name, Base: scope.Onto}
	if scope.Fixes() {
		record.Branch = name
	}
	t := g.place(record, "")
	if err := g.unfitForAny(); err != nil {
		return nil, err
	}
	return t, g.checkPlace(t)
}

func (g Grove) place(record store.Worktree, path string) *Tree {
	record.Path, record.Home = resolved(cmp.Or(path, filepath.Join(g.Folder(), record.Name))), g.Checkout.Dir
	t := g.tree(record)
	t.Missing = false
	return &t
}

func (g Grove) checkPlace(t *Tree) error {
	if entries, _ := os.ReadDir(t.Path); len(entries) > 0 {
		return fault.New(fault.Declined, "%s is in the way of its worktree: move that folder, or set another worktreeRoot", t.Path)
	}
	if strings.HasPrefix(t.Path, g.Checkout.Top()+string(filepath.Separator)) {
		if ignored, _ := g.Checkout.Ignored(t.Path + "/"); len(ignored) == 0 {
			return fault.New(fault.Declined, "its worktree would lie inside your checkout, at %s: have git ignore that, or set another worktreeRoot", t.Path)
		}
	}
	return nil
}

// Make brings a planned worktree about, at start or else at its base, or finishes one that a kill left half made.
// The caller holds the change's lock. as gives the actor of the audit entry.
func (g Grove) Make(t *Tree, start string, signer store.Signer, as store.Entry) error {
	if err := g.setAsideUnfinished(t, signer, as); err != nil {
		return err
	}
	switch {
	case t.MovedTo != "" || t.outOfSight():
		return t.Fault()
	case t.Adopted:
		return g.adopt(t)
	case t.Exists() && t.Start != "":
		before := t.Namesakes
		if t.noteNamesakes(); slices.Equal(before, t.Namesakes) {
			return nil
		}
		return g.Save(t)
	case !t.Exists():
		if err := g.begin(t, cmp.Or(start, g.Checkout.Tip(t.Base)), signer, as); err != nil {
			return err
		}
	}
	if err := t.Checkout.CoverWorkspace(); err != nil {
		return err
	}
	if err := g.carry(t); err != nil {
		return fmt.Errorf("carry %s into its worktree, %s, where it is kept for the next start: %w", t.Name, t.Path, err)
	}
	if err := g.include(t); err != nil {
		return err
	}
	t.noteNamesakes()
	t.Head, t.GitName = t.Checkout.Head(), t.Checkout.Name()
	if t.Start = t.Head; t.Base != "" {
		fork, _ := t.Fork() // a landing says so if the two have nothing in common
		// A branch that is checked out again may still build on what the base has dropped.
		if t.From == "" || !t.Checkout.Contains(t.Head, t.From) || !t.Checkout.Contains(t.From, fork) {
			t.BuildOn(fork)
		}
		t.Merged = cmp.Or(t.Merged, t.From)
	}
	return g.Save(t)
}

// begin records a worktree, and has git check it out.
func (g Grove) begin(t *Tree, start string, signer store.Signer, as store.Entry) error {
	t.FirstStart = cmp.Or(t.FirstStart, t.Start)
	t.Start, t.Setup, t.Copied, t.Merging, t.Removing = "", "", nil, "", ""
	isNew := g.Checkout.Tip(t.Branch) == ""
	if isNew {
		if err := g.Store.AbandonBranch(t.Name); err != nil {
			return err
		}
	}
	as.Action, as.Change, as.Detail = store.WorktreeAdded, t.Name, t.Describe()
	if err := g.Store.Record(signer, as); err != nil {
		return err
	}
	if err := g.Save(t); err != nil {
		return err
	}
	err := g.checkOut(t, start)
	if err != nil && isNew && t.Branch != "" && !exists(t.Path) {
		_ = g.Checkout.DeleteBranch(t.Branch, start) // git leaves it, and it would pass for work
	}
	return err
}

// setAsideUnfinished moves away a worktree whose git was killed while checking it out, as by a power cut.
// A commit there would take the files that it lacks as deleted.
func (g Grove) setAsideUnfinished(t *Tree, signer store.Signer, as store.Entry) error {
	const patience, pause = 10 * time.Second, 50 * time.Millisecond
	if t.Adopted || !t.Exists() || t.Start != "" {
		return nil
	}
	// The git of a run that was killed alone is still at it, for as long as the folder grows.
	for size, since := t.Size(), time.Now(); t.Checkout.Unfinished(); time.Sleep(pause) {
		if time.Since(since) < patience {
			continue
		}
		if now := t.Size(); now != size {
			size, since = now, time.Now()
			continue
		}
		aside := t.Path + ".unfinished-" + time.Now().Format("20060102-150405")
		as.Action, as.Change, as.Detail = store.WorktreeRemoved, t.Name, "git had not finished "+t.Path+", which is moved to "+aside
		if err := g.Store.Record(signer, as); err != nil {
			return err
		}
		if err := os.Rename(t.Path, aside); err != nil {
			return fmt.Errorf("set aside the worktree that git did not finish: %w", err)
		}
		t.Head = ""
		return g.Checkout.ForgetUnfinished(t.Path)
	}
	return nil
}

func (g Grove) checkOut(t *Tree, start string) error {
	turn, err := g.Store.AwaitWorktrees()
	if err != nil {
		return err
	}
	defer turn.Release()
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o755); err != nil {
		return fmt.Errorf("make a folder for its worktree: %w: set another worktreeRoot", err)
	}
	if t.Missing {
		if err := g.Checkout.RemoveWorktree(t.Path, false); err != nil {
			return err
		}
	}
	if err := g.Checkout.AddWorktree(t.Path, t.Branch, start); err != nil {
		return err
	}
	*t = g.tree(t.Worktree)
	g.hideFromOuterRepository(t)
	return os.MkdirAll(t.Checkout.Dir, 0o755) // the base may lack the project's folder
}

// hideFromOuterRepository keeps a submodule's worktrees, which lie beside it, out of its superproject's commits.
func (g Grove) hideFromOuterRepository(t *Tree) {
	rules := filepath.Join(g.Folder(), ".gitignore")
	if _, err := os.Lstat(rules); err == nil || filepath.Dir(t.Path) != g.Folder() {
		return
	}
	if outer, _ := repo.Open(g.Folder()); outer.InGit() && outer.CommonDir != g.Checkout.CommonDir {
		_ = os.WriteFile(rules, []byte("*\n"), 0o644) // the worktree is as good without it
	}
}

// Describe says where a worktree is, and on which branch.
func (t Tree) Describe() string {
	if t.Branch == "" {
		return t.Path + ", on no branch"
	}
	return fmt.Sprintf("%s, on the branch %s from %s", t.Path, t.Branch, t.Base)
}
