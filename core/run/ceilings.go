package run

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"specdeck/core/harness"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const (
	runSecondsKey   = "timeout.maxRunSeconds"
	stageSecondsKey = "timeout.maxStageSeconds"
)

// describeCeilings says of every ceiling that is set whether it can act.
func describeCeilings(s harness.Settings) []store.CeilingNote {
	var notes []store.CeilingNote
	timed := func(key string, seconds *int) {
		if seconds != nil {
			notes = append(notes, store.CeilingNote{Key: key, Value: strconv.Itoa(*seconds), Source: s.Timeout.Source, Acts: true, Effect: "cuts a running stage"})
		}
	}
	spent := func(key string, limit *float64) {
		if limit != nil {
			notes = append(notes, store.CeilingNote{
				Key: "budget." + key, Value: strconv.FormatFloat(*limit, 'f', -1, 64), Source: s.Budget.Source,
				Effect: "cannot act: specdeck records spending, and does not limit it",
			})
		}
	}
	timed(runSecondsKey, s.Timeout.Value.MaxRunSeconds)
	timed(stageSecondsKey, s.Timeout.Value.MaxStageSeconds)
	budget := s.Budget.Value
	spent("maxCostUsd", budget.MaxCostUSD)
	spent("maxTokens", budget.MaxTokens)
	spent("maxStageCostUsd", budget.MaxStageCostUSD)
	spent("maxStageTokens", budget.MaxStageTokens)
	spent("maxContextShare", budget.MaxContextShare)
	for _, unit := range slices.Sorted(maps.Keys(budget.MaxCost)) {
		spent("maxCost."+unit, new(budget.MaxCost[unit]))
	}
	return notes
}

// underCeilings ends ctx when a stage that starts now reaches either time ceiling.
// worked is the time that the run has spent in stages so far.
func underCeilings(ctx context.Context, timeout harness.Setting[harness.Timeout], name stage.Name, worked time.Duration) (context.Context, context.CancelFunc) {
	var cause *halt
	var left time.Duration
	consider := func(key string, seconds *int, used time.Duration) {
		if seconds == nil {
			return
		}
		if rest := time.Duration(*seconds)*time.Second - used; cause == nil || rest < left {
			left, cause = rest, &halt{store.Ending{
				Outcome: store.Cancelled, Ceiling: key,
				Reason: fmt.Sprintf("%s is %d in %s, and %s reached it. The work so far is kept", key, *seconds, timeout.Source, name),
			}}
		}
	}
	consider(stageSecondsKey, timeout.Value.MaxStageSeconds, 0)
	consider(runSecondsKey, timeout.Value.MaxRunSeconds, worked)
	if cause == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, left, cause)
}
