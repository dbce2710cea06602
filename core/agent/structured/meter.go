package structured

import (
	"maps"

	"specdeck/core/agent"
	"specdeck/core/usage"
)

// Call is what one request to a model used.
type Call struct {
	ID      string // where set, a second report under it is ignored
	Model   string
	Tokens  usage.Tokens
	CostUSD float64 // zero where the agent knows no price
}

// Uncached converts figures whose input includes the cache's share.
func Uncached(t usage.Tokens) usage.Tokens {
	t.Input = max(t.Input-t.CacheRead-t.CacheWrite, 0)
	return t
}

type meter struct {
	replaying     bool // the calls are those of an earlier invocation
	earlier       usage.Tokens
	seen          map[string]bool
	live, closing map[string]usage.Tokens
	cost          float64
	costed        bool                    // some call came with its cost,
	costless      map[string]usage.Tokens // and these did not
	countsAfresh  bool                    // the agent's running cost leaves out earlier invocations
}

// Count adds one call to the running total. A call without tokens is a record of another shape, and does not count.
func (s *Session) Count(c Call) {
	if c.Tokens.Counted() == 0 || c.ID != "" && s.seen[c.ID] {
		return
	}
	if s.seen == nil {
		s.seen, s.live, s.costless = map[string]bool{}, map[string]usage.Tokens{}, map[string]usage.Tokens{}
	}
	s.seen[c.ID] = true
	if s.replaying {
		s.earlier = s.earlier.Plus(c.Tokens)
		return
	}
	s.live[c.Model] = s.live[c.Model].Plus(c.Tokens)
	if s.cost, s.costed = s.cost+c.CostUSD, s.costed || c.CostUSD > 0; c.CostUSD <= 0 {
		s.costless[c.Model] = s.costless[c.Model].Plus(c.Tokens)
	}
	s.report(s.live, true)
}

// Total takes the agent's closing figures by model. They replace the running total if that missed a call.
func (s *Session) Total(byModel map[string]usage.Tokens) { s.closing = byModel }

// TotalOfConversation is Total for figures that include earlier invocations.
// Figures that do not exceed those cannot include them, and are this invocation's alone.
func (s *Session) TotalOfConversation(model string, t usage.Tokens) {
	e := s.earlier
	if charged := s.In.Earlier.Tokens; e.Counted() == 0 && charged != nil {
		e = *charged
	}
	own := usage.Tokens{Input: t.Input - e.Input, Output: t.Output - e.Output, CacheWrite: t.CacheWrite - e.CacheWrite, CacheRead: t.CacheRead - e.CacheRead}
	if own.Counted() <= 0 || min(own.Input, own.Output, own.CacheWrite, own.CacheRead) < 0 {
		own = t
	}
	s.Total(map[string]usage.Tokens{model: own})
}

// CostOfConversation takes a running cost that includes earlier invocations, unless it starts below what they cost.
func (s *Session) CostOfConversation(dollars float64) {
	const rounding = 1e-9
	earlier := s.In.Earlier.Cost()
	if s.countsAfresh = s.countsAfresh || s.In.Earlier.Priced || dollars > 0 && dollars < earlier-rounding; !s.countsAfresh {
		dollars -= earlier
	}
	if dollars > s.cost+rounding {
		s.cost = dollars
		s.report(s.live, true)
	}
}

// TotalCost takes the agent's closing figure for what this invocation cost.
func (s *Session) TotalCost(dollars float64) { s.cost = dollars }

// settle gives the last figures. Those of a call that failed stay a floor, unless the agent closed its books.
func (s *Session) settle(succeeded bool) {
	byModel := s.live
	if sum(s.closing).Counted() > sum(s.live).Counted() {
		byModel = s.closing
	}
	if (succeeded || s.closing != nil) && (sum(byModel).Counted() > 0 || s.cost > 0) {
		s.report(byModel, false)
	}
}

func (s *Session) report(byModel map[string]usage.Tokens, running bool) {
	used := usage.Usage{Partial: running}
	if total := sum(byModel); total.Counted() > 0 {
		used.Tokens = &total
	}
	if s.cost > 0 {
		used.CostUSD = new(s.cost)
	}
	if s.costed {
		byModel, used.Unpriced = s.costless, sum(s.costless).Counted()
	}
	s.Emit(agent.Event{Kind: agent.Used, Usage: used, ByModel: maps.Clone(byModel)})
}

func sum(byModel map[string]usage.Tokens) (total usage.Tokens) {
	for _, t := range byModel {
		total = total.Plus(t)
	}
	return total
}
