package store

import (
	"database/sql"
	"fmt"
	"time"
)

// Rollback is one restoring of files, with the git trees around it by which it can be undone.
type Rollback struct {
	ID            int64
	RunID         string
	At            time.Time
	Detail        string
	Before, After string
	Files         []string
	RollbackFacts
}

// Cut reports whether there is a rollback, and it has not come to its end.
func (r *Rollback) Cut() bool { return r != nil && r.After == "" }

// RollbackFacts are what its undoing must know.
type RollbackFacts struct {
	Purpose string `json:"purpose,omitempty"`
	Undoes  bool   `json:"undoes,omitempty"` // the run's rollback before it
	Base    string `json:"base,omitempty"`   // the files of its worktree's base at the time
	Target  string `json:"target,omitempty"` // the files that it restores from
	// Holds were open on its files, so that Before has what the guard caught.
	Holds []int64 `json:"holds,omitempty"`
}

// StartRollback records one before any file is touched, and sets its ID. The holds that it reopens are undecided again.
func (s *Store) StartRollback(signer Signer, entry Entry, r *Rollback, reopens []Hold) error {
	entries := []Entry{entry}
	for _, h := range reopens {
		entry.Action, entry.Detail = GuardCaught, h.Ref()+" holds again, as this is brought back: "+h.Summary
		entries = append(entries, entry)
	}
	return s.append(signer, entries, func(tx *sql.Tx) error {
		for _, h := range reopens {
			if _, err := tx.Exec(`UPDATE holds SET decision = '' WHERE id = ?`, h.ID); err != nil {
				return err
			}
		}
		return tx.QueryRow(`INSERT INTO rollbacks (run_id, at, detail, before, files, facts) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
			r.RunID, time.Now().UnixMilli(), r.Detail, r.Before, asJSON{r.Files}, asJSON{r.RollbackFacts}).Scan(&r.ID)
	})
}

// EndRollback records what it left.
func (s *Store) EndRollback(r Rollback) error {
	if err := s.exec(`UPDATE rollbacks SET after = ? WHERE id = ?`, r.After, r.ID); err != nil {
		return fmt.Errorf("record the end of the rollback: %w", err)
	}
	return nil
}

// Rollbacks lists those of one run, oldest first.
func (s *Store) Rollbacks(runID string) ([]Rollback, error) { return s.RollbacksOf([]string{runID}) }

// RollbacksOf lists those of several runs, oldest first.
func (s *Store) RollbacksOf(runIDs []string) ([]Rollback, error) {
	return s.rollbacks(`run_id IN (SELECT value FROM json_each(?))`, asJSON{runIDs})
}

// ChangeRollbacks lists those of all runs of a change, oldest first.
func (s *Store) ChangeRollbacks(change string) ([]Rollback, error) {
	return s.rollbacks(`run_id IN (SELECT id FROM runs WHERE change = ?)`, change)
}

func (s *Store) rollbacks(where string, args ...any) ([]Rollback, error) {
	rollbacks, err := collect(s.read, func(r *Rollback) []any {
		return []any{&r.ID, &r.RunID, millis{&r.At}, &r.Detail, &r.Before, &r.After, asJSON{&r.Files}, asJSON{&r.RollbackFacts}}
	}, `SELECT id, run_id, at, detail, before, after, files, facts FROM rollbacks WHERE `+where+` ORDER BY id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read rollbacks: %w", err)
	}
	return rollbacks, nil
}
