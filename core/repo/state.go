package repo

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
)

const localState = ".specdeck"

// StateDir is where specdeck keeps this workspace's runs and audit log: shared by all worktrees, unseen by git status.
func (c Checkout) StateDir() string {
	if !c.InGit() {
		return filepath.Join(c.Dir, localState)
	}
	return cmp.Or(c.earlyState, c.StateInGit())
}

// SharedDir is where specdeck keeps what all the workspaces of a repository share.
func (c Checkout) SharedDir() string {
	if !c.InGit() || c.earlyState != "" {
		return c.StateDir()
	}
	return filepath.Join(c.CommonDir, "specdeck")
}

// StateInGit is StateDir, but for a state that dates from before the repository.
func (c Checkout) StateInGit() string {
	if c.Prefix == "" {
		return filepath.Join(c.CommonDir, "specdeck")
	}
	return filepath.Join(c.CommonDir, "specdeck", "workspaces", url.PathEscape(c.Prefix))
}

// findEarlyState keeps `git init` from hiding the runs that are live, and all history. The state is not moved, as they write to it.
func (c Checkout) findEarlyState() string {
	if filepath.Base(c.CommonDir) != ".git" {
		return ""
	}
	main, _ := c.In(filepath.Dir(c.CommonDir))
	dir := filepath.Join(main.Dir, localState)
	if !holdsState(dir) || holdsState(c.StateInGit()) {
		return ""
	}
	// One that came with a clone holds somebody else's keys and queue.
	if tracked, _ := main.git([]string{"GIT_LITERAL_PATHSPECS=0"}, "ls-files", "--", ":(icase)"+localState); tracked != "" {
		return ""
	}
	return dir
}

func holdsState(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "state.db"))
	return err == nil
}

// OtherStates lists the prefixes of the repository's workspaces below its top that have a state, while this one has no audit log.
func (c Checkout) OtherStates() (prefixes []string) {
	if _, err := os.Stat(filepath.Join(c.StateDir(), "audit.head")); err == nil || c.Prefix == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Dir(c.StateInGit())) // most repositories have one workspace
	for _, e := range entries {
		if prefix, err := url.PathUnescape(e.Name()); err == nil && prefix != c.Prefix {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}
