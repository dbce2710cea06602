package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// ownFolder is where the change is on its branch.
func (t Tree) ownFolder() string {
	if filed, is := t.Filed(); is {
		return filed.Dir()
	}
	return openspec.ChangeDir(t.Name)
}

// edited lists the files that are neither as they were left nor as the branch has them, ticks apart, and those of had that have been
// deleted from a copy that is still there.
func (t Tree) edited(files digests, had iter.Seq[string]) (names []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(files)), had)))) {
		file := filepath.Join(t.Root.Path, t.ownFolder(), name)
		own, err := digestOf(file)
		if err != nil {
			own = ""
		}
		if len(files) > 0 && own != files[name] && !slices.Contains(t.Left[name], files[name]) && (own == "" || openDigestOf(file) != files[name]) {
			names = append(names, path.Join(openspec.ChangeDir(t.Name), name))
		}
	}
	return names
}

// apartFromSettings drops the change's settings, which are meant to be edited in the user's checkout, where runs read them.
func (t Tree) apartFromSettings(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return name == harness.FileOf(openspec.ChangeDir(t.Name)) })
}

// EditedCopy lists the files of the copy left behind that have been edited since.
func (g Grove) EditedCopy(t Tree) ([]string, error) {
	if t.Start == "" {
		return nil, nil
	}
	files, err := g.documents(t)
	had := slices.DeleteFunc(slices.Collect(maps.Keys(t.Left)), func(name string) bool { return slices.Contains(t.Lacked, name) })
	return t.apartFromSettings(t.edited(files, slices.Values(had))), err
}

// EditedIn is EditedCopy for the copy in a commit of the base. What the branch has merged already does not count.
func (g Grove) EditedIn(t Tree, fork, commit string) ([]string, error) {
	files, err := g.committedDocuments(t, commit)
	merged, forkErr := g.committedDocuments(t, fork)
	return slices.DeleteFunc(t.apartFromSettings(t.edited(files, maps.Keys(merged))), func(full string) bool {
		name := strings.TrimPrefix(full, openspec.ChangeDir(t.Name)+"/")
		return merged[name] == files[name]
	}), cmp.Or(err, forkErr)
}

// DroppedIn reports whether a commit of the base lacks the whole copy that the fork, or an earlier one, had.
func (g Grove) DroppedIn(t Tree, fork, commit string) (bool, error) {
	had, forkErr := g.Checkout.BlobsIn(fork, openspec.ChangeDir(t.Name))
	has, err := g.Checkout.BlobsIn(commit, openspec.ChangeDir(t.Name))
	return (len(had) > 0 || t.Dropped) && len(has) == 0, cmp.Or(forkErr, err)
}

// SettingsEditedIn reports whether a commit of the remote's base has an edit to the change's settings that the user's checkout lacks.
func (g Grove) SettingsEditedIn(t Tree, commit string) (bool, error) {
	name := harness.FileOf(openspec.ChangeDir(t.Name))
	shared, err := g.Checkout.Fork(g.Checkout.Tip(t.Base), commit)
	if err != nil {
		return false, nil //nolint:nilerr // no local base, or none that shares a commit, has nothing to compare
	}
	theirs, err := g.committedDocuments(t, commit)
	before, forkErr := g.committedDocuments(t, shared)
	mine, _ := digestOf(filepath.Join(g.Root.Path, name)) // a file that is gone has that of no text
	own := theirs[path.Base(name)]
	return len(theirs) > 0 && own != before[path.Base(name)] && cmp.Or(own, digest("")) != mine, cmp.Or(err, forkErr)
}

// InCopy tells the paths, from the top, that belong to the copy left behind.
func (g Grove) InCopy(t Tree) func(repo.Edit) bool {
	prefix := path.Join(g.Checkout.Prefix, openspec.ChangeDir(t.Name)) + "/"
	return func(e repo.Edit) bool { return strings.HasPrefix(e.Path, prefix) }
}

// CarrySettings brings the change's settings over if they have been edited in the user's checkout, and commits them.
func (g Grove) CarrySettings(t *Tree) error {
	mine, own := harness.FileOf(openspec.ChangeDir(t.Name)), harness.FileOf(t.ownFolder())
	digest, err := digestOf(filepath.Join(g.Root.Path, mine))
	carried, _ := digestOf(filepath.Join(t.Root.Path, own))
	if errors.Is(err, fs.ErrNotExist) || digest == carried || slices.Contains(t.Left[path.Base(mine)], digest) {
		return nil
	}
	if ignored, err := g.Checkout.Ignored(mine); err != nil || len(ignored) > 0 {
		return err
	}
	if err := copyFile(g.Root.Path, t.Root.Path, mine, own); err != nil {
		return err
	}
	return t.CommitOnly(updatesSettings, path.Join(t.Checkout.Prefix, own))
}

// CommitSettings commits an edit to the change's harness.json in its worktree, if that is the only one, and lists what is still uncommitted.
func (t *Tree) CommitSettings() ([]string, error) {
	dirty, err := t.Uncommitted()
	if own := path.Join(t.Checkout.Prefix, harness.FileOf(t.ownFolder())); err == nil && slices.Equal(dirty, []string{own}) {
		return nil, t.CommitOnly(updatesSettings, own)
	}
	return dirty, err
}

// HasOwnSettings reports whether the change's settings have been edited in its worktree, where no run reads them.
func (g Grove) HasOwnSettings(t Tree) bool {
	name := harness.FileOf(openspec.ChangeDir(t.Name))
	own, err := digestOf(filepath.Join(t.Root.Path, name))
	mine, _ := digestOf(filepath.Join(g.Root.Path, name))
	return err == nil && own != mine && !slices.Contains(t.Left[path.Base(name)], own)
}

// ClearCopy removes what git does not track of the copy left behind, once the change has landed. A file that has been
// edited stays. One that git ignores was never carried, and joins the change in the archive if that is here.
func (g Grove) ClearCopy(t Tree) error {
	all, err := digestsOf(g.copyDir(t))
	if err != nil || len(all) == 0 {
		return cmp.Or(err, removeEmpty(g.copyDir(t)))
	}
	documents, listErr := g.documents(t)
	tracked, gitErr := g.committedDocuments(t, "HEAD")
	if err := cmp.Or(listErr, gitErr); err != nil {
		return err
	}
	edited, filed := t.edited(documents, maps.Keys(documents)), filepath.Join(g.Root.Path, t.ownFolder())
	for name := range all {
		file := filepath.Join(g.copyDir(t), name)
		_, taken := os.Lstat(filepath.Join(filed, name))
		switch _, absent := os.Stat(filed); {
		case tracked[name] != "" || slices.Contains(edited, path.Join(openspec.ChangeDir(t.Name), name)):
		case documents[name] != "":
			err = errors.Join(err, os.Remove(file))
		case absent == nil && taken != nil:
			err = errors.Join(err, os.MkdirAll(filepath.Dir(filepath.Join(filed, name)), 0o755), os.Rename(file, filepath.Join(filed, name)))
		}
	}
	return cmp.Or(err, removeEmpty(g.copyDir(t)))
}

// DescribeEdits says what to do about files that EditedCopy lists.
func (t Tree) DescribeEdits(files []string) string {
	there := filepath.Join(t.Root.Path, t.ownFolder())
	if _, filed := t.Filed(); filed {
		there += " and commit it (no agent will act on it, as the change is archived)"
	}
	return fmt.Sprintf("the copy in your checkout was edited after the change moved to its worktree, in %s: make the same edit in %s, take it back, or delete the copy's whole folder",
		phrase.List(phrase.Few(files, 5), "and"), there)
}
