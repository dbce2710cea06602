package run

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"specdeck/core/store"
)

// notePlace records where a run works, for FollowMoves.
func (s Site) notePlace() error {
	mark, err := s.Checkout.GiveMark()
	if err != nil {
		return err
	}
	return s.Store.NotePlace(store.Place{Mark: mark, Dir: s.Checkout.Dir})
}

// FollowMoves has the record of each checkout that has been moved, renamed or copied count for its new folder.
// Without that, the guard would never look at what a stage left there, and no rollback would find it.
func (s Site) FollowMoves() error {
	now := s.Home().Checkout.Folders()
	known, err := s.Store.Places(slices.Collect(maps.Keys(now)))
	for _, was := range known {
		if dir := now[was.Mark]; err == nil && dir != was.Dir {
			err = s.followMove(was, dir)
		}
	}
	return err
}

func (s Site) followMove(was store.Place, dir string) error {
	if other, there := s.Sibling(was.Dir); there && other.Mark() == was.Mark { // it has two paths
		return nil
	}
	unended, err := s.Store.Runs(store.RunFilter{Outcome: store.Running})
	for _, r := range unended {
		if alive, err := s.Store.Alive(r.ID); err != nil || alive && r.Workdir == was.Dir { // it may see the folder so, as from a container
			return err
		}
	}
	person, personErr := s.Person()
	if err := cmp.Or(err, personErr); err != nil {
		return err
	}
	entry := store.Entry{Action: store.CheckoutMoved, Actor: specdeck, Detail: "what was done in " + was.Dir + " is now in " + dir}
	if err := s.Store.Move(person.Key, entry, was, dir); err != nil {
		return fmt.Errorf("follow the move from %s: %w", was.Dir, err)
	}
	return nil
}

// strandedStateWarning speaks up before the first run of a workspace that may be another one, renamed.
func (s Site) strandedStateWarning() string {
	for _, prefix := range s.Checkout.OtherStates() {
		if _, gone := os.Stat(filepath.Join(s.Checkout.Top(), prefix, "openspec")); gone != nil {
			was := s.Checkout
			was.Prefix = prefix
			return fmt.Sprintf("there are runs, spending and an audit log of a workspace in %s, which has gone: if this is that workspace, stop its runs and its server, and move %s to %s",
				prefix, was.StateInGit(), s.Checkout.StateInGit())
		}
	}
	return ""
}
