package spending

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"specdeck/core/phrase"
	"specdeck/core/usage"
)

// workbenchUsage is the figures of a call, or of one model's share in it.
type workbenchUsage struct {
	usage.Usage
	Thoughts int64 `json:"thoughtTokens"`
	Money    struct {
		Amount   *float64 `json:"amount"`
		Currency string   `json:"currency"`
	} `json:"cost"`
}

func (w workbenchUsage) amount() float64 { return *cmp.Or(w.Money.Amount, new(0.0)) }

// absurd is true of a figure that no call has, and that would spoil every total for good.
func (w workbenchUsage) absurd() bool {
	const most = 1e12
	t := cmp.Or(w.Tokens, &usage.Tokens{})
	figures := []float64{w.Cost(), w.amount(), float64(w.Thoughts), float64(t.Input), float64(t.Output), float64(t.CacheRead), float64(t.CacheWrite)}
	return slices.Min(figures) < 0 || slices.Max(figures) > most
}

// foreign names a cost that is known only in another currency, for which specdeck has no rate.
func (w workbenchUsage) foreign() string {
	if w.CostUSD != nil || w.amount() == 0 || strings.EqualFold(w.Money.Currency, "USD") {
		return ""
	}
	return phrase.Line(fmt.Sprint(w.amount(), " ", w.Money.Currency), maxField)
}

func (w workbenchUsage) converted(agent string) usage.Usage {
	u := w.Usage
	if w.Thoughts > 0 && !strings.HasPrefix(agent, "codex") { // codex has them in its output already
		u.Tokens = new(cmp.Or(u.Tokens, &usage.Tokens{}).Plus(usage.Tokens{Output: w.Thoughts}))
	}
	if u.CostUSD == nil && strings.EqualFold(w.Money.Currency, "USD") {
		u.CostUSD = w.Money.Amount
	}
	return u
}

// used takes from the models' shares whichever figure the call lacks. It also lists the costs that it leaves out.
func (l workbenchLine) used() (u usage.Usage, foreign []string) {
	var shares []usage.Usage
	for _, model := range slices.Sorted(maps.Keys(l.Usage.ByModel)) {
		share := l.Usage.ByModel[model]
		if shares = append(shares, share.converted(l.Agent)); share.foreign() != "" {
			foreign = append(foreign, share.foreign())
		}
	}
	u, sum := l.Usage.converted(l.Agent), usage.Sum(shares...)
	if u.Tokens == nil && sum.Tokens != nil {
		u.Tokens, u.Partial = sum.Tokens, sum.Partial
	}
	switch {
	case u.CostUSD != nil:
		return u, nil
	case l.Usage.foreign() != "":
		foreign = []string{l.Usage.foreign()}
	case sum.CostUSD != nil:
		u.CostUSD, u.Partial = sum.CostUSD, sum.Partial
	}
	u.Partial = u.Partial || foreign != nil
	return u, foreign
}
