package usage

import (
	"cmp"
	"math"
	"slices"
)

// Price is a model's price in US dollars for a million tokens of each kind. Only those of the cache may be left out.
type Price struct {
	Input      *float64 `yaml:"input"`
	Output     *float64 `yaml:"output"`
	CacheWrite *float64 `yaml:"cacheWrite"`
	CacheRead  *float64 `yaml:"cacheRead"`
}

// Valid reports whether it has an input and an output, and only finite rates of 0 or more.
func (p Price) Valid() bool {
	rates := []*float64{p.Input, p.Output, cmp.Or(p.CacheWrite, p.Input), cmp.Or(p.CacheRead, p.Input)}
	return !slices.ContainsFunc(rates, func(r *float64) bool { return r == nil || *r < 0 || math.IsNaN(*r) || math.IsInf(*r, 0) })
}

// of takes cached tokens that have no price of their own for input, as a ceiling must not take them for free.
func (p Price) of(t Tokens) float64 {
	input, output, write, read := *p.Input, *p.Output, *cmp.Or(p.CacheWrite, p.Input), *cmp.Or(p.CacheRead, p.Input)
	return (float64(t.Input)*input + float64(t.Output)*output + float64(t.CacheWrite)*write + float64(t.CacheRead)*read) / 1e6
}

// Prices are the user's own, by the name that an agent gives its model. specdeck ships none, as they go stale.
type Prices map[string]Price

// Fill adds the cost of the tokens for which the agent reported none, if every model among those has a price.
func (p Prices) Fill(u Usage, byModel map[string]Tokens) Usage {
	if u.CostUSD != nil && u.Unpriced == 0 || len(byModel) == 0 {
		return u
	}
	var cost float64
	for model, t := range byModel {
		price, known := p[model]
		if !known {
			return u
		}
		cost += price.of(t)
	}
	u.CostUSD, u.Priced, u.Unpriced = new(u.Cost()+cost), true, 0
	return u
}
