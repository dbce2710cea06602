package repo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"specdeck/core/fault"
)

const branchPrefix = "refs/heads/"

// Resolve returns the commit that a person named.
func (c Checkout) Resolve(revision string) (string, error) {
	if !c.InGit() {
		return "", fault.New(fault.Invalid, "%s is not in a git repository, so there is no %q to compare with", c.Dir, revision)
	}
	commit, err := c.git(nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return "", fault.New(fault.Invalid, "git knows no commit %q here: check the name, and in a shallow clone fetch it first", revision)
	}
	return commit, nil
}

// Head returns the commit that is checked out, or nothing before the first.
func (c Checkout) Head() string {
	commit, _ := c.Resolve("HEAD")
	return commit
}

// Tip returns the commit of a local branch, or nothing if there is no such branch.
func (c Checkout) Tip(branch string) string {
	commit, _ := c.git(nil, "show-ref", "--verify", "--hash", branchPrefix+branch)
	return commit
}

// Branches lists the local branches, the most recently committed to first.
func (c Checkout) Branches() []string {
	out, _ := c.git(nil, "for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", branchPrefix)
	return strings.Fields(out)
}

// OtherBranches is Branches without the one that is checked out.
func (c Checkout) OtherBranches() []string {
	own := c.Branch()
	return slices.DeleteFunc(c.Branches(), func(branch string) bool { return branch == own })
}

// CanBeBranch reports whether git takes name for a branch.
func (c Checkout) CanBeBranch(name string) bool {
	_, err := c.git(nil, "check-ref-format", branchPrefix+name)
	return err == nil && !strings.HasPrefix(name, "-") && name != "HEAD"
}

// Contains reports whether commit is in the history of tip. Where git cannot tell, it is not.
func (c Checkout) Contains(tip, commit string) bool {
	_, err := c.git(nil, "merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

// Has reports whether a commit that was once known is still there: a purge prunes them.
func (c Checkout) Has(commit string) bool {
	_, err := c.Resolve(commit)
	return err == nil
}

// Fork returns the newest commit that one has in common with any of the others. Empty ones are passed over.
func (c Checkout) Fork(one string, others ...string) (string, error) {
	others = slices.DeleteFunc(others, func(commit string) bool { return commit == "" })
	commit, err := c.git(nil, append([]string{"merge-base", one}, others...)...)
	if saidNo(err) {
		return "", fault.New(fault.Refused, "%.10s and %.10s have no history in common: in a shallow clone, run `git fetch --unshallow`", one, others[0])
	}
	return commit, err
}

// Ahead counts the commits of tip that base lacks.
func (c Checkout) Ahead(base, tip string) int {
	out, _ := c.git(nil, "rev-list", "--count", base+".."+tip)
	count, _ := strconv.Atoi(out)
	return count
}

// FilesOf returns the files of a commit.
func (c Checkout) FilesOf(commit string) (Snapshot, error) {
	id, err := c.git(nil, "rev-parse", "--verify", commit+"^{tree}")
	return Snapshot(id), err
}

// Changed lists, from the top, the paths that differ between two commits.
func (c Checkout) Changed(from, to string) ([]string, error) {
	out, err := c.atTop().git(nil, "diff-tree", "-r", "-z", "--name-only", from, to)
	return splitZero(out), err
}

// EditedHere lists, from the top, the files that a snapshot has otherwise than HEAD, and those of commits that no other branch has.
func (c Checkout) EditedHere(now Snapshot) ([]string, error) {
	uncommitted, err := c.Changed("HEAD", string(now))
	out, logErr := c.atTop().git(nil, "log", "--no-show-signature", "--no-renames", "--name-only", "-z", "--format=", "HEAD", "--not", "--exclude="+c.Branch(), "--branches", "--remotes", "--")
	return slices.Concat(uncommitted, splitZero(out)), cmp.Or(err, logErr)
}

// DeleteBranch deletes a branch only while it is still at tip.
func (c Checkout) DeleteBranch(branch, tip string) error {
	_, err := c.git(nil, "update-ref", "-d", branchPrefix+branch, tip)
	return err
}

// AdvanceBranch moves a branch that nobody has checked out. git refuses any move but forwards.
func (c Checkout) AdvanceBranch(branch, commit string) error {
	_, err := c.git(nil, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", ".", commit+":"+branchPrefix+branch)
	return err
}

// LargeFiles names the files of more than so many MiB that the commits of a range bring, also where a later one deletes them.
func (c Checkout) LargeFiles(from, to string, mebibytes int) (names []string, err error) {
	c = c.atTop()
	out, err := c.git(nil, "rev-list", "--objects", "--quiet", "--missing=allow-any", fmt.Sprintf("--filter=blob:limit=%dm", mebibytes), "--filter-print-omitted", from+".."+to)
	if out == "" {
		return nil, err
	}
	objects, err := c.git(nil, "rev-list", "--objects", "--missing=allow-any", from+".."+to)
	for line := range strings.SplitSeq(objects, "\n") {
		if id, name, isNamed := strings.Cut(line, " "); isNamed && strings.Contains(out, "~"+id) {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// Patches returns an id for what each commit changes, which outlasts a rebase. That of an empty commit is its own.
func (c Checkout) Patches(commits []string) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	whole, err := c.reading(strings.Join(commits, "\n")+"\n").git(nil, "rev-list", "--no-walk=unsorted", "--stdin")
	diffs, diffErr := c.reading(whole+"\n").atTop().git(nil, "diff-tree", "--stdin", "--root", "--patch", "--full-index")
	pairs, idErr := c.reading(diffs+"\n").git(nil, "patch-id", "--stable")
	patches := strings.Fields(whole)
	byCommit := map[string]string{}
	for line := range strings.SplitSeq(pairs, "\n") {
		patch, commit, _ := strings.Cut(line, " ")
		byCommit[commit] = patch
	}
	for i, commit := range patches {
		patches[i] = cmp.Or(byCommit[commit], commit)
	}
	return patches, cmp.Or(err, diffErr, idErr)
}

// Step is a commit on a branch's own line. Files is its tree, and Merges its further parents.
type Step struct{ ID, Short, Files, Parent, Merges, Message string }

// FirstParents lists a branch's own commits after from, newest first.
func (c Checkout) FirstParents(from, to string) (steps []Step) {
	out, _ := c.git(nil, "log", "-z", "--first-parent", "--no-show-signature", "--encoding=UTF-8", "--format=%H %h %T %P%n%B", from+".."+to, "--")
	for _, record := range splitZero(out) {
		head, message, _ := strings.Cut(record, "\n")
		ids := append(strings.SplitN(head, " ", 5), "")
		steps = append(steps, Step{ID: ids[0], Short: ids[1], Files: ids[2], Parent: ids[3], Merges: ids[4], Message: message})
	}
	return steps
}

// BranchOrCommit names what is checked out: the branch, or on a detached HEAD the commit, in short.
func (c Checkout) BranchOrCommit() string {
	if branch := c.Branch(); branch != "" {
		return branch
	}
	return fmt.Sprintf("%.12s", c.Head())
}
