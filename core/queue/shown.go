package queue

import (
	"strings"

	"specdeck/core/run"
)

// Shown reports whether a person has seen a preflight as it is.
type Shown func(*run.Preflight) bool

// Unseen is for a command, which tells what it will do only afterwards.
func Unseen(*run.Preflight) bool { return true }

// Fingerprints stands for what a form shows.
func Fingerprints(preflights []*run.Preflight) string {
	var all []string
	for _, p := range preflights {
		all = append(all, p.Fingerprint())
	}
	return strings.Join(all, " ")
}

// ShownIn takes what Fingerprints gave.
func ShownIn(fingerprints string) Shown {
	return func(p *run.Preflight) bool { return strings.Contains(fingerprints, p.Fingerprint()) }
}
