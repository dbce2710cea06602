package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Edit is one path that differs from HEAD.
type Edit struct {
	Path             string // from the top of the worktree
	Untracked        bool
	Staged, Unstaged bool
}

// Edits lists what is not committed. It leaves git's index as it is.
func (c Checkout) Edits() ([]Edit, error) {
	edits, err := c.status()
	if err != nil {
		return nil, err
	}
	unedited, err := c.onlyRewritten(edits)
	if err == nil && slices.Contains(c.options, lfsOff) {
		var large []string
		large, err = c.trueToPointers(nil)
		unedited = append(unedited, large...)
	}
	isUnedited := Among(unedited)
	return slices.DeleteFunc(edits, func(e Edit) bool { return !e.Staged && isUnedited(e.Path) }), err
}

func (c Checkout) status() (edits []Edit, err error) {
	out, err := c.atTop().git([]string{"GIT_OPTIONAL_LOCKS=0"}, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	for _, record := range splitZero(out) {
		edits = append(edits, Edit{Path: record[3:], Untracked: record[0] == '?', Staged: record[0] > '?', Unstaged: record[1] > '?'})
	}
	return edits, err
}

// onlyRewritten picks the files that git would store as they were, as after a change of line ends that it converts.
// Its status calls those modified, by their size alone.
func (c Checkout) onlyRewritten(edits []Edit) ([]string, error) {
	var names []string
	for _, e := range edits {
		if !e.Unstaged || e.Staged {
			continue
		}
		if info, err := os.Lstat(filepath.Join(c.Top(), e.Path)); err == nil && info.Mode().IsRegular() {
			names = append(names, e.Path)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	differing, err := c.differingInContent("diff-files", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, Among(differing))
	filters, err := c.filtersOf(names)
	// A filter may strip what a person wants, such as a notebook's output.
	return slices.DeleteFunc(names, func(name string) bool { return err != nil || filters[name] != "" }), err
}

// Revised lists, from the top, the tracked files of which a commit would store other text.
// One whose line ends git would only normalise, by a rule that came after it, is left out.
func (c Checkout) Revised() ([]string, error) {
	names, err := c.differingInContent("diff-index", "--ignore-submodules=dirty", "HEAD", "--")
	if len(names) == 0 {
		return nil, err
	}
	inText, err := c.differingInContent("diff-index", "--ignore-submodules=dirty", "--ignore-cr-at-eol", "HEAD", "--")
	differsInText := Among(inText)
	return slices.DeleteFunc(names, func(name string) bool { return !differsInText(name) && c.isAsCommitted(name) }), err
}

// isAsCommitted compares the bytes, before any conversion. Without an answer a file counts as edited.
func (c Checkout) isAsCommitted(name string) bool {
	now, err := c.atTop().git(nil, "hash-object", "--no-filters", "--", name)
	committed, _ := c.git(nil, "rev-parse", "--verify", "--quiet", "HEAD:"+name)
	return err == nil && now == committed
}

// differingInContent counts lines, as git then reads the files, and leaves out those that only seem to differ.
func (c Checkout) differingInContent(command string, args ...string) (names []string, err error) {
	out, err := c.atTop().git(nil, append([]string{command, "-z", "--numstat", "--no-renames"}, args...)...)
	for _, record := range splitZero(out) {
		names = append(names, strings.SplitN(record, "\t", 3)[2])
	}
	return names, err
}

// filtersOf gives the filter of each of these files that has one. The paths lead from the top.
func (c Checkout) filtersOf(names []string) (map[string]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := c.atTop().reading(strings.Join(names, "\x00")).git(nil, "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for answer := range slices.Chunk(splitZero(out), 3) {
		if filter := answer[len(answer)-1]; filter != "unspecified" && filter != "unset" {
			filters[answer[0]] = filter
		}
	}
	return filters, err
}

// Refresh has git see that such files are unedited, or it would neither merge over them nor remove their worktree.
// It is best effort, as git then gives its own refusal.
func (c Checkout) Refresh() {
	edits, _ := c.status()
	if names, _ := c.onlyRewritten(edits); len(names) > 0 {
		_, _ = c.atTop().withoutSafeCRLF().reading(strings.Join(names, "\x00")).git(nil, "update-index", "-z", "--stdin")
	}
}
