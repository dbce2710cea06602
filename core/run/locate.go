package run

import (
	"cmp"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/store"
)

// locate finds where the change is to be read from, and reads it.
func (s Site) locate(p *Preflight) (_ Site, change *openspec.Change, err error) {
	name, scope := p.choice.Change, p.choice.Review
	if p.choice.draft {
		return s, standIn(name, ""), nil
	}
	s.Grove().FinishRemoval(name)
	if s, err = s.Of(name); err != nil {
		return s, nil, err
	}
	if scope != nil {
		if earlier, err := s.Store.Review(name); err != nil || earlier != nil {
			return s, nil, cmp.Or(err, fault.New(fault.Declined, "%s has been started already: open the form afresh for another review", name))
		}
		t, err := s.Grove().PlanReview(name, *scope)
		if err != nil {
			return s, nil, err
		}
		if s, err = s.In(t); err != nil {
			return s, nil, err
		}
		s.Review = scope
	}
	if s.Tree != nil {
		if err := s.recoverFiling(); err != nil {
			return s, nil, err
		}
	}
	change, err = s.Change(name)
	return s, change, err
}

func (s Site) recoverFiling() error {
	if !s.Root.Interrupted() {
		return nil
	}
	person, err := s.Person()
	if err == nil {
		_, err = s.Clerk(person, store.Entry{Actor: specdeck}).Recover()
	}
	return err
}
