package land

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

const undoesBase openspec.FindingCode = "undoes-base"

// CheckMerged holds a branch that has lost work where someone else brought in the base, as far as commit.
// Git takes what a hand merge, a rebase or a reset has left out for the branch's wish.
func (l Lander) CheckMerged(commit string) error {
	t := l.Tree
	return l.vouch(commit, func(losses []string) error {
		fault := openspec.Finding{Code: undoesBase, Lines: losses, Message: fmt.Sprintf("%s was merged or rebased in by hand, and work was lost in that (%s)", t.Base, strings.Join(phrase.Few(losses, 4), "; "))}
		return l.holdForHistory(store.InTheWay, fault, fmt.Sprintf("mend that in %s and commit, or if it is meant, run %s", t.Path, AcceptCommand(t.Worktree)))
	})
}

var errLosses = errors.New("a merge has lost work")

// NoteMerged records a merge by hand that has lost nothing, so that what an agent goes on to undo is not put down to it.
func (l Lander) NoteMerged() error {
	err := l.vouch(l.Tree.Checkout.Tip(l.Tree.Base), func([]string) error { return errLosses })
	if errors.Is(err, errLosses) { // the landing asks about them
		return nil
	}
	return err
}

// vouch moves the branch's Merged up to what it has of commit, unless judge objects to what was lost on the way.
func (l Lander) vouch(commit string, judge func(losses []string) error) error {
	t, since := l.Tree, l.soundlyMerged()
	had, err := t.ForkWith(commit)
	if err != nil || had == since || !t.Checkout.Has(since) || t.Checkout.Contains(since, had) {
		return err
	}
	losses, err := l.lossesBetween(since, had)
	if err == nil && len(losses) == 0 {
		losses, err = l.lossesToRewrite(since, had)
	}
	if err == nil && len(losses) > 0 {
		err = judge(losses)
	}
	if err != nil {
		return err
	}
	t.Merged, t.MergedIn = had, t.Head
	return l.Grove.Save(t)
}

// soundlyMerged is the branch's Merged, unless a rebase has dropped the merge that vouched for it.
func (l Lander) soundlyMerged() string {
	t := l.Tree
	merged := cmp.Or(t.Merged, t.From)
	if t.MergedIn != "" && !t.Checkout.Contains(t.Head, t.MergedIn) && t.Checkout.Contains(merged, t.SealedOn) {
		return t.SealedOn
	}
	return merged
}

// lossesBetween looks on the branch for what the base did between two commits.
func (l Lander) lossesBetween(since, commit string) (losses []string, err error) {
	t := l.Tree
	rewritten := since == t.FromOnBase() && !t.Checkout.Contains(t.Checkout.Tip(t.Base), since)
	if !rewritten && !t.Checkout.Keeps(commit, since) { // one of them is the remote's, or another base's
		if since, err = t.Checkout.Fork(since, commit); err != nil {
			return nil, err
		}
	}
	incoming, err := t.Checkout.Changed(since, commit)
	differing, headErr := t.Checkout.Changed(since, t.Head)
	for _, spec := range l.specsAmong(incoming) {
		losses = append(losses, l.lossesIn(spec, since, commit)...)
	}
	for _, name := range l.apartFromOwn(incoming) {
		if !slices.Contains(differing, name) && l.specsAmong([]string{name}) == nil {
			losses = append(losses, name+" is as it was before "+t.Base+" changed it")
		}
	}
	return losses, cmp.Or(err, headErr)
}

// apartFromOwn drops the paths, from the top, that lie in the change's folders.
func (l Lander) apartFromOwn(names []string) []string {
	for _, own := range l.ownFolders() {
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, path.Join(l.Tree.Checkout.Prefix, own)+"/") })
	}
	return names
}

// lossesIn holds a spec against the lines that the base, and the archive, have each added and dropped.
func (l Lander) lossesIn(spec, since, commit string) (losses []string) {
	t := l.Tree
	old, base, now := l.linesOf(since, spec), l.linesOf(commit, spec), l.linesOf(t.Head, spec)
	var unarchived, archived lines
	if t.Checkout.Has(t.Sealed) {
		unarchived, archived = l.linesOf(t.Sealed+"^", spec), l.linesOf(t.Sealed, spec)
	}
	added, dropped := archived.minus(unarchived), unarchived.minus(archived)
	if len(old) == 0 && len(base) > 0 { // of two that create a capability, the base's Purpose stays
		text, _ := t.Checkout.FileAt(t.Sealed, spec)
		added = added.minus(linesIn(openspec.ParseSpec("", text).Purpose, markdownMarks))
	}
	for _, lacking := range []lines{base.minus(old).minus(dropped).minus(now), added.minus(now)} {
		for _, line := range lacking.sorted() {
			losses = append(losses, fmt.Sprintf("%s lacks %q", spec, line))
		}
	}
	for _, line := range old.minus(base).minus(added).among(now).sorted() {
		losses = append(losses, fmt.Sprintf("%s has %q again", spec, line))
	}
	return slices.Compact(losses)
}
