package deck

import "specdeck/core/store"

// Shortfall is what did not get through with nobody asking it to stop, and that nothing will take up again.
type Shortfall struct {
	QueueLeft int // the entries that are left in a queue whose process has ended
	Changes   []Unfinished
	Reviews   []RunInfo // recent ones that did not pass, and left no worktree
}

// Any reports whether there is something to tell.
func (s Shortfall) Any() bool { return s.QueueLeft+len(s.Changes)+len(s.Reviews) > 0 }

// Unfinished is a change that stopped short: as the queue refused it, or else as its last run tells.
type Unfinished struct {
	Card
	Entry store.QueueEntry // zero if it has none
}

func (u Unfinished) stoppedShort(queue QueueStatus) bool {
	return !u.Live() && (u.Entry.Refused() || u.Run != nil && u.Run.Ending.Unasked() && !queue.willGoOnWith(u.Entry))
}

// shortfallBesideCards takes the latest runs of what has no card.
func shortfallBesideCards(queue QueueStatus, others []RunInfo) (s Shortfall) {
	if queue.Stalled() && queue.PausedBy == "" {
		s.QueueLeft = queue.Left()
	}
	for _, r := range others {
		if r.Review != nil && r.Ending.Unasked() {
			s.Reviews = append(s.Reviews, r)
		}
	}
	return s
}
