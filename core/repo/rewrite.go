package repo

import (
	"fmt"
	"slices"
	"strings"
)

// Forks lists the newest commits that head shares with a branch as it has lately been. A merge across a rewrite makes them several.
func (c Checkout) Forks(branch, head string) []string {
	return c.sharedWithAny(head, c.lately(branchPrefix+branch))
}

// FetchedForks is Forks for a remote's branch, as it has lately been fetched.
func (c Checkout) FetchedForks(remote, branch, head string) []string {
	ref := trackingRef(remote, branch)
	past := c.lately(ref)
	if first, err := c.Resolve(fmt.Sprintf("%s@{%d}", ref, len(past))); err == nil { // a clone logs no entry for what it began with
		past = append(past, first)
	}
	return c.sharedWithAny(head, past)
}

func (c Checkout) lately(ref string) []string {
	past, _ := c.git(nil, "rev-list", "--walk-reflogs", "--max-count=200", ref, "--")
	return strings.Fields(past)
}

func (c Checkout) sharedWithAny(head string, commits []string) []string {
	forks, _ := c.git(nil, append([]string{"merge-base", "--all", head}, commits...)...)
	return strings.Fields(forks)
}

// CommittedOn reports whether a commit was made on a branch, as far as its reflog tells.
func (c Checkout) CommittedOn(branch, commit string) bool {
	return slices.Contains(c.committedOn(branch), commit)
}

func (c Checkout) committedOn(branch string) []string {
	out, _ := c.git(nil, "rev-list", "--walk-reflogs", "--grep-reflog=^commit", branchPrefix+branch, "--")
	return strings.Fields(out)
}

// BeneathOwn is the newest commit after since, and up to commit, that builds on nothing which was made on a branch, be that
// merged or rebased since. It may be since itself.
func (c Checkout) BeneathOwn(branch, since, commit string) string {
	line, _, _ := c.OwnLine(commit, since) // what cannot be read holds none of its own
	patches, _ := c.Patches(line)
	own, _ := c.Patches(c.committedOn(branch))
	first := slices.IndexFunc(patches, func(patch string) bool { return patch != "" && slices.Contains(own, patch) })
	if first < 0 {
		return commit
	}
	for _, id := range slices.Backward(line) {
		if !c.Contains(id, line[first]) {
			return id
		}
	}
	return since
}

// Dropped lists the commits up to old that tip has neither as they are nor rebased.
func (c Checkout) Dropped(tip, old string) ([]string, error) {
	out, err := c.git(nil, "rev-list", "--abbrev-commit", "--cherry-pick", "--right-only", "--no-merges", tip+"..."+old)
	return strings.Fields(out), err
}

// Keeps reports whether tip has all that each commit up to old did, be it rebased, amended or squashed.
// A git older than 2.38 sees only the rebased.
func (c Checkout) Keeps(tip, old string) bool {
	dropped, err := c.Dropped(tip, old)
	if len(dropped) == 0 {
		return err == nil
	}
	files, err := c.FilesOf(tip)
	return err == nil && !slices.ContainsFunc(dropped, func(commit string) bool {
		merged, conflicts, _ := c.trialMerge(tip, commit)
		return merged != files || len(conflicts) > 0
	})
}

// LastKept is old if tip Keeps it, and otherwise the commit before the first that tip has dropped. It may be empty.
func (c Checkout) LastKept(tip, old string) string {
	if c.Keeps(tip, old) {
		return old
	}
	dropped, _ := c.Dropped(tip, old)
	if len(dropped) == 0 {
		return ""
	}
	before, _ := c.Resolve(dropped[len(dropped)-1] + "~") // the first commit of all has none
	return before
}

// graft returns a checkout to which commit is a child of parent, as it is to no other git.
// end must follow: a gc in another worktree would prune what the graft's ref points to.
func (c Checkout) graft(commit, parent string) (_ Checkout, end func(), err error) {
	c.env = append(slices.Clip(c.env), "GIT_REPLACE_REF_BASE=refs/worktree/specdeck-grafts/")
	c.options = append(slices.Clip(c.options), "-c", "core.useReplaceRefs=true")
	_, err = c.git(nil, "replace", "--force", "--graft", commit, parent)
	return c, func() { _, _ = c.git(nil, "replace", "--delete", commit) }, err
}
