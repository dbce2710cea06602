package history

import (
	"encoding/json"
	"slices"
	"sort"
	"time"

	"specdeck/core/openspec"
	"specdeck/core/store"
)

// claim is a time during which a name meant one change. Runs and audit entries know a change only by its name.
type claim struct {
	name         string
	after, until time.Time // zero where there is no such bound
}

// Names lists what the change has been called.
func (l *Life) Names() (names []string) {
	for _, c := range l.claims {
		names = append(names, c.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Owns reports whether what was recorded under a name at some time was about this change.
func (l *Life) Owns(name string, at time.Time) bool {
	return slices.ContainsFunc(l.claims, func(c claim) bool {
		return c.name == name && at.After(c.after) && (c.until.IsZero() || !at.After(c.until))
	})
}

// Attribute shares out names and spending among changes. filings are the audit entries of archives, rejections and landings.
func Attribute(lives []*Life, filings []store.Entry, spends []*store.Spend) {
	freed := freedAt(filings)
	ends, open := map[string][]time.Time{}, map[string]bool{}
	for _, l := range lives {
		for _, c := range l.formerNames() {
			ends[c.name] = append(ends[c.name], c.until)
		}
		if end := l.end(freed); end.IsZero() {
			open[l.Name] = true
		} else {
			ends[l.Name] = append(ends[l.Name], end)
		}
	}
	for _, times := range ends {
		slices.SortFunc(times, time.Time.Compare)
	}
	owners := map[string][]*Life{}
	for _, l := range lives {
		l.claims = append(l.formerNames(), claim{name: l.Name, until: l.end(freed)})
		for i, c := range l.claims {
			times := ends[c.name]
			before := sort.Search(len(times), func(j int) bool { return !c.until.IsZero() && !times[j].Before(c.until) })
			if before > 0 {
				l.claims[i].after = times[before-1]
			}
			if before >= len(times)-1 && !open[c.name] && c.name == l.Name { // the last of its name keeps what comes later
				l.claims[i].until = time.Time{}
			}
		}
		for _, name := range l.Names() {
			owners[name] = append(owners[name], l)
		}
	}
	for _, spend := range spends {
		if i := slices.IndexFunc(owners[spend.Change], func(l *Life) bool { return l.Owns(spend.Change, spend.At) }); i >= 0 {
			owners[spend.Change][i].Spends = append(owners[spend.Change][i].Spends, spend)
		}
	}
}

func (l *Life) formerNames() (claims []claim) {
	for _, r := range l.Revisions {
		if r.From == "" || r.From.Archived() || r.From.undated() == r.Folder.undated() {
			continue
		}
		until := time.Now()
		if r.Committed() {
			until = r.At.Add(time.Second)
		}
		claims = append(claims, claim{name: r.From.Base(), until: until})
	}
	return claims
}

// end is when the change gave up its name. It is zero while it is active or on its branch.
func (l *Life) end(freed map[[2]string]time.Time) time.Time {
	if !l.Folder.Archived() || l.Branch != "" {
		return time.Time{}
	}
	if at, audited := freed[[2]string{l.Name, openspec.Filed(l.Folder.Base()).Date}]; audited {
		return at
	}
	if l.Closed.DayOnly {
		return l.Closed.At.Add(day / 2)
	}
	return l.Closed.At.Add(time.Second)
}

// freedAt finds, by name and by the day of the filing, when a name became free: on a branch, not until it landed.
func freedAt(filings []store.Entry) map[[2]string]time.Time {
	freed, onBranch := map[[2]string]time.Time{}, map[string][2]string{}
	for _, e := range slices.SortedFunc(slices.Values(filings), func(a, b store.Entry) int { return a.At.Compare(b.At) }) {
		key := [2]string{e.Change, e.At.Local().Format(time.DateOnly)}
		var filing store.Filing
		switch _ = json.Unmarshal([]byte(e.Facts), &filing); {
		case e.Action == store.ChangeLanded:
			key = onBranch[e.Change]
			delete(onBranch, e.Change)
		case filing.Branch != "":
			onBranch[e.Change] = key
		}
		freed[key] = e.At
	}
	return freed
}
