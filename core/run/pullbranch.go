package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/forge"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// holdForOthersCommits holds a branch whose namesake on the remote has commits that it lacks. One that cannot be fetched has none.
func (a *attempt) holdForOthersCommits(ctx context.Context) error {
	t, remote := a.site.Tree, a.preflight.Pull.Remote
	var there string
	_ = a.overTheWire(ctx, "Fetching "+t.Branch+" from "+remote, func(c repo.Checkout) (err error) {
		there, err = c.Fetch(remote, t.Branch)
		return err
	})
	if said := divergence(t, remote, t.Head, there); said != "" {
		return a.lander().Hold(store.InTheWay, "", said)
	}
	return nil
}

// divergence says what to do where the remote's branch is at a commit that head lacks. Otherwise it is empty.
func divergence(t *worktree.Tree, remote, head, there string) string {
	if there == "" || t.Checkout.Contains(head, there) {
		return ""
	}
	return fmt.Sprintf("%s on %s has %s that its branch here lacks: in %s run %s to take that along, or %s if it is work that you have given up",
		t.Branch, remote, phrase.Count(t.Checkout.Ahead(head, there), "commit"), t.Path,
		phrase.Command("git pull --no-rebase %s %s", remote, t.Branch), phrase.Command("git push --force-with-lease %s %s", remote, t.Branch))
}

// wentIn reports whether the remote's base has the work, though the forge knows of no merge at this very commit:
// others may have added to the pull request. After a squash, that holds only of what had been pushed.
func (a *attempt) wentIn(ctx context.Context, host forge.Forge, base string) (bool, error) {
	t := a.site.Tree
	if t.Checkout.Contains(base, t.Head) {
		return true, a.holdIfReverted(base)
	}
	if t.PullNumber == 0 {
		return false, nil
	}
	merged, err := host.MergedAt(ctx, forge.Pull{Number: t.PullNumber, Head: t.Branch, Base: t.Base})
	if merged == "" {
		return false, err
	}
	fetch := func(c repo.Checkout) error { return c.FetchCommit(a.preflight.Pull.Remote, merged) }
	if a.overTheWire(ctx, "Fetching what was merged", fetch) != nil { // then it is not known to have the work
		return false, context.Cause(ctx)
	}
	unmerged, err := t.Checkout.Dropped(merged, t.Head)
	own, ownErr := t.Checkout.Dropped(base, t.Head)
	left := slices.DeleteFunc(unmerged, func(commit string) bool { return !slices.Contains(own, commit) })
	switch err := cmp.Or(err, ownErr); {
	case err != nil:
		return false, err
	case len(left) == 0:
		return t.Pushed == t.Head, nil
	case t.Checkout.Contains(base, merged): // another pull request can take the rest
		return false, nil
	}
	return false, fault.New(fault.Refused, "%s was squashed or rebased into %s without %s: pull, cherry-pick what is still wanted, and then run %s",
		t.Pull, t.Base, phrase.List(phrase.Few(left, 5), "and"), phrase.Command("specdeck worktree remove %s --discard", t.Name))
}

// holdForSecondThoughts holds a merge on the forge for what would hold a landing: the user has since deleted or edited the change here.
func (a *attempt) holdForSecondThoughts() error {
	t := a.site.Tree
	tip := t.Checkout.Tip(t.Base)
	if tip == "" {
		return nil
	}
	since, err := t.ForkWith(tip)
	if err != nil {
		return err
	}
	return cmp.Or(a.holdIfDropped(since, tip), a.lander().HoldIfEdited())
}

// warnOfPull speaks of what an earlier push has left on the remote.
func (s Site) warnOfPull(p *Preflight) {
	t := s.Tree
	if t == nil {
		return
	}
	if _, lands := p.step(stage.Land); lands && t.Pull != "" {
		p.warn("it has a pull request, " + t.Pull + ". A landing passes its checks and any commits of others by, and does not close it")
	}
	if p.Pull == nil || p.Pull.Blocked != "" {
		return
	}
	here := *t
	here.Checkout = s.Home().Checkout // a new worktree is not there yet
	head := cmp.Or(t.Head, here.Checkout.Tip(t.Base))
	there := here.Checkout.LastFetched(p.Pull.Remote, t.Branch)
	if said := divergence(&here, p.Pull.Remote, head, there); said != "" && !here.Checkout.Contains(here.Checkout.LastFetched(p.Pull.Remote, t.Base), there) {
		p.warn("its push may be refused. As last seen, " + said)
	}
}
