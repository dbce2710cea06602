package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	workspaceDir = "openspec"
	literalPaths = "GIT_LITERAL_PATHSPECS=1"
	pathsPerCall = 200
)

// Snapshot is a git tree of a worktree's files, untracked ones included. It is empty outside git.
type Snapshot string

// State is a worktree at one moment.
type State struct {
	Work  Tree
	Whole Snapshot
}

// Top is the worktree's own folder, from which the paths in a snapshot lead.
func (c Checkout) Top() string {
	return filepath.Clean(strings.TrimSuffix(c.Dir, filepath.FromSlash(c.Prefix)))
}

func (c Checkout) atTop() Checkout {
	c.Dir, c.Prefix = c.Top(), ""
	return c
}

// Capture stores the files as they are now. Index and branch are untouched.
// The workspace, and any paths given, are taken even if git ignores them.
func (c Checkout) Capture(forced ...string) (State, error) {
	return c.read(true, append([]string{path.Join(c.Prefix, workspaceDir)}, forced...))
}

func (c Checkout) writeWhole(index string, forced []string) (Snapshot, error) {
	if err := copyIndex(index, index+".whole"); err != nil {
		return "", fmt.Errorf("copy git's index: %w", err)
	}
	c, env := c.atTop(), []string{"GIT_INDEX_FILE=" + index + ".whole", literalPaths}
	for paths := range slices.Chunk(slices.DeleteFunc(forced, func(name string) bool { return !c.reachable(name) }), pathsPerCall) {
		if err := c.add(env, append([]string{"--force", "--"}, paths...)...); err != nil {
			return "", err
		}
	}
	id, err := c.git(env, "write-tree")
	return Snapshot(id), err
}

// reachable reports whether a path exists, and not behind a symlink, where git would refuse it.
func (c Checkout) reachable(name string) bool {
	_, err := os.Lstat(filepath.Join(c.Dir, name))
	for dir := path.Dir(name); err == nil && dir != "."; dir = path.Dir(dir) {
		if !c.isFolder(dir) {
			return false
		}
	}
	return err == nil
}

func (c Checkout) isFolder(name string) bool {
	info, err := os.Lstat(filepath.Join(c.Dir, name))
	return err == nil && info.IsDir()
}

// Keep names a snapshot below refs/specdeck/, so that git does not collect it. A tree there shows in no log.
func (c Checkout) Keep(name string, s Snapshot) error {
	if s == "" {
		return nil
	}
	_, err := c.harmless().git(nil, "update-ref", "refs/specdeck/"+name, string(s))
	return err
}

// Committed returns the files of HEAD, or none before the first commit.
func (c Checkout) Committed() Snapshot {
	id, _ := c.git(nil, "rev-parse", "--verify", "--quiet", "HEAD^{tree}")
	return Snapshot(id)
}

// Restore gives each file its Old side, which from holds, as git would check it out.
// It returns the files that it spared: one that the restored rules ignore was never new, only unseen.
func (c Checkout) Restore(from Snapshot, files []FileChange) (spared []string, err error) {
	workspace := path.Join(c.Prefix, workspaceDir) + "/"
	c = c.atTop()
	c.options = []string{"-c", "core.hooksPath=" + os.DevNull}
	isRule := func(f FileChange) bool { return path.Base(f.Path) == ".gitignore" }
	if err := c.put(from, slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return !isRule(f) })); err != nil {
		return nil, err
	}
	rulesChanged := slices.ContainsFunc(files, isRule)
	rest := slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool {
		if rulesChanged && f.Old == "" && !isRule(f) && !strings.HasPrefix(f.Path, workspace) {
			if _, err := c.git(nil, "check-ignore", "--quiet", "--", "./"+f.Path); err == nil {
				spared = append(spared, f.Path)
				return true
			}
		}
		return isRule(f)
	})
	return spared, c.put(from, rest)
}

func (c Checkout) put(from Snapshot, files []FileChange) error {
	top, err := os.OpenRoot(c.Dir)
	if err != nil {
		return fmt.Errorf("restore files: %w", err)
	}
	defer top.Close()
	var wanted []string
	for _, f := range files {
		if f.Old != "" {
			wanted = append(wanted, f.Path)
			continue
		}
		if err := top.Remove(f.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("restore files: %w", err)
		}
		for dir := path.Dir(f.Path); dir != "." && c.isFolder(dir) && top.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	scratch, err := os.MkdirTemp("", "specdeck-restore-")
	if err != nil {
		return fmt.Errorf("restore files: %w", err)
	}
	defer os.RemoveAll(scratch)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	_, err = c.git(env, "read-tree", string(from))
	for paths := range slices.Chunk(wanted, pathsPerCall) {
		if err == nil {
			_, err = c.git(env, append([]string{"checkout-index", "--force", "--"}, paths...)...)
		}
	}
	return err
}
