package run

import (
	"cmp"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/phrase"
	"specdeck/core/stage"
)

// Step is one stage that the run may perform.
type Step struct {
	Stage        stage.Name `json:"stage"`
	Agent        string     `json:"agentId,omitempty"`
	Source       string     `json:"source,omitempty"`
	Command      []string   `json:"command,omitempty"`
	Server       string     `json:"server,omitempty"` // where the built-in agent sends its requests
	Model        string     `json:"model,omitempty"`
	PausesBefore bool       `json:"pausesBefore"`
	Asks         bool       `json:"asks,omitempty"`   // its agent puts edits and commands to a person
	OnlyIf       string     `json:"onlyIf,omitempty"` // set for a stage that only a way back leads to

	agent   agent.Agent
	options agent.Options
}

// CommandLine shows a step's command as one could type it.
func (s Step) CommandLine() string { return phrase.ShellLine(s.Command) }

// Calls says what the built-in agent will call. It is empty for any other.
func (s Step) Calls() string {
	if s.Server == "" {
		return ""
	}
	return "calls " + cmp.Or(s.Model, "the only model (none is named)") + " at " + s.Server
}

// Performer names who carries the step out.
func (s Step) Performer() string { return cmp.Or(s.Agent, specdeck) }

func (s Step) withModel() string {
	if s.Model == "" {
		return s.Performer()
	}
	return s.Performer() + " with " + s.Model
}

// Named is Performer for a preflight. It adds the model where neither the command nor Calls shows it.
func (s Step) Named() string {
	if s.Agent == "" && s.Stage.UsesAgent() {
		return "no agent"
	}
	if s.Server != "" || slices.Contains(s.Command, s.Model) {
		return s.Performer()
	}
	return s.withModel()
}

func (p *Preflight) layOutSteps(earlier Record) {
	if p.Pause == OneStage || p.Entry.Delivers() {
		p.Steps = []Step{{Stage: p.Entry}}
		return
	}
	p.findOwedCheckpoint(earlier)
	previous, backTo := cmp.Or(p.entersAfter, p.Entry), p.Entry
	if p.Entry == gateOf(p.Entry) {
		backTo = mender(p.Entry)
	}
	if p.entersAfter != "" && mender(p.entersAfter).Before(backTo) {
		backTo = mender(p.entersAfter)
	}
	onlyIf := "the work is sent back"
	if backTo == stage.Archive && p.site.Tree != nil && len(p.settings.Steps) > 0 { // which voids its pass, and may conflict
		backTo, onlyIf = stage.Apply, "what it awaits is brought in"
	}
	for _, name := range stage.Chain() {
		switch {
		case name.Before(backTo), name == stage.Archive && p.site.Review != nil, name == stage.Review && p.settings.SkipsReview():
		case name.Before(p.Entry):
			p.Steps = append(p.Steps, Step{Stage: name, OnlyIf: onlyIf})
		default:
			p.Steps = append(p.Steps, Step{Stage: name, PausesBefore: p.Pause.between(previous, name)})
			previous = name
		}
	}
}

// findOwedCheckpoint keeps the queue from entering past a pause. A person who starts a run has answered by doing so.
func (p *Preflight) findOwedCheckpoint(earlier Record) {
	previous := p.Entry
	if p.Entry == stage.Archive {
		previous = stage.Verify
	} else if n := len(earlier); n > 0 && p.reopens == nil && earlier[n-1].Stage.UsesAgent() {
		previous = earlier[n-1].Stage
	}
	switch {
	case !p.Pause.between(previous, p.Entry):
	case p.choice.Queued:
		p.entersAfter = previous
	case p.Entry == stage.Archive:
		p.warn("it enters at the archive and so does not pause before it: starting it is your approval")
	}
}
