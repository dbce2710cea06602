package structured

import (
	"strings"
	"time"
)

var (
	resetAfter = pattern(`(?:retry|try again|resets?) (?:in|after) ((?:[\d.]+ ?(?:hours?|minutes?|seconds?|ms|[hms]),? ?)+)`)
	resetAt    = pattern(`(?:try again at|resets(?: at)?) (?:([a-z]{3}) (\d\d?)[a-z]*,? (?:\d{4} |at )?)?(\d\d?)(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`)
)

// resetIn finds when a limit ends, in words such as "retry in 90s" or "try again at 3:04 PM". It may return zero.
func resetIn(words string, now time.Time) time.Time {
	if match := resetAfter().FindStringSubmatch(words); match != nil {
		units := strings.NewReplacer(" ", "", ",", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m", "seconds", "s", "second", "s")
		if wait, err := time.ParseDuration(units.Replace(strings.ToLower(match[1]))); err == nil {
			return now.Add(wait)
		}
	}
	match := resetAt().FindStringSubmatch(words)
	if match == nil {
		return time.Time{}
	}
	month, day, hour, minutes, half, zone := match[1], match[2], match[3], match[4], match[5], match[6]
	if named, err := time.LoadLocation(zone); err == nil && zone != "" {
		now = now.In(named)
	}
	if minutes == "" {
		minutes = ":00"
	}
	date, nextYear, nextDay := now.Format("2006 Jan 2 "), 0, 1
	if month != "" {
		date, nextYear, nextDay = now.Format("2006 ")+month+" "+day+" ", 1, 0
	}
	at, err := time.ParseInLocation("2006 Jan 2 3:04PM", date+hour+minutes+strings.ToUpper(half), now.Location())
	// A time that has only just passed is the one that was meant, and not the same time tomorrow.
	if err == nil && now.Sub(at) > time.Hour {
		return at.AddDate(nextYear, 0, nextDay)
	}
	return at
}
