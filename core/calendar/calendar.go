// Package calendar counts in local days, which a change of the clocks makes longer or shorter.
package calendar

import (
	"math"
	"time"
)

// Midnight is the start of the day that is some days after a time's.
func Midnight(t time.Time, days int) time.Time {
	year, month, day := t.Local().Date()
	return time.Date(year, month, day+days, 0, 0, 0, 0, time.Local)
}

// DaysBetween counts the midnights from one time to another.
func DaysBetween(from, to time.Time) int {
	const secondsInADay = 24 * 60 * 60
	return int(math.Round(float64(Midnight(to, 0).Unix()-Midnight(from, 0).Unix()) / secondsInADay))
}
