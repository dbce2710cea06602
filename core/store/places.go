package store

import (
	"database/sql"
	"fmt"
)

// Place is the mark of a checkout, and the workspace's folder in it.
type Place struct{ Mark, Dir string }

// NotePlace records that a run is about to work there.
func (s *Store) NotePlace(p Place) error {
	if err := s.exec(`INSERT OR IGNORE INTO places (checkout, dir) VALUES (?, ?)`, p.Mark, p.Dir); err != nil {
		return fmt.Errorf("record where the run works: %w", err)
	}
	return nil
}

// Places lists those on record for the checkouts with these marks.
func (s *Store) Places(marks []string) ([]Place, error) {
	places, err := collect(s.read, func(p *Place) []any { return []any{&p.Mark, &p.Dir} },
		`SELECT checkout, dir FROM places WHERE checkout IN (SELECT value FROM json_each(?))`, asJSON{marks})
	if err != nil {
		return nil, fmt.Errorf("read where runs have worked: %w", err)
	}
	return places, nil
}

// Move makes all that was done in a place count as done in another folder.
func (s *Store) Move(signer Signer, entry Entry, from Place, dir string) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		for _, update := range []string{
			`UPDATE runs SET moved_to = ?2 WHERE place = ?1`,
			`UPDATE writes SET workdir = ?2 WHERE workdir = ?1`,
			`UPDATE OR REPLACE places SET dir = ?2 WHERE dir = ?1`,
		} {
			if _, err := tx.Exec(update, from.Dir, dir); err != nil {
				return err
			}
		}
		return nil
	})
}
