package structured

import (
	"testing"
	"time"
)

func TestAResetTimeIsReadFromAnAgentsWords(t *testing.T) {
	now := time.Date(2026, time.December, 30, 16, 0, 0, 0, time.UTC)
	for words, want := range map[string]time.Duration{
		"Please retry in 10791s.":                     10791 * time.Second,
		"Your quota will reset after 2h5m3s.":         2*time.Hour + 5*time.Minute + 3*time.Second,
		"Please try again in 1.5s. Visit the docs":    1500 * time.Millisecond,
		"try again in 3 hours 20 minutes":             200 * time.Minute,
		"Try again at 5:04 PM.":                       64 * time.Minute,
		"Try again at 3:59 PM.":                       -time.Minute,
		"You've hit your limit · resets 9am":          17 * time.Hour,
		"resets 1pm (America/New_York)":               2 * time.Hour,
		"or try again at Jan 2nd, 2027 4:00 PM.":      72 * time.Hour,
		"You've hit your limit · resets Dec 31, 10am": 18 * time.Hour,
	} {
		if got := resetIn(words, now).Sub(now); got != want {
			t.Errorf("%q: in %s, want %s", words, got, want)
		}
	}
	for _, words := range []string{"429 Too Many Requests", "try again later", "try again at 25:99 PM"} {
		if got := resetIn(words, now); !got.IsZero() {
			t.Errorf("%q names no time, and gave %s", words, got)
		}
	}
}
