package land

import (
	"fmt"
	"slices"

	"specdeck/core/phrase"
)

// takenIn lists the newest commits of the base, as it has lately been, that the branch has. Its own work, tried on the base, is none.
func (l Lander) takenIn(tip string) []string {
	t := l.Tree
	c := t.Checkout
	commits := slices.DeleteFunc(slices.Compact(append(c.Forks(t.Base, t.Head), t.From)), func(commit string) bool {
		return commit == "" || commit == t.Head || c.Contains(commit, t.Sealed) || c.CommittedOn(t.Branch, commit)
	})
	for i, commit := range commits {
		if commit != t.From && t.From != "" && !c.Contains(tip, commit) {
			commits[i] = c.BeneathOwn(t.Branch, t.From, commit)
		}
	}
	return commits
}

// newestAfterFrom is how far the branch has followed the line of the base on which it began.
func (l Lander) newestAfterFrom(takenIn []string) string {
	t := l.Tree
	for _, commit := range takenIn {
		if t.Checkout.Contains(commit, t.From) {
			return commit
		}
	}
	return t.From
}

// wayOff names the rebase onto the base that leaves a commit behind. It would replay even the base's own, if a merge has brought them in.
func (l Lander) wayOff(commit string, takenIn []string) string {
	t := l.Tree
	replayed, _, _ := t.Checkout.OwnLine(t.Head, commit) // the rebase meets any error again
	own, _, _ := t.Checkout.OwnLine(t.Head, append(takenIn, commit)...)
	foreign := slices.DeleteFunc(replayed, func(id string) bool { return slices.Contains(own, id) })
	if len(foreign) == 0 {
		return fmt.Sprintf("run %s in %s%s", phrase.Command("git rebase --onto %s %.12s", t.Base, commit), t.Path, l.lostToRebase(commit))
	}
	for i, id := range foreign {
		foreign[i] = id[:7]
	}
	return fmt.Sprintf("run %s in %s, and drop what a merge of %s has brought in (%s)%s",
		phrase.Command("git rebase -i --onto %s %.12s", t.Base, commit), t.Path, t.Base, phrase.List(foreign, "and"), l.lostToRebase(commit))
}

// lostToRebase warns of the edits that were made in merges after a commit, which a rebase discards without a word.
func (l Lander) lostToRebase(commit string) string {
	t := l.Tree
	merges, _ := t.Checkout.MergesAfter(commit, t.Checkout.Tip(t.Base)) // the rebase meets any error again
	var edited []string
	for _, m := range merges {
		edited = append(edited, slices.DeleteFunc(t.Checkout.EditedIn(m), t.InWorkspace)...)
	}
	if len(edited) == 0 {
		return ""
	}
	return fmt.Sprintf(", then put back what was edited during a merge, which that discards (%s, as %.8s has it)", phrase.List(slices.Compact(slices.Sorted(slices.Values(edited))), "and"), t.Head)
}
