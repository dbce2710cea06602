package repo

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Revision is a commit and its time. It is zero for a line that is not committed.
type Revision struct {
	Commit string
	Time   time.Time
}

// Lists reports whether a commit has a file, whether or not its content can be read.
func (c Checkout) Lists(commit, name string) bool {
	_, err := c.git(nil, "rev-parse", "--verify", commit+":./"+name)
	return err == nil
}

// Blame returns the commit that wrote each line of a file as it is on disk, with the author's time and zone, which a rebase keeps.
func (c Checkout) Blame(name string) ([]Revision, error) {
	out, err := c.harmless().git(nil, "blame", "--line-porcelain", "--no-textconv", "--ignore-revs-file=", "-w", "--", name)
	if err != nil {
		return nil, err
	}
	var lines []Revision
	var current Revision
	for line := range strings.Lines(out) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case strings.HasPrefix(line, "\t"):
			if strings.Trim(current.Commit, "0") == "" {
				current = Revision{}
			}
			lines, current = append(lines, current), Revision{}
		case current.Commit == "":
			current.Commit = key
		case key == "author-time":
			current.Time = unixTime(value)
		case key == "author-tz":
			if zone, err := time.Parse("-0700", value); err == nil {
				_, offset := zone.Zone()
				current.Time = current.Time.In(time.FixedZone("", offset))
			}
		}
	}
	return lines, nil
}

// Log lists the newest commits up to tip that changed a file, with the time at which each was committed.
func (c Checkout) Log(tip, name string, most int) ([]Revision, error) {
	return c.revisions("--max-count="+strconv.Itoa(most), tip, "--", name)
}

// LogDownTo is Log, but looks no further down any line of history than its first commit from before a time.
func (c Checkout) LogDownTo(tip, name string, oldest time.Time) ([]Revision, error) {
	return c.revisions("--max-age="+strconv.FormatInt(oldest.Unix(), 10), tip, "--", name)
}

// Commits lists all up to tip, in the order of Log.
func (c Checkout) Commits(tip string) ([]Revision, error) { return c.revisions(tip, "--") }

// Reflog lists the commits that the checkout has been at, the latest first, each with the time at which it got there.
func (c Checkout) Reflog() (moves []Revision, err error) {
	out, err := c.git(nil, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd", "HEAD", "--")
	for line := range strings.Lines(out) {
		commit, seconds, _ := strings.Cut(strings.TrimSpace(line), " HEAD@{")
		moves = append(moves, Revision{Commit: commit, Time: unixTime(strings.TrimSuffix(seconds, "}"))})
	}
	return moves, err
}

// CommitsBeyond is Commits without those that another commit has.
func (c Checkout) CommitsBeyond(tip, other string) ([]Revision, error) {
	return c.revisions("^"+other, tip, "--")
}

// IsUsers reports whether a commit's author has the address with which git would commit here.
func (c Checkout) IsUsers(commit string) bool {
	address, err := c.git(nil, "log", "-1", "--no-show-signature", "--format=<%ae>", commit, "--")
	user, _ := c.git(nil, "var", "GIT_AUTHOR_IDENT") // git may know nobody
	return err == nil && strings.Contains(strings.ToLower(user), strings.ToLower(address))
}

// MovedFrom returns where a file was before the commit that moved it, or nothing. Both lead from the checkout's folder.
func (c Checkout) MovedFrom(commit, name string) (string, error) {
	out, err := c.atTop().git(nil, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R", commit+"^", commit)
	if err != nil && !c.atTop().Lists(commit+"^", "") { // the first commit moves nothing
		return "", nil
	}
	for move := range slices.Chunk(splitZero(out), 3) {
		if len(move) == 3 && move[2] == path.Join(c.Prefix, name) {
			from, _ := filepath.Rel(c.Prefix, move[1]) // both lead from the top
			return filepath.ToSlash(from), nil
		}
	}
	return "", err
}

func (c Checkout) revisions(args ...string) ([]Revision, error) {
	out, err := c.git([]string{"GIT_LITERAL_PATHSPECS=1"}, append([]string{"rev-list", "--timestamp"}, args...)...)
	var revisions []Revision
	for line := range strings.Lines(out) {
		seconds, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		revisions = append(revisions, Revision{Commit: commit, Time: unixTime(seconds)})
	}
	return revisions, err
}

func unixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0)
}

// FileAt returns a file's content in a commit. name is relative to the checkout's folder.
func (c Checkout) FileAt(commit, name string) (string, error) {
	out, err := c.git(nil, "cat-file", "blob", commit+":./"+name)
	return out + "\n", err
}

// FoldersAt lists the folders inside dir in a revision that a person named.
func (c Checkout) FoldersAt(revision, dir string) ([]string, error) {
	commit, err := c.Resolve(revision)
	if err != nil {
		return nil, err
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
