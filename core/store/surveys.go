package store

import (
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// SaveSurvey keeps an attempt's snapshot and what the guard saw before it, so that a kill cannot spare it the inspection.
func (s *Store) SaveSurvey(a Attempt, survey []byte) error {
	if err := s.exec(`UPDATE attempts SET base = ?, before = ?, survey = ? WHERE id = ?`, a.Base, a.Before, string(survey), a.ID); err != nil {
		return fmt.Errorf("save what the guard saw: %w", err)
	}
	return nil
}

// Uninspected is an attempt whose run ended before the guard could look at it.
type Uninspected struct {
	Attempt
	Change, Workdir, StartedIn string
	Survey                     []byte
}

// Uninspected lists them.
func (s *Store) Uninspected() ([]Uninspected, error) {
	found, err := collect(s.read, func(u *Uninspected) []any {
		return []any{&u.ID, &u.RunID, &u.Stage, &u.Agent, &u.Task, &u.Result, &u.Detail, &u.Base, &u.Before, &u.Change, &u.Workdir, &u.StartedIn, &u.Survey}
	}, `SELECT attempts.id, run_id, stage, agent, task, result, detail, base, before, change, place, workdir, survey FROM attempts INDEXED BY attempts_to_inspect
		JOIN runs ON runs.id = run_id WHERE survey != '' AND outcome != ''`)
	if err != nil {
		return nil, fmt.Errorf("read stage attempts: %w", err)
	}
	return found, nil
}

// SaveInspection records the snapshot after an attempt, and its holds with an entry for each. Only the first caller's count.
func (s *Store) SaveInspection(signer Signer, entries []Entry, a Attempt, holds []Hold) error {
	const done = `UPDATE attempts SET after = ?, survey = '' WHERE id = ? AND survey != ''`
	var err error
	if len(holds) == 0 {
		err = s.exec(done, a.After, a.ID)
	} else {
		err = s.append(signer, entries, func(tx *sql.Tx) error {
			if err := mustChange(tx.Exec(done, a.After, a.ID)); err != nil {
				return err
			}
			return addHolds(tx, holds)
		})
	}
	if err != nil && !errors.Is(err, errNoChange) {
		return fmt.Errorf("save the guard's inspection: %w", err)
	}
	return nil
}

// SaveAfter replaces the snapshot after an attempt.
func (s *Store) SaveAfter(a Attempt) error {
	if err := s.exec(`UPDATE attempts SET after = ? WHERE id = ?`, a.After, a.ID); err != nil {
		return fmt.Errorf("save what the guard left: %w", err)
	}
	return nil
}

// Write is specdeck's own change to something that the guard watches, as the digests around it.
type Write struct {
	At                  time.Time
	RunID               string // empty for a person's
	Workdir             string
	Name, Before, After string
}

// NoteWrite records one.
func (s *Store) NoteWrite(w Write) error {
	err := s.exec(`INSERT INTO writes (at, run_id, workdir, name, before, after) VALUES (?, ?, ?, ?, ?, ?)`,
		time.Now().UnixMilli(), w.RunID, w.Workdir, w.Name, w.Before, w.After)
	if err != nil {
		return fmt.Errorf("record a write to %s: %w", w.Name, err)
	}
	return nil
}

// WritesSince lists the writes in a working directory at or after a time, oldest first.
func (s *Store) WritesSince(workdir string, since time.Time) ([]Write, error) {
	writes, err := collect(s.read, func(w *Write) []any { return []any{millis{&w.At}, &w.RunID, &w.Name, &w.Before, &w.After} },
		`SELECT at, run_id, name, before, after FROM writes WHERE workdir = ? AND at >= ? ORDER BY seq`, workdir, millis{&since})
	if err != nil {
		return nil, fmt.Errorf("read specdeck's own writes: %w", err)
	}
	return writes, nil
}
