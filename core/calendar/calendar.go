// Package calendar counts in local days, which a change of the clocks makes longer or shorter.
package calendar

import (
	"math"
	"time"
)

// Midnight is the start of the day that is some days after a time's.
func Midnight(t time.Time, days int) time.Time {
	year, month, day := t.Local().Date()
	return start(year, month, day+days)
}

// FirstOfMonth is the start of the month that is some months after a time's.
func FirstOfMonth(t time.Time, months int) time.Time {
	year, month, _ := t.Local().Date()
	return start(year, month+time.Month(months), 1)
}

// Parse returns the start of a day that is written YYYY-MM-DD.
func Parse(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, text)
	return start(day.Date()), err
}

func start(year int, month time.Month, day int) time.Time {
	at := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	if at.Hour() > 12 { // the clocks skip this midnight, and that gave the evening before
		_, at = at.ZoneBounds()
	}
	return at
}

// DaysBetween counts the midnights from one time to another.
func DaysBetween(from, to time.Time) int {
	const secondsInADay = 24 * 60 * 60
	return int(math.Round(float64(Midnight(to, 0).Unix()-Midnight(from, 0).Unix()) / secondsInADay))
}
