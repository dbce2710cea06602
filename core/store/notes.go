package store

import (
	"database/sql"
	"fmt"
	"time"

	"specdeck/core/stage"
)

// Note is what a person added on letting a stage begin.
type Note struct {
	Stage stage.Name
	At    time.Time
	Text  string
}

func addNote(tx *sql.Tx, runID string, n Note) error {
	_, err := tx.Exec(`INSERT INTO notes (run_id, stage, at, text) VALUES (?, ?, ?, ?)`, runID, n.Stage, millis{&n.At}, n.Text)
	return err
}

// Notes lists those of all runs of a change, oldest first.
func (s *Store) Notes(change string) ([]Note, error) {
	notes, err := collect(s.read, func(n *Note) []any { return []any{&n.Stage, millis{&n.At}, &n.Text} },
		`SELECT stage, at, text FROM notes WHERE `+ofChange+` ORDER BY id`, change)
	if err != nil {
		return nil, fmt.Errorf("read notes: %w", err)
	}
	return notes, nil
}
