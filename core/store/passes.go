package store

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"
)

// How long a printed link, and the browser session that it is traded for, stay good.
const (
	LinkLifetime    = 24 * time.Hour
	SessionLifetime = 30 * 24 * time.Hour
)

type passKind string

const (
	linkPass    passKind = "link"
	sessionPass passKind = "session"
)

// ErrSpentLink marks a link that was used before, has expired, or never existed.
var ErrSpentLink = errors.New("this link is used up")

// NewLink returns a token that can be traded once for a session.
func (s *Store) NewLink() (string, error) { return s.issue(linkPass, LinkLifetime) }

// TradeLink uses a link's token up and returns a session.
func (s *Store) TradeLink(token string) (string, error) {
	err := mustChange(s.write.Exec(`DELETE FROM passes WHERE hash = ? AND kind = ? AND expires_at > ?`,
		passHash(token), linkPass, time.Now().UnixMilli()))
	if errors.Is(err, errNoChange) {
		return "", ErrSpentLink
	}
	if err != nil {
		return "", fmt.Errorf("check the link: %w", err)
	}
	return s.issue(sessionPass, SessionLifetime)
}

// HasSession reports whether a browser's cookie is one that TradeLink gave out.
func (s *Store) HasSession(session string) (bool, error) {
	var found bool
	err := s.read.QueryRow(`SELECT EXISTS (SELECT 1 FROM passes WHERE hash = ? AND kind = ? AND expires_at > ?)`,
		passHash(session), sessionPass, time.Now().UnixMilli()).Scan(&found)
	if err != nil {
		return false, fmt.Errorf("check the browser session: %w", err)
	}
	return found, nil
}

func (s *Store) issue(kind passKind, lifetime time.Duration) (string, error) {
	secret, now := rand.Text(), time.Now()
	_, err := s.write.Exec(`DELETE FROM passes WHERE expires_at <= ?`, now.UnixMilli())
	if err == nil {
		_, err = s.write.Exec(`INSERT INTO passes (hash, kind, expires_at) VALUES (?, ?, ?)`, passHash(secret), kind, now.Add(lifetime).UnixMilli())
	}
	if err != nil {
		return "", fmt.Errorf("issue a %s: %w", kind, err)
	}
	return secret, nil
}

func passHash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}
