package spending

import (
	"slices"
	"sync"
	"time"

	"specdeck/core/calendar"
	"specdeck/core/store"
)

// Ledger reads each attempt that has ended, and each imported one, only once. Its zero value has read nothing.
type Ledger struct {
	mu         sync.Mutex
	ended      []*store.Spend // up to the first attempt that still runs
	last       int64          // the ID at which those end
	imported   []*store.Spend
	importedTo int64 // the audit entry at which those end
}

// Load returns every attempt by an agent in the last days, today included, oldest first. 0 days means all.
func (l *Ledger) Load(state *store.Store, days int) ([]*store.Spend, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	recent, err := state.Spends(l.last)
	if err != nil {
		return nil, err
	}
	ended := 0
	for ; ended < len(recent) && !recent[ended].Running; ended++ {
		l.last = recent[ended].ID
	}
	l.ended = append(l.ended, recent[:ended]...)
	recent = slices.DeleteFunc(recent[ended:], func(s *store.Spend) bool { return s.Agent == "" })
	if err := l.readImported(state); err != nil {
		return nil, err
	}
	spends := slices.Concat(l.ended, recent, l.imported)
	if days > 0 {
		since := calendar.Midnight(time.Now(), 1-days)
		spends = slices.DeleteFunc(spends, func(s *store.Spend) bool { return s.At.Before(since) })
	}
	slices.SortStableFunc(spends, func(a, b *store.Spend) int { return a.At.Compare(b.At) })
	return spends, nil
}

func (l *Ledger) readImported(state *store.Store) error {
	newest, err := state.Audit(store.AuditFilter{Action: store.WorkbenchEntry, Page: store.Page{Limit: 1}})
	if len(newest) == 0 || newest[0].Seq == l.importedTo {
		return err
	}
	if l.imported, err = importedSpends(state); err == nil {
		l.importedTo = newest[0].Seq
	}
	return err
}
