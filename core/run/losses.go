package run

import (
	"fmt"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
)

// watchEdits is called before a stage. The function that it returns warns of uncommitted work in the user's checkout
// that apply took away, as a reset or a clean does.
func (a *attempt) watchEdits() func(after repo.Snapshot) {
	if a.site.Tree != nil || a.turn.stage != stage.Apply {
		return func(repo.Snapshot) {}
	}
	checkout := a.site.Checkout
	uncommitted, _ := checkout.Compare(checkout.Committed(), a.base) // the guard reports a git that fails
	undoings := map[string][2]repo.Version{}
	for _, f := range uncommitted {
		if f.New != "" && !within(a.change, strings.TrimPrefix(f.Path, checkout.Prefix+"/")) {
			undoings[f.Path] = [2]repo.Version{f.New, f.Old}
		}
	}
	return func(after repo.Snapshot) {
		changed, _ := checkout.Compare(a.before.Whole, after)
		written := map[repo.Version]bool{}
		for _, f := range changed {
			written[f.New] = true
		}
		wiped := slices.DeleteFunc(changed, func(f repo.FileChange) bool {
			return undoings[f.Path] != [2]repo.Version{f.Old, f.New} || written[f.Old] // or it was only moved
		})
		if len(wiped) > 0 {
			a.warn(a.turn.stage, fmt.Sprintf("apply took away what you had not committed in %s. %s brings that back, and undoes the run's work",
				phrase.List(phrase.Few(repo.Paths(wiped), 5), "and"), phrase.Command("specdeck rollback %s --to apply", a.ID())))
		}
	}
}
