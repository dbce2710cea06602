package run

import (
	"cmp"
	"strconv"

	"specdeck/core/harness"
	"specdeck/core/store"
)

const (
	cutsAStage      = "cuts a running stage"
	runSecondsKey   = "timeout.maxRunSeconds"
	stageSecondsKey = "timeout.maxStageSeconds"
)

// reach records that a ceiling ends the run, which a kill while its agent is ended would lose.
func (r *Run) reach(ceiling *halt) *halt {
	r.update(func(p *store.Progress) { p.Reached = cmp.Or(p.Reached, ceiling.Reason) })
	_ = r.save() // its ending is saved next, and meets any error again
	return ceiling
}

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
