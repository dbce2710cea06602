package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"specdeck/core/disk"
	"specdeck/core/identity"
)

const (
	headFile = "audit.head"
	// lostHead takes the place of a hash after the head was removed or spoiled, so that the break stays visible.
	lostHead = "head lost"
)

// link is a place in the chain. Its zero value comes before the first entry.
type link struct {
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

func (l link) signed() []byte { return fmt.Appendf(nil, "%d %s", l.Seq, l.Hash) }

// head is kept outside the database, so that removing the newest rows does not go unnoticed.
type head struct {
	link
	identity.Seal
}

// readHead reports false for a head that is missing, malformed or wrongly signed.
func (s *Store) readHead() (head, bool, error) {
	var h head
	data, err := os.ReadFile(filepath.Join(s.dir, headFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return h, false, fmt.Errorf("read the head of the audit log: %w", err)
	}
	valid := json.Unmarshal(data, &h) == nil && h.Holds(identity.ForAudit, h.signed())
	return h, valid, nil
}

func (s *Store) writeHead(signer Signer, at link) error {
	data, err := json.Marshal(head{link: at, Seal: signer.Seal(identity.ForAudit, at.signed())})
	if err != nil {
		return fmt.Errorf("encode the head of the audit log: %w", err)
	}
	return disk.Replace(filepath.Join(s.dir, headFile), data, 0o600)
}

// lastLink returns what the next entry chains from. Where table and head disagree it follows the head,
// so that a new entry never signs over tampering.
func (s *Store) lastLink(signer Signer) (link, error) {
	h, valid, err := s.readHead()
	if err != nil {
		return link{}, err
	}
	last, atHead, err := s.tableEnd(h)
	switch {
	case err != nil:
		return link{}, err
	case !valid && last.Seq == 0:
		return link{}, s.writeHead(signer, link{})
	case !valid:
		return link{Seq: last.Seq, Hash: lostHead}, nil
	case atHead != h.Hash:
		return link{Seq: max(last.Seq, h.Seq), Hash: h.Hash}, nil
	}
	return last, nil
}

// tableEnd returns the newest entry's place, and the hash of the entry that the head names.
func (s *Store) tableEnd(h head) (last link, atHead string, err error) {
	err = s.read.QueryRow(`SELECT coalesce(max(seq), 0),
		coalesce((SELECT hash FROM audit ORDER BY seq DESC LIMIT 1), ''),
		coalesce((SELECT hash FROM audit WHERE seq = ?), '') FROM audit`, h.Seq).Scan(&last.Seq, &last.Hash, &atHead)
	return last, atHead, err
}

// HeadIsAstray reports whether the next entry would break the chain for good, as after half a restore.
func (s *Store) HeadIsAstray() bool {
	earlier, _, err := s.tableEnd(head{}) // the first entry comes after the first head
	h, valid, headErr := s.readHead()
	_, atHead, tableErr := s.tableEnd(h)
	return errors.Join(err, headErr, tableErr) == nil && (!valid && earlier.Seq > 0 || valid && atHead != h.Hash)
}

// Verification is the result of checking the whole audit log.
type Verification struct {
	OK       bool   `json:"ok"`
	Entries  int64  `json:"entries"`
	SignedBy string `json:"signedBy,omitempty"` // the key that sealed the head
	Unsigned int64  `json:"unsigned,omitempty"` // entries after the head, which a kill can leave
	Problem  string `json:"problem,omitempty"`
}

// VerifyAudit checks every entry against its hash and the one before, and the chain against its signed head.
func (s *Store) VerifyAudit() (Verification, error) {
	// The head is read first: entries added meanwhile only put the table ahead of it.
	h, valid, err := s.readHead()
	if err != nil {
		return Verification{}, err
	}
	last, problem, err := s.walkChain(h.link)
	if err != nil {
		return Verification{}, fmt.Errorf("read the audit log: %w", err)
	}
	v := Verification{Entries: last.Seq, Problem: problem}
	switch {
	case problem != "":
	case !valid && last.Seq > 0:
		v.Problem = "the signed head, " + headFile + ", is missing or does not check out"
	case h.Seq > last.Seq:
		v.Problem = fmt.Sprintf("the log ends at entry %d, but its signed head names entry %d", last.Seq, h.Seq)
	case valid:
		v.SignedBy = h.KeyID()
		now, _, _ := s.readHead() // it has just been read, and may have moved on since
		v.Unsigned = max(last.Seq-max(h.Seq, now.Seq), 0)
	}
	v.OK = v.Problem == ""
	return v, nil
}

func (s *Store) walkChain(head link) (last link, problem string, err error) {
	rows, err := s.read.Query(`SELECT ` + auditColumnNames + ` FROM audit ORDER BY seq`)
	if err != nil {
		return last, "", err
	}
	defer rows.Close()
	for rows.Next() {
		var e Entry
		if err := rows.Scan(entryColumns(&e)...); err != nil {
			return last, "", err
		}
		switch {
		case e.Seq != last.Seq+1:
			return last, fmt.Sprintf("entry %d is missing", last.Seq+1), nil
		case e.Hash != e.digest() || e.Seq == head.Seq && e.Hash != head.Hash:
			return last, fmt.Sprintf("entry %d was edited", e.Seq), nil
		case e.Previous != last.Hash:
			return last, fmt.Sprintf("entry %d does not follow from the one before it", e.Seq), nil
		}
		last = link{Seq: e.Seq, Hash: e.Hash}
	}
	return last, "", rows.Err()
}
