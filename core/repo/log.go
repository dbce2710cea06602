package repo

import (
	"strings"
	"time"
)

// Logged is one commit, or with no ID, what is not committed.
type Logged struct {
	ID      string
	At      time.Time // the author's time, which a rebase keeps
	Author  string
	Subject string
	// Boundary marks where a shallow clone is cut off: such a commit seems to add every file.
	Boundary bool

	parents string
}

// IsMerge reports whether the commit joins branches.
func (l Logged) IsMerge() bool { return strings.Contains(l.parents, " ") }

// offline keeps a partial clone from fetching what it lacks, which would run the repository's own transport.
func offline() []string {
	return []string{literalPaths, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}
}

// LogOf lists the commits of tip that touched dir, parents first, but for those of since, if it is set. A merge has only what it did itself.
// crowded changes only the cost: git then passes on every commit, and does not compare dir a second time to leave some out.
func (c Checkout) LogOf(since, tip, dir string, crowded bool) ([]Touches, error) {
	revisions := tip
	if since != "" {
		revisions = since + ".." + tip
	}
	c = c.harmless()
	c.options = append(c.options, "-c", "log.follow=false")
	listing := "--dense"
	if crowded {
		listing = "--sparse"
	}
	out, err := c.git(offline(), "log", "-z", listing, "--reverse", "--author-date-order", "--no-show-signature", "--no-notes",
		"--no-color", "--encoding=UTF-8", "--format=%H %at %aN%n%P%n%s", revisions, "--", dir)
	if err != nil {
		return nil, err
	}
	commits := c.parseLog(out)
	memo := touchMemo{}
	if since == "" {
		memo = c.touchMemo(dir)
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
		head, body, _ := strings.Cut(strings.Clone(record), "\n") // or one commit that is kept would keep all of out
		parents, subject, _ := strings.Cut(body, "\n")
		id, rest, _ := strings.Cut(head, " ")
		seconds, author, _ := strings.Cut(rest, " ")
		commits = append(commits, Logged{id, unixTime(seconds), author, subject, boundaries[id], parents})
	}
	return commits
}
