package repo

import (
	"fmt"
	"strings"
)

// Straighten puts the commits that head has beyond onto and some others on top of onto, without the merges, and moves the branch
// there. The files stay as they are: a commit that would conflict goes into a later one. A kill leaves either history whole.
func (c Checkout) Straighten(head, onto string, others []string) (string, error) {
	out, err := c.git(nil, append([]string{"rev-list", "--reverse", "--topo-order", "--no-merges", head, "--not", onto}, others...)...)
	commits, tip := strings.Fields(out), onto
	if len(commits) == 0 {
		return head, err
	}
	last := len(commits) - 1
	for i := 0; i < last && err == nil; i++ {
		if files, clean := c.picked(commits[i], tip); clean {
			tip, err = c.recommit(commits[i], tip, files)
		}
	}
	if err == nil {
		tip, err = c.recommit(commits[last], tip, head+"^{tree}")
	}
	if err == nil {
		_, err = c.git(nil, "update-ref", "-m", "commit: straighten", "HEAD", tip, head)
	}
	return tip, err
}

// picked gives the files of a cherry-pick, and reports whether git could make it.
func (c Checkout) picked(commit, onto string) (files string, clean bool) {
	sibling, err := c.git(nil, "commit-tree", "--no-gpg-sign", "-p", commit+"^", "-m", "A scratch commit", onto+"^{tree}")
	if err == nil {
		files, err = c.git(nil, "merge-tree", "--write-tree", "--no-messages", sibling, commit)
	}
	return files, err == nil
}

// recommit gives a commit's author and message another parent and other files. If these are the parent's, it returns the parent.
func (c Checkout) recommit(commit, parent, files string) (string, error) {
	if _, err := c.git(nil, "diff-tree", "--quiet", parent, files); err == nil {
		return parent, nil
	}
	out, err := c.git(nil, "rev-list", "--max-count=1", "--format=%x00%an%x00%ae%x00%aI%x00%B", commit)
	fields := strings.SplitN(out, "\x00", 5)
	if len(fields) < 5 {
		return "", fmt.Errorf("read commit %.8s: %w", commit, err)
	}
	args := []string{"commit-tree", "-p", parent, files}
	if c.turnedOn("commit.gpgSign") {
		args = append(args, "--gpg-sign")
	}
	return c.reading(strings.TrimSpace(fields[4])+"\n").git([]string{"GIT_AUTHOR_NAME=" + fields[1], "GIT_AUTHOR_EMAIL=" + fields[2], "GIT_AUTHOR_DATE=" + fields[3]}, args...)
}
