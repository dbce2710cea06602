package gate

import (
	"errors"
	"fmt"
	"slices"

	"specdeck/core/repo"
	"specdeck/core/store"
)

// These are shares of an entry's missing lines that must have arrived: the agent may have edited the others since.
// An entry that is put back for nothing costs less than work that is undone for nothing.
const (
	perhapsPopped = 0.3
	popped        = 0.5
)

// StashesTaken is for `git stash; git stash pop` in a clean worktree, which saves nothing and then takes the user's entry.
// It puts such an entry back, and returns a hold for the files that it has brought. home is the user's checkout.
func (w Warden) StashesTaken(a store.Attempt, before []repo.Stash, home repo.Checkout) (holds []store.Hold, err error) {
	if len(before) == 0 {
		return nil, nil
	}
	now := w.Checkout.Stashes()
	for _, entry := range slices.Backward(before) {
		if slices.Contains(now, entry) {
			continue
		}
		had, _ := w.Checkout.ShareOf(entry, repo.Snapshot(a.Before))
		has, files := w.Checkout.ShareOf(entry, repo.Snapshot(a.After))
		if has == had || has-had < perhapsPopped*(1-had) {
			continue
		}
		// Where its owner has popped it, the agent has only written the same.
		theirs, _ := home.OwnerOf(entry).Capture()
		if there, _ := home.ShareOf(entry, theirs.Whole); there >= has {
			continue
		}
		if err = errors.Join(err, w.Checkout.Restash(entry)); has-had < popped*(1-had) {
			continue
		}
		summary := fmt.Sprintf("your stash %q (put back since) was popped into the worktree during %s", entry.Subject, a.Stage)
		holds = append(holds, w.holdOn(a, store.StashTaken, summary, store.Subject{Files: files, Before: a.Before}))
	}
	return holds, err
}
