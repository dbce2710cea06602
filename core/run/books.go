package run

import (
	"errors"
	"fmt"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// These keep an attempt's accounts, which reviewers that work side by side share under a.books.

func (a *attempt) conversationOf(who role) conversation {
	a.books.Lock()
	defer a.books.Unlock()
	return a.conversations[who]
}

func (a *attempt) remember(who role, c conversation) {
	a.books.Lock()
	defer a.books.Unlock()
	a.conversations[who] = c
}

func (c *call) enter(prompt string) error {
	c.books.Lock()
	c.calls, c.prompts = append(c.calls, c), c.prompts+1
	number := c.prompts - 1
	c.books.Unlock()
	return errors.Join(c.site.Store.SavePrompt(c.row, number, prompt), c.saveUsage()) // it is a floor again, should the run be killed now
}

// saveUsage holds the books, so that no older figure is saved over a newer one.
func (a *attempt) saveUsage() error {
	a.books.Lock()
	defer a.books.Unlock()
	if used := a.sum(); used.Reported() {
		return a.site.Store.SaveUsage(a.row.ID, used)
	}
	return nil
}

// forgetIfIdle keeps a call that was turned away from making the attempt's usage read as a floor.
func (c *call) forgetIfIdle() {
	c.books.Lock()
	defer c.books.Unlock()
	if !c.worked && !c.used.Reported() {
		c.calls = slices.DeleteFunc(c.calls, func(other *call) bool { return other == c })
	}
}

func (c *call) charge(change func(*usage.Usage)) {
	c.books.Lock()
	defer c.books.Unlock()
	change(&c.used)
}

// usageSince returns what the call's whole conversation has used.
func (c *call) usageSince(earlier conversation) usage.Usage {
	if earlier.id != c.opened {
		return c.used
	}
	return usage.Sum(earlier.used, c.used)
}

func (a *attempt) spending() spending {
	a.books.Lock()
	defer a.books.Unlock()
	return spending{before: a.spentBefore, attempt: a.sum()}
}

func (a *attempt) sum() usage.Usage {
	var tally usage.Tally
	for _, c := range a.calls {
		tally.Add(c.used)
	}
	return tally.Sum()
}

// withClosingFigures words a ceiling's ending again, with what agents reported as they were cut.
func (a *attempt) withClosingFigures(err error) error {
	stopped, _ := errors.AsType[*halt](err)
	spent := a.spending()
	if ceiling, used := reached(a.preflight.spendCeilings, spent); used && stopped != nil && stopped.Ceiling == ceiling.key {
		return ceiling.halt(spent)
	}
	return err
}

// noteOvershoot owns up to a ceiling that was passed by a stage's last calls, which leave nothing to cut.
func (a *attempt) noteOvershoot() {
	spent := a.spending()
	for _, c := range a.preflight.spendCeilings {
		if spent.attempt.Reported() && c.left(spent) < 0 {
			a.warn(a.turn.stage, fmt.Sprintf("a ceiling was passed as %s ended, too late to cut it: %s", a.turn.stage, c.describe(c.counted(spent))))
		}
	}
}

// count cuts the stage at a ceiling. An agent's closing total cuts nothing, as its work is then done,
// unless another reviewer asks for leave to go on.
func (c *call) count(e agent.Event) {
	c.worked = true
	c.charge(func(used *usage.Usage) {
		*used = c.step.pricesFor(c.preflight.prices, e.ByModel).Fill(e.Usage, e.ByModel)
		used.Partial = used.Partial || e.Lacking || used.Unpriced > 0
	})
	if e.Lacking && len(c.preflight.spendCeilings) > 0 && c.ctx.Err() == nil {
		c.warnOfBlindness("got no usage with some of its server's replies, which token and cost ceilings have therefore missed.")
	}
	spent := c.spending()
	running := e.Usage.Partial
	c.countedLive = c.countedLive || running
	if ceiling, used := reached(c.preflight.spendCeilings, spent); used && (running || c.awaitsLeave()) {
		c.cancel(c.reach(ceiling.halt(spent)))
	}
	if err := c.saveUsage(); err != nil {
		c.cancel(err)
	}
}

func (c *call) noteBlindness() {
	ceilings := c.preflight.spendCeilings
	capsCost := slices.ContainsFunc(ceilings, func(c spendCeiling) bool { return c.dollars })
	var said string
	switch info := c.step.agent.Info(); {
	case info.Server != "" && !c.used.Reported() && len(ceilings) > 0:
		said = "gets no usage from its server, so token and cost ceilings cannot act on it. Set a time ceiling, or use a server that reports usage."
	case info.Server == "" && info.ReportsUsage && !c.countedLive && len(ceilings) > 0:
		said = "reports no usage while it runs, so token and cost ceilings have gone blind within its stages. Its output or its usage file may have changed shape."
	case c.used.Unpriced > 0 && capsCost:
		said = "reports no cost for some of its calls, which cost ceilings have therefore missed. Name its model, and list that under prices in your config."
	case (info.ReportsCost || info.NativeBudget) && c.used.CostUSD == nil && capsCost:
		said = "reports no cost, so cost ceilings have gone blind within its stages. Name its model, and list that under prices in your config."
	default:
		return
	}
	c.warnOfBlindness(said)
}

func (c *call) warnOfBlindness(said string) {
	if said = "The agent " + c.step.Agent + " " + said; !c.warn(c.turn.stage, said) {
		return
	}
	if err := c.site.Store.Record(c.person.Key, c.entry(store.CeilingBlind, c.turn.stage, said)); err != nil {
		c.cancel(err)
	}
}
