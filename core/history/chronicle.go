package history

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

const (
	// blobsKept bounds the bytes of old documents that stay in memory.
	blobsKept = 256 << 10
	// crowdedArchive is the number of archived changes from which comparing their folder is most of git's work.
	crowdedArchive = 500
)

// Gap is why git cannot tell a workspace's whole history.
type Gap string

// The gaps.
const (
	NoGit      Gap = "no git"
	NoCommits  Gap = "no commits"
	Shallow    Gap = "shallow"
	Unreadable Gap = "unreadable"
	Reading    Gap = "reading" // not yet
)

// Chronicle remembers what git has said of a workspace's changes, by commit.
type Chronicle struct {
	first firstReading

	mu      sync.Mutex
	ledgers map[string]keptLedger // by working directory
	trees   map[[2]string]map[string]string
	blobs   map[string]repo.Blob
	bytes   int
}

// NewChronicle returns one that has asked git nothing yet.
func NewChronicle() *Chronicle {
	return &Chronicle{
		first:   firstReading{ended: make(chan struct{})},
		ledgers: map[string]keptLedger{}, trees: map[[2]string]map[string]string{}, blobs: map[string]repo.Blob{},
	}
}

type keptLedger struct {
	*ledger
	span
}

// span is the commits that a ledger was made from: those of head that since lacks.
type span struct {
	since, head        string
	branch, boundaries string
}

// precedes reports whether two spans are whole histories that differ only in their heads.
func (s span) precedes(next span) bool {
	return s.head != "" && s.since == "" && next == span{"", next.head, s.branch, s.boundaries}
}

// Record is the history of the changes in one working directory.
type Record struct {
	Gap     Gap
	Problem error // what git said, where it is Unreadable

	chronicle      *Chronicle
	checkout       repo.Checkout
	dir            string
	head, branch   string
	committed, all *ledger
}

// readCommitted lists commits only when HEAD has moved, and where it can, only the new ones.
func (c *Chronicle) readCommitted(checkout repo.Checkout) *Record {
	r := &Record{chronicle: c, checkout: checkout, dir: checkout.Dir, head: checkout.Head()}
	switch {
	case !checkout.InGit():
		r.Gap = NoGit
	case r.head == "":
		r.Gap = NoCommits
	default:
		if checkout.Boundaries() != "" {
			r.Gap = Shallow
		}
		r.readCommits(nil, "")
	}
	return r
}

// OnBranch adds what a worktree has and the user's checkout lacks.
func (r *Record) OnBranch(tree repo.Checkout, head, branch string, there bool) *Record {
	own := *r
	own.dir, own.head, own.branch = tree.Dir, head, branch
	if r.Gap == Reading {
		return &own
	}
	if r.head == "" {
		own.Gap = ""
	}
	own.readCommits(r.committed, r.head)
	if there {
		own.readWorkingCopy(tree)
	}
	return &own
}

func (r *Record) readCommits(base *ledger, since string) {
	c, now := r.chronicle, span{since, r.head, r.branch, r.checkout.Boundaries()}
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept := c.ledgers[r.dir]; kept.span != now || kept.base != base {
		next := base.with
		if kept.precedes(now) && r.checkout.Continues(r.head, kept.head) {
			since, next = kept.head, kept.continued
		}
		archive, _ := os.ReadDir(filepath.Join(r.dir, openspec.ChangeDir("archive"))) // it decides only how git is asked
		commits, err := r.checkout.LogOf(since, r.head, openspec.ChangesDir, len(archive) >= crowdedArchive)
		if err != nil {
			r.Gap, r.Problem, r.committed, r.all = Unreadable, err, nil, nil
			return
		}
		c.ledgers[r.dir] = keptLedger{next(commits, r.branch), now}
	}
	r.committed, r.all = c.ledgers[r.dir].ledger, c.ledgers[r.dir].ledger
}

func (r *Record) readWorkingCopy(checkout repo.Checkout) {
	if r.Gap == Unreadable {
		return
	}
	names, err := checkout.Uncommitted(openspec.ChangesDir)
	dir, openErr := os.OpenRoot(r.dir)
	if openErr == nil {
		defer dir.Close()
	}
	if err = cmp.Or(err, openErr); err != nil {
		r.Gap, r.Problem = Unreadable, err
		return
	}
	var edits repo.Touches
	for _, name := range names {
		blob, _ := repo.WorkingBlob(dir, name, r.head)
		edits.Files = append(edits.Files, repo.Touch{Path: name, New: blob.ID})
	}
	r.all = r.committed.with([]repo.Touches{edits}, r.branch)
}

// blobs reads from git those that are not in memory.
func (r *Record) blobs(ids []string) (map[string]repo.Blob, error) {
	c, found := r.chronicle, map[string]repo.Blob{}
	if len(ids) == 0 { // the first reading may hold the lock
		return found, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bytes > blobsKept {
		clear(c.blobs)
		clear(c.trees)
		c.bytes = 0
	}
	var lacking []string
	for _, id := range ids {
		if _, listed := found[id]; id != "" && !listed {
			if found[id] = c.blobs[id]; found[id].ID == "" {
				lacking = append(lacking, id)
			}
		}
	}
	read, err := r.checkout.Blobs(lacking)
	for id, blob := range read {
		found[id], c.blobs[id], c.bytes = blob, blob, c.bytes+len(blob.Text)
	}
	return found, err
}

// tree lists a revision's files. It asks git, since what a merge brings in from another branch is in no one revision.
func (r *Record) tree(revision Revision) (files map[string]string, err error) {
	c, key := r.chronicle, [2]string{revision.ID, string(revision.Folder)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trees[key] != nil {
		return c.trees[key], nil
	}
	if files, err = r.checkout.BlobsIn(revision.ID, revision.Folder.Dir()); err == nil {
		c.trees[key] = files
	}
	return files, err
}
