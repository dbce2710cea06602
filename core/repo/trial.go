package repo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// trialMerge gives the files of a merge, conflict marks and all, and touches nothing. It needs git 2.38.
func (c Checkout) trialMerge(ours, theirs string) (files Snapshot, conflicts []string, err error) {
	c.options = append(slices.Clip(c.options), "-c", "merge.directoryRenames=false")
	out, err := c.atTop().gitOnce(nil, "merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", ours, theirs)
	said := splitZero(out)
	if len(said) == 0 || err != nil && !saidNo(err) {
		return "", nil, err
	}
	return Snapshot(said[0]), said[1:], nil
}

// LacksTrialMerges reports whether git is older than 2.38.
func (c Checkout) LacksTrialMerges() bool {
	said, _ := c.git(nil, "version")
	var major, minor int
	_, err := fmt.Sscanf(said, "git version %d.%d", &major, &minor)
	return err == nil && major == 2 && minor < 38
}

// WouldConflict reports whether merging two commits would. A git older than 2.38 cannot tell.
func (c Checkout) WouldConflict(one, other string) bool {
	_, conflicts, _ := c.trialMerge(one, other)
	return len(conflicts) > 0
}

// trialRebase is trialMerge for what a commit has done since from, put on another, whatever fork git would find for them.
func (c Checkout) trialRebase(commit, from, onto string) (files Snapshot, conflicts []string, err error) {
	sibling, err := c.git(nil, "commit-tree", "--no-gpg-sign", "-p", from, "-m", "A scratch commit", onto+"^{tree}")
	if err != nil {
		return "", nil, err
	}
	return c.trialMerge(sibling, commit)
}

// UnlikeRebase lists the files that now has otherwise than a rebase of commit would, and its conflicts. A git older than 2.38 cannot tell.
func (c Checkout) UnlikeRebase(now, commit, from, onto string) []string {
	byGit, conflicts, _ := c.trialRebase(commit, from, onto)
	if byGit == "" {
		return nil
	}
	names, _ := c.Changed(string(byGit), now)
	return append(names, conflicts...)
}

// Merge is a commit with its two parents.
type Merge struct{ ID, Ours, Theirs string }

// EditedIn lists the files that were in no conflict, and that a merge has otherwise than git made them. A git older than 2.38 cannot tell.
func (c Checkout) EditedIn(m Merge) []string {
	byGit, conflicts, _ := c.trialMerge(m.Ours, m.Theirs)
	if byGit == "" {
		return nil
	}
	names, _ := c.Changed(string(byGit), m.ID)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(conflicts, name) })
}

// MergesAfter lists, oldest first, the merges on HEAD's own line that none of some commits has.
func (c Checkout) MergesAfter(commits ...string) (merges []Merge, err error) {
	out, err := c.git(nil, append([]string{"rev-list", "--reverse", "--first-parent", "--merges", "--parents", "HEAD", "--not"}, commits...)...)
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		merges = append(merges, Merge{ID: ids[0], Ours: ids[1], Theirs: ids[2]})
	}
	return merges, err
}

// MergeBothWays gives the files of a merge by the fork that git finds, and by another. A git older than 2.38 gives neither.
func (c Checkout) MergeBothWays(m Merge, fork string) (byGit, byFork Snapshot, err error) {
	if byGit, _, _ = c.trialMerge(m.Ours, m.Theirs); byGit == "" {
		return "", "", nil
	}
	grafted, end, err := c.graft(m.Theirs, fork)
	defer end()
	byFork, _, mergeErr := grafted.trialMerge(m.Ours, m.Theirs)
	return byGit, byFork, cmp.Or(err, mergeErr)
}
