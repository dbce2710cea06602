package run

import (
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
	defer c.books.Unlock()
	c.calls, c.prompts = append(c.calls, c), c.prompts+1
	return c.site.Store.SavePrompt(c.row, c.prompts-1, prompt)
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
	var parts []usage.Usage
	for _, c := range a.calls {
		parts = append(parts, c.used)
	}
	return spending{before: a.spentBefore, attempt: usage.Sum(parts...)}
}

// count cuts the stage at a ceiling. An agent's closing total cuts nothing, as its work is then done.
func (c *call) count(e agent.Event) {
	c.worked = true
	c.charge(func(used *usage.Usage) {
		*used = c.step.pricesFor(c.preflight.prices, e.ByModel).Fill(e.Usage, e.ByModel)
		used.Partial = used.Partial || e.Lacking
	})
	if e.Lacking && len(c.preflight.spendCeilings) > 0 {
		c.warnOfBlindness("got no usage with some of its server's replies, which token and cost ceilings have therefore missed.")
	}
	spent := c.spending()
	if running := e.Usage.Partial; running {
		c.countedLive = true
		if ceiling, used := reached(c.preflight.spendCeilings, spent); used {
			c.cancel(ceiling.halt(spent))
		}
	}
	if err := c.site.Store.SaveUsage(c.row.ID, spent.attempt); err != nil {
		c.cancel(err)
	}
}

func (c *call) noteBlindness() {
	ceilings := c.preflight.spendCeilings
	var said string
	switch info := c.step.agent.Info(); {
	case info.Server != "" && !c.used.Reported() && len(ceilings) > 0:
		said = "gets no usage from its server, so token and cost ceilings cannot act on it. Set a time ceiling, or use a server that reports usage."
	case info.Server == "" && info.ReportsUsage && !c.countedLive && len(ceilings) > 0:
		said = "reports no usage while it runs, so token and cost ceilings have gone blind within its stages. Its output or its usage file may have changed shape."
	case info.ReportsCost && c.used.CostUSD == nil && slices.ContainsFunc(ceilings, func(c spendCeiling) bool { return c.dollars }):
		said = "reports no cost, so cost ceilings have gone blind within its stages. Name its model, and list that under prices in your config."
	default:
		return
	}
	c.warnOfBlindness(said)
}

// warnOfBlindness goes on the run's record and stays on its card, for someone who was not watching.
func (c *call) warnOfBlindness(said string) {
	said, known := "The agent "+c.step.Agent+" "+said, false
	c.update(func(p *store.Progress) {
		if known = slices.Contains(p.Warnings, said); !known {
			p.Warnings = append(slices.Clip(p.Warnings), said)
		}
	})
	if known {
		return
	}
	c.note(c.turn.stage, "%s", said)
	if err := c.site.Store.Record(c.person.Key, c.entry(store.CeilingBlind, c.turn.stage, said)); err != nil {
		c.cancel(err)
	}
}
