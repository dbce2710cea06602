package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/parallel"
	"specdeck/core/phrase"
)

const (
	mergePatience = 45 * time.Second
	firstPause    = 100 * time.Millisecond
	longestPause  = 3 * time.Second
	// lastWord is how long a merge that has been sent is followed after a stop, as it cannot be called back.
	lastWord = 10 * time.Second
)

func (r *repository) Merge(ctx context.Context, pull Pull, commit string) error {
	// Each forge takes an empty commit to mean any.
	if commit == "" {
		return fault.New(fault.Invalid, "cannot merge %s without the commit that its head must be", pull.URL)
	}
	deadline := time.Now().Add(r.patience)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		again, err := r.tryMerge(ctx, pull, commit)
		if err == nil {
			r.tidy(ctx, pull, commit)
			return nil
		}
		if !again || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("cannot merge %s: %w", pull.URL, ctx.Err())
		case <-time.After(pause):
		}
	}
}

// tryMerge believes the pull request and not the answer to the merge, which can be lost, or mean only "queued".
func (r *repository) tryMerge(ctx context.Context, pull Pull, commit string) (again bool, err error) {
	before, err := r.read(ctx, pull.Number, commit)
	if err != nil {
		return MayPass(err), err
	}
	if !before.offers(pull, commit) {
		return r.outcome(ctx, before, pull, commit)
	}
	switch checks, err := r.Checks(ctx, pull, commit); { // one may have been run again during a wait
	case err != nil:
		return MayPass(err), err
	case checks.Verdict() == Failed:
		return false, fault.New(fault.Refused, "%s is not merged, as %s has now failed: start again once its checks pass", pull.URL, phrase.List(checks.Named(Failed), "and"))
	case checks.Verdict() == Pending:
		return true, fault.New(fault.Refused, "%s is not merged, as it now waits for %s: start again after that", pull.URL, phrase.List(checks.Named(Pending), "and"))
	}
	// A forge may have made up its mind only now, and may let an administrator merge all the same.
	if now, err := r.read(ctx, pull.Number, commit); err != nil {
		return MayPass(err), err
	} else if now.behind {
		return false, fault.New(fault.Refused, "%s is not merged, as %w", pull.URL, ErrBehind)
	}
	sent := parallel.Outlast(ctx, lastWord)
	again, refusal := r.merge(sent, pull.Number, commit)
	after, err := r.read(sent, pull.Number, commit)
	switch {
	case err != nil:
		return true, err
	case !after.offers(pull, commit):
		return r.outcome(ctx, after, pull, commit)
	case refusal == nil:
		return true, fault.New(fault.Refused, "%s agreed to merge %s, but does not show it as merged: look at it there", r.Name(), pull.URL)
	case after.obstacle != "":
		refusal = fmt.Errorf("%s is held up (%s): %w", pull.URL, phrase.Line(after.obstacle, 100), refusal)
	}
	return again || before.checking || after.checking, refusal
}

func (r record) offers(was Pull, commit string) bool {
	return r.open && r.commit == commit && r.Base == was.Base
}

func (r *repository) Fate(ctx context.Context, pull Pull, commit string) (merged bool, err error) {
	now, unread := r.read(ctx, pull.Number, commit)
	// Merge sees to a head that has moved, which may only be a push that has yet to show.
	if ended := unread == nil && !now.offers(pull, now.commit); ended {
		_, err = r.outcome(ctx, now, pull, commit)
		merged = err == nil
	}
	return merged, err
}

func (r *repository) MergedAt(ctx context.Context, pull Pull) (string, error) {
	now, err := r.read(ctx, pull.Number, "")
	if fault.KindOf(err) == fault.NotFound { // it was deleted, or is another repository's
		return "", nil
	}
	if err != nil || !now.Merged || !now.joins(pull.Head, pull.Base) || strings.Trim(now.commit, "0123456789abcdef") != "" { // it goes to git
		return "", err
	}
	return now.commit, nil
}

// outcome judges a pull request that no longer offers commit to its base.
func (r *repository) outcome(ctx context.Context, now record, was Pull, commit string) (again bool, err error) {
	address := now.pull().URL
	switch {
	case now.Base != was.Base && now.Merged:
		return false, fault.New(fault.Refused, "%s was merged into %s, and %s lacks its work: open another", address, phrase.Line(now.Base, 200), was.Base)
	case now.Base != was.Base:
		return false, fault.New(fault.Refused, "%s was not merged, as it now leads into %s, and not %s: change that back, or merge it yourself", address, phrase.Line(now.Base, 200), was.Base)
	case now.Merged && now.commit == commit:
		return false, nil
	case now.Merged:
		return false, fault.New(fault.Refused, "%s was merged with a head other than %.12s: fetch, and see what went in", address, commit)
	case !now.open:
		return false, fault.New(fault.Refused, "%s was closed without being merged: reopen it, or open another", address)
	}
	// A pull request hears of a push some time after its branch does.
	if tip, err := r.tip(ctx, now.Head); err == nil && tip == commit {
		return true, fault.New(fault.Refused, "%s does not show commit %.12s yet: try again later", address, commit)
	}
	return false, fault.New(fault.Refused, "%s was not merged, as its branch has moved on from %.12s: fetch, look at the new commits, then try again", address, commit)
}

// tidy deletes the merged branch, unless it has gained commits that would be lost, or that could close another's pull request.
func (r *repository) tidy(ctx context.Context, merged Pull, commit string) {
	branch := merged.Head
	pulls, err := r.openAt(ctx, branch)
	needsIt := func(other record) bool { // a list can lag behind the merge
		return other.Number != merged.Number && (other.Base == branch || other.Head == branch && !other.fork)
	}
	if err != nil || slices.ContainsFunc(pulls, needsIt) {
		return
	}
	if tip, err := r.tip(ctx, branch); err == nil && tip == commit {
		_ = r.deleteBranch(ctx, branch) // the merge stands either way
	}
}
