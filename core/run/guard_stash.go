package run

import (
	"cmp"
	"fmt"
	"slices"

	"specdeck/core/repo"
	"specdeck/core/store"
)

// watchStash is for `git stash; git stash pop` in a clean worktree, which saves nothing and then takes the user's entry.
// The function that it returns puts such an entry back, and adds a hold for the files that it has brought.
func (a *attempt) watchStash() func([]store.Hold) ([]store.Hold, error) {
	var before []repo.Stash
	if a.site.Tree != nil && a.turn.stage.UsesAgent() {
		before = slices.DeleteFunc(a.site.Checkout.Stashes(), func(s repo.Stash) bool { return s.MadeOn(a.site.Tree.Branch) })
	}
	return func(holds []store.Hold) ([]store.Hold, error) {
		if len(before) == 0 {
			return holds, nil
		}
		checkout := a.site.Checkout
		now := checkout.Stashes()
		for _, entry := range slices.Backward(before) {
			if slices.Contains(now, entry) {
				continue
			}
			files := checkout.Stashed(entry)
			if !a.changedAll(files) { // so its owner has taken it
				continue
			}
			said := fmt.Sprintf("your stash %q (put back since) was popped into the worktree during %s", entry.Subject, a.turn.stage)
			h := store.Hold{RunID: a.ID(), Change: a.change.Name, Stage: a.turn.stage, Kind: store.StashTaken, Summary: said}
			h.Files, h.Before, h.After = files, a.row.Before, a.row.After
			if err := cmp.Or(checkout.Restash(entry), a.site.Store.AddHold(a.person.Key, a.entry(store.GuardCaught, a.turn.stage, said), &h)); err != nil {
				return holds, err
			}
			holds = append(holds, h)
		}
		return holds, nil
	}
}

func (a *attempt) changedAll(files []string) bool {
	changes, _ := a.site.Checkout.Compare(repo.Snapshot(a.row.Before), repo.Snapshot(a.row.After)) // the guard has reported a git that fails
	changed := repo.Paths(changes)
	return len(files) > 0 && !slices.ContainsFunc(files, func(name string) bool { return !slices.Contains(changed, name) })
}
