package repo

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/fault"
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

// CaptureSince is Capture, but keeps the files of an earlier snapshot that git has only come to ignore.
func (c Checkout) CaptureSince(earlier Snapshot) (State, error) {
	now, err := c.Capture()
	changes, _ := c.Compare(earlier, now.Whole) // the caller's own comparison meets any error again
	veiled := Paths(slices.DeleteFunc(changes, func(f FileChange) bool { return !c.Veiled(f) }))
	if len(veiled) == 0 {
		return now, err
	}
	return c.Capture(veiled...)
}

// Veiled reports whether a file that seems deleted is still there, and only ignored.
func (c Checkout) Veiled(f FileChange) bool {
	c = c.atTop()
	return f.New == "" && c.reachable(f.Path) && !c.isFolder(f.Path)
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

// ErrPruned marks a snapshot whose ref has been deleted, and that git has collected since.
var ErrPruned = errors.New("the run's snapshots have been deleted")

// Pruned reports whether git no longer has a snapshot.
func (c Checkout) Pruned(s Snapshot) bool {
	_, err := c.git(nil, "cat-file", "-e", string(s))
	return saidNo(err)
}

func (c Checkout) explainLoss(err error, snapshots ...Snapshot) error {
	if err != nil && slices.ContainsFunc(snapshots, c.Pruned) {
		return fault.New(fault.Refused, "%w, so its files cannot be shown or restored: use your own commits instead", ErrPruned)
	}
	return err
}

// Committed returns the files of HEAD, or none before the first commit.
func (c Checkout) Committed() Snapshot {
	id, _ := c.git(nil, "rev-parse", "--verify", "--quiet", "HEAD^{tree}")
	return Snapshot(id)
}
