package repo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// largeAsBinary keeps git from reading a file of many megabytes line by line.
var largeAsBinary = []string{"-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false"}

// Version is a file's mode and content, or empty where there is no such file.
type Version string

func (v Version) mode() string {
	mode, _, _ := strings.Cut(string(v), " ")
	return mode
}

func (v Version) blob() string { return strings.TrimPrefix(string(v), v.mode()+" ") }

// FileChange is how one file differs between two snapshots.
type FileChange struct {
	Path           string // from the top of the worktree
	From           string // its earlier path, where WithMoves found one
	Old, New       Version
	Added, Removed int
	Binary         bool // or larger than 1 MiB
}

// Nested reports whether the path is a repository of its own, of which a snapshot holds only the commit.
func (f FileChange) Nested() bool {
	return strings.HasPrefix(string(f.Old), gitlink) || strings.HasPrefix(string(f.New), gitlink)
}

// ModeChange says what a file has become, where its lines do not show that.
func (f FileChange) ModeChange() string {
	const plain = "100644"
	if f.New == "" || f.New.mode() == cmp.Or(f.Old.mode(), plain) {
		return ""
	}
	return map[string]string{plain: "plain file", "100755": "executable", "120000": "symbolic link"}[f.New.mode()]
}

// Compare lists the files that differ, by path. Without two snapshots nothing is known, and the list is empty.
func (c Checkout) Compare(before, after Snapshot) ([]FileChange, error) {
	return c.compare(before, after)
}

func (c Checkout) compare(before, after Snapshot, flags ...string) ([]FileChange, error) {
	if before == "" || after == "" || before == after {
		return nil, nil
	}
	c = c.atTop()
	c.options = largeAsBinary
	out, err := c.git(nil, slices.Concat([]string{"diff-tree", "-r", "-z", "--raw", "--numstat"}, flags, []string{string(before), string(after)})...)
	if err != nil {
		return nil, c.explainLoss(err, before, after)
	}
	var files []FileChange
	records := strings.Split(out, "\x00")
	for ; len(records) > 1 && strings.HasPrefix(records[0], ":"); records = records[2:] {
		raw := strings.Fields(records[0][1:])
		f := FileChange{Path: records[1], Old: version(raw[0], raw[2]), New: version(raw[1], raw[3])}
		if strings.HasPrefix(raw[4], "R") {
			f.From, f.Path, records = records[1], records[2], records[1:]
		}
		files = append(files, f)
	}
	for i := range files {
		counts := strings.SplitN(records[0], "\t", 3)
		if len(counts) < 3 {
			break
		}
		files[i].Added, _ = strconv.Atoi(counts[0])
		files[i].Removed, _ = strconv.Atoi(counts[1])
		files[i].Binary = counts[0] == "-"
		if records = records[1:]; files[i].From != "" { // its two paths follow
			records = records[2:]
		}
	}
	return files, nil
}

func version(mode, id string) Version {
	if mode == "000000" {
		return ""
	}
	return Version(mode + " " + id)
}

// Patch returns one file's unified diff.
func (c Checkout) Patch(before, after Snapshot, f FileChange) (string, error) {
	c = c.atTop()
	c.options = largeAsBinary
	args := []string{string(before), string(after), "--", f.Path}
	if f.From != "" {
		args = slices.Concat(onlyMoves, args, []string{f.From})
	}
	patch, err := c.git([]string{literalPaths}, append([]string{"diff-tree", "-r", "--patch"}, args...)...)
	return patch, c.explainLoss(err, before, after)
}

// Paths lists the files' paths.
func Paths(files []FileChange) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}

// Line is one line of a file's diff. A line number is 0 on the side that lacks the line, and on both for a hunk's heading.
type Line struct {
	Old, New int
	Text     string
}

// Lines numbers the lines of one file's patch.
func Lines(patch string) (lines []Line) {
	var old, now int
	inHunk := false
	for text := range strings.Lines(patch) {
		text = strings.TrimRight(text, "\r\n")
		switch {
		case strings.HasPrefix(text, "@@ "):
			_, added, _ := strings.Cut(text, " +")
			_, _ = fmt.Sscanf(text, "@@ -%d", &old)
			_, _ = fmt.Sscanf(added, "%d", &now)
			lines, inHunk = append(lines, Line{Text: text}), true
		case !inHunk || text == "":
		case text[0] == '+':
			lines, now = append(lines, Line{New: now, Text: text[1:]}), now+1
		case text[0] == '-':
			lines, old = append(lines, Line{Old: old, Text: text[1:]}), old+1
		case text[0] == ' ':
			lines, old, now = append(lines, Line{old, now, text[1:]}), old+1, now+1
		case text[0] == 'd': // a file that became a link has a second header
			inHunk = false
		}
	}
	return lines
}
