package repo

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const ignoreFile = ".gitignore"

// Unveiled lists the new files that an earlier snapshot's rules ignore, and today's do not. Such a one may only have come into sight.
func (c Checkout) Unveiled(earlier Snapshot, files []FileChange) ([]string, error) {
	fresh := Paths(slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return f.Old != "" || f.isRule() }))
	if earlier == "" || len(fresh) == 0 || !slices.ContainsFunc(files, FileChange.isRule) {
		return nil, nil
	}
	scratch, err := os.MkdirTemp("", "specdeck-ignore-")
	if err != nil {
		return nil, fmt.Errorf("read the earlier %s: %w", ignoreFile, err)
	}
	defer os.RemoveAll(scratch)
	c = c.atTop()
	if err := c.exportRules(earlier, scratch); err != nil {
		return nil, err
	}
	then, err := c.coveredIn(scratch, fresh)
	now, nowErr := c.coveredIn(c.Dir, then)
	return slices.DeleteFunc(then, func(name string) bool { return slices.Contains(now, name) }), cmp.Or(err, nowErr)
}

func (f FileChange) isRule() bool { return path.Base(f.Path) == ignoreFile }

func (c Checkout) exportRules(from Snapshot, dir string) error {
	names, err := c.git(nil, "ls-tree", "-r", "-z", "--name-only", string(from))
	for _, name := range splitZero(names) {
		if path.Base(name) != ignoreFile || !filepath.IsLocal(name) {
			continue
		}
		text, err := c.git(nil, "cat-file", "blob", string(from)+":"+name)
		file := filepath.Join(dir, name)
		if err := cmp.Or(err, os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)); err != nil {
			return fmt.Errorf("read the earlier %s: %w", name, err)
		}
	}
	return err
}

// coveredIn returns the names that the rules in a folder ignore, tracked or not.
func (c Checkout) coveredIn(dir string, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	c.Dir, c.options = dir, append(withoutHooks(), "--git-dir="+c.GitDir, "--work-tree="+dir)
	out, err := c.reading(strings.Join(names, "\x00")).git(nil, "check-ignore", "--no-index", "-z", "--stdin")
	if saidNo(err) {
		return nil, nil
	}
	return splitZero(out), err
}
