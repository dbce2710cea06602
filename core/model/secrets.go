package model

import (
	"slices"
	"strings"
)

const (
	// shortestSecret leaves out the stand-ins that local servers are given, such as "ollama" or "none".
	shortestSecret = 8
	withheld       = "[key withheld]"
)

// Secrets are keys that no text may show.
type Secrets []string

func secretsOf(keys ...string) Secrets {
	var s Secrets
	for _, key := range keys {
		if key = strings.TrimSpace(key); len(key) >= shortestSecret {
			s = append(s, key)
		}
	}
	slices.SortFunc(s, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	return s
}

// Hide replaces each key in text with a mark.
func (s Secrets) Hide(text string) string {
	for _, key := range s {
		text = strings.ReplaceAll(text, key, withheld)
	}
	return text
}

// In reports whether text holds a key.
func (s Secrets) In(text string) bool {
	return slices.ContainsFunc(s, func(key string) bool { return strings.Contains(text, key) })
}

// Marked reports whether text has the mark that stands for a key.
func (s Secrets) Marked(text string) bool { return len(s) > 0 && strings.Contains(text, withheld) }

// HideIn returns err, or if its words hold a key, one that says the same without it.
func (s Secrets) HideIn(err error) error {
	if err == nil || !s.In(err.Error()) {
		return err
	}
	return hidden{s.Hide(err.Error()), err}
}

type hidden struct {
	words string
	cause error
}

func (h hidden) Error() string { return h.words }
func (h hidden) Unwrap() error { return h.cause }
