package deck

import (
	"fmt"

	"specdeck/core/plan"
	"specdeck/core/spending"
	"specdeck/core/store"
)

// Audit lists audit entries, newest first, after recording any run that has died.
func (d *Deck) Audit(filter store.AuditFilter) ([]store.Entry, error) {
	if _, err := d.LiveRuns(); err != nil {
		return nil, err
	}
	if filter.RunID != "" {
		r, err := d.Find(filter.RunID)
		if err != nil {
			return nil, err
		}
		filter.RunID = r.ID
	}
	filter.Change = plan.AsNamed(filter.Change)
	return d.Store.Audit(filter)
}

// Audit searches the log again only once it has grown.
func (c *Cockpit) Audit(filter store.AuditFilter) ([]store.Entry, error) {
	return settledForPage(c, fmt.Sprintf("audit %#v", filter), func() ([]store.Entry, error) { return c.Deck.Audit(filter) })
}

// ImportAudit adds OpenSpec Workbench's audit log to this one.
func (d *Deck) ImportAudit(path string) (spending.Imported, error) {
	person, err := d.Person()
	if err != nil {
		return spending.Imported{}, err
	}
	return spending.Import(d.Store, person.Key, path)
}

// AuditCheck is the result of verifying the audit log, and whose key signed it last.
type AuditCheck struct {
	store.Verification
	SignerKnown bool `json:"signerKnown"` // the key is yours, or enrolled
}

// VerifyAudit checks the whole audit log.
func (d *Deck) VerifyAudit() (AuditCheck, error) {
	verification, err := d.Store.VerifyAudit()
	if err != nil {
		return AuditCheck{}, err
	}
	roster, err := d.Store.Roster()
	_, enrolled := roster.Person(verification.SignedBy)
	return AuditCheck{verification, enrolled || verification.SignedBy != "" && verification.SignedBy == ownKeyID()}, err
}
