// Package run takes one change through the chain: preflight, stages, checkpoints, ceilings and stop points.
package run

import (
	"cmp"
	"slices"

	"specdeck/core/agent/registry"
	"specdeck/core/fault"
	"specdeck/core/filing"
	"specdeck/core/harness"
	"specdeck/core/identity"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// Site is where runs happen.
type Site struct {
	Root     openspec.Root
	Checkout repo.Checkout
	Store    *store.Store
	// These are loaded on demand: reading needs no key, and a stop must work with a broken config file.
	Agents func() (registry.Registry, harness.UserConfig, error)
	Person func() (Person, error)
	Office Office

	// Tree is set in the worktree of a change or a review, and Review for the latter.
	Tree    *worktree.Tree
	Review  *store.Scope
	home    *Site
	project *harness.Project // set for a run, which keeps what it started with
	shared  *look            // set in Preflights
}

// Person is whoever is at this keyboard.
type Person struct {
	Key  *identity.Key
	Name string
	Host string
}

// specdeck is the actor of audit entries that no person caused directly.
const specdeck = "specdeck"

// LiveRuns lists the runs whose process is alive. On the way it records every run that died without an ending.
func (s Site) LiveRuns() ([]store.Run, error) {
	unended, err := s.Store.Runs(store.RunFilter{Outcome: store.Running})
	if err := cmp.Or(s.Store.Intact(), err); err != nil {
		return nil, err
	}
	var live []store.Run
	for _, r := range unended {
		alive, err := s.Store.Alive(r.ID)
		if err != nil {
			return nil, err
		}
		if alive {
			live = append(live, r)
		} else if err := s.recordInterruption(r); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// Find returns a run as it truly stands, by its id, the start of its id, or its change.
func (s Site) Find(ref string) (store.Run, error) {
	if _, err := s.LiveRuns(); err != nil {
		return store.Run{}, err
	}
	ref = plan.AsNamed(ref)
	r, err := s.Store.FindRun(ref)
	if byPrefix := r.ID != ref && r.Change != ref; byPrefix && err == nil {
		if _, _, unknown := s.Read(ref); unknown == nil {
			return store.Run{}, fault.New(fault.NotFound, "the change %s has had no run: for run %s, give its whole id", ref, r.ID)
		}
	}
	return r, err
}

// Holder returns the live run that holds this change or this working directory.
func (s Site) Holder(live []store.Run, change string) (store.Run, bool) {
	i := slices.IndexFunc(live, func(r store.Run) bool { return r.Change == change || r.Occupies(s.Checkout.Dir) })
	if i < 0 {
		return store.Run{}, false
	}
	return live[i], true
}

// Clerk files changes under a person's key. as gives the actor, run and stage of its audit entries.
func (s Site) Clerk(signer Person, as store.Entry) filing.Clerk {
	clerk := filing.Clerk{Root: s.Root, Store: s.Store, Signer: signer.Key, As: as}
	if s.Tree != nil {
		clerk.Branch = s.Tree.Branch
	}
	return clerk
}
