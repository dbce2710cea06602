package harness

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"specdeck/core/stage"
)

// Key is the dotted path of a value in a settings file.
type Key string

// The keys of a harness file that can be edited, beside those of StepKey.
const (
	AutonomyKey     Key = "autonomyLevel"
	ConfirmKey      Key = "checkpoints.requireConfirmationBetweenSteps"
	AttemptsKey     Key = "maxStageAttempts"
	SkipKey         Key = "skipStages"
	GateKey         Key = "reviewGate.mode"
	RunSecondsKey   Key = "timeout.maxRunSeconds"
	StageSecondsKey Key = "timeout.maxStageSeconds"
	CostKey         Key = "budget.maxCostUsd"
	StageCostKey    Key = "budget.maxStageCostUsd"
	TokensKey       Key = "budget.maxTokens"
	StageTokensKey  Key = "budget.maxStageTokens"

	// A change's file replaces each of these two groups whole. The edit Inherit gives one back to the global file.
	TimeoutKey Key = "timeout"
	BudgetKey  Key = "budget"
)

// Values that are not typed, but chosen.
const (
	Inherit    = "inherit"
	SkipNone   = "[]"
	SkipReview = `["review"]`
)

// Option is a key within an entry of stepAgents.
type Option string

// What an entry can hold.
const (
	AgentOption   Option = "agent"
	ModelOption   Option = "model"
	EffortOption  Option = "effort"
	CustomOption  Option = "customAgent"
	CostOption    Option = "budget.maxCostUsd"
	CreditsOption Option = "budget.maxAiCredits"
)

// Options lists what an entry can hold beside its agent.
func Options() []Option {
	return []Option{ModelOption, EffortOption, CustomOption, CostOption, CreditsOption}
}

// StepKey is the key of one stage's option.
func StepKey(name stage.Name, option Option) Key {
	return Key("stepAgents." + string(name) + "." + string(option))
}

const taskAgentsKey = "taskAgents"

// TaskKey is the key of one task's agent.
func TaskKey(id string) Key { return Key(taskAgentsKey + "." + id) }

// Tasks lists the tasks for which there is a key among the values.
func (v Values) Tasks() []string { return v.below(taskAgentsKey) }

func (v Values) below(parent string) (names []string) {
	for _, key := range slices.Sorted(maps.Keys(v)) {
		if name, found := strings.CutPrefix(string(key), parent+"."); found {
			names = append(names, name)
		}
	}
	return names
}

// Text gives an option of the entry as a form shows it.
func (e Entry) Text(option Option) string {
	budget := valueOf(e.Budget)
	return map[Option]string{
		AgentOption: e.Agent, ModelOption: e.Model, EffortOption: e.Effort, CustomOption: e.CustomAgent,
		CostOption: numberText(valueOf(budget.MaxCostUSD)), CreditsOption: numberText(valueOf(budget.MaxAICredits)),
	}[option]
}

// Group returns the group of ceilings that the key belongs to, if any.
func (k Key) Group() Key {
	if group := Key(k.path()[0]); group == TimeoutKey || group == BudgetKey {
		return group
	}
	return ""
}

func (k Key) path() []string { return strings.Split(string(k), ".") }

// Values are settings as a person types them. An empty one is not set.
type Values map[Key]string

// Fault is one thing that is wrong with a file or an edit. Its text starts with its key, where it has one.
type Fault string

// Of reports whether the fault belongs to key.
func (f Fault) Of(key Key) bool { return strings.HasPrefix(string(f), string(key)+" ") }

// Beside words a fault for the field of its key, whose label is not that key.
func (f Fault) Beside(key Key) string { return "This" + strings.TrimPrefix(string(f), string(key)) }

func (f faults) public() []Fault {
	var all []Fault
	for _, text := range f {
		if !slices.Contains(all, Fault(text)) {
			all = append(all, Fault(text))
		}
	}
	return all
}

// Snapshot is a settings file as it was read.
type Snapshot struct {
	Name   string
	Text   string // empty if there is no such file
	Values Values
}

// Version changes with the file.
func (s Snapshot) Version() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s.Text))) }

// field says how the typed text of a key becomes JSON. Its error completes a sentence that starts with the key.
type field struct {
	key    Key
	encode func(typed string) (hujson.Literal, error)
}

func fields() []field {
	return []field{
		{AutonomyKey, asText}, {ConfirmKey, asOneOf("true", "false")}, {AttemptsKey, asWhole}, {SkipKey, asOneOf(SkipNone, SkipReview)},
		{GateKey, asText}, {RunSecondsKey, asWhole}, {StageSecondsKey, asWhole},
		{CostKey, asAmount}, {StageCostKey, asAmount}, {TokensKey, asWhole}, {StageTokensKey, asWhole},
	}
}

func stepField(name stage.Name, option Option) field {
	if option == CostOption || option == CreditsOption {
		return field{StepKey(name, option), asAmount}
	}
	return field{StepKey(name, option), asText}
}

func asText(typed string) (hujson.Literal, error) { return hujson.String(typed), nil }

func asOneOf(a, b string) func(string) (hujson.Literal, error) {
	return func(typed string) (hujson.Literal, error) {
		if typed != a && typed != b {
			return nil, fmt.Errorf("is %q: use %s or %s", typed, a, b)
		}
		return hujson.Literal(typed), nil
	}
}

func asWhole(typed string) (hujson.Literal, error) {
	n, err := strconv.ParseInt(typed, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("is %q: type a whole number, in digits alone", typed)
	}
	return hujson.Int(n), nil
}

func asAmount(typed string) (hujson.Literal, error) {
	n, err := parseAmount(typed)
	return hujson.Literal(strconv.FormatFloat(n, 'f', -1, 64)), err
}

// parseAmount takes no comma, since 1,500 is a different sum in different countries.
func parseAmount(typed string) (float64, error) {
	n, err := strconv.ParseFloat(typed, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, fmt.Errorf("is %q: type a number such as 12.5, with no comma or unit", typed)
	}
	return n, nil
}

func numberText(n float64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}
