package run

import (
	"cmp"

	"specdeck/core/harness"
	"specdeck/core/history"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/worktree"
)

// Home is the user's own checkout.
func (s Site) Home() Site { return *cmp.Or(s.home, &s) }

// Grove is the workspace's worktrees.
func (s Site) Grove() worktree.Grove {
	home := s.Home()
	return worktree.Grove{Root: home.Root, Checkout: home.Checkout, Store: s.Store, Config: func() harness.UserConfig {
		_, user, _ := s.Agents() // a broken config is the preflight's to report, and hides no worktree that is on record
		return user
	}}
}

// In returns the site in a worktree.
func (s Site) In(t *worktree.Tree) (_ Site, err error) {
	home := s.Home()
	s.Root, s.Checkout, s.Tree, s.home = t.Root, t.Checkout, t, &home
	s.Review, err = s.Store.Review(t.Name)
	return s, err
}

// Of returns where a change lives: in its worktree if it has one.
func (s Site) Of(change string) (Site, error) {
	t, err := s.Grove().Find(plan.AsNamed(change))
	if t == nil {
		return s.Home(), err
	}
	return s.In(t)
}

// At returns where a run of a change worked, or the user's checkout if that worktree is gone.
func (s Site) At(change, workdir string) (Site, error) {
	site, err := s.Of(change)
	if site.Checkout.Dir != workdir {
		return s.Home(), err
	}
	return site, err
}

// Read returns a change that has not landed, and where it lives.
func (s Site) Read(name string) (Site, *openspec.Change, error) {
	s, err := s.Of(name)
	if err != nil {
		return s, nil, err
	}
	change, err := s.Change(name)
	return s, change, err
}

// Change reads a change here. One that its worktree does not hold is read from the user's checkout, or else is only a name.
func (s Site) Change(name string) (*openspec.Change, error) {
	if s.Tree == nil {
		return plan.Find(s.Root, name)
	}
	if change, err := s.Subject(); change != nil || err != nil {
		return change, err
	}
	for _, root := range []openspec.Root{s.Root, s.Home().Root} {
		if change, err := root.Change(s.Tree.Name); err == nil {
			return change, nil
		}
	}
	return standIn(s.Tree.Name, ""), nil
}

func standIn(name, summary string) *openspec.Change {
	return &openspec.Change{Name: name, Dir: openspec.ChangeDir(name), Summary: summary, Schema: &openspec.Schema{}}
}

// History is what the specs have been, apart from a branch's own work on them.
func (s Site) History() *history.Git {
	if s.Tree == nil {
		return s.look().history
	}
	return history.UpTo(s.Root, s.Home().Root, func() string {
		fork, _ := s.Tree.Fork()
		return cmp.Or(fork, "HEAD")
	})
}

// waitsOn resolves ids of changes against what a run here builds on.
func (s Site) waitsOn(ids ...string) (plan.Waits, error) {
	lookout := s.look().lookout
	if s.Tree == nil {
		return lookout.WaitsHere(ids)
	}
	return lookout.Waits(ids, s.Tree.Base)
}

// Subject reads what a worktree's branch is about once it is no active change: the archived one, or a stand-in for a review.
func (s Site) Subject() (*openspec.Change, error) {
	if s.Review != nil {
		return standIn(s.Tree.Name, "Review of "+s.Review.Title), nil
	}
	filed, is := s.Tree.Filed()
	if !is {
		return nil, nil
	}
	change, err := s.Root.ArchivedChange(filed.Folder)
	if err == nil {
		change.Name = s.Tree.Name // which may start with a date
	}
	return change, err
}
