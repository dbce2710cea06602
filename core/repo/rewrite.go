package repo

import (
	"slices"
	"strings"
)

// ForkPoint is the newest commit of head's that a branch has ever been at, as far as its reflog tells. It is empty if there is none.
func (c Checkout) ForkPoint(branch, head string) string {
	commit, _ := c.git(nil, "merge-base", "--fork-point", branchPrefix+branch, head)
	return commit
}

// BeganOn reports whether a branch was made at a commit, or the commit on the branch, as far as its reflog tells.
func (c Checkout) BeganOn(branch, commit string) bool {
	out, _ := c.git(nil, "rev-list", "--walk-reflogs", "--grep-reflog=^commit", "--grep-reflog=^branch: Created", branchPrefix+branch, "--")
	return slices.Contains(strings.Fields(out), commit)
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
		merged, err := c.git(nil, "merge-tree", "--write-tree", "--no-messages", tip, commit)
		return err != nil || Snapshot(merged) != files
	})
}

// graft returns a checkout to which commit is a child of parent. No other git sees that.
func (c Checkout) graft(commit, parent string) (Checkout, error) {
	c.env = append(slices.Clip(c.env), "GIT_REPLACE_REF_BASE=refs/worktree/specdeck-grafts/")
	c.options = append(slices.Clip(c.options), "-c", "core.useReplaceRefs=true")
	_, err := c.git(nil, "replace", "--force", "--graft", commit, parent)
	return c, err
}
