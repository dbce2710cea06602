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
