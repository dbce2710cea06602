package store

import (
	"database/sql"
	"fmt"
	"time"

	"specdeck/core/identity"
)

// Key is a public key that has signed something here. Author and Host are only what its holder claimed.
type Key struct {
	ID         string    `json:"keyId"`
	PublicKey  []byte    `json:"publicKey"`
	Author     string    `json:"gitAuthor"`
	Host       string    `json:"machine"`
	SeenAt     time.Time `json:"seenAt"`
	Label      string    `json:"label"`
	EnrolledAt time.Time `json:"confirmedAt,omitzero"`
}

// Enrolled reports whether a person has said whose key this is.
func (k Key) Enrolled() bool { return !k.EnrolledAt.IsZero() }

// Roster holds the keys seen here, most recently seen first.
type Roster []Key

// Person returns the label of an enrolled key.
func (r Roster) Person(keyID string) (string, bool) {
	for _, key := range r {
		if key.ID == keyID && key.Enrolled() {
			return key.Label, true
		}
	}
	return "", false
}

// NoteKey remembers the key of a valid seal, so that it can be enrolled.
func (s *Store) NoteKey(seal identity.Seal, author, host string) error {
	err := s.exec(`INSERT INTO keys (id, public_key, author, host, seen_at) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET author = excluded.author, host = excluded.host, seen_at = excluded.seen_at`,
		seal.KeyID(), seal.PublicKey, author, host, time.Now().UnixMilli())
	if err != nil {
		return fmt.Errorf("record a key: %w", err)
	}
	return nil
}

// NoteLastSigner remembers the key that has signed the audit log's head, which may have signed no run or request.
func (s *Store) NoteLastSigner() error {
	h, valid, err := s.readHead()
	if !valid {
		return err
	}
	err = s.exec(`INSERT INTO keys (id, public_key, author, host, seen_at) SELECT ?, ?, actor, 'an unknown machine', at FROM audit WHERE seq = ?
		ON CONFLICT (id) DO NOTHING`, h.KeyID(), h.PublicKey, h.Seq)
	if err != nil {
		return fmt.Errorf("record a key: %w", err)
	}
	return nil
}

// EnrolKey saves a key's label and the time of its enrolment, which is none once that is revoked.
func (s *Store) EnrolKey(signer Signer, entry Entry, key Key) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		return mustChange(tx.Exec(`UPDATE keys SET label = ?, enrolled_at = ? WHERE id = ?`, key.Label, millis{&key.EnrolledAt}, key.ID))
	})
}

// Roster lists every key seen here.
func (s *Store) Roster() (Roster, error) {
	keys, err := collect(s.read, func(k *Key) []any {
		return []any{&k.ID, &k.PublicKey, &k.Author, &k.Host, millis{&k.SeenAt}, &k.Label, millis{&k.EnrolledAt}}
	}, `SELECT id, public_key, author, host, seen_at, label, enrolled_at FROM keys ORDER BY seen_at DESC`)
	if err != nil {
		return nil, fmt.Errorf("read keys: %w", err)
	}
	return keys, nil
}
