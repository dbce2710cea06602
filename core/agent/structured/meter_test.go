package structured

import (
	"testing"

	"specdeck/core/agent"
	"specdeck/core/usage"
)

func TestAResumedConversationIsChargedOnlyWhatIsNew(t *testing.T) {
	earlier := usage.Usage{Tokens: &usage.Tokens{Input: 100, Output: 20}, CostUSD: new(5.0)}
	for name, c := range map[string]struct {
		costs  []float64
		tokens usage.Tokens
		want   string
	}{
		"its figures run on":       {[]float64{5, 7, 9}, usage.Tokens{Input: 300, Output: 50}, "$4.00, 230 tokens"},
		"its figures start afresh": {[]float64{1, 6}, usage.Tokens{Input: 90, Output: 50}, "$6.00, 140 tokens"},
	} {
		var last usage.Usage
		s := &Session{In: agent.Invocation{Resume: "one", Earlier: earlier}, Emit: func(e agent.Event) { last = e.Usage }}
		for _, cost := range c.costs {
			s.CostOfConversation(cost)
		}
		s.TotalOfConversation("", c.tokens)
		if s.settle(true); last.String() != c.want {
			t.Errorf("%s: charged %s, want %s", name, last, c.want)
		}
	}
}

func TestACallWithoutACostIsNotFreeBesideOneThatHasIt(t *testing.T) {
	var last agent.Event
	s := &Session{Emit: func(e agent.Event) { last = e }}
	s.Count(Call{Model: "small", Tokens: usage.Tokens{Input: 1000}, CostUSD: 0.01})
	s.Count(Call{Model: "big", Tokens: usage.Tokens{Input: 500_000}})
	s.settle(true)
	priced := usage.Prices{"big": {Input: new(3.0), Output: new(15.0)}}.Fill(last.Usage, last.ByModel)
	unpriced := usage.Prices{}.Fill(last.Usage, last.ByModel)
	if priced.String() != "$1.51 at your prices, 501k tokens" || priced.Unpriced != 0 || unpriced.Unpriced != 500_000 {
		t.Errorf("got %+v with a price, and %+v without", priced, unpriced)
	}
}
