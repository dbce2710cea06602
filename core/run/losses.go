package run

import (
	"fmt"
	"slices"

	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// warn notes something that the run's card and status keep showing.
func (r *Run) warn(name stage.Name, text string) {
	text = phrase.Sentence(text)
	r.note(name, "%s", text)
	r.update(func(p *store.Progress) {
		if !slices.Contains(p.Warnings, text) {
			p.Warnings = append(p.Warnings, text)
		}
	})
}

// warnOfWipedEdits tells of uncommitted work in the user's checkout that a stage took away, as a reset or a clean does.
func (a *attempt) warnOfWipedEdits(after repo.Snapshot) {
	if a.site.Tree != nil || a.turn.stage != stage.Apply {
		return
	}
	checkout := a.site.Checkout
	uncommitted, _ := checkout.Compare(checkout.Committed(), a.base) // the guard reports a git that fails
	uncommitted = slices.DeleteFunc(uncommitted, func(f repo.FileChange) bool { return f.New == "" })
	if len(uncommitted) == 0 {
		return
	}
	changed, _ := checkout.Compare(a.before.Whole, after)
	undoings := map[string][2]repo.Version{}
	for _, f := range uncommitted {
		undoings[f.Path] = [2]repo.Version{f.New, f.Old}
	}
	wiped := slices.DeleteFunc(changed, func(f repo.FileChange) bool { return undoings[f.Path] != [2]repo.Version{f.Old, f.New} })
	if len(wiped) > 0 {
		a.warn(a.turn.stage, fmt.Sprintf("apply took away what you had not committed in %s. %s brings that back",
			phrase.List(phrase.Few(repo.Paths(wiped), 5), "and"), phrase.Command("specdeck rollback %s --to apply", a.ID())))
	}
}
