// Package worktree gives a change a folder and a branch of its own, and removes them only when nothing can be lost.
package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"specdeck/core/disk"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// workbenchBase is the base of every worktree that OpenSpec Workbench makes.
const workbenchBase = "main"

// Grove is the worktrees of one workspace, seen from the user's own checkout.
type Grove struct {
	Root     openspec.Root
	Checkout repo.Checkout
	Store    *store.Store
	Config   func() harness.UserConfig
}

// Tree is the worktree of one change or review. Head is git's word.
type Tree struct {
	store.Worktree
	Head     string // empty for one that is only planned
	Strayed  bool   // it has been switched away from its branch
	Missing  bool   // git lists it, but its folder is gone
	MovedTo  string // where such a folder seems to be now
	Adopted  bool   // specdeck has no record of it yet
	Root     openspec.Root
	Checkout repo.Checkout

	settings openspec.Root // the workspace in the user's checkout
}

// Exists reports whether there is a folder to work in.
func (t Tree) Exists() bool { return t.Head != "" && !t.Missing }

// Folder is where new worktrees go. Each workspace of a repository has its own, or it would take up another's.
func (g Grove) Folder() string {
	words := g.prefixWords()
	if strings.Join(words, "/") != g.Checkout.Prefix { // apps-shop has the words of apps/shop
		words = append(words, fmt.Sprintf("%.3x", sha256.Sum256([]byte(g.Checkout.Prefix))))
	}
	return resolved(strings.Join(slices.Insert(words, 0, g.Config().WorktreesOf(g.Checkout.Top())), "-"))
}

// BranchOf is the default name of a change's branch, which two workspaces of a repository must not share.
func (g Grove) BranchOf(change string) string {
	return strings.Join(append(g.prefixWords(), strings.Fields(change)...), "-")
}

// prefixWords are those of the workspace's path in its repository, with nothing that a branch's name cannot hold.
func (g Grove) prefixWords() []string {
	return strings.FieldsFunc(g.Checkout.Prefix, func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) && r != '_' })
}

// resolved follows the links in as much of a path as exists, as git will.
func resolved(path string) string {
	target, err := disk.Resolve(path)
	switch {
	case err == nil:
		return target
	case !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path:
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

func (g Grove) tree(record store.Worktree) Tree {
	checkout, there := g.Checkout.In(record.Path)
	return Tree{Worktree: record, settings: g.Root, Missing: !there, Checkout: checkout, Root: openspec.Root{Path: checkout.Dir, Project: checkout.Dir, Source: openspec.SourceNearest}}
}

// List returns those that specdeck made, and those in Folder that are named after a change that they hold.
// Any other worktree is the user's own, or that of the repository which this one is a copy of.
func (g Grove) List() ([]Tree, error) {
	if !g.Checkout.HasLinked() || g.Root.Path != g.Checkout.Dir {
		return nil, nil
	}
	linked, err := g.Checkout.Worktrees()
	if err != nil {
		return nil, err
	}
	records, err := g.Store.Worktrees()
	var trees []Tree
	for _, w := range linked {
		if t, ours := g.recognise(w, linked, records); ours && w.Path != g.Checkout.Top() && !t.Checkout.Foreign() {
			if t.Head = w.Head; t.Landed == t.Head && !g.staysLanded(g.Checkout.Tip(t.Base), t) {
				t.Landed = ""
			}
			t.recoverSeal()
			trees = append(trees, t)
		}
	}
	return trees, err
}

func (g Grove) recognise(w repo.Worktree, all []repo.Worktree, records []store.Worktree) (Tree, bool) {
	there, _ := g.Checkout.In(w.Path) // one that is gone is known by its path
	i := slices.IndexFunc(records, func(r store.Worktree) bool {
		moved := r.Start != "" && r.Branch != "" && r.Branch == w.Branch && !slices.ContainsFunc(all, func(other repo.Worktree) bool { return other.Path == r.Path })
		return r.Path == w.Path || moved && (filepath.Base(w.Path) == r.Name || there.Name() == r.GitName)
	})
	switch {
	case w.Main:
		return Tree{}, false
	case i >= 0:
		record := records[i]
		if record.Path = w.Path; record.Branch != w.Branch && record.Branch != "" && g.Checkout.Tip(record.Branch) == "" {
			record.Branch = w.Branch // it was renamed
		}
		t := g.tree(record)
		if t.Strayed = t.Branch != w.Branch; t.Missing {
			t.MovedTo = g.movedTo(records[i])
		}
		return t, true
	case filepath.Dir(w.Path) != g.Folder():
		return Tree{}, false
	}
	t := g.tree(store.Worktree{Name: filepath.Base(w.Path), Path: w.Path, Home: g.Checkout.Dir, Branch: w.Branch, Base: workbenchBase})
	if t.Adopted = true; g.Checkout.Tip(workbenchBase) == "" {
		t.Base = all[0].Branch
	}
	_, err := plan.Find(t.Root, t.Name)
	_, homeErr := g.Root.Change(t.Name)
	return t, err == nil || errors.Is(err, plan.ErrFiled) || homeErr == nil
}

// movedTo finds a worktree of which git has lost track: it moved with the repository, or stayed, and git's path to it is relative.
func (g Grove) movedTo(record store.Worktree) string {
	for _, record.Path = range []string{filepath.Join(g.Folder(), record.Name), record.Path} {
		if g.tree(record).adrift() {
			return record.Path
		}
	}
	return ""
}

// Find returns the worktree with this name, or nil.
func (g Grove) Find(name string) (*Tree, error) {
	trees, err := g.List()
	if i := slices.IndexFunc(trees, func(t Tree) bool { return t.Name == name }); i >= 0 {
		return &trees[i], nil
	}
	return nil, err
}

// Save records what specdeck has learnt about a worktree.
func (g Grove) Save(t *Tree) error {
	t.Adopted = false
	return g.Store.SaveWorktree(t.Worktree)
}

// Filed returns the change's folder in the archive, where it has been archived on its branch.
func (t Tree) Filed() (openspec.Archived, bool) {
	filed, is := t.lastFiled()
	return filed, is && (filed.Folder == t.SealedAs || !slices.Contains(t.Namesakes, filed.Folder))
}

// noteNamesakes is called while the change is active, so that none of them is its own.
func (t *Tree) noteNamesakes() {
	if _, err := t.Root.Change(t.Name); err != nil || t.Unsteady() {
		return
	}
	archived, _ := t.Root.Archived() // an archive that cannot be listed holds nothing to land
	t.Namesakes = nil
	for _, a := range archived {
		if a.Name == t.Name {
			t.Namesakes = append(t.Namesakes, a.Folder)
		}
	}
}

func (t Tree) lastFiled() (openspec.Archived, bool) {
	if _, err := t.Root.Change(t.Name); !errors.Is(err, openspec.ErrNoChange) {
		return openspec.Archived{}, false
	}
	archived, _ := t.Root.Archived() // an archive that cannot be listed holds nothing to land
	filed, found := plan.Filed(archived, t.Name)
	return filed, found && !filed.Rejected
}

// Lacks reports whether a folder of the workspace is gone.
func (t Tree) Lacks(dir string) bool {
	_, err := os.Stat(filepath.Join(t.Root.Path, dir))
	return errors.Is(err, fs.ErrNotExist)
}

// MidMerge reports whether specdeck is in the middle of merging the base in, or was killed there.
func (t Tree) MidMerge() bool { return t.Merging != "" && t.Checkout.MergeHead() == t.Merging }

// MidReopening is MidMerge for taking the change out of the archive.
func (t Tree) MidReopening() bool { return t.Reopening != "" && t.Reopening == t.Head }

// Unsteady reports either. The files then say nothing of the change.
func (t Tree) Unsteady() bool { return t.MidMerge() || t.MidReopening() }

// MidLanding reports whether it is unsteady, with the change archived in its last commit.
func (t Tree) MidLanding() bool { return t.Unsteady() && t.archivedAtHead() }

func (t Tree) archivedAtHead() bool {
	archived, _ := ArchivedIn(t.Checkout, t.Head, t.Name) // a commit that cannot be read has nothing to land
	return archived
}

// Stuck returns why the last landing did not go through, while the branch is as it was then.
func (t Tree) Stuck() *store.Hitch {
	if t.Hitch == nil || t.Hitch.Head != t.Head {
		return nil
	}
	return t.Hitch
}

// Size adds up the files in the folder.
func (t Tree) Size() (bytes int64) {
	_ = filepath.WalkDir(t.Path, func(_ string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
