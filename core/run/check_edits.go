package run

import (
	"cmp"
	"context"
	"path"
	"slices"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/worktree"
)

// warnOfOutput only warns of the new files that checks have left: nothing tells a coverage report from a lock file that the work needs.
func (a *attempt) warnOfOutput(left []string) {
	switch scope := a.site.Review; {
	case len(left) == 0:
	case scope == nil:
		a.warn(a.turn.stage, "the checks left "+worktree.DescribeLitter(left)+". The next commit takes them along")
	case scope.Fixes():
		a.warn(a.turn.stage, "the checks left "+worktree.DescribeLitter(left)+". Any repair takes them along, so have git ignore what is mere output")
	}
}

// answerForEdits keeps a check, a setup or a person that mends files from passing a review of commits that lack the mending.
func (a *attempt) answerForEdits(ctx context.Context, j *gate.Judgement) error {
	scope := a.site.Review
	if scope == nil || scope.Fixes() && !j.Passed() { // apply comes next, and its commit takes them
		return nil
	}
	if !scope.Fixes() {
		return a.objectToEdits(ctx, j)
	}
	edited, err := a.looseRepairs()
	if err != nil || len(edited) == 0 {
		return err
	}
	said := "its worktree has edits to " + phrase.List(phrase.Few(edited, 5), "and")
	if refusal := a.site.Tree.CommitOnly("edits", edited...); refusal != nil {
		j.Object("edits", said+", which could not be committed: "+refusal.Error())
	}
	return nil
}

// looseRepairs lists what a review's branch lacks of the files that have passed. New files alone are no repair
// if a check has made them, but any repair may need them.
func (a *attempt) looseRepairs() ([]string, error) {
	loose, looseErr := a.site.looseEdits()
	edits, err := a.site.Checkout.Edits()
	added := a.site.Tree.ToCommit(slices.DeleteFunc(edits, func(e repo.Edit) bool { return !e.Untracked || a.site.isExemptions(e.Path) }))
	byHand, handErr := a.cameBetweenAttempts()
	if len(loose) == 0 && a.site.Checkout.Head() == a.site.Review.To && !slices.ContainsFunc(added, repo.Among(byHand)) {
		added = nil
	}
	return slices.Compact(slices.Sorted(slices.Values(append(loose, added...)))), cmp.Or(looseErr, err, handErr)
}

// objectToEdits is for a review that only reports. It goes by the files of its first try, as an earlier run may have left edits.
func (a *attempt) objectToEdits(ctx context.Context, j *gate.Judgement) error {
	first := a.before.Whole
	if len(a.earlier) > 0 {
		first = cmp.Or(repo.Snapshot(a.earlier[0].Before), first)
	}
	edited, err := a.editedSince(ctx, first)
	edited = slices.DeleteFunc(edited, a.site.isExemptions)
	loose, looseErr := a.site.looseEdits()
	const astray = ", so what was judged is not what is committed: "
	switch {
	case a.site.Checkout.Head() != a.site.Review.To:
		j.Object("edits", "its worktree is at another commit"+astray+"start a new review")
	case len(edited) > 0 && first != a.before.Whole:
		j.Object("edits", "its worktree has edits to "+phrase.List(phrase.Few(edited, 5), "and")+astray+"start a new review")
	case len(edited) > 0:
		j.Object("edits", "the checks edited "+phrase.List(phrase.Few(edited, 5), "and")+astray+"commit what they do, or review with --fix")
	case len(loose) > 0:
		j.Object("edits", "the setup or a hook edited "+phrase.List(phrase.Few(loose, 5), "and")+astray+"commit what it does, or review with --fix")
	}
	return cmp.Or(err, looseErr)
}

// cameBetweenAttempts lists the files that have changed since the last attempt, and so through no check.
func (a *attempt) cameBetweenAttempts() ([]string, error) {
	if len(a.earlier) == 0 {
		return nil, nil
	}
	last := a.earlier[len(a.earlier)-1]
	left := last.After
	if last.Vanished() { // its second snapshot was taken later, and has what a person added meanwhile
		left = last.Before
	}
	if left == "" || a.site.Checkout.Pruned(repo.Snapshot(left)) {
		return nil, nil
	}
	return a.site.Checkout.Changed(left, string(a.before.Whole))
}

// looseEdits lists a worktree's tracked files that are not as committed, whoever has edited them, and whenever.
func (s Site) looseEdits() ([]string, error) {
	names, err := s.Checkout.Revised()
	return slices.DeleteFunc(names, func(name string) bool { return s.isExemptions(name) || s.Tree.Copied[name] != "" }), err
}

func (s Site) isExemptions(name string) bool {
	return name == path.Join(s.Checkout.Prefix, harness.ExemptionsFile)
}

// editedSince takes a new file for a leftover, unless a tracked one has gone that it may replace.
func (a *attempt) editedSince(ctx context.Context, earlier repo.Snapshot) ([]string, error) {
	_, files, compareErr := a.changedSince(ctx, earlier)
	edits, err := a.site.Checkout.Edits()
	tracked := func(f repo.FileChange) bool {
		return slices.ContainsFunc(edits, func(e repo.Edit) bool { return e.Path == f.Path && !e.Untracked })
	}
	replaces := slices.ContainsFunc(files, func(f repo.FileChange) bool { return f.New == "" && tracked(f) })
	files = slices.DeleteFunc(files, func(f repo.FileChange) bool { return !tracked(f) && (!replaces || f.Old != "") })
	return repo.Paths(files), cmp.Or(compareErr, err)
}
