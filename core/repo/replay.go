package repo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// OwnLine lists, oldest first, the commits other than merges that head has beyond some others.
// It reports whether all were made on head's own line, and none merged in from the side.
func (c Checkout) OwnLine(head string, others ...string) (commits []string, straight bool, err error) {
	args := append([]string{"--reverse", "--topo-order", "--no-merges", head, "--not"}, others...)
	all, err := c.git(nil, append([]string{"rev-list"}, args...)...)
	own, ownErr := c.git(nil, append([]string{"rev-list", "--first-parent"}, args...)...)
	return strings.Fields(all), all == own, cmp.Or(err, ownErr)
}

// Replay puts commits on top of onto, and moves the branch there from head. Its files stay as they are: what the commits
// do not account for goes into a last one, with head's message. A kill leaves either history whole.
func (c Checkout) Replay(commits []string, onto, head string) (tip string, err error) {
	tip = onto
	for _, commit := range commits {
		if files, picked := c.pick(commit, tip, head); picked && commit != head && err == nil {
			tip, err = c.recommit(commit, tip, files)
		}
	}
	files, filesErr := c.FilesOf(head)
	if err = cmp.Or(err, filesErr); err == nil {
		tip, err = c.recommit(head, tip, files)
	}
	if err == nil {
		_, err = c.git(nil, "update-ref", "-m", "commit: straighten", "HEAD", tip, head)
	}
	return tip, err
}

// pick gives the files of a cherry-pick, with those in conflict as settled has them. A git older than 2.38 cannot.
func (c Checkout) pick(commit, onto, settled string) (Snapshot, bool) {
	files, conflicts, err := c.trialRebase(commit, commit+"^", onto)
	if len(conflicts) > 0 {
		files, err = c.withFilesOf(settled, conflicts, files)
	}
	return files, err == nil
}

func (c Checkout) withFilesOf(commit string, paths []string, files Snapshot) (Snapshot, error) {
	scratch, err := os.MkdirTemp("", "specdeck-replay-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	c, env := c.atTop().harmless(), []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), literalPaths}
	if _, err := c.git(env, "read-tree", "--no-sparse-checkout", string(files)); err != nil {
		return "", err
	}
	if _, err := c.reading(strings.Join(paths, "\x00")).git(env, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", commit); err != nil {
		return "", err
	}
	id, err := c.git(env, "write-tree")
	return Snapshot(id), err
}

// recommit gives a commit's author and message another parent and other files. If that leaves it empty, it returns the parent.
func (c Checkout) recommit(commit, parent string, files Snapshot) (string, error) {
	if had, err := c.FilesOf(parent); err != nil || had == files && !c.isEmpty(commit) {
		return parent, err
	}
	out, err := c.git(nil, "rev-list", "--max-count=1", "--encoding=UTF-8", "--format=%x00%an%x00%ae%x00%aI%x00%B", commit)
	fields := strings.SplitN(out, "\x00", 5)
	if len(fields) < 5 {
		return "", fmt.Errorf("read commit %.8s: %w", commit, err)
	}
	args := []string{"commit-tree", "-p", parent, string(files)}
	if c.turnedOn("commit.gpgSign") {
		args = append(args, "--gpg-sign")
	}
	c.options = append(slices.Clip(c.options), "-c", "i18n.commitEncoding=UTF-8")
	return c.reading(strings.TrimSpace(fields[4])+"\n").git([]string{"GIT_AUTHOR_NAME=" + fields[1], "GIT_AUTHOR_EMAIL=" + fields[2], "GIT_AUTHOR_DATE=" + fields[3]}, args...)
}

// isEmpty reports whether a commit was made for its message alone.
func (c Checkout) isEmpty(commit string) bool {
	changed, err := c.Changed(commit+"^", commit)
	return err == nil && len(changed) == 0 && !c.Has(commit+"^2")
}
