// Package usage counts what agents spend, and keeps "not reported" apart from zero.
package usage

import (
	"fmt"
	"strconv"
)

// Tokens follows one convention for every agent: Input leaves out what was read from or written to a cache.
type Tokens struct {
	Input      int64 `json:"inputTokens"`
	Output     int64 `json:"outputTokens"`
	CacheWrite int64 `json:"cacheCreationInputTokens"`
	CacheRead  int64 `json:"cacheReadInputTokens"`
}

// Plus adds two counts.
func (t Tokens) Plus(u Tokens) Tokens {
	return Tokens{t.Input + u.Input, t.Output + u.Output, t.CacheWrite + u.CacheWrite, t.CacheRead + u.CacheRead}
}

// Counted is the figure that token ceilings go by: uncached input plus output.
func (t Tokens) Counted() int64 { return t.Input + t.Output }

// Usage is what an agent reported. A nil field was not reported.
type Usage struct {
	*Tokens
	CostUSD *float64 `json:"costUsd,omitempty"`
	Priced  bool     `json:"priced,omitempty"`  // some of the cost is tokens times the user's prices
	Partial bool     `json:"partial,omitempty"` // some of the work reported less, so the figures are a floor
	// Unpriced counts the tokens that CostUSD leaves out, where there is one.
	Unpriced int64 `json:"unpricedTokens,omitempty"`
}

// WithoutCost counts the tokens whose cost is not known.
func (u Usage) WithoutCost() int64 {
	if u.CostUSD == nil {
		return u.CountedTokens()
	}
	return u.Unpriced
}

// Reported says whether anything is known.
func (u Usage) Reported() bool { return u.Tokens != nil || u.CostUSD != nil }

// Sum adds usages. Where some report a figure and others do not, the sum is partial.
func Sum(parts ...Usage) Usage {
	var tally Tally
	for _, part := range parts {
		tally.Add(part)
	}
	return tally.Sum()
}

// Tally is Sum for parts that come one at a time.
type Tally struct {
	tokens                      Tokens
	cost                        float64
	unpriced                    int64
	parts, withTokens, withCost int
	priced, partial             bool
}

// Add counts one part.
func (t *Tally) Add(part Usage) {
	t.parts, t.priced, t.partial = t.parts+1, t.priced || part.Priced, t.partial || part.Partial
	t.unpriced += part.WithoutCost()
	if part.Tokens != nil {
		t.tokens, t.withTokens = t.tokens.Plus(*part.Tokens), t.withTokens+1
	}
	if part.CostUSD != nil {
		t.cost, t.withCost = t.cost+*part.CostUSD, t.withCost+1
	}
}

// Sum is that of the parts so far.
func (t *Tally) Sum() Usage {
	total := Usage{Priced: t.priced, Partial: t.partial}
	if t.withTokens > 0 {
		total.Tokens, total.Partial = new(t.tokens), total.Partial || t.withTokens < t.parts
	}
	if t.withCost > 0 {
		total.CostUSD, total.Unpriced, total.Partial = new(t.cost), t.unpriced, total.Partial || t.withCost < t.parts
	}
	return total
}

// String gives the figures as a person reads them.
func (u Usage) String() string {
	var text string
	switch {
	case !u.Reported():
		return "usage not reported"
	case u.CostUSD == nil:
		text = compact(u.Counted()) + " tokens, cost not reported"
	case u.Tokens == nil:
		text = u.dollars()
	default:
		text = u.dollars() + ", " + compact(u.Counted()) + " tokens"
	}
	if u.Partial {
		return "at least " + text
	}
	return text
}

// WithCache is String, with the cache's tokens beside it.
func (u Usage) WithCache() string {
	if u.Tokens == nil || u.CacheRead+u.CacheWrite == 0 {
		return u.String()
	}
	return u.String() + " (plus " + u.CacheText() + " cache tokens)"
}

func (u Usage) dollars() string {
	text := fmt.Sprintf("$%.2f", *u.CostUSD)
	if *u.CostUSD > 0 && *u.CostUSD < 0.01 {
		text = fmt.Sprintf("$%.4f", *u.CostUSD)
	}
	if u.Priced {
		return text + " at your prices"
	}
	return text
}

// Cost is for ranking and charts only, as it gives 0 for what was not reported.
func (u Usage) Cost() float64 {
	if u.CostUSD == nil {
		return 0
	}
	return *u.CostUSD
}

// CountedTokens is to tokens what Cost is to dollars.
func (u Usage) CountedTokens() int64 {
	if u.Tokens == nil {
		return 0
	}
	return u.Counted()
}

const notReported = "not reported"

// CostText is the cost alone, for a table.
func (u Usage) CostText() string {
	if u.CostUSD == nil {
		return notReported
	}
	return u.floor() + u.dollars()
}

// TokenText is the counted tokens alone, for a table.
func (u Usage) TokenText() string {
	if u.Tokens == nil {
		return notReported
	}
	return u.floor() + compact(u.Counted())
}

// WithoutCostText is WithoutCost as a person reads it.
func (u Usage) WithoutCostText() string { return compact(u.WithoutCost()) }

// CacheText is the tokens read from or written to a cache. It is empty where TokenText says that none were reported.
func (u Usage) CacheText() string {
	if u.Tokens == nil {
		return ""
	}
	return compact(u.CacheRead + u.CacheWrite)
}

func (u Usage) floor() string {
	if u.Partial {
		return "≥\u00a0"
	}
	return ""
}

func compact(n int64) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 10_000:
		return fmt.Sprintf("%dk", n/1000)
	default:
		return strconv.FormatInt(n, 10)
	}
}
