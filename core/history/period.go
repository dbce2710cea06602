package history

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"specdeck/core/calendar"
	"specdeck/core/fault"
)

const (
	// AllDays asks for the whole history.
	AllDays = "all"

	mostDays = 3660
)

// Period is a range of local days.
type Period struct {
	From time.Time // a midnight
	Days int
}

// End is the midnight after its last day.
func (p Period) End() time.Time { return calendar.Midnight(p.From, p.Days) }

// Last is its last day.
func (p Period) Last() time.Time { return calendar.Midnight(p.From, p.Days-1) }

// Holds reports whether a time is on one of its days.
func (p Period) Holds(t time.Time) bool { return !t.Before(p.From) && t.Before(p.End()) }

// PeriodOf returns the days from one time to another.
func PeriodOf(first, last time.Time) Period {
	return Period{calendar.Midnight(first, 0), calendar.DaysBetween(first, last) + 1}
}

// Survey is the changes that were under way during a period, oldest first.
type Survey struct {
	Period
	Whole Period    // from the first thing that happened until today
	Quiet time.Time // set where the period ends early, as nothing has happened since this day
	Lives []*Life

	Proposed, Archived, Rejected int    // during the period
	Open                         int    // at its end
	Leads                        []Lead // of those archived during it, shortest first
}

// Median is the middle lead time. There must be one.
func (s Survey) Median() Lead {
	low, high := s.Leads[(len(s.Leads)-1)/2], s.Leads[len(s.Leads)/2]
	return Lead{(low.Duration + high.Duration) / 2, low.DayOnly || high.DayOnly}
}

// Sort puts the oldest change first, and those with no date last.
func Sort(lives []*Life, now time.Time) {
	starts := map[*Life]time.Time{}
	for _, l := range lives {
		first, _ := l.Extent()
		starts[l] = cmp.Or(first, now)
	}
	slices.SortFunc(lives, func(a, b *Life) int { return cmp.Or(starts[a].Compare(starts[b]), cmp.Compare(a.ID, b.ID)) })
}

// Over surveys a number of days, or AllDays, up to a date. Either may be empty.
func Over(lives []*Life, days, until string, now time.Time) (s Survey, err error) {
	first, latest := now, time.Time{}
	for _, l := range lives {
		from, to := l.Extent()
		first, latest = earlier(first, cmp.Or(from, now)), later(latest, to)
	}
	s.Whole = PeriodOf(first, later(now, latest))
	if err := s.choose(days, until, cmp.Or(latest, now), now); err != nil {
		return s, err
	}
	for _, l := range lives {
		s.add(l, now)
	}
	slices.SortFunc(s.Leads, func(a, b Lead) int { return cmp.Compare(a.Duration, b.Duration) })
	return s, nil
}

func (s *Survey) choose(days, until string, latest, now time.Time) (err error) {
	switch age := calendar.DaysBetween(s.Whole.From, latest); {
	case days == AllDays:
		s.Period = s.Whole
		return nil
	case days != "":
		if s.Days, err = strconv.Atoi(days); err != nil || s.Days < 1 || s.Days > mostDays {
			return fault.New(fault.Invalid, "%q is not a range: give a number of days up to %d, or %s", days, mostDays, AllDays)
		}
	case age < 7:
		s.Days = 7
	case age < 30:
		s.Days = 30
	default:
		s.Days = 90
	}
	last := calendar.Midnight(now, 0)
	switch {
	case until != "":
		if last, err = calendar.Parse(until); err != nil {
			return fault.New(fault.Invalid, "%q is not a date: write it as YYYY-MM-DD", until)
		}
	case calendar.DaysBetween(latest, now) >= (s.Days+1)/2, days == "" && calendar.DaysBetween(s.Whole.From, now) >= s.Days && calendar.DaysBetween(s.Whole.From, latest) < s.Days:
		last, s.Quiet = calendar.Midnight(latest, 0), latest
	}
	s.From = calendar.Midnight(last, 1-s.Days)
	return nil
}

func (s *Survey) add(l *Life, now time.Time) {
	first, last := l.Extent()
	if l.Folder.Archived() {
		last = later(first, cmp.Or(l.Closed.At, last)) // a later edit in the archive does not bring it back
	} else {
		last = later(last, now)
	}
	if !first.IsZero() && (!first.Before(s.End()) || last.Before(s.From)) {
		return
	}
	s.Lives = append(s.Lives, l)
	if s.Holds(l.Proposed.At) || l.Squashed() && !l.Proposed.Known() {
		s.Proposed++
	}
	switch {
	case !l.Folder.Archived() || !l.Closed.At.Before(s.End()):
		s.Open++
	case !l.Closed.Known():
	case l.Rejected:
		s.Rejected++
	default:
		s.Archived++
		if lead, known := l.Lead(now); known {
			s.Leads = append(s.Leads, lead)
		}
	}
}
