package repo

import (
	"strconv"
	"strings"

	"specdeck/core/fault"
)

// Authorship is the commit that last wrote a line. It is zero for a line that is not committed.
type Authorship struct {
	Commit   string
	Time     int64 // of the commit, in seconds
	Boundary bool  // history ends here: a first commit, or the edge of a shallow clone
}

// Blame returns the authorship of each line of a file as it is on disk, following renames.
func (c Checkout) Blame(name string) ([]Authorship, error) {
	out, err := c.harmless().git(nil, "-c", "blame.showRoot=false", "blame", "--line-porcelain", "--no-textconv", "--ignore-revs-file=", "-w", "--", name)
	if err != nil {
		return nil, err
	}
	var lines []Authorship
	var current Authorship
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case strings.HasPrefix(line, "\t"):
			if strings.Trim(current.Commit, "0") == "" {
				current = Authorship{}
			}
			lines, current = append(lines, current), Authorship{}
		case current.Commit == "":
			current.Commit = key
		case key == "committer-time":
			current.Time, _ = strconv.ParseInt(value, 10, 64)
		case key == "boundary":
			current.Boundary = true
		}
	}
	return lines, nil
}

// FileAt returns a file's content in a commit. name is relative to the checkout's folder.
func (c Checkout) FileAt(commit, name string) (string, error) {
	out, err := c.git(nil, "cat-file", "blob", commit+":./"+name)
	return out + "\n", err
}

// FoldersAt lists the folders inside dir in a revision that a person named.
func (c Checkout) FoldersAt(revision, dir string) ([]string, error) {
	if !c.InGit() {
		return nil, fault.New(fault.Invalid, "%s is not in a git repository, so there is no %q to compare with", c.Dir, revision)
	}
	commit, err := c.git(nil, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return nil, fault.New(fault.Invalid, "git knows no commit %q here: check the name, and in a shallow clone fetch it first", revision)
	}
	out, err := c.git(nil, "ls-tree", "-d", "-z", "--name-only", commit, "--", dir+"/")
	var folders []string
	for name := range strings.SplitSeq(out, "\x00") {
		if folder, inside := strings.CutPrefix(name, dir+"/"); inside {
			folders = append(folders, folder)
		}
	}
	return folders, err
}
