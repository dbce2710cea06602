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
	seen          map[string]bool
	live, closing map[string]usage.Tokens
	cost          float64
}

// Count adds one call to the running total. A call without tokens is a record of another shape, and does not count.
func (s *Session) Count(c Call) {
	if c.Tokens.Counted() == 0 || c.ID != "" && s.seen[c.ID] {
		return
	}
	if s.live == nil {
		s.seen, s.live = map[string]bool{}, map[string]usage.Tokens{}
	}
	s.seen[c.ID], s.live[c.Model] = true, s.live[c.Model].Plus(c.Tokens)
	s.cost += c.CostUSD
	s.report(s.live, true)
}

// Total takes the agent's closing figures by model. They replace the running total if that missed a call.
func (s *Session) Total(byModel map[string]usage.Tokens) { s.closing = byModel }

func (s *Session) settle() {
	if sum(s.closing).Counted() > sum(s.live).Counted() {
		s.report(s.closing, false)
	} else if s.live != nil {
		s.report(s.live, false)
	}
}

func (s *Session) report(byModel map[string]usage.Tokens, running bool) {
	used := usage.Usage{Tokens: new(sum(byModel)), Partial: running}
	if s.cost > 0 {
		used.CostUSD = new(s.cost)
	}
	s.Emit(agent.Event{Kind: agent.Used, Usage: used, ByModel: maps.Clone(byModel)})
}

func sum(byModel map[string]usage.Tokens) (total usage.Tokens) {
	for _, t := range byModel {
		total = total.Plus(t)
	}
	return total
}
