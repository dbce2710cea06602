package run

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// spendCeiling is one limit on tokens or dollars.
type spendCeiling struct {
	key, source string
	limit       float64
	dollars     bool
	perChange   bool // it counts every run of the change, and not one attempt at a stage
}

func spendCeilings(budget harness.Setting[harness.Budget]) []spendCeiling {
	var ceilings []spendCeiling
	add := func(key string, limit *float64, dollars, perChange bool) {
		if limit != nil {
			ceilings = append(ceilings, spendCeiling{"budget." + key, budget.Source, *limit, dollars, perChange})
		}
	}
	b := budget.Value
	add("maxCostUsd", b.MaxCostUSD, true, true)
	add("maxTokens", b.MaxTokens, false, true)
	add("maxStageCostUsd", b.MaxStageCostUSD, true, false)
	add("maxStageTokens", b.MaxStageTokens, false, false)
	return ceilings
}

// spending is what a change used before an attempt, and what that attempt has used.
type spending struct{ before, attempt usage.Usage }

func (c spendCeiling) counted(s spending) usage.Usage {
	if c.perChange {
		return usage.Sum(s.before, s.attempt)
	}
	return s.attempt
}

func (c spendCeiling) left(s spending) float64 {
	switch used := c.counted(s); {
	case c.dollars && used.CostUSD != nil:
		return math.Round((c.limit-*used.CostUSD)*1e9) / 1e9 // eight times 0.1 falls short of 0.8
	case !c.dollars && used.Tokens != nil:
		return c.limit - float64(used.Counted())
	}
	return c.limit
}

func (c spendCeiling) describe(used usage.Usage) string {
	spender := "this attempt"
	if c.perChange {
		spender = "this change"
	}
	return fmt.Sprintf("%s is %s in %s, and %s has used %s", c.key, formatLimit(c.limit), c.source, spender, used)
}

func (c spendCeiling) halt(s spending) *halt {
	return &halt{store.Ending{Outcome: store.Cancelled, Ceiling: c.key, Reason: c.describe(c.counted(s)) + ". The work so far is kept"}}
}

// shareUsed is halt for one of several reviewers, among whom what was left is divided.
func (c spendCeiling) shareUsed(among int) *halt {
	reason := fmt.Sprintf("%s is %s in %s, and one of %d reviewers has used its share of what was left. The work so far is kept", c.key, formatLimit(c.limit), c.source, among)
	return &halt{store.Ending{Outcome: store.Cancelled, Ceiling: c.key, Reason: reason}}
}

// reached returns the first ceiling that has nothing left.
func reached(ceilings []spendCeiling, s spending) (spendCeiling, bool) {
	if i := slices.IndexFunc(ceilings, func(c spendCeiling) bool { return c.left(s) <= 0 }); i >= 0 {
		return ceilings[i], true
	}
	return spendCeiling{}, false
}

// nativeCap returns the cost ceiling with the least left, for an agent that can be told to keep to it.
func (step Step) nativeCap(ceilings []spendCeiling, s spending) (tightest spendCeiling, found bool) {
	if !step.agent.Info().NativeBudget {
		return tightest, false
	}
	if own := step.options.MaxCostUSD; own > 0 {
		ceilings = append(slices.Clip(ceilings), spendCeiling{key: "stepAgents." + string(step.Stage) + ".budget.maxCostUsd", source: step.Source, limit: own, dollars: true})
	}
	for _, c := range ceilings {
		if c.dollars && (!found || c.left(s) < tightest.left(s)) {
			tightest, found = c, true
		}
	}
	return tightest, found
}

// checkBudget says of each spending ceiling where it can act, and refuses a start with one that is used up.
func (p *Preflight) checkBudget() {
	if !slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Stage.UsesAgent() }) {
		return
	}
	budget := p.settings.Budget
	for _, c := range p.spendCeilings {
		p.Ceilings = append(p.Ceilings, p.ceilingNote(c))
	}
	unmeasured := func(key string, limit float64) {
		p.Ceilings = append(p.Ceilings, store.CeilingNote{Key: "budget." + key, Value: formatLimit(limit), Source: budget.Source, Effect: "cannot act: specdeck does not measure it"})
	}
	if share := budget.Value.MaxContextShare; share != nil {
		unmeasured("maxContextShare", *share)
	}
	for _, unit := range slices.Sorted(maps.Keys(budget.Value.MaxCost)) {
		unmeasured("maxCost."+unit, budget.Value.MaxCost[unit])
	}
	if refusal := usedUp(p.spendCeilings, p.Spent, p.Entry); refusal != "" {
		p.refuseAs(refusal)
	}
}

// UsedUp says which ceiling has nothing left for a change's next stage, or is empty.
func (st Standing) UsedUp(settings harness.Settings) string {
	return usedUp(spendCeilings(settings.Budget), store.TotalUsage(st.Attempts), st.Next)
}

func usedUp(ceilings []spendCeiling, spent usage.Usage, next stage.Name) string {
	if c, used := reached(ceilings, spending{before: spent}); used && next.UsesAgent() {
		return "its budget is used up: " + c.describe(spent) + ". Raise that value to go on"
	}
	return ""
}

// warnOfUnpriced speaks of earlier work that a ceiling on the change's cost takes for free.
func (p *Preflight) warnOfUnpriced(earlier []store.Attempt) {
	if used := store.TotalUsage(earlier); used.WithoutCost() > 0 && slices.ContainsFunc(p.Ceilings, capsTheChangesCost) {
		p.warn("earlier runs used " + used.WithoutCostText() + " tokens whose cost is not known, and budget.maxCostUsd counts those as $0")
	}
}

func capsTheChangesCost(c store.CeilingNote) bool {
	return c.Key == "budget.maxCostUsd" && (c.Acts || len(c.OnlyIn) > 0)
}

// CostIsLost reports whether a run was cut under a ceiling on the change's cost, with tokens whose cost its agent had yet to give.
func CostIsLost(r store.Run, attempts []store.Attempt) bool {
	i := slices.IndexFunc(r.Progress.Ceilings, capsTheChangesCost)
	return i >= 0 && slices.ContainsFunc(attempts, func(a store.Attempt) bool {
		c := r.Progress.Ceilings[i]
		return a.Result == store.Cut && a.Usage.WithoutCost() > 0 && (c.Acts || slices.Contains(c.OnlyIn, a.Stage))
	})
}

// SpentCeiling is a ceiling on a whole change that has nothing left.
type SpentCeiling struct {
	Key         harness.Key
	Limit, Used float64
	Dollars     bool
}

// UsedUp lists the ceilings that must be raised before the run can start.
func (p *Preflight) UsedUp() []SpentCeiling {
	var spent []SpentCeiling
	for _, c := range p.spendCeilings {
		if left := c.left(spending{before: p.Spent}); left <= 0 && p.Entry.UsesAgent() {
			spent = append(spent, SpentCeiling{Key: harness.Key(c.key), Limit: c.limit, Used: c.limit - left, Dollars: c.dollars})
		}
	}
	return spent
}

func (p *Preflight) ceilingNote(c spendCeiling) store.CeilingNote {
	var blind, causes, provisos []string
	var seeing []stage.Name
	note := store.CeilingNote{Key: c.key, Value: formatLimit(c.limit), Source: c.source, Acts: true, Effect: cutsAStage}
	for _, step := range p.Steps {
		if step.agent == nil {
			continue
		}
		acts, words := step.heeds(c, p.prices)
		if acts {
			seeing = append(seeing, step.Stage)
		}
		switch {
		case !acts:
			if blind = append(blind, string(step.Stage)); !slices.Contains(causes, words) {
				causes = append(causes, words)
			}
		case words != "" && !slices.Contains(provisos, words):
			provisos = append(provisos, words)
		}
	}
	if blind != nil {
		note.Acts, note.OnlyIn, note.Effect = false, seeing, fmt.Sprintf("cannot act in %s: %s", phrase.List(blind, "or"), strings.Join(causes, "; "))
	} else if provisos != nil {
		note.Effect = strings.Join(provisos, "; ")
	}
	return note
}

// heeds says whether a ceiling can act on a step: with the reason if not, and with any proviso if so.
func (step Step) heeds(c spendCeiling, prices usage.Prices) (bool, string) {
	_, priced := prices[step.Model]
	switch info := step.agent.Info(); {
	case info.MayReport && c.dollars:
		return true, cutsAStage + ", if " + step.Agent + " reports its cost"
	case info.MayReport && c.perChange:
		return true, "acts only between attempts with " + step.Agent + ", if that reports its tokens"
	case info.MayReport:
		return false, step.Agent + " reports tokens only as its turn ends"
	case !info.ReportsUsage:
		return false, "no usage is reported by " + step.Agent
	case !c.dollars || info.NativeBudget || priced:
		return true, ""
	case info.ReportsCost:
		return true, cutsAStage + ", if " + step.Agent + " knows its model's price"
	}
	if step.Model != "" {
		return false, step.Agent + " reports no cost, so " + step.Model + " must be listed by that name under prices in your config"
	}
	return false, step.Agent + " reports no cost, so it needs a model that is listed under prices in your config"
}

// pricesFor gives a model without a price that of the step's own, which an agent may report under another name.
func (step Step) pricesFor(prices usage.Prices, byModel map[string]usage.Tokens) usage.Prices {
	own, priced := prices[step.Model]
	if !priced {
		return prices
	}
	all := usage.Prices{}
	for model := range byModel {
		all[model] = own
	}
	maps.Copy(all, prices)
	return all
}

// warnOfKeys names each provider key that an agent would inherit, and never its value.
func (p *Preflight) warnOfKeys(configPath string) {
	for _, step := range p.Steps {
		if step.agent == nil {
			continue
		}
		for _, name := range step.agent.Info().KeyVariables {
			warning := fmt.Sprintf("the agent %s inherits %s, and may bill that key in place of a subscription: to withhold it, list it under withholdEnv in %s", step.Agent, name, configPath)
			if os.Getenv(name) != "" && !slices.Contains(p.Withheld, name) && !slices.Contains(p.Warnings, warning) {
				p.Warnings = append(p.Warnings, warning)
			}
		}
	}
}

// toMicrodollars rounds no cap down to 0, which means none.
func toMicrodollars(dollars float64) float64 {
	if dollars <= 0 {
		return 0
	}
	return max(math.Round(dollars*1e6), 1) / 1e6
}

func formatLimit(limit float64) string { return strconv.FormatFloat(limit, 'f', -1, 64) }
