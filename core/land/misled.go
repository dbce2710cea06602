package land

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// lossesToRewrite finds what git got wrong in merges by hand of a base that was rewritten after since.
// It went by too old a fork there, and with no conflict brought back what either side had removed.
func (l Lander) lossesToRewrite(since, base string) (losses []string, err error) {
	c := l.Tree.Checkout
	merges, err := c.MergesAfter(since, base)
	for _, m := range merges {
		if !c.Keeps(m.Theirs, since) {
			continue
		}
		if !c.Contains(m.Theirs, since) && c.Contains(m.Ours, since) {
			wrong, err := l.lossesInMerge(m, since)
			if err != nil {
				return nil, err
			}
			losses = append(losses, wrong...)
		}
		if c.Keeps(base, m.Theirs) { // or else it is some other branch
			since = m.Theirs
		}
	}
	return losses, err
}

// lossesInMerge names each file in which the branch still follows git's fork, and not the true one.
func (l Lander) lossesInMerge(m repo.Merge, fork string) (losses []string, err error) {
	t := l.Tree
	made, meant, err := t.Checkout.MergeBothWays(m, fork)
	if err != nil || made == meant {
		return nil, err
	}
	names, err := t.Checkout.Changed(string(made), string(meant))
	edited, editedErr := t.Checkout.Changed(string(made), t.Head)
	for _, name := range names {
		if loss := misled(l.tally(string(made), name), l.tally(string(meant), name), l.tally(t.Head, name)); loss != "" {
			losses = append(losses, name+" "+loss)
		} else if !slices.Contains(edited, name) {
			losses = append(losses, name+" is merged as if "+t.Base+" had not had it before its rewrite")
		}
	}
	return losses, cmp.Or(err, editedErr)
}

// tally is how often a file has each line, apart from blank ones and conflict marks.
type tally map[string]int

// name leads from the top.
func (l Lander) tally(commit, name string) tally {
	text, _ := l.Tree.Checkout.FileAt(commit, l.fromTop(name)) // a commit may lack it
	all := tally{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if first, _, _ := strings.Cut(line, " "); line != "" && !slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, first) {
			all[line]++
		}
	}
	return all
}

// misled words one line in which now is as wrong as a merge has made it, or is empty.
func misled(made, meant, now tally) string {
	for _, line := range slices.Sorted(maps.Keys(made)) {
		if made[line] > meant[line] && now[line] >= made[line] {
			return fmt.Sprintf("has %q again", phrase.Line(line, lineShown))
		}
	}
	for _, line := range slices.Sorted(maps.Keys(meant)) {
		if made[line] < meant[line] && now[line] <= made[line] {
			return fmt.Sprintf("lacks %q", phrase.Line(line, lineShown))
		}
	}
	return ""
}
