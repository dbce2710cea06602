package run

import (
	"cmp"
	"context"
	"slices"

	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// answerForEdits keeps a check that mends files from passing a review of commits that lack the mending.
func (a *attempt) answerForEdits(ctx context.Context, j *gate.Judgement) error {
	scope := a.site.Review
	if scope == nil || scope.Fixes() && !j.Passed() { // apply comes next, and its commit takes them
		return nil
	}
	edited, err := a.editedByChecks(ctx)
	if err != nil || len(edited) == 0 {
		return err
	}
	said := "the checks edited " + phrase.List(phrase.Few(edited, 5), "and")
	if !scope.Fixes() {
		j.Object("edits", said+", so what was judged is not what is committed: commit what they do, or review with --fix")
		return nil
	}
	if refusal := a.site.Tree.CommitOnly("checks", edited...); refusal != nil {
		j.Object("edits", said+", which could not be committed: "+refusal.Error())
	}
	return nil
}

// editedByChecks takes a new file for a leftover, unless a tracked one has gone that it may replace.
func (a *attempt) editedByChecks(ctx context.Context) ([]string, error) {
	_, files, compareErr := a.changedSince(ctx, a.before.Whole)
	edits, err := a.site.Checkout.Edits()
	tracked := func(f repo.FileChange) bool {
		return slices.ContainsFunc(edits, func(e repo.Edit) bool { return e.Path == f.Path && !e.Untracked })
	}
	replaces := slices.ContainsFunc(files, func(f repo.FileChange) bool { return f.New == "" && tracked(f) })
	files = slices.DeleteFunc(files, func(f repo.FileChange) bool { return !tracked(f) && (!replaces || f.Old != "") })
	return repo.Paths(files), cmp.Or(compareErr, err)
}
