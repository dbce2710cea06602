package run

import (
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Outlook is what a preflight would say of some settings, whichever stages have work left.
type Outlook struct {
	Pause    harness.Setting[Pause]
	Ceilings map[harness.Key]store.CeilingNote // what each would do, whether it is set or not
	Refusals []string
}

// Outlook assigns every stage as a start with these settings, and no choice of a person's, would.
func (s Site) Outlook(settings harness.Settings) Outlook {
	p := &Preflight{settings: settings}
	for _, name := range stage.WithAgents() {
		if name != stage.Review || !settings.SkipsReview() {
			p.Steps = append(p.Steps, Step{Stage: name})
		}
	}
	s.assignAgents(p, Choice{})
	var unassigned []stage.Name
	for _, step := range p.Steps {
		if step.agent == nil {
			unassigned = append(unassigned, step.Stage)
		}
	}

	seconds, amount := new(1), new(1.0) // what a ceiling can do does not depend on its value
	notes := describeTimeCeilings(harness.Setting[harness.Timeout]{Value: harness.Timeout{MaxRunSeconds: seconds, MaxStageSeconds: seconds}})
	every := harness.Budget{MaxCostUSD: amount, MaxTokens: amount, MaxStageCostUSD: amount, MaxStageTokens: amount}
	for _, c := range spendCeilings(harness.Setting[harness.Budget]{Value: every}) {
		note := p.ceilingNote(c)
		if note.Acts && unassigned != nil {
			note.Acts, note.Effect = false, "cannot act until there is an agent for "+phrase.List(unassigned, "and")
		}
		notes = append(notes, note)
	}
	o := Outlook{Pause: configuredPause(settings), Ceilings: map[harness.Key]store.CeilingNote{}, Refusals: p.Refusals}
	for _, note := range notes {
		o.Ceilings[harness.Key(note.Key)] = store.CeilingNote{Key: note.Key, Acts: note.Acts, Effect: note.Effect}
	}
	return o
}
