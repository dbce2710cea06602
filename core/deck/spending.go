package deck

import (
	"strconv"

	"specdeck/core/live"
	"specdeck/core/spending"
	"specdeck/core/store"
)

// Spends lists every attempt by an agent in the last days, oldest first. 0 days means all.
func (c *Cockpit) Spends(days int) ([]*store.Spend, error) { return c.ledger.Load(c.Store, days) }

// Spending adds them up.
func (c *Cockpit) Spending(days int) (spending.Report, error) {
	type version struct {
		store.Edition
		running string
	}
	edition, err := c.edition()
	if err != nil {
		return spending.Report{}, err
	}
	running, err := c.Store.RunningUsage()
	if err != nil {
		return spending.Report{}, err
	}
	return live.KeepForPage(c.workspace, live.Files, "spending "+strconv.Itoa(days), version{edition, running}, func() (spending.Report, error) {
		spends, err := c.Spends(days)
		return spending.Summarise(spends), err
	})
}
