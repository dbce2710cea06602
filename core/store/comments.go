package store

import (
	"fmt"

	"specdeck/core/phrase"
)

// Comment is a person's remark on one line of a diff or a plan.
type Comment struct {
	ID      int64  `json:"-"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Removed bool   `json:"removed,omitempty"` // the line is one that the diff takes away
	Code    string `json:"code"`
	Text    string `json:"text"`
}

// CodeOf gives a line as a comment quotes it.
func CodeOf(line string) string {
	const longest = 200
	return phrase.Line(line, longest)
}

// AddComment keeps a comment until the work is sent back.
func (s *Store) AddComment(runID string, c Comment) error {
	if err := s.exec(`INSERT INTO comments (run_id, comment) VALUES (?, ?)`, runID, asJSON{c}); err != nil {
		return fmt.Errorf("save the comment: %w", err)
	}
	return nil
}

// RemoveComment drops one that has not been sent.
func (s *Store) RemoveComment(runID string, id int64) error {
	if err := s.exec(`DELETE FROM comments WHERE run_id = ? AND id = ?`, runID, id); err != nil {
		return fmt.Errorf("remove the comment: %w", err)
	}
	return nil
}

// Comments lists those of a run that have not been sent, oldest first.
func (s *Store) Comments(runID string) ([]Comment, error) { return s.comments(`run_id = ?`, runID) }

// UnsentComments lists those of all runs of a change.
func (s *Store) UnsentComments(change string) ([]Comment, error) { return s.comments(ofChange, change) }

func (s *Store) comments(where, of string) ([]Comment, error) {
	comments, err := collect(s.read, func(c *Comment) []any { return []any{&c.ID, asJSON{c}} }, `SELECT id, comment FROM comments WHERE `+where+` ORDER BY id`, of)
	if err != nil {
		return nil, fmt.Errorf("read comments: %w", err)
	}
	return comments, nil
}
