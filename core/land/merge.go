package land

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// BringIn merges a commit of the base into the branch, and reports whether there was anything to merge.
// Where it cannot, both are left as they were.
func (l Lander) BringIn(commit string) (bool, error) {
	t := l.Tree
	if t.Checkout.Contains(t.Head, commit) {
		return false, nil
	}
	dirty, err := t.Uncommitted()
	if err == nil && len(dirty) > 0 {
		err = l.holdForEdits(dirty)
	}
	if err != nil {
		return false, err
	}
	result, err := l.merge(commit)
	conflicts := result.conflicts
	if err == nil && slices.ContainsFunc(conflicts, t.InWorkspace) {
		err = l.Hold(store.InTheWay, commit, l.settleByHand(commit, conflicts), conflicts...)
	} else if err == nil && len(conflicts) > 0 {
		err = l.Hold(store.Conflict, commit, fmt.Sprintf("it conflicts with %s in %s", t.Base, named(conflicts)), conflicts...)
	}
	if err == nil {
		if err = l.commitMerge(commit, result); err != nil {
			err = l.Hold(store.InTheWay, "", fmt.Sprintf("the merge of %s could not be committed: %s", t.Base, phrase.Line(cmp.Or(errors.Unwrap(err), err).Error(), 1000)))
		}
	}
	return true, errors.Join(err, l.backOut())
}

// CatchUp is BringIn for a change that is active: it leaves any conflicts in the files, for apply.
func (l Lander) CatchUp(commit string) error {
	t := l.Tree
	if err := l.Recover(); err != nil || t.Checkout.Contains(t.Head, commit) {
		return err
	}
	fork, err := t.ForkWith(commit)
	if err != nil {
		return err
	}
	if err := t.RefuseIfFiled(fork, commit, false); err != nil {
		return err
	}
	if err := t.Commit("work so far"); err != nil {
		return err
	}
	if dropped, _ := l.Grove.DroppedIn(*t, fork, commit); dropped {
		t.Dropped = true
	}
	result, err := l.merge(commit)
	conflicts := result.conflicts
	switch {
	case err != nil:
	case slices.ContainsFunc(conflicts, t.InWorkspace):
		err = fault.New(fault.Refused, "%s. Then start again", l.settleByHand(commit, conflicts))
	case len(conflicts) == 0:
		err = l.commitMerge(commit, result)
	default:
		t.Merging, t.Brought, t.Setup = "", commit, ""
		t.Merged, t.MergedIn = l.mergedWith(commit), t.Head
		t.Leave(conflicts)
		return l.Grove.Save(t)
	}
	return errors.Join(err, l.backOut())
}

// settleByHand is the remedy for conflicts of which some are in the workspace.
func (l Lander) settleByHand(commit string, conflicts []string) string {
	t, other := l.Tree, l.Tree.Base
	if !t.Checkout.Contains(t.Checkout.Tip(t.Base), commit) { // it is the remote's
		other = fmt.Sprintf("%.12s", commit)
	}
	guarded := slices.DeleteFunc(slices.Clone(conflicts), func(name string) bool { return !t.InWorkspace(name) })
	commands := phrase.Command("git merge %s", other)
	if t.Checkout.HasSubmodules() {
		commands += " and `git submodule update`"
	}
	return fmt.Sprintf("it conflicts with %s in %s, which no agent may edit: run %s in %s, settle that, and commit", t.Base, named(guarded), commands, t.Path)
}

// mergedWith is the branch's Merged once a commit is in. That stays behind a merge by hand, for CheckMerged to find.
func (l Lander) mergedWith(commit string) string {
	t := l.Tree
	was := l.soundlyMerged()
	if fork, _ := t.ForkWith(commit); t.Checkout.Contains(was, fork) { // where git cannot tell, it stays
		return commit
	}
	return was
}

func (l Lander) commitMerge(commit string, result merging) error {
	t, merged := l.Tree, l.mergedWith(commit)
	if err := t.CommitMerge(result.wroteSpecs); err != nil {
		return err
	}
	t.Merged, t.MergedIn = merged, t.Head
	if t.Brought, t.Setup = commit, ""; t.Checkout.Contains(t.Checkout.Tip(t.Base), commit) { // the dependencies may have changed
		t.BuildOn(commit)
	}
	return nil
}

// merging is a merge that is yet to be committed.
type merging struct {
	conflicts  []string
	wroteSpecs bool // which makes it more than a merge, and so a matter for the pre-commit hook
}

// merge settles all that specdeck knows how to.
func (l Lander) merge(commit string) (result merging, err error) {
	t := l.Tree
	fork, err := t.ForkWith(commit)
	if err != nil {
		return result, err
	}
	edited, err := l.Grove.EditedIn(*t, fork, commit)
	if err != nil {
		return result, err
	}
	if len(edited) > 0 {
		return result, l.Hold(store.InTheWay, "", fmt.Sprintf("a later edit to %s has been committed on %s: make the same edit in %s and commit it, or `git rm` the copy's whole folder from %[2]s",
			named(edited), t.Base, t.Path), edited...)
	}
	incoming, err := t.Checkout.Changed(fork, commit)
	if err != nil {
		return result, err
	}
	if taken := slices.DeleteFunc(l.Grove.EditedCopies(*t), func(name string) bool { return !slices.Contains(incoming, name) }); len(taken) > 0 {
		return result, l.Hold(store.InTheWay, "", fmt.Sprintf("%s now tracks %s, which has been edited in %s: move that out of the way", t.Base, named(taken), t.Path), taken...)
	}
	if err := l.holdForRemovedSubmodules(fork, commit); err != nil {
		return result, err
	}
	specs, err := l.reapply(fork, commit, incoming)
	if err != nil {
		return result, err
	}
	own := l.ownFolders()
	if !t.Checkout.Contains(commit, fork) {
		l.Say(fmt.Sprintf("%s has been rewritten since the branch began, so what it changed after %.8s is merged.", t.Base, fork))
	}
	t.Merging = commit
	if err := l.Grove.Save(t); err != nil {
		return result, err
	}
	if err := t.Checkout.StartMerge(fork, commit); err != nil {
		return result, err
	}
	for _, name := range incoming {
		delete(t.Copied, name) // the base now tracks it
	}
	for _, dir := range own {
		if err := t.Checkout.Take(t.Head, dir); err != nil {
			return result, err
		}
	}
	if err := l.undoSpecRenames(fork, commit, incoming, specs); err != nil {
		return result, err
	}
	if err := l.writeSpecs(commit, specs); err != nil {
		return result, err
	}
	if err := l.joinExemptions(fork, commit); err != nil {
		return result, err
	}
	conflicts, err := t.Checkout.Conflicts()
	return merging{conflicts, len(specs) > 0}, err
}

// ownFolders are where the branch has the last word, whatever the base has done there.
func (l Lander) ownFolders() []string {
	own := []string{openspec.ChangeDir(l.Tree.Name)}
	if filed, is := l.Tree.Filed(); is {
		own = append(own, filed.Dir())
	}
	return own
}

// holdForRemovedSubmodules leaves those to a person: git would keep their files, and the merge's commit would bring them back.
func (l Lander) holdForRemovedSubmodules(fork, commit string) error {
	t := l.Tree
	removed, err := t.Checkout.SubmodulesRemoved(fork, commit)
	if len(removed) == 0 {
		return err
	}
	return l.Hold(store.InTheWay, "", fmt.Sprintf("%s has removed or moved the submodule %s: push whatever you want to keep of it, and run %s in %s",
		t.Base, removed[0], phrase.Command("git submodule deinit -- %s", removed[0]), t.Path), removed...)
}

// joinExemptions settles two branches that have each added to the list.
func (l Lander) joinExemptions(fork, commit string) error {
	t := l.Tree
	conflicts, err := t.Checkout.Conflicts()
	if !slices.Contains(conflicts, path.Join(t.Checkout.Prefix, harness.ExemptionsFile)) {
		return err
	}
	textIn := func(commit string) string {
		text, _ := t.Checkout.FileAt(commit, harness.ExemptionsFile) // a commit may lack it
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	joined, ok := harness.JoinExemptions(textIn(fork), textIn(t.Head), textIn(commit))
	if !ok {
		return nil
	}
	if err := t.Root.Edit(harness.ExemptionsFile, func(string) (string, error) { return joined, nil }); err != nil {
		return err
	}
	return t.Checkout.Stage(harness.ExemptionsFile)
}
