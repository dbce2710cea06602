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
