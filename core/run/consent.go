package run

import (
	"slices"

	"specdeck/core/openspec"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// takeOffer says what a start with AcceptFindings accepts: the hold that stands, and nothing that is found later.
func (p *Preflight) takeOffer(hitch *store.Hitch) {
	if hitch == nil || hitch.Offer == "" {
		p.warn("nothing that could be accepted holds it yet: a landing first shows what it finds")
		return
	}
	p.accepts = hitch.Offer
	for _, loss := range hitch.Offered {
		p.warn("you accept this: " + loss)
	}
}

// consent answers for the person who started a run.
type consent struct{ *Run }

func (c consent) Unaccepted(findings openspec.Findings) (openspec.Findings, error) {
	earlier, err := c.site.Store.Audit(store.AuditFilter{Change: c.record.Change, Action: store.FindingsAccepted})
	return slices.DeleteFunc(findings, func(f openspec.Finding) bool {
		return slices.ContainsFunc(earlier, func(e store.Entry) bool { return e.Facts == store.FactsOf(f) })
	}), err
}

func (c consent) Accept(offer string, findings openspec.Findings) (bool, error) {
	if offer != c.preflight.accepts {
		return false, nil
	}
	var entries []store.Entry
	for _, f := range findings {
		entry := c.entry(store.FindingsAccepted, stage.Land, f.String())
		entry.Actor, entry.KeyID, entry.Facts = c.person.Name, c.person.Key.ID(), store.FactsOf(f)
		entries = append(entries, entry)
	}
	return true, c.site.Store.Record(c.person.Key, entries...)
}
