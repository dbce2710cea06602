package land

import (
	"fmt"
	"maps"
	"strings"

	"specdeck/core/repo"
)

// lossesToRewrite finds what git got wrong in merges by hand of a base that was rewritten after since.
// It went by too old a fork there, and with no conflict brought back what either side had removed.
func (l Lander) lossesToRewrite(since, base string) (losses []string, err error) {
	c := l.Tree.Checkout
	merges, err := c.MergesAfter(since, base)
	for _, m := range merges {
		switch {
		case c.Contains(m.Theirs, since):
			since = m.Theirs
		case c.Contains(m.Ours, since) && c.Keeps(m.Theirs, since):
			wrong, err := l.lossesInMerge(m, since)
			if err != nil {
				return nil, err
			}
			losses, since = append(losses, wrong...), m.Theirs
		}
	}
	return losses, err
}

// lossesInMerge names, for each file, a line in which the branch still follows git's fork and not the true one.
func (l Lander) lossesInMerge(m repo.Merge, fork string) (losses []string, err error) {
	t := l.Tree
	made, meant, err := t.Checkout.MergeBothWays(m, fork)
	if err != nil || made == meant {
		return nil, err
	}
	names, err := t.Checkout.Changed(string(made), string(meant))
	for _, name := range names {
		file := l.fromTop(name)
		wrong, right, now := l.linesOf(string(made), file), l.linesOf(string(meant), file), l.linesOf(t.Head, file)
		maps.DeleteFunc(right, func(words, _ string) bool { return isConflictMark(words) })
		if back := wrong.minus(right).among(now).sorted(); len(back) > 0 {
			losses = append(losses, fmt.Sprintf("%s has %q again", name, back[0]))
		} else if gone := right.minus(wrong).minus(now).sorted(); len(gone) > 0 {
			losses = append(losses, fmt.Sprintf("%s lacks %q", name, gone[0]))
		}
	}
	return losses, err
}

func isConflictMark(line string) bool {
	mark, _, _ := strings.Cut(line, " ")
	return len(mark) == len("<<<<<<<") && strings.Trim(mark, "<|=>") == ""
}
