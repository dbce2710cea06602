package store

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/phrase"
)

// QueueState is how an entry of the queue stands.
type QueueState string

// The states of an entry.
const (
	Queued    QueueState = "queued"  // its turn comes without anyone's help
	Blocked   QueueState = "blocked" // it waits for something that only a person can bring about
	Started   QueueState = "running"
	Attending QueueState = "waiting" // its run waits, and has given up its place
	Done      QueueState = "done"
	GivenUp   QueueState = "failed"
)

// Ended reports whether the queue will do nothing more for the entry.
func (s QueueState) Ended() bool { return s == Done || s == GivenUp }

// HasRun reports whether the entry's run was live when it was last looked at.
func (s QueueState) HasRun() bool { return s == Started || s == Attending }

// QueueCause marks a reason that decides what the queue does next, so that nothing rests on its wording.
type QueueCause string

// The causes.
const (
	HandedOver     QueueCause = "handed-over"     // a person has a question, a task or a hold for it
	LeftBranch     QueueCause = "left-branch"     // the checkout has other documents for it now
	SafeguardsLost QueueCause = "safeguards-lost" // a ceiling or a check that it was queued with is gone
	CostLost       QueueCause = "cost-lost"       // its run was killed with tokens that the budget could not count
)

// Wish is how a person wants the runs of some entries to go.
type Wish struct {
	Picks
	Base string `json:"base,omitempty"`
	From string `json:"from,omitempty"` // the branch or commit that was checked out, and so had the documents that were meant
}

// Flags are the words that ask for the same in a shell.
func (w Wish) Flags() []string {
	if w.Base == "" {
		return w.Picks.Flags()
	}
	return append(w.Picks.Flags(), "--base", phrase.ShellWord(w.Base))
}

// QueueEntry is one change in the queue.
type QueueEntry struct {
	Seq    int64  `json:"-"`
	Change string `json:"changeName"`
	Wish
	State    QueueState `json:"state"`
	Reason   string     `json:"reason"`
	Cause    QueueCause `json:"-"`
	RunID    string     `json:"runId,omitempty"`
	Starts   int        `json:"-"`
	Worktree TreeFate   `json:"-"` // of its run

	BaseNamed  bool   `json:"-"` // otherwise a worktree's own base comes first
	Checkout   Queuer `json:"-"`
	KeyID      string `json:"-"` // of the key that its run is started with
	Safeguards string `json:"-"` // the ceilings and checks that it was shown with
}

// Become gives it a state and a reason, with no cause.
func (e *QueueEntry) Become(state QueueState, reason string) {
	e.State, e.Reason, e.Cause = state, reason, ""
}

// terms is what the wish column holds.
func (e *QueueEntry) terms() asJSON {
	return asJSON{&struct {
		*Wish
		BaseNamed  *bool   `json:"baseNamed"`
		Checkout   *Queuer `json:"checkout"`
		KeyID      *string `json:"key"`
		Safeguards *string `json:"safeguards"`
	}{&e.Wish, &e.BaseNamed, &e.Checkout, &e.KeyID, &e.Safeguards}}
}

// Queuer is the checkout that an entry was queued in.
type Queuer struct {
	Name string `json:"name"` // git's name and its mark, which outlast a move
	Dir  string `json:"dir"`
}

// Refused reports whether the queue gave up before a run had started.
func (e QueueEntry) Refused() bool { return e.State == GivenUp && e.RunID == "" }

// Queue is the entries in their order.
type Queue struct {
	Entries  []QueueEntry `json:"entries"`
	PausedBy string       `json:"pausedBy,omitempty"`
}

// Find returns a change's entry, if it has one.
func (q Queue) Find(change string) (QueueEntry, bool) {
	if i := slices.IndexFunc(q.Entries, func(e QueueEntry) bool { return e.Change == change }); i >= 0 {
		return q.Entries[i], true
	}
	return QueueEntry{}, false
}

// Holds reports whether it has yet to finish with a change.
func (q Queue) Holds(change string) bool {
	e, found := q.Find(change)
	return found && !e.State.Ended()
}

// Queue reads it.
func (s *Store) Queue() (q Queue, err error) {
	entries, err := collect(s.read, func(e *QueueEntry) []any {
		return []any{&e.Seq, &e.Change, e.terms(), &e.State, &e.Reason, &e.Cause, &e.RunID, &e.Starts, &e.Worktree}
	}, `SELECT seq, change, wish, state, reason, cause, run_id, starts, coalesce((SELECT worktree FROM runs WHERE id = run_id), '')
		FROM queue ORDER BY seq`)
	q.Entries = append([]QueueEntry{}, entries...)
	if err == nil {
		err = s.read.QueryRow(`SELECT coalesce(max(by), '') FROM queue_pause`).Scan(&q.PausedBy)
	}
	if err != nil {
		return q, fmt.Errorf("read the queue: %w", err)
	}
	return q, nil
}

// Enqueue adds entries at the end, each in place of an ended one of its change. One that has not ended gets the new wish, and another look.
// A queue that has wholly ended keeps only its failures, which a person may not have seen to yet.
func (s *Store) Enqueue(signer Signer, audit []Entry, entries []QueueEntry) error {
	return s.append(signer, audit, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM queue WHERE state = ?1 AND NOT EXISTS (SELECT 1 FROM queue WHERE state NOT IN (?1, ?2))`, Done, GivenUp)
		for _, e := range entries {
			if err == nil {
				_, err = tx.Exec(`DELETE FROM queue WHERE change = ? AND state IN (?, ?)`, e.Change, Done, GivenUp)
			}
			if err == nil {
				_, err = tx.Exec(`INSERT INTO queue (change, wish, state, reason) VALUES (?1, ?2, ?3, ?4)
					ON CONFLICT (change) DO UPDATE SET wish = ?2, state = iif(state = ?5, ?3, state)`, e.Change, e.terms(), e.State, e.Reason, Blocked)
			}
		}
		return err
	})
}

// TakeUpQueue makes what is left of it the entries of one key.
func (s *Store) TakeUpQueue(keyID string) error {
	if err := s.exec(`UPDATE queue SET wish = json_set(wish, '$.key', ?) WHERE state NOT IN (?, ?)`, keyID, Done, GivenUp); err != nil {
		return fmt.Errorf("take up the queue: %w", err)
	}
	return nil
}

// StirQueue has each blocked entry count as queued, until the queue's process has looked at it again.
func (s *Store) StirQueue() error {
	if err := s.exec(`UPDATE queue SET state = ? WHERE state = ?`, Queued, Blocked); err != nil {
		return fmt.Errorf("update the queue: %w", err)
	}
	return nil
}

// SaveSafeguards replaces those of an entry.
func (s *Store) SaveSafeguards(e QueueEntry, safeguards string) error {
	if err := s.exec(`UPDATE queue SET wish = json_set(wish, '$.safeguards', ?) WHERE seq = ?`, safeguards, e.Seq); err != nil {
		return fmt.Errorf("update the queue: %w", err)
	}
	return nil
}

// UpdateQueueEntry saves how an entry stands, unless it has been taken out or ended meanwhile.
func (s *Store) UpdateQueueEntry(e QueueEntry) error {
	err := s.exec(`UPDATE queue SET state = ?, reason = ?, cause = ?, run_id = ?, starts = ? WHERE seq = ? AND change = ? AND state NOT IN (?, ?)`,
		e.State, e.Reason, e.Cause, e.RunID, e.Starts, e.Seq, e.Change, Done, GivenUp)
	if err != nil {
		return fmt.Errorf("update the queue: %w", err)
	}
	return nil
}

// FollowQueueEntry is UpdateQueueEntry without the queue's lock: it leaves an entry that has since got past that run.
func (s *Store) FollowQueueEntry(e QueueEntry) error {
	err := s.exec(`UPDATE queue SET state = ?, reason = ?, cause = ? WHERE seq = ? AND run_id = ? AND state IN (?, ?)`,
		e.State, e.Reason, e.Cause, e.Seq, e.RunID, Started, Attending)
	if err != nil {
		return fmt.Errorf("update the queue: %w", err)
	}
	return nil
}

// Dequeue takes out the entry of audit's change.
func (s *Store) Dequeue(signer Signer, audit Entry) error {
	err := s.audited(signer, audit, func(tx *sql.Tx) error {
		return mustChange(tx.Exec(`DELETE FROM queue WHERE change = ?`, audit.Change))
	})
	if errors.Is(err, errNoChange) {
		return fault.New(fault.NotFound, "%s is not in the queue: `specdeck queue list` shows what is", audit.Change)
	}
	return err
}

// DropEnded takes out the entries that have ended.
func (s *Store) DropEnded() error {
	if err := s.exec(`DELETE FROM queue WHERE state IN (?, ?)`, Done, GivenUp); err != nil {
		return fmt.Errorf("update the queue: %w", err)
	}
	return nil
}

// PauseQueue pauses it in the name of audit's actor, or lets it go on. It records nothing if that is already so.
func (s *Store) PauseQueue(signer Signer, audit Entry, paused bool) error {
	err := s.audited(signer, audit, func(tx *sql.Tx) error {
		if paused {
			return mustChange(tx.Exec(`INSERT OR IGNORE INTO queue_pause (id, by) VALUES (1, ?)`, audit.Actor))
		}
		return mustChange(tx.Exec(`DELETE FROM queue_pause`))
	})
	if errors.Is(err, errNoChange) {
		err = nil
	}
	if err == nil && !paused { // each is due another look, which --wait must wait for
		err = s.exec(`UPDATE queue SET state = ? WHERE state = ?`, Queued, Blocked)
	}
	return err
}
