package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"specdeck/core/forge"
	"specdeck/core/land"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// remotePatience bounds one fetch or push.
const remotePatience = 10 * time.Minute

// git takes the branch through a pull request. Whatever refuses it is audited, and leaves both in place.
func (a *attempt) git(ctx context.Context) (string, error) {
	said, err := a.throughForge(ctx)
	if err != nil {
		err = errors.Join(err, a.site.Store.Record(a.person.Key, a.entry(store.GitBlocked, a.turn.stage, err.Error())))
	}
	return said, err
}

func (a *attempt) throughForge(ctx context.Context) (string, error) {
	note, t := a.preflight.Pull, a.site.Tree
	if note.Blocked != "" {
		return "", errors.New("the git stage is blocked: " + note.Blocked)
	}
	if !slices.Contains(t.Checkout.Remotes(), note.remote) {
		return "", fmt.Errorf("the address of %s has changed since this run began: check `git remote -v`, then start again", note.Remote)
	}
	host, err := forge.Open(ctx, note.remote.URL)
	if err != nil {
		return "", err
	}
	if err := a.lander().Prepare(); err != nil && !a.pastHolding(ctx, host, err) {
		return "", err
	}
	for try := 1; try <= mostCatchUps; try++ {
		if said, err := a.offerAndMerge(ctx, host, try == mostCatchUps); !errors.Is(err, land.ErrBaseMoved) && !errors.Is(err, forge.ErrBehind) {
			return said, err
		}
		a.note(a.turn.stage, "%s has gained what this branch must have first, so that is brought in again.", t.Base)
	}
	return "", fmt.Errorf("%s gained what this branch must have first during each of %d tries: start again when that is quiet", t.Base, mostCatchUps)
}

// pastHolding reports whether a hold is on what the branch would bring along, and the forge has merged it already.
func (a *attempt) pastHolding(ctx context.Context, host forge.Forge, err error) bool {
	t := a.site.Tree
	if held, is := errors.AsType[*land.HeldError](err); !is || held.Offer == "" || t.Pull == "" {
		return false
	}
	pull, _, _ := host.Find(ctx, t.Branch, t.Base, t.Head) // unless that is known, the hold stands
	return pull.Merged
}

// offerAndMerge takes its turn among the landings, so that no other's delta reaches a spec between the last look and the merge.
// With alone it takes that from the start, and no other can overtake it.
func (a *attempt) offerAndMerge(ctx context.Context, host forge.Forge, alone bool) (string, error) {
	if alone {
		turn, err := a.awaitTurn(ctx)
		if err != nil {
			return "", err
		}
		defer turn.Release()
	}
	pull, base, err := a.offer(ctx, host)
	switch {
	case err != nil:
		return "", err
	case !pull.Merged && !a.preflight.Pull.Merges:
		if pull.Merged, err = host.Fate(ctx, pull, a.site.Tree.Head); !pull.Merged { // it may have ended during the checks here
			return "its pull request is open: " + pull.URL, err
		}
	case !pull.Merged:
		if pull.Merged, err = a.awaitChecks(ctx, host, pull); err != nil {
			return "", err
		}
	}
	if !alone {
		turn, err := a.awaitTurn(ctx)
		if err != nil {
			return "", err
		}
		defer turn.Release()
	}
	return a.merge(ctx, host, pull, base)
}

// overTheWire has git talk to the remote, which may hang: a stop or a deadline ends that.
func (a *attempt) overTheWire(ctx context.Context, doing string, talk func(repo.Checkout) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, remotePatience, fmt.Errorf("the remote had not answered after %s: start again when it does", phrase.Span(remotePatience)))
	defer cancel()
	a.update(func(p *store.Progress) { setActivity(p, specdeck, doing) })
	if err := talk(a.site.Tree.Checkout.Until(ctx)); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (a *attempt) fetchBase(ctx context.Context) (commit string, err error) {
	t, remote := a.site.Tree, a.preflight.Pull.Remote
	err = a.overTheWire(ctx, "Fetching "+t.Base+" from "+remote, func(c repo.Checkout) (err error) {
		commit, err = c.Fetch(remote, t.Base)
		return err
	})
	if err != nil {
		return "", fmt.Errorf("fetch %s from %s, which must have that branch: %w", t.Base, remote, err)
	}
	return commit, nil
}

// offer brings the remote's base in, pushes, and returns the branch's one pull request with that base.
func (a *attempt) offer(ctx context.Context, host forge.Forge) (pull forge.Pull, base string, err error) {
	t := a.site.Tree
	pull, found, err := host.Find(ctx, t.Branch, t.Base, t.Head)
	if err != nil || pull.Merged {
		return pull, "", err
	}
	remote := a.preflight.Pull.Remote
	t.Fetched = cmp.Or(t.Fetched, t.Checkout.LastFetched(remote, t.Base))
	if err := a.site.Grove().Save(t); err != nil { // the fetch overwrites that
		return pull, "", err
	}
	if base, err = a.fetchBase(ctx); err != nil {
		return pull, "", err
	}
	if !found {
		if in, err := a.wentIn(ctx, host, base); in || err != nil {
			return forge.Pull{URL: cmp.Or(t.Pull, t.Branch), Merged: true}, "", err
		}
		if t.Pull != "" && a.preflight.Pull.Merges { // whoever did that may not want it merged
			return pull, "", fmt.Errorf("%s has been closed, merged with another head, or no longer leads from %s into %s: look at it, or first open another with %s", t.Pull, t.Branch, t.Base, phrase.Command("specdeck land %s --pull-request", t.Name))
		}
	}
	if err := a.takeUp(); err != nil {
		return pull, "", err
	}
	if err := a.checkRemote(t.Fetched, base); err != nil {
		return pull, "", err
	}
	if err := a.lander().CheckEarlierFetches(remote, base); err != nil {
		return pull, "", err
	}
	t.Fetched = base
	if err := a.bringIn(ctx, base); err != nil {
		return pull, "", err
	}
	pull, err = a.publish(ctx, host, pull, found)
	return pull, base, err
}

// checkRemote takes the remote's base as it was last seen, and as it is.
func (a *attempt) checkRemote(was, now string) error {
	t := a.site.Tree
	if err := a.lander().CheckRemote(was, now); err != nil {
		return err
	}
	edited, err := a.site.Grove().SettingsEditedIn(*t, now)
	if err != nil || !edited {
		return err
	}
	return a.lander().Hold(store.InTheWay, "", fmt.Sprintf("its harness.json has been edited on the %s of %s, and a run reads the one in your checkout: pull", t.Base, a.preflight.Pull.Remote))
}

// publish pushes the branch, and describes it in its pull request, or in a new one.
func (a *attempt) publish(ctx context.Context, host forge.Forge, pull forge.Pull, found bool) (forge.Pull, error) {
	t, remote := a.site.Tree, a.preflight.Pull.Remote
	said := fmt.Sprintf("%s to %s as %s", t.Head, a.preflight.Pull.URL, t.Branch)
	if err := a.site.Store.Record(a.person.Key, a.entry(store.GitPush, a.turn.stage, said)); err != nil {
		return pull, err
	}
	if err := a.overTheWire(ctx, "Pushing to "+remote, func(c repo.Checkout) error { return c.Push(remote, t.Head, t.Branch) }); err != nil {
		return pull, cmp.Or(a.holdForOthersCommits(ctx), err)
	}
	a.note(a.turn.stage, "Pushed %s.", said)
	draft, err := a.draft()
	switch {
	case err != nil:
	case found:
		err = host.Describe(ctx, pull, draft)
	default:
		if err = a.site.Store.Record(a.person.Key, a.entry(store.PullOpened, a.turn.stage, fmt.Sprintf("on %s, from %s into %s", host.Name(), t.Branch, t.Base))); err == nil {
			pull, err = host.Create(ctx, draft)
		}
	}
	if err != nil {
		return pull, err
	}
	t.Pull, t.PullNumber, t.Pushed = pull.URL, pull.Number, t.Head
	a.note(a.turn.stage, "Its pull request: %s", pull.URL)
	return pull, a.site.Grove().Save(t)
}
