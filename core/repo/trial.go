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

// UnlikeMerge lists the files that a commit has otherwise than a merge of two others would, conflicts included. A git older than 2.38 cannot tell.
func (c Checkout) UnlikeMerge(one, other, commit string) []string {
	names, conflicts := c.besideMerge(Merge{ID: commit, Ours: one, Theirs: other})
	return append(names, conflicts...)
}

// Merge is a commit with its two parents.
type Merge struct{ ID, Ours, Theirs string }

// EditedIn lists the files that were in no conflict, and that a merge has otherwise than git made them. A git older than 2.38 cannot tell.
func (c Checkout) EditedIn(m Merge) []string {
	edited, _ := c.besideMerge(m)
	return edited
}

func (c Checkout) besideMerge(m Merge) (edited, conflicts []string) {
	byGit, conflicts, _ := c.trialMerge(m.Ours, m.Theirs)
	if byGit == "" {
		return nil, nil
	}
	names, _ := c.Changed(string(byGit), m.ID)
	return slices.DeleteFunc(names, Among(conflicts)), conflicts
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
