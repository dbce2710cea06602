package land

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/openspec"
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
		file := l.fromTop(name)
		loss := misled(l.linesOf(string(made), file), l.linesOf(string(meant), file), l.linesOf(t.Head, file))
		there, wasMade, wasMeant := l.hasFile(t.Head, file), l.hasFile(string(made), file), l.hasFile(string(meant), file)
		switch {
		case loss != "":
			losses = append(losses, name+" "+loss)
		case there && wasMade && !wasMeant:
			losses = append(losses, name+" is back")
		case !there && !wasMade && wasMeant:
			losses = append(losses, name+" is gone")
		case !openspec.IsMarkdown(name) && !slices.Contains(edited, name):
			losses = append(losses, name+" differs from a sound merge, as in the order of its lines, its indents or its mode")
		}
	}
	return losses, cmp.Or(err, editedErr)
}

func (l Lander) hasFile(commit, name string) bool {
	_, err := l.Tree.Checkout.FileAt(commit, name)
	return err == nil
}

// misled words one line in which now is as wrong as a merge has made it, or is empty.
// It counts lines only where none is in one form of the merge alone, as later work adds a closing brace too.
func misled(made, meant, now lines) string {
	made, meant = made.where(isNoMark), meant.where(isNoMark)
	back, gone := made.minus(meant), meant.minus(made)
	if len(back)+len(gone) > 0 {
		back, gone = back.among(now), gone.minus(now)
	} else {
		back = made.where(func(w string) bool { return made[w].count > meant[w].count && now[w].count >= made[w].count })
		gone = meant.where(func(w string) bool { return made[w].count < meant[w].count && now[w].count <= made[w].count })
	}
	switch {
	case len(back) > 0:
		return fmt.Sprintf("has %q again", back.sorted()[0])
	case len(gone) > 0:
		return fmt.Sprintf("lacks %q", gone.sorted()[0])
	}
	return ""
}

func isNoMark(words string) bool {
	first, _, _ := strings.Cut(words, " ")
	return !slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, first)
}
