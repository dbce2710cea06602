package deck

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Shortfall is what did not get through with nobody asking it to stop, and that nothing will take up again.
type Shortfall struct {
	Queue   HaltedQueue
	Changes []Unfinished
	Lost    []store.QueueEntry // that the queue refused as their change is gone, and not into the archive
	Reviews []RunInfo          // recent ones that only report, and did not pass
	Gone    []Gone
}

// HaltedQueue is a queue that starts none of what it has left.
type HaltedQueue struct {
	Left     int
	PausedBy string // otherwise its process has ended
}

func (q QueueStatus) halted() (h HaltedQueue) {
	if h.PausedBy = q.PausedBy; h.PausedBy == "" && !q.Stalled() {
		return h
	}
	for _, e := range q.Entries {
		if !e.State.Ended() && (h.PausedBy == "" || !e.State.HasRun()) {
			h.Left++
		}
	}
	return h
}

// Gone is a recent run that left findings open, and whose change's folder has since left the checkout.
type Gone struct {
	RunInfo
	Findings []store.Finding
}

// Warning says what the loss of the folder means for them.
func (g Gone) Warning() string {
	var open []string
	for _, f := range g.Findings {
		open = append(open, f.Ref()+" ("+f.Title+")")
	}
	return "its folder is not in this checkout any more, with " + phrase.List(open, "and") + " still open. If it has been renamed, no later run is shown that, as findings go by a change's name"
}

// Any reports whether there is something to tell.
func (s Shortfall) Any() bool { return s.Queue.Left+s.Rows() > 0 }

// Count leaves out a queue that a person has paused.
func (s Shortfall) Count() int {
	if s.Queue.Left > 0 && s.Queue.PausedBy == "" {
		return s.Rows() + 1
	}
	return s.Rows()
}

// Rows counts all but the queue itself.
func (s Shortfall) Rows() int { return len(s.Changes) + len(s.Lost) + len(s.Reviews) + len(s.Gone) }

func (c *Cockpit) shortfallBesideCards(q QueueStatus, h hand, dismissed map[string]bool) (s Shortfall, err error) {
	s.Queue = q.halted()
	archived, err := c.archived()
	isFiled := func(change string) bool {
		_, found := plan.Filed(archived, change)
		return found
	}
	for _, r := range h.others {
		switch {
		case !r.Ending.Unasked() || dismissed[r.ID]:
		case r.Review == nil:
			open, readErr := c.leftOpenBy(r.Run)
			if err = cmp.Or(err, readErr); len(open) > 0 && !isFiled(r.Change) {
				s.Gone = append(s.Gone, Gone{r, open})
			}
		case !r.Review.Fixes(): // one that repairs has a card until it is discarded
			s.Reviews = append(s.Reviews, r)
		}
	}
	for _, e := range q.Entries {
		if e.Refused() && !slices.ContainsFunc(h.cards, func(c Card) bool { return c.Change.Name == e.Change }) && !isFiled(e.Change) {
			s.Lost = append(s.Lost, e)
		}
	}
	return s, err
}

// leftOpenBy returns the findings that still stand after a run, unless its work has been discarded, or goes on in another checkout.
func (d *Deck) leftOpenBy(r store.Run) ([]store.Finding, error) {
	if _, gone := os.Stat(filepath.Join(r.Workdir, openspec.ChangeDir(r.Change))); gone == nil || r.Worktree == store.TreeDiscarded {
		return nil, nil
	}
	return d.OpenFindings(r.Change, stage.Verify)
}
