package run

import (
	"errors"
	"net/url"
	"slices"

	"specdeck/core/store"
)

// Deliberately performs a save of the settings. The queue stops asking for the ceilings and checks that it takes away.
func (s Site) Deliberately(save func() error) error {
	q, err := s.Store.Queue()
	if err != nil {
		return err
	}
	entries := slices.DeleteFunc(q.Entries, func(e store.QueueEntry) bool { return e.State.Ended() })
	var before []Safeguards
	for _, e := range entries {
		before = append(before, s.safeguardsFor(e.Change))
	}
	if err := save(); err != nil {
		return err
	}
	for i, e := range entries {
		if gone, _ := before[i].Against(s.safeguardsFor(e.Change)); len(gone) > 0 {
			err = errors.Join(err, s.Store.SaveSafeguards(e, string(Safeguards(e.Safeguards).without(gone))))
		}
	}
	return err
}

// safeguardsFor gives none where the settings cannot be read, which keeps the change from starting anyway.
func (s Site) safeguardsFor(name string) Safeguards {
	s, change, err := s.Read(name)
	if err != nil {
		return ""
	}
	settings, _ := s.Settings(change)
	return safeguardsOf(settings, url.Values{})
}
