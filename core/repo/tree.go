package repo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// changesDir is left out of a tree: writing up one change must not void the verification of another.
const changesDir = "openspec/changes"

// Tree identifies the content of a worktree's files at one moment, untracked ones and submodules included.
// It is git's tree, if there is one, and after each "+" what that tree cannot see.
type Tree string

func (t Tree) object() string {
	object, _, _ := strings.Cut(string(t), "+")
	return object
}

// Snapshot stores the files as they are now, so that Compare can use them. Index and branch are untouched.
func (c Checkout) Snapshot() (Tree, error) { return c.tree(true) }

// Fingerprint gives the same value as Snapshot, and writes nothing to the repository.
func (c Checkout) Fingerprint() (Tree, error) { return c.tree(false) }

func (c Checkout) tree(keep bool) (Tree, error) {
	if !c.InGit() || c.ignored() {
		return c.walkedTree()
	}
	c = c.harmless()
	scratch, err := os.MkdirTemp("", "specdeck-tree-")
	if err != nil {
		return "", fmt.Errorf("read the working tree: %w", err)
	}
	defer os.RemoveAll(scratch)

	index := filepath.Join(scratch, "index")
	if err := copyIndex(filepath.Join(c.GitDir, "index"), index); err != nil {
		return "", fmt.Errorf("copy git's index: %w", err)
	}
	env := []string{"GIT_INDEX_FILE=" + index, "LC_ALL=C"}
	if !keep {
		env = append(env, "GIT_OBJECT_DIRECTORY="+scratch,
			"GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(filepath.Join(c.CommonDir, "objects")))
	}
	// Exit 1 says that some path was passed over, such as a nested repository with no commit yet.
	_, err = c.git(env, "add", "--all", "--ignore-errors", "--", ":/")
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return "", err
	}
	if _, err := c.git(env, "rm", "-r", "--cached", "--force", "--quiet", "--ignore-unmatch", "--", changesDir); err != nil {
		return "", err
	}
	id, err := c.git(env, "write-tree")
	if err != nil {
		return "", err
	}
	nested, err := c.nestedTrees(env, id)
	return Tree(id) + nested, err
}

// ignored reports whether git looks away from the checkout's whole folder.
func (c Checkout) ignored() bool {
	if c.Prefix == "" {
		return false
	}
	_, err := c.harmless().git(nil, "check-ignore", "--quiet", "--", c.Dir)
	return err == nil
}

// nestedTrees covers the repositories inside this one, of which git's tree holds only the commit.
func (c Checkout) nestedTrees(env []string, tree string) (Tree, error) {
	const gitlink = "160000 "
	entries, err := c.git(env, "ls-tree", "-r", "-d", "-z", "--full-tree", tree)
	if err != nil {
		return "", err
	}
	top := strings.TrimSuffix(c.Dir, filepath.FromSlash(c.Prefix))
	var all Tree
	for entry := range strings.SplitSeq(entries, "\x00") {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, gitlink) {
			// One that is not checked out has no files, and git takes its folder for a part of this repository.
			if nested, err := Open(filepath.Join(top, name)); err == nil && nested.GitDir != c.GitDir {
				inner, err := nested.Until(c.ctx).Fingerprint()
				if err != nil {
					return "", err
				}
				all += "+" + inner
			}
		}
	}
	return all, nil
}

// copyIndex keeps the index's time, by which git tells which of its entries it must read again.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// walkedTree serves beyond git's sight, where no ignore rules say what is too large to read: it goes by size and time.
func (c Checkout) walkedTree() (Tree, error) {
	sum := sha256.New()
	err := fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == localState || name == changesDir || errors.Is(err, fs.ErrPermission):
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		}
		if info, err := entry.Info(); err == nil {
			fmt.Fprintf(sum, "%q %d %d\n", name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("read the files of %s: %w", c.Dir, err)
	}
	return Tree(fmt.Sprintf("+%x", sum.Sum(nil))), nil
}

// Difference is what changed between two snapshots.
type Difference struct {
	Files          []string
	Added, Removed int
}

// Compare lists what changed between two snapshots. Outside git nothing is known, and the result is empty.
func (c Checkout) Compare(before, after Tree) (Difference, error) {
	var d Difference
	if before.object() == "" || after.object() == "" || before == after {
		return d, nil
	}
	out, err := c.git(nil, "diff-tree", "-r", "-z", "--numstat", before.object(), after.object())
	if err != nil {
		return d, err
	}
	for record := range strings.SplitSeq(out, "\x00") {
		if fields := strings.SplitN(record, "\t", 3); len(fields) == 3 {
			added, _ := strconv.Atoi(fields[0]) // a binary file has dashes here
			removed, _ := strconv.Atoi(fields[1])
			d.Files, d.Added, d.Removed = append(d.Files, fields[2]), d.Added+added, d.Removed+removed
		}
	}
	return d, nil
}
