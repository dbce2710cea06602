package structured

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

const (
	spanPart = `(\d+(?:\.\d+)?) ?(days?|hours?|hrs?|minutes?|mins?|milliseconds?|seconds?|secs?|ms|[dhms])`
	comesAt  = `(?:(?:try again|retry) (?:at|after|on)|resets?(?: at| on)?|until):? `
)

var (
	span       = Pattern(spanPart)
	resetAfter = Pattern(`(?:(?:retry|try again|resets?) (?:in|after)|wait(?: for)?) ((?:` + spanPart + `,? ?(?:and )?)+)\b`)
	resetStamp = Pattern(comesAt + `(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(Z|UTC|[+-]\d\d:?\d\d)?`)
	resetClock = Pattern(comesAt + `(?:([a-z]{3})[a-z]* (\d\d?)[a-z]*,? (?:\d{4},? )?(?:at )?)?(\d\d?)(:\d\d)?(?::\d\d)?(?: ?([ap]m))?(?: \(([\w/+-]+)\)| (UTC))?`)
)

// resetIn finds when a limit ends, in words such as "retry in 90s" or "try again at 3:04 PM". It may return zero.
func resetIn(words string, now time.Time) time.Time {
	return cmp.Or(afterSpan(words, now), atStamp(words, now), atClock(words, now))
}

func afterSpan(words string, now time.Time) time.Time {
	match := resetAfter().FindStringSubmatch(words)
	if match == nil {
		return time.Time{}
	}
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	for _, part := range span().FindAllStringSubmatch(strings.ToLower(match[1]), -1) {
		unit := units[part[2][0]]
		if part[2] == "ms" || strings.HasPrefix(part[2], "milli") {
			unit = time.Millisecond
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		now = now.Add(time.Duration(count * float64(unit)))
	}
	return now
}

func atStamp(words string, now time.Time) time.Time {
	match := resetStamp().FindStringSubmatch(words)
	if match == nil {
		return time.Time{}
	}
	zone := strings.NewReplacer("UTC", "Z", ":", "").Replace(strings.ToUpper(match[4]))
	at, _ := time.Parse(time.DateTime+"Z0700", match[1]+" "+match[2]+cmp.Or(match[3], ":00")+cmp.Or(zone, now.Format("Z0700")))
	return at
}

func atClock(words string, now time.Time) time.Time {
	match := resetClock().FindStringSubmatch(words)
	if match == nil || match[4]+match[5] == "" { // a bare number is no time of day
		return time.Time{}
	}
	month, day, hour, minutes, half, zone := match[1], match[2], match[3], cmp.Or(match[4], ":00"), match[5], match[6]+match[7]
	if named, err := time.LoadLocation(zone); err == nil && zone != "" {
		now = now.In(named)
	}
	date, nextYear, nextDay := now.Format("2006 Jan 2 "), 0, 1
	if month != "" {
		date, nextYear, nextDay = now.Format("2006 ")+month+" "+day+" ", 1, 0
	}
	clock := "15:04"
	if half != "" {
		clock = "3:04PM"
	}
	at, err := time.ParseInLocation("2006 Jan 2 "+clock, date+hour+minutes+strings.ToUpper(half), now.Location())
	// A time that has only just passed is the one that was meant, and not the same time tomorrow.
	if err == nil && now.Sub(at) > time.Hour {
		return at.AddDate(nextYear, 0, nextDay)
	}
	if earlier := at.AddDate(-nextYear, 0, -nextDay); err == nil && now.Sub(earlier) <= time.Hour { // just after midnight
		return earlier
	}
	return at
}
