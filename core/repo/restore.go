package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Restore gives each file its Old side, which from holds, with the line ends that git would check out.
// It returns the files that it spared: one that the restored rules ignore may never have been new, only unseen.
func (c Checkout) Restore(from Snapshot, files []FileChange) (spared []string, err error) {
	if err := c.atTop().put(from, slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return !f.isRule() })); err != nil {
		return nil, err
	}
	rest := slices.DeleteFunc(slices.Clone(files), FileChange.isRule)
	if spared, err = c.ToSpare(from, rest); err != nil {
		return nil, err
	}
	isSpared := Among(spared)
	return spared, c.atTop().put(from, slices.DeleteFunc(rest, func(f FileChange) bool { return isSpared(f.Path) }))
}

// ToSpare lists the new files that the ignore rules cover, once any among these files have been restored.
func (c Checkout) ToSpare(from Snapshot, files []FileChange) ([]string, error) {
	workspace := path.Join(c.Prefix, workspaceDir) + "/"
	fresh := Paths(slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return f.Old != "" || f.isRule() || strings.HasPrefix(f.Path, workspace) }))
	switch top := c.atTop(); {
	case len(fresh) == 0:
		return nil, nil
	case slices.ContainsFunc(files, FileChange.isRule):
		return top.coveredAt(from, fresh)
	default:
		return top.coveredIn(top.Dir, fresh)
	}
}

func (c Checkout) put(from Snapshot, files []FileChange) error {
	top, err := os.OpenRoot(c.Dir)
	if err != nil {
		return fmt.Errorf("restore files: %w", err)
	}
	defer top.Close()
	var wanted []FileChange
	modes := map[string]fs.FileMode{}
	for _, f := range files {
		if f.Old != "" {
			wanted = append(wanted, f)
			if info, err := top.Lstat(f.Path); err == nil && info.Mode().IsRegular() && f.Old.mode() == f.New.mode() {
				modes[f.Path] = info.Mode().Perm() // git knows only whether a file is executable
			}
			continue
		}
		if err := top.Remove(f.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("restore files: %w", err)
		}
		for dir := path.Dir(f.Path); dir != "." && c.isFolder(dir) && top.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	err = c.checkOut(from, wanted)
	for name, mode := range modes {
		err = errors.Join(err, top.Chmod(name, mode))
	}
	return err
}

// checkOut passes a file through its filter only if git itself stored it. A snapshot takes any other as it is.
func (c Checkout) checkOut(from Snapshot, files []FileChange) error {
	scratch, err := os.MkdirTemp("", "specdeck-restore-")
	if err != nil {
		return fmt.Errorf("restore files: %w", err)
	}
	defer os.RemoveAll(scratch)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	unfiltered, filtered := c.harmless(), c
	filtered.options = withoutHooks()
	_, err = unfiltered.git(env, "read-tree", string(from))
	write := func(with Checkout, files []FileChange) {
		for paths := range slices.Chunk(Paths(files), pathsPerCall) {
			if err == nil {
				_, err = with.git(env, append([]string{"checkout-index", "--force", "--"}, paths...)...)
			}
		}
	}
	write(unfiltered, files)
	if len(unfiltered.options) > len(filtered.options) {
		filters, attributesErr := unfiltered.filtersOf(Paths(files))
		err = cmp.Or(err, attributesErr)
		write(filtered, slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return filters[f.Path] == "" || !unfiltered.stored(f) }))
	}
	return err
}

// Stripped lists the files whose Old side has been through a filter that may not give all of it back.
func (c Checkout) Stripped(files []FileChange) []string {
	c = c.atTop()
	filters, _ := c.filtersOf(Paths(files)) // it is only a remark
	return Paths(slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool {
		return f.Old == "" || slices.Contains([]string{"", "lfs", "git-crypt"}, filters[f.Path]) || !c.stored(f)
	}))
}

// stored reports whether a file's Old side is one that has been staged or committed.
func (c Checkout) stored(f FileChange) bool {
	env := []string{literalPaths}
	if staged, _ := c.git(env, "ls-files", "--stage", "--", f.Path); strings.Contains(staged, f.Old.blob()) {
		return true
	}
	commit, _ := c.git(env, "log", "-1", "--all", "--format=%H", "--find-object="+f.Old.blob(), "--", f.Path)
	return commit != ""
}
