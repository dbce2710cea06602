package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"specdeck/core/forge"
	"specdeck/core/land"
	"specdeck/core/phrase"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

func (a *attempt) merge(ctx context.Context, host forge.Forge, pull forge.Pull, base string) (string, error) {
	t := a.site.Tree
	if !pull.Merged {
		if err := a.mergeIfSound(ctx, host, pull, base); err != nil {
			return "", err
		}
	}
	said, err := a.follow(ctx)
	if _, held := errors.AsType[*land.HeldError](err); err != nil && !held {
		_ = a.lander().Hold(store.InTheWay, "", "its pull request is merged, and your "+t.Base+" has not followed, as "+err.Error()) // for the Inbox
	}
	if err != nil {
		said = fmt.Sprintf("your %s has not followed, as %v", t.Base, err)
	}
	return "merged " + pull.URL + "; " + said, nil
}

// mergeIfSound looks once more at all that may have changed during the forge's checks.
func (a *attempt) mergeIfSound(ctx context.Context, host forge.Forge, pull forge.Pull, base string) error {
	t := a.site.Tree
	if err := a.lander().HoldIfMoved("the checks of " + pull.URL); err != nil {
		return err
	}
	if err := a.holdForSecondThoughts(); err != nil {
		return err
	}
	now, err := a.fetchBase(ctx)
	if err != nil {
		return err
	}
	if err := a.checkRemote(base, now); err != nil {
		return err
	}
	theirs, err := t.Checkout.Changed(base, now)
	ours, ownErr := t.Checkout.Changed(base, t.Head)
	if err := errors.Join(err, ownErr); err != nil {
		return err
	}
	if slices.ContainsFunc(ours, func(name string) bool { return t.InWorkspace(name) && slices.Contains(theirs, name) }) || t.Checkout.WouldConflict(t.Head, now) {
		return land.ErrBaseMoved
	}
	if len(theirs) > 0 {
		a.note(a.turn.stage, "%s has gained edits to %s meanwhile, which no check has seen with this work.", t.Base, phrase.List(phrase.Few(theirs, 5), "and"))
	}
	if err := a.unlessStopped(ctx); err != nil {
		return err
	}
	if err := a.site.Store.Record(a.person.Key, a.entry(store.PullMerge, a.turn.stage, pull.URL+" at "+t.Head)); err != nil {
		return err
	}
	return host.Merge(ctx, pull, t.Head)
}

// wayToFollow steers clear of a merge after a squash, which would bring the change's own folder back beside its archive.
func (a *attempt) wayToFollow(merged string) string {
	t := a.site.Tree
	shared := t.SharedWithBase()
	switch {
	case t.Checkout.Contains(merged, t.Head):
		return "pull"
	case shared == "" || t.Checkout.Contains(merged, shared):
		return "pull with --rebase, and skip any commit that the squash has already"
	}
	return fmt.Sprintf("the squash has those up to %.8s, so do not pull, but run %s", shared, phrase.Command("git rebase --onto %s %s %s", merged[:12], shared[:12], t.Base))
}

// follow moves the local base to the remote's.
func (a *attempt) follow(ctx context.Context) (string, error) {
	t := a.site.Tree
	merged, err := a.fetchBase(patient(ctx))
	if err != nil {
		return "", err
	}
	if t.Checkout.Contains(merged, t.Head) {
		err = a.holdIfReverted(merged)
	} else if squashed, _ := worktree.ArchivedIn(t.Checkout, merged, t.Name); !squashed { // what cannot be read is not known to be there
		err = fmt.Errorf("the %s that is fetched from %s lacks the work: see `git remote -v`, and if it was reverted, revert that revert", t.Base, a.preflight.Pull.Remote)
	}
	if err == nil && !t.Checkout.Contains(t.Checkout.Tip(t.Base), merged) {
		err = a.advance(ctx, merged)
	}
	if errors.Is(err, land.ErrBaseMoved) {
		return "", a.lander().Hold(store.InTheWay, "", "its pull request is merged, and your "+t.Base+" has commits that the remote lacks: "+a.wayToFollow(merged))
	}
	if err != nil {
		return "", err
	}
	return a.landed(merged)
}
