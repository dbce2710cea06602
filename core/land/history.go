package land

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

const (
	droppedCommits openspec.FindingCode = "dropped-commits"
	committedMarks openspec.FindingCode = "committed-marks"
)

// jjConflict is in a commit that Jujutsu has rebased with a conflict, whose other files are those of one side.
const jjConflict = ".jjconflict-side-0"

// checkHistory holds a branch whose commits would bring the base something that nobody meant it to have.
func (l Lander) checkHistory() error {
	t, tip := l.Tree, l.Tree.Checkout.Tip(l.Tree.Base)
	leaks, leakErr := t.Checkout.Committers(tip, t.Head, slices.Collect(maps.Keys(t.Copied)))
	unsettled, jjErr := t.Checkout.Committers(tip, t.Head, []string{jjConflict})
	deltas, deltaErr := l.editedDeltas()
	changed, touchErr := t.Changed()
	_, unpushed, err := t.Checkout.Submodules()
	unpushed = slices.DeleteFunc(unpushed, func(submodule string) bool {
		return !slices.ContainsFunc(changed, func(name string) bool { return !t.InWorkspace(name) && strings.HasPrefix(submodule+"/", name+"/") })
	})
	takenIn := l.takenIn(tip)
	var dropped []string
	var buildsOn string
	if err == nil && t.From != "" && t.Checkout.Contains(t.Head, t.From) && !t.Checkout.Keeps(tip, t.From) {
		buildsOn = l.newestAfterFrom(takenIn)
		dropped, err = t.Checkout.Dropped(tip, buildsOn)
	}
	switch {
	case cmp.Or(leakErr, jjErr, deltaErr, touchErr, err) != nil:
		return cmp.Or(leakErr, jjErr, deltaErr, touchErr, err)
	case len(unsettled) > 0:
		return l.Hold(store.InTheWay, "", "jj has left a conflict on its branch, in "+named(unsettled)+": settle it in the first commit that has it, as with `jj resolve`")
	case len(leaks) > 0:
		return l.Hold(store.InTheWay, "", fmt.Sprintf("a file that %s names has been committed on its branch, in %s: take it out of that history", worktree.IncludeFile, named(leaks)))
	case len(unpushed) > 0:
		return l.Hold(store.InTheWay, "", fmt.Sprintf("it moves the submodule %s, of which only its worktree has some commits: push them from %s", named(unpushed), filepath.Join(t.Path, unpushed[0])), unpushed...)
	case len(deltas) > 0:
		return l.Hold(store.EditedDelta, "", named(deltas)+" was edited after the archive, so the specs may not say what it does", deltas...)
	case len(dropped) > 0:
		fault := openspec.Finding{Code: droppedCommits, Lines: dropped, Message: fmt.Sprintf("it builds on %s, which %s does not have (any more), and would bring that along", named(dropped), t.Base)}
		if err := l.holdForHistory(store.InTheWay, fault, l.wayOff(buildsOn, takenIn)+"; or accept it with "+AcceptCommand(t.Worktree)); err != nil {
			return err
		}
	}
	if len(dropped) == 0 {
		err = l.checkTakenIn(takenIn, tip)
	}
	if err != nil {
		return err
	}
	if err := l.checkFiles(tip); err != nil {
		return err
	}
	return l.checkMarks(changed)
}

// checkTakenIn finds commits that the base has dropped, where a person's merge or rebase has brought them in or renamed them.
func (l Lander) checkTakenIn(takenIn []string, tip string) error {
	t := l.Tree
	for _, earlier := range takenIn {
		patches, err := l.purged(earlier, tip)
		if err == nil {
			err = l.holdForPurged(patches, earlier, tip, t.Base)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l Lander) checkMarks(changed []string) error {
	t := l.Tree
	marked := t.Marked(changed)
	if len(marked) == 0 {
		return nil
	}
	// With the commit in its words, marks that are committed later are not taken as accepted.
	fault := openspec.Finding{Code: committedMarks, Lines: marked, Message: fmt.Sprintf("git's conflict marks are committed in %s, as of %.8s", named(marked), t.Head)}
	if slices.ContainsFunc(marked, t.InWorkspace) { // where no agent may resolve them
		return l.holdForHistory(store.InTheWay, fault, "settle them in "+t.Path+" and commit, or if they belong there, run "+AcceptCommand(t.Worktree))
	}
	return l.holdForHistory(store.Conflict, fault, "if they belong there, run "+AcceptCommand(t.Worktree))
}

// CheckRemote holds a branch that would bring a remote's base back what that had at earlier, and has dropped since.
func (l Lander) CheckRemote(earlier, now string) error {
	t := l.Tree
	patches, err := l.purged(earlier, now)
	if err != nil {
		return err
	}
	t.Purged = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Purged, patches))))
	return l.holdForPurged(t.Purged, earlier, now, "the remote's "+t.Base)
}

// CheckEarlierFetches is CheckRemote for what the reflog knows, as a person or another run may have been the first to fetch.
func (l Lander) CheckEarlierFetches(remote, now string) error {
	t := l.Tree
	for _, fork := range t.Checkout.FetchedForks(remote, t.Base, t.Head) {
		if t.Checkout.Contains(t.From, fork) && !t.Checkout.Keeps(t.Checkout.Tip(t.Base), fork) { // checkHistory has dealt with it
			continue
		}
		if err := l.CheckRemote(fork, now); err != nil {
			return err
		}
	}
	return nil
}

func (l Lander) holdForPurged(purged []string, earlier, now, base string) error {
	t := l.Tree
	if len(purged) == 0 {
		return nil
	}
	own, err := t.Checkout.Dropped(now, t.Head)
	patches, patchErr := t.Checkout.Patches(own)
	if err := cmp.Or(err, patchErr); err != nil {
		return err
	}
	var dropped []string
	for i, commit := range own {
		if slices.Contains(purged, patches[i]) {
			dropped = append(dropped, commit)
		}
	}
	if len(dropped) == 0 {
		return nil
	}
	// The remedy names a commit of the branch, as git may prune any other.
	rebase := phrase.Command("git rebase --onto %s~ %[1]s", dropped[0]) + l.lostToRebase(dropped[0]) // a rebase may have put it above the branch's own
	if shared, err := t.Checkout.Fork(t.Head, earlier); err == nil && t.Checkout.Contains(shared, dropped[0]) {
		rebase = phrase.Command("git rebase --onto %.12s %.12s", now, shared) + l.lostToRebase(shared)
	}
	fault := openspec.Finding{Code: droppedCommits, Lines: dropped, Message: fmt.Sprintf("it builds on %s, which %s has dropped, and would bring that back", named(dropped), base)}
	return l.holdForHistory(store.InTheWay, fault, fmt.Sprintf("in %s run %s, and push that with --force-with-lease if it has been pushed; or accept it with %s",
		t.Path, rebase, AcceptCommand(t.Worktree)))
}

// purged gives, by their patches, the branch's commits that a base has dropped: a plain rebase only renames them.
func (l Lander) purged(earlier, now string) ([]string, error) {
	t := l.Tree
	if earlier == now || !t.Checkout.Has(earlier) || t.Checkout.Keeps(now, earlier) {
		return nil, nil
	}
	dropped, err := t.Checkout.Dropped(now, earlier)
	lacked, ownErr := t.Checkout.Dropped(t.Head, earlier)
	patches, patchErr := t.Checkout.Patches(slices.DeleteFunc(dropped, func(commit string) bool { return slices.Contains(lacked, commit) }))
	return patches, cmp.Or(err, ownErr, patchErr)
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
