package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Position is what a checkout was on at one moment.
type Position struct {
	Branch, Commit string
	Others         []string // the branches that there were
	At             time.Time
}

// Position looks now. Outside git it is zero.
func (c Checkout) Position() Position {
	if !c.InGit() {
		return Position{}
	}
	return Position{Branch: c.Branch(), Commit: c.Head(), Others: c.Branches(), At: time.Now()}
}

// Left reports whether the checkout has been switched from a position to other files.
// A new branch or commit that goes on from there is no such switch, and neither is a rename.
func (c Checkout) Left(was Position) bool {
	if was.Commit == "" || was.Branch != "" && c.BranchOnFile() == was.Branch {
		return false
	}
	branch, head, tip := c.Branch(), c.Head(), was.Commit
	if was.Branch != "" {
		tip = c.Tip(was.Branch)
	}
	switch {
	case tip == "" || tip == head || head == "":
		return false
	case branch != "":
		return branch != was.Branch && (slices.Contains(was.Others, branch) || !c.Contains(head, tip))
	}
	// With no branch, as is usual under Jujutsu, only its age tells a commit or an amend from a switch.
	if was.Branch == "" {
		return !c.Contains(head, tip) && c.olderThan(head, was.At)
	}
	return !c.Contains(head, tip) || c.olderThan(head, was.At)
}

func (c Checkout) olderThan(commit string, moment time.Time) bool {
	found, _ := c.revisions("--max-count=1", commit, "--") // what cannot be read ends no run
	return len(found) > 0 && found[0].Time.Unix() < moment.Unix()
}

// Name is the branch, or the commit where there is none.
func (p Position) Name() string {
	if p.Branch == "" {
		return p.Commit[:min(len(p.Commit), 8)]
	}
	return p.Branch
}

// reftableList names the files of a reftable, in the common folder and in each worktree's own.
const reftableList = "reftable/tables.list"

func (c Checkout) inReftable() bool {
	return c.InGit() && present(filepath.Join(c.CommonDir, reftableList))
}

// LeftBehindAt is the commit that the files still stand on, where the branch has been moved from elsewhere without them.
// Otherwise it is empty.
func (c Checkout) LeftBehindAt() string {
	logged := func(ref string) string {
		commit, _ := c.git(nil, "rev-list", "--walk-reflogs", "--max-count=1", ref, "--") // it may have no log
		return commit
	}
	// A worktree's log has only the moves made in it. Where the branch's own lacks the last one too, that has expired.
	last, head := logged("HEAD"), c.Head()
	if last == "" || last == head || c.MergeHead() != "" || logged(branchPrefix+c.Branch()) != head {
		return ""
	}
	moved, _ := c.Changed(last, "HEAD") // a commit meets any error again
	edits, _ := c.ToLook().Edits()
	hasMoved := Among(moved)
	if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Staged && hasMoved(e.Path) }) {
		return ""
	}
	return last
}

// BranchOnFile is Branch for asking often. It starts git only to read a reftable.
func (c Checkout) BranchOnFile() string {
	if c.inReftable() {
		return c.Branch()
	}
	head, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	if branch, on := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: "+branchPrefix); on {
		return branch
	}
	return ""
}
