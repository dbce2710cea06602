package history

import (
	"cmp"
	"slices"
	"time"

	"specdeck/core/calendar"
	"specdeck/core/openspec"
	"specdeck/core/repo"
	"specdeck/core/store"
	"specdeck/core/usage"
)

const day = 24 * time.Hour

// Date is when something happened. It is zero where nothing tells.
type Date struct {
	At time.Time
	// DayOnly is set where the date comes from the change's metadata or its folder's name. At is then noon.
	DayOnly bool
	By      string
}

// Known reports whether there is a date.
func (d Date) Known() bool { return !d.At.IsZero() }

func dayOf(text string) Date {
	midnight, err := calendar.Parse(text)
	if err != nil {
		return Date{}
	}
	return Date{At: midnight.Add(day / 2), DayOnly: true}
}

// Life is one change, from its proposal to the archive or to now.
type Life struct {
	ID       string // tells it from other changes of its name
	Name     string
	Folder   Folder
	Rejected bool
	Branch   string // set where it lives in a worktree

	Proposed, Closed Date
	Revisions        []Revision
	Spends           []*store.Spend

	record *Record
	claims []claim
}

// Open returns the life of an active change.
func (r *Record) Open(change *openspec.Change) *Life {
	l := r.life(change.Name, Folder(change.Name))
	if !l.Proposed.Known() {
		l.Proposed = dayOf(change.Meta.Created)
	}
	return l
}

// Filed returns the life of a change in the archive. It reads its metadata only if git does not know when it began.
func (r *Record) Filed(root openspec.Root, filed openspec.Archived) *Life {
	l := r.life(filed.Name, Folder(archivePrefix+filed.Folder))
	l.Rejected = filed.Rejected
	for _, revision := range l.Revisions {
		if revision.Folder.Archived() && !revision.From.Archived() && (revision.From != "" || !l.Closed.Known() && l.Squashed()) {
			l.Closed = revision.date()
		}
	}
	if l.Squashed() {
		l.Proposed = Date{}
	}
	if !l.Proposed.Known() {
		l.Proposed = dayOf(root.ArchivedMetadata(filed).Created)
	}
	// A commit that brings a whole archive into git may come long after both of the dates that the files give.
	if named := dayOf(filed.Date); !l.Closed.Known() || l.Squashed() && l.Proposed.Known() && named.Known() {
		l.Closed = named
	}
	if l.Proposed.DayOnly && l.Closed.Known() && calendar.DaysBetween(l.Proposed.At, l.Closed.At) < 0 { // the files contradict each other
		if l.Proposed = (Date{}); l.Squashed() {
			l.Closed = l.Revisions[0].date()
		}
	}
	return l
}

func (r *Record) life(name string, folder Folder) *Life {
	l := &Life{ID: folder.Base(), Name: name, Folder: folder, Branch: r.branch, record: r}
	if s := r.all.find(folder); s != nil && !s.gone {
		l.Revisions = s.revisions
		l.Proposed = l.Revisions[l.proposal()].date()
	}
	return l
}

func (r Revision) date() Date {
	if r.Boundary || !r.Committed() {
		return Date{}
	}
	return Date{At: r.At, By: r.Author}
}

// proposal finds the revision that added proposal.md before the archive, or under a schema that has none, the first.
func (l *Life) proposal() int {
	return max(0, slices.IndexFunc(l.Revisions, func(r Revision) bool {
		return !r.Folder.Archived() && slices.ContainsFunc(r.Files, func(f repo.Touch) bool { return f.Path == proposalFile })
	}))
}

// Squashed reports whether the change's first commit already has it in the archive.
func (l *Life) Squashed() bool {
	return len(l.Revisions) > 0 && l.Revisions[0].Folder.Archived() && l.Revisions[0].date().Known()
}

// CutOff reports whether the change is older than a shallow clone's first commit.
func (l *Life) CutOff() bool { return len(l.Revisions) > 0 && l.Revisions[0].Boundary }

// Commits counts the commits that are known to have touched the change.
func (l *Life) Commits() (n int) {
	for _, r := range l.Revisions {
		if r.date().Known() {
			n++
		}
	}
	return n
}

// KnowsCommits reports whether git has said which commits touched the change, even if none did.
func (l *Life) KnowsCommits() bool {
	return len(l.Revisions) > 0 || !slices.Contains([]Gap{NoGit, Unreadable, Reading}, l.record.Gap)
}

// Uncommitted reports whether the files on disk differ from the last commit, in a repository that could say.
func (l *Life) Uncommitted() bool {
	if len(l.Revisions) == 0 {
		return l.KnowsCommits()
	}
	return !l.Revisions[len(l.Revisions)-1].Committed()
}

// Lead is the time from a proposal to the archive, or to now.
type Lead struct {
	time.Duration
	DayOnly bool
}

// Lead returns the change's lead time, if both of its ends are known.
func (l *Life) Lead(now time.Time) (_ Lead, known bool) {
	end := Date{At: now}
	if l.Folder.Archived() {
		end = l.Closed
	}
	if l.Proposed.DayOnly || end.DayOnly {
		return Lead{time.Duration(max(calendar.DaysBetween(l.Proposed.At, end.At), 0)) * day, true}, l.Proposed.Known() && end.Known()
	}
	return Lead{Duration: max(end.At.Sub(l.Proposed.At), 0)}, l.Proposed.Known() && end.Known()
}

// Extent returns the first and the last time at which anything is known to have happened. Both are zero if nothing is.
func (l *Life) Extent() (first, last time.Time) {
	note := func(at time.Time) {
		if !at.IsZero() {
			first, last = earlier(cmp.Or(first, at), at), later(last, at)
		}
	}
	note(l.Proposed.At)
	note(l.Closed.At)
	for _, r := range l.Revisions {
		// An open change was there at a shallow clone's first commit. An archived one had ended by then.
		if !r.Boundary || !r.Folder.Archived() {
			note(r.At)
		}
	}
	for _, spend := range l.Spends {
		note(spend.At)
	}
	return first, last
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Usage adds up what agents have used on the change.
func (l *Life) Usage() usage.Usage {
	var tally usage.Tally
	for _, spend := range l.Spends {
		tally.Add(spend.Usage)
	}
	return tally.Sum()
}
