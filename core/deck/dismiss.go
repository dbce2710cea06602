package deck

import (
	"slices"

	"specdeck/core/fault"
)

func (s Shortfall) hasRun(id string) bool {
	return slices.ContainsFunc(s.Changes, func(u Unfinished) bool { return u.ByItsRun() && u.Run.ID == id }) ||
		slices.ContainsFunc(s.Reviews, func(r RunInfo) bool { return r.ID == id }) ||
		slices.ContainsFunc(s.Gone, func(g Gone) bool { return g.ID == id })
}

// Dismiss takes a run that did not get through out of the Inbox. Its work, and any entry in the queue, stay.
func (c *Cockpit) Dismiss(ref string) (string, error) {
	desk, err := c.desk("dismiss a run")
	if err != nil {
		return "", err
	}
	r, err := c.Find(ref)
	if err != nil {
		return "", err
	}
	in, err := c.Inbox()
	if err != nil {
		return "", err
	}
	if in.dismissed[r.ID] {
		return "Run " + r.ID + " has been dismissed already.", nil
	}
	if !in.Shortfall.hasRun(r.ID) {
		return "", fault.New(fault.Refused, "the Inbox does not list run %s as one to dismiss: `specdeck inbox` says how to settle what it has", r.ID)
	}
	said := "Run " + r.ID + " of " + r.Change + " is dismissed. Its work and its log are kept."
	if q, _ := c.Queue(); q.Holds(r.Change) {
		said += " The queue will still start " + r.Change + "."
	}
	return said, desk.Dismiss(r)
}
