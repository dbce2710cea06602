package store

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"specdeck/core/identity"
	"specdeck/core/stage"
)

// RequestState is what became of a request.
type RequestState string

// The states of a request.
const (
	Pending   RequestState = "pending"
	Accepted  RequestState = "accepted"
	Refused   RequestState = "refused"
	Withdrawn RequestState = "withdrawn" // the run gave no answer in time, and must not act on it later
)

// Request is one signed thing that a person told a run.
type Request struct {
	Seq     int64
	RunID   string
	Payload []byte
	Seal    identity.Seal
	State   RequestState
	Reply   string
}

// PostRequest leaves a request for a run and returns its number.
func (s *Store) PostRequest(runID string, payload []byte, seal identity.Seal) (int64, error) {
	var seq int64
	err := s.write.QueryRow(`INSERT INTO requests (run_id, payload, public_key, signature) VALUES (?, ?, ?, ?) RETURNING seq`,
		runID, payload, seal.PublicKey, seal.Signature).Scan(&seq)
	if err != nil {
		return 0, fmt.Errorf("send the request: %w", err)
	}
	return seq, nil
}

// PendingRequests lists what a run has yet to answer, oldest first.
func (s *Store) PendingRequests(runID string) ([]Request, error) {
	return s.requests(`run_id = ? AND state = ? ORDER BY seq`, runID, Pending)
}

// FindRequest reads one request.
func (s *Store) FindRequest(seq int64) (Request, error) {
	found, err := s.requests(`seq = ?`, seq)
	if err != nil {
		return Request{}, err
	}
	if len(found) == 0 {
		return Request{}, fmt.Errorf("request %d has vanished from the database: send it again", seq)
	}
	return found[0], nil
}

// Consequence is what a run makes of a request. It is committed with the reply, so that no crash can part them.
type Consequence struct {
	Progress *Progress
	SentBack *Attempt
	Note     *Note
}

// SettleRequest gives a pending request its final state. It reports false if the request already had one.
func (s *Store) SettleRequest(signer Signer, entry Entry, r Request, c Consequence) (bool, error) {
	err := s.audited(signer, entry, func(tx *sql.Tx) error {
		if c.Progress != nil {
			if _, err := tx.Exec(`UPDATE runs SET progress = ? WHERE id = ?`, asJSON{c.Progress}, r.RunID); err != nil {
				return err
			}
		}
		if c.Note != nil {
			if err := addNote(tx, r.RunID, *c.Note); err != nil {
				return err
			}
		}
		if a := c.SentBack; a != nil {
			if err := sendBack(tx, r.RunID, a.Stage, a.Detail); err != nil {
				return err
			}
		}
		return mustChange(tx.Exec(`UPDATE requests SET state = ?, reply = ? WHERE seq = ? AND state = ?`, r.State, r.Reply, r.Seq, Pending))
	})
	if errors.Is(err, errNoChange) {
		return false, nil
	}
	return err == nil, err
}

// SendBack leaves a note that a stage must act on, for the run of its entry.
func (s *Store) SendBack(signer Signer, entry Entry, to stage.Name, note string) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error { return addSentBack(tx, entry.RunID, to, note) })
}

// sendBack also clears the comments, which the note now holds.
func sendBack(tx *sql.Tx, runID string, to stage.Name, note string) error {
	err := addSentBack(tx, runID, to, note)
	if err == nil {
		_, err = tx.Exec(`DELETE FROM comments WHERE run_id = ?`, runID)
	}
	return err
}

func addSentBack(tx *sql.Tx, runID string, to stage.Name, note string) error {
	_, err := tx.Exec(`INSERT INTO attempts (run_id, stage, number, agent, started_at, ended_at, result, detail)
		VALUES (?1, ?2, 0, '', ?3, ?3, ?4, ?5)`, runID, to, time.Now().UnixMilli(), SentBack, note)
	return err
}

func (s *Store) requests(where string, args ...any) ([]Request, error) {
	requests, err := collect(s.read, func(r *Request) []any {
		return []any{&r.Seq, &r.RunID, &r.Payload, &r.Seal.PublicKey, &r.Seal.Signature, &r.State, &r.Reply}
	}, `SELECT seq, run_id, payload, public_key, signature, state, reply FROM requests WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("read requests: %w", err)
	}
	return requests, nil
}
