package repo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// CanCommit reports whether git knows an author and a committer.
func (c Checkout) CanCommit() bool {
	return !slices.ContainsFunc([]string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"}, func(name string) bool {
		_, err := c.git(nil, "var", name)
		return err != nil
	})
}

// CommitAll commits every file but those that never may be, with the user's hooks and signing.
// written, if set, is the author's date.
func (c Checkout) CommitAll(message string, written time.Time, never []string) error {
	return c.pastFormatter(func() error { return c.commitAll(message, written, never) })
}

// pastFormatter commits once more where a hook has edited files: one that formats refuses the first commit, and takes the second.
func (c Checkout) pastFormatter(commit func() error) error {
	err := commit()
	if err == nil {
		return nil
	}
	if edits, _ := c.Edits(); slices.ContainsFunc(edits, func(e Edit) bool { return e.Unstaged }) {
		return commit()
	}
	return err
}

// CommitMerge is CommitAll with the hooks of a merge that had no conflict. pre-commit would rewrite or refuse the other side's files.
func (c Checkout) CommitMerge(message string, never []string) error {
	c = c.atTop()
	if err := c.stageAll(never); err != nil {
		return err
	}
	if err := c.runHook("pre-merge-commit"); errors.Is(err, errNoHookCommand) {
		return c.CommitAll(message, time.Time{}, never)
	} else if err != nil {
		return err
	}
	file, err := c.passMessage(message, "merge")
	if err == nil {
		_, err = c.without(configuredHooks).git(nil, "commit", "--quiet", "--file="+file)
	}
	return err
}

func (c Checkout) stageAll(never []string) error {
	err := c.addAll(nil)
	if err == nil && len(never) > 0 {
		_, err = c.reading(strings.Join(never, "\x00")).git(nil, "update-index", "--force-remove", "-z", "--stdin")
	}
	return err
}

func (c Checkout) commitAll(message string, written time.Time, never []string) error {
	c = c.atTop()
	if err := c.stageAll(never); err != nil {
		return err
	}
	if _, err := c.git(nil, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"); err == nil && c.MergeHead() == "" {
		return nil
	}
	args := []string{"commit", "--quiet", "--file=-"}
	if !written.IsZero() {
		args = append(args, "--date="+written.Format(time.RFC3339))
	}
	_, err := c.reading(message).git(nil, args...)
	return err
}

// CommitFiles commits some files, and leaves all else as it is. The paths lead from the top.
func (c Checkout) CommitFiles(message string, paths ...string) error {
	return c.pastFormatter(func() error { return c.commitFiles(message, paths) })
}

func (c Checkout) commitFiles(message string, paths []string) error {
	c = c.atTop()
	c.input = strings.Join(paths, "\x00") + "\x00"
	if _, err := c.git(nil, "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return err
	}
	_, err := c.git([]string{literalPaths}, "commit", "--quiet", "--message", message, "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}

// OnlyStaged returns the index's files if one of them is neither committed nor on the disk.
func (c Checkout) OnlyStaged() Snapshot {
	edits, _ := c.Edits() // the caller has just read them
	if !slices.ContainsFunc(edits, func(e Edit) bool { return e.Staged && e.Unstaged }) {
		return ""
	}
	id, _ := c.harmless().git(nil, "write-tree") // it fails at a conflict, whose sides are committed
	return Snapshot(id)
}

// Rescue keeps a commit, and on top of it any uncommitted files, below refs/specdeck/. It returns the ref once git has read it back.
// What was only staged is that commit's second parent, as in a stash.
func (c Checkout) Rescue(name, head string, files, staged Snapshot) (string, error) {
	c = c.harmless()
	commit, args, err := head, []string{"commit-tree", "--no-gpg-sign", "-p", head}, error(nil)
	if staged != "" {
		commit, err = c.git(nil, append(args, "-m", "Staged work of "+name, string(staged))...)
		args = append(args, "-p", commit)
	}
	if files != "" && err == nil {
		commit, err = c.git(nil, append(args, "-m", "Uncommitted work of "+name, string(files))...)
	}
	if err != nil {
		return "", err
	}
	ref := fmt.Sprintf("refs/specdeck/discarded/%s-%.8s", name, commit)
	if _, err := c.git(nil, "update-ref", ref, commit); err != nil {
		return "", err
	}
	_, err = c.git(nil, "rev-list", "--objects", "--quiet", "--max-count=1", ref)
	return ref, err
}

// Committers lists the commits of a range that touch any of these paths. A merge does where it differs from each of its parents.
func (c Checkout) Committers(from, to string, paths []string) (commits []string, err error) {
	for some := range slices.Chunk(paths, pathsPerCall) {
		onPaths := func(args ...string) (string, error) {
			return c.atTop().git([]string{literalPaths}, slices.Concat(args, []string{"--"}, some)...)
		}
		out, err := onPaths("rev-list", "--abbrev-commit", "--full-history", from+".."+to)
		if err != nil {
			return nil, err
		}
		for commit := range strings.FieldsSeq(out) {
			files, err := onPaths("diff-tree", "-c", "-r", "--root", "--name-only", "--no-commit-id", commit)
			if err != nil {
				return nil, err
			}
			if files != "" {
				commits = append(commits, commit)
			}
		}
	}
	return commits, nil
}
