package structured

import (
	"testing"
	"time"
)

func TestAResetTimeIsReadFromAnAgentsWords(t *testing.T) {
	now := time.Date(2026, time.December, 30, 16, 0, 0, 0, time.UTC)
	for words, want := range map[string]time.Duration{
		"Please retry in 10791s.":                                    10791 * time.Second,
		"Your quota will reset after 2h5m3s.":                        2*time.Hour + 5*time.Minute + 3*time.Second,
		"Please try again in 1.5s. Visit the docs":                   1500 * time.Millisecond,
		"try again in 3 hours 20 minutes":                            200 * time.Minute,
		"Try again at 5:04 PM.":                                      64 * time.Minute,
		"Try again at 3:59 PM.":                                      -time.Minute,
		"You've hit your limit · resets 9am":                         17 * time.Hour,
		"resets 1pm (America/New_York)":                              2 * time.Hour,
		"or try again at Jan 2nd, 2027 4:00 PM.":                     72 * time.Hour,
		"You've hit your limit · resets Dec 31, 10am":                18 * time.Hour,
		"Try again in 4 days 2 hours 5 minutes.":                     98*time.Hour + 5*time.Minute,
		"try again in 2 hours and 45 minutes":                        165 * time.Minute,
		"Please wait 3 hours before you go on":                       3 * time.Hour,
		"retry after 250ms":                                          250 * time.Millisecond,
		"wait for your limit to reset on January 2, 2027 at 4:00 PM": 72 * time.Hour,
		"resets at 18:30":                                            150 * time.Minute,
		"resets at 14:00 UTC":                                        22 * time.Hour,
		"resets at 2026-12-31T01:00:00.000Z":                         9 * time.Hour,
		"try again after 2026-12-30T19:00:00+02:00":                  time.Hour,
		"blocked until 2026-12-30 20:00":                             4 * time.Hour,
	} {
		if got := resetIn(words, now).Sub(now); got != want {
			t.Errorf("%q: in %s, want %s", words, got, want)
		}
	}
	for _, words := range []string{"429 Too Many Requests", "try again later", "try again at 25:99 PM", "resets 5 times", "wait 2 months", "timestamp=2026-12-30T16:00:00Z rate limit"} {
		if got := resetIn(words, now); !got.IsZero() {
			t.Errorf("%q names no time, and gave %s", words, got)
		}
	}
}

func TestAResetJustBeforeMidnightIsNotADayAway(t *testing.T) {
	now := time.Date(2027, 1, 1, 0, 0, 6, 0, time.UTC)
	for _, words := range []string{"Try again at 11:59 PM.", "resets Dec 31, 11:59pm"} {
		if got := resetIn(words, now).Sub(now); got != -66*time.Second {
			t.Errorf("%q: in %s, want 66 s ago", words, got)
		}
	}
}
