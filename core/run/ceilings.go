package run

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"specdeck/core/harness"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const (
	cutsAStage      = "cuts a running stage"
	runSecondsKey   = "timeout.maxRunSeconds"
	stageSecondsKey = "timeout.maxStageSeconds"
)

// describeTimeCeilings lists the time ceilings that are set. They act with any agent.
func describeTimeCeilings(timeout harness.Setting[harness.Timeout]) []store.CeilingNote {
	var notes []store.CeilingNote
	add := func(key string, seconds *int) {
		if seconds != nil {
			notes = append(notes, store.CeilingNote{Key: key, Value: strconv.Itoa(*seconds), Source: timeout.Source, Acts: true, Effect: cutsAStage})
		}
	}
	add(runSecondsKey, timeout.Value.MaxRunSeconds)
	add(stageSecondsKey, timeout.Value.MaxStageSeconds)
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
