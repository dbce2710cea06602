package repo

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// Logged is one commit, or with no ID, what is not committed.
type Logged struct {
	ID      string
	At      time.Time // the author's time, which a rebase keeps
	Author  string
	Subject string
	Merge   bool
	// Boundary marks where a shallow clone is cut off: such a commit seems to add every file.
	Boundary bool
}

// Touches is a commit with its files.
type Touches struct {
	Logged
	Files []Touch
}

// offline keeps a partial clone from fetching what it lacks, which would run the repository's own transport.
func offline() []string {
	return []string{literalPaths, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
}

// LogOf lists the commits of tip that touched dir, parents first, but for those of since, if it is set. A merge has only what it did itself.
func (c Checkout) LogOf(since, tip, dir string) ([]Touches, error) {
	revisions := tip
	if since != "" {
		revisions = since + ".." + tip
	}
	c = c.harmless()
	c.options = append(c.options, "-c", "log.follow=false")
	// With --sparse, git compares trees only to choose among a merge's parents.
	out, err := c.git(offline(), "log", "-z", "--sparse", "--reverse", "--author-date-order", "--no-show-signature", "--no-notes",
		"--no-color", "--encoding=UTF-8", "--format=%H %at %aN%n%P%n%s", revisions, "--", dir)
	if err != nil {
		return nil, err
	}
	commits := c.parseLog(out)
	memo := touchMemo{}
	if since == "" && c.Boundaries() == "" { // a commit at a boundary does less once the clone has grown
		memo = c.readTouchMemo(dir)
	}
	files, err := c.touchesOf(commits, dir, memo)
	var touching []Touches
	for _, commit := range commits {
		if len(files[commit.ID]) > 0 {
			touching = append(touching, Touches{commit, files[commit.ID]})
		}
	}
	return touching, err
}

// Continues reports whether tip is old with more commits on it, none of them a merge. Only then is its log
// that of old followed by that of the range: a merge can bring in older commits, or hide some.
func (c Checkout) Continues(tip, old string) bool {
	out, err := c.git(offline(), "rev-list", "--parents", old+".."+tip, "--")
	for line := range strings.SplitSeq(out, "\n") {
		if ids := strings.Fields(line); len(ids) == 2 && ids[0] == tip {
			tip = ids[1]
		}
	}
	return err == nil && tip == old
}

func (c Checkout) parseLog(out string) (commits []Logged) {
	boundaries := map[string]bool{}
	for id := range strings.FieldsSeq(c.Boundaries()) {
		boundaries[id] = true
	}
	for _, record := range splitZero(out) {
		head, body, _ := strings.Cut(record, "\n")
		parents, subject, _ := strings.Cut(body, "\n")
		id, rest, _ := strings.Cut(head, " ")
		seconds, author, _ := strings.Cut(rest, " ")
		commits = append(commits, Logged{id, unixTime(seconds), author, subject, strings.Contains(parents, " "), boundaries[id]})
	}
	return commits
}

func (c Checkout) relative(fromTop string) string { return strings.TrimPrefix(fromTop, c.Prefix+"/") }

// Boundaries lists the commits at which a shallow clone is cut off, one a line. It starts no git.
func (c Checkout) Boundaries() string {
	ids, _ := os.ReadFile(filepath.Join(c.CommonDir, "shallow"))
	return string(ids)
}

// Stamp changes whenever HEAD may have moved or a shallow clone has grown. It starts no git.
func (c Checkout) Stamp() string {
	if !c.InGit() {
		return ""
	}
	stamp, _ := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	if ref, symbolic := strings.CutPrefix(strings.TrimSpace(string(stamp)), "ref: "); symbolic {
		tip, _ := os.ReadFile(filepath.Join(c.CommonDir, filepath.FromSlash(path.Clean("/"+ref))))
		stamp = append(stamp, tip...)
	}
	for _, name := range []string{"packed-refs", "reftable/tables.list", "shallow"} {
		if info, err := os.Stat(filepath.Join(c.CommonDir, name)); err == nil {
			stamp = fmt.Appendf(stamp, "%s %d %d\n", name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return string(stamp)
}

// Uncommitted lists the files in dir that differ from HEAD.
func (c Checkout) Uncommitted(dir string) ([]string, error) {
	out, err := c.harmless().git(append(offline(), "GIT_OPTIONAL_LOCKS=0"),
		"status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all", "--", dir)
	var files []string
	listed := map[string]bool{} // a file can be both deleted in the index and untracked
	for _, record := range splitZero(out) {
		if name := c.relative(record[3:]); !listed[name] {
			files, listed[name] = append(files, name), true
		}
	}
	return files, err
}
