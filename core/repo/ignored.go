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

// WithoutForced gives the paths of these files, apart from new ones that git ignores, which only one snapshot was told to take.
func (c Checkout) WithoutForced(files []FileChange) []string {
	fresh := Paths(slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return f.Old != "" }))
	ignored, _ := c.atTop().Ignored(fresh...) // in doubt a file counts
	return without(Paths(files), ignored)
}

// Unveiled lists the new files that an earlier snapshot's rules ignore, and today's do not. Such a one may only have come into sight.
func (c Checkout) Unveiled(earlier Snapshot, files []FileChange) ([]string, error) {
	fresh := Paths(slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool { return f.Old != "" || f.isRule() }))
	if earlier == "" || len(fresh) == 0 || !slices.ContainsFunc(files, FileChange.isRule) {
		return nil, nil
	}
	c = c.atTop()
	then, err := c.coveredAt(earlier, fresh)
	now, nowErr := c.coveredIn(c.Dir, then)
	return without(then, now), cmp.Or(err, nowErr)
}

// UnveiledByCommits lists the files that a branch's own commits add, that the base had git ignore at the time,
// and that the rules of their commit or of the head do not.
func (c Checkout) UnveiledByCommits(fork, tip, head string) (unveiled []string, _ error) {
	c = c.atTop()
	edit, err := c.git(nil, "rev-list", "--max-count=1", "--full-history", head, "^"+tip, "^"+fork, "--", ":(glob)**/"+ignoreFile)
	if edit == "" {
		return nil, err
	}
	commits, err := c.git(nil, "rev-list", head, "^"+tip, "^"+fork)
	for commit := range strings.FieldsSeq(commits) {
		covered, baseErr := c.addedAgainstRules(commit, fork)
		still, ownErr := c.coveredAt(Snapshot(commit), covered)
		still, headErr := c.coveredAt(Snapshot(head), still)
		unveiled, err = append(unveiled, without(covered, still)...), cmp.Or(err, baseErr, ownErr, headErr)
	}
	return slices.Compact(slices.Sorted(slices.Values(unveiled))), err
}

// addedAgainstRules lists the files that a commit adds, and that the base ignored where the commit parts from it.
func (c Checkout) addedAgainstRules(commit, fork string) ([]string, error) {
	names, err := c.git(nil, "diff-tree", "-r", "-c", "-z", "--no-commit-id", "--name-only", "--diff-filter=A", commit)
	added := slices.DeleteFunc(splitZero(names), func(name string) bool { return path.Base(name) == ignoreFile })
	if len(added) == 0 {
		return nil, err
	}
	base, err := c.git(nil, "merge-base", commit, fork)
	if saidNo(err) { // another project's commit, as of a subtree
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return c.coveredAt(Snapshot(base), added)
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), Among(others))
}

// Among returns a test for these paths, of which there may be very many.
func Among(paths []string) func(string) bool {
	paths = slices.Sorted(slices.Values(paths))
	return func(name string) bool {
		_, found := slices.BinarySearch(paths, name)
		return found
	}
}

// coveredAt returns the names that a snapshot's rules ignore.
func (c Checkout) coveredAt(rules Snapshot, names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	scratch, err := os.MkdirTemp("", "specdeck-ignore-")
	if err != nil {
		return nil, fmt.Errorf("read the earlier %s: %w", ignoreFile, err)
	}
	defer os.RemoveAll(scratch)
	if err := c.exportRules(rules, scratch); err != nil {
		return nil, err
	}
	return c.coveredIn(scratch, names)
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
	out, err := c.reading("./"+strings.Join(names, "\x00./")).git(nil, "check-ignore", "--no-index", "-z", "--stdin") // or a colon would be magic
	if saidNo(err) {
		return nil, nil
	}
	covered := splitZero(out)
	for i, name := range covered {
		covered[i] = strings.TrimPrefix(name, "./")
	}
	return covered, err
}
