package usage

import "testing"

func TestWhatIsNotReportedNeverReadsAsZero(t *testing.T) {
	both := Usage{Tokens: &Tokens{Input: 9000, Output: 500, CacheRead: 1e6}, CostUSD: new(1.25)}
	for want, parts := range map[string][]Usage{
		"usage not reported":           {{}, {}},
		"$2.50, 19k tokens":            {both, both},
		"at least $1.25, 9500 tokens":  {both, {}},
		"12 tokens, cost not reported": {{Tokens: &Tokens{Output: 12}}},
		"$0.0012":                      {{CostUSD: new(0.0012)}},
	} {
		if got := Sum(parts...).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
