package land

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// checkHistory holds a branch whose commits would bring the base something that nobody meant it to have.
func (l Lander) checkHistory() error {
	t, tip := l.Tree, l.Tree.Checkout.Tip(l.Tree.Base)
	leaks, leakErr := t.Checkout.Committers(tip, t.Head, slices.Collect(maps.Keys(t.Copied)))
	deltas, deltaErr := l.editedDeltas()
	touched, touchErr := t.Touched()
	var dropped []string
	var err error
	if t.From != "" && t.Checkout.Contains(t.Head, t.From) {
		dropped, err = t.Checkout.Dropped(tip, t.From)
	}
	switch marked := t.Marked(touched); {
	case cmp.Or(leakErr, deltaErr, touchErr, err) != nil:
		return cmp.Or(leakErr, deltaErr, touchErr, err)
	case len(leaks) > 0:
		return l.Hold(store.InTheWay, "", fmt.Sprintf("a file that %s names has been committed on its branch, in %s: take it out of that history", worktree.IncludeFile, named(leaks)))
	case len(deltas) > 0:
		return l.Hold(store.EditedDelta, "", named(deltas)+" was edited after the archive, so the specs may not say what it does", deltas...)
	case l.Accepting:
	case len(dropped) > 0:
		return l.Hold(store.InTheWay, "", fmt.Sprintf("it builds on %s, which %s does not have (any more), and would bring that along: run %s in %s, or accept it with %s",
			named(dropped), t.Base, phrase.Command("git rebase --onto %s %.12s", t.Base, t.From), t.Path, AcceptCommand(t.Worktree)), dropped...)
	case len(marked) > 0:
		return l.Hold(store.Conflict, "", "git's conflict marks are committed in "+named(marked)+" (if they belong there: "+AcceptCommand(t.Worktree)+")", marked...)
	}
	return nil
}

// CheckRemote holds a branch that would bring a remote's base back what that had at earlier, and has dropped since.
func (l Lander) CheckRemote(earlier, now string) error {
	t := l.Tree
	if l.Accepting || !t.Checkout.Has(earlier) || t.Checkout.Contains(now, earlier) {
		return nil
	}
	dropped, err := t.Checkout.Dropped(now, earlier)
	lacked, ownErr := t.Checkout.Dropped(t.Head, earlier) // by their patches, as a plain rebase only renames them
	dropped = slices.DeleteFunc(dropped, func(commit string) bool { return slices.Contains(lacked, commit) })
	if err := cmp.Or(err, ownErr); err != nil || len(dropped) == 0 {
		return err
	}
	// Git may prune earlier, and the hold with it, but no commit of the branch.
	if shared, err := t.Checkout.Fork(t.Head, earlier); err == nil && !slices.ContainsFunc(dropped, func(commit string) bool { return !t.Checkout.Contains(shared, commit) }) {
		t.Fetched = shared
	}
	return l.Hold(store.InTheWay, "", fmt.Sprintf("it builds on %s, which the remote's %s has dropped, and would bring that back: in %s run %s, and push that with --force-with-lease if it has been pushed; or accept it with %s",
		named(dropped), t.Base, t.Path, phrase.Command("git rebase --onto %.12s %.12s", now, earlier), AcceptCommand(t.Worktree)), dropped...)
}

// AcceptCommand lets a branch past what holds it, and keeps it on its way to a forge if it was.
func AcceptCommand(t store.Worktree) string {
	if t.Route == store.ByLanding {
		return phrase.Command("specdeck land %s --accept-findings", t.Name)
	}
	return phrase.Command("specdeck land %s --pull-request --accept-findings", t.Name)
}

func (l Lander) editedDeltas() ([]string, error) {
	t := l.Tree
	filed, is := t.Filed()
	if !is || !t.Checkout.Has(t.Sealed) {
		return nil, nil
	}
	changed, err := t.Checkout.Changed(t.Sealed, t.Head)
	prefix := path.Join(t.Checkout.Prefix, filed.Dir(), "specs") + "/"
	return slices.DeleteFunc(changed, func(name string) bool { return !strings.HasPrefix(name, prefix) }), err
}
