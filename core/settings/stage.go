package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"specdeck/core/agent"
	"specdeck/core/agent/registry"
	"specdeck/core/harness"
	"specdeck/core/stage"
)

// Stage is the agent of one stage as the form has it, and what can be set for that agent.
type Stage struct {
	Name      stage.Name
	Fallback  harness.Setting[string] // the agent if this file names none. It is empty if a start would have to choose
	Agent     agent.Info              // only its ID is set if Missing is
	Missing   error                   // why it is no agent here
	Inherited harness.Entry           // the options that count where this file sets none
	Custom    []CustomAgent
}

// Key is the key of one of the stage's options.
func (s Stage) Key(option harness.Option) harness.Key { return harness.StepKey(s.Name, option) }

// Offers reports whether the stage's agent takes an option at all.
func (s Stage) Offers(option harness.Option) bool {
	sample := "any"
	if option == harness.EffortOption && len(s.Agent.Efforts) > 0 {
		sample = s.Agent.Efforts[0]
	}
	return s.accepts(option, sample) == nil
}

func (s Stage) accepts(option harness.Option, value string) error {
	var options agent.Options
	switch option {
	case harness.AgentOption: // which is no option of an agent's
	case harness.ModelOption:
		options.Model = value
	case harness.EffortOption:
		options.Effort = value
	case harness.CustomOption:
		options.CustomAgent = value
	case harness.CostOption:
		options.MaxCostUSD = 1 // the file's rules judge the amount
	case harness.CreditsOption:
		typed, _ := strconv.ParseFloat(value, 64) // the file's rules judge what is no number
		options.MaxCredits = cmp.Or(typed, s.Agent.LeastCredits, 1)
	}
	return s.Agent.Accepts(options)
}

// chooseStage finds the stage's agent. If that was just changed, it clears the options that went with the old one.
// A save clears none that the person could still see: it is refused for them.
func (f *HarnessForm) chooseStage(name stage.Name, agents registry.Registry, project string, in Submission) Stage {
	under := f.Under.Agents[name]
	s := Stage{Name: name, Fallback: harness.Setting[string]{Value: under.Value.Agent, Source: under.Source}}
	if s.Fallback.Value == "" {
		s.Fallback.Source = harness.Default
		if first, err := agents.Default(); err == nil {
			s.Fallback.Value = first.Info().ID
		}
	}
	chosen := f.Values[s.Key(harness.AgentOption)]
	s.Agent.ID = cmp.Or(chosen, s.Fallback.Value)
	if found, err := agents.Find(s.Agent.ID); err != nil {
		s.Missing = err
	} else {
		s.Agent = found.Info()
	}
	if s.Agent.ID == under.Value.Agent {
		s.Inherited = under.Value
	}
	s.Custom = findCustomAgents(s.Agent.AgentFiles, project)

	if !f.edited(s.Key(harness.AgentOption)) {
		return s
	}
	handedBack := chosen == "" && !slices.ContainsFunc(harness.Options(), func(o harness.Option) bool { return f.edited(s.Key(o)) })
	for _, option := range harness.Options() {
		key := s.Key(option)
		_, seen := in.Typed[key]
		if handedBack || s.accepts(option, f.Values[key]) != nil && (!seen || !in.Save) {
			f.Values[key] = ""
		}
	}
	return s
}

func (f Form) edited(key harness.Key) bool { return f.Values[key] != f.Was[key] }

// Implied reports whether a save will name the stage's agent unasked, since a file cannot hold options without one.
func (s Stage) Implied(values harness.Values) bool {
	return values[s.Key(harness.AgentOption)] == "" && slices.ContainsFunc(harness.Options(), func(o harness.Option) bool { return values[s.Key(o)] != "" })
}

func (s Stage) nameAgent(values harness.Values) {
	if s.Implied(values) {
		values[s.Key(harness.AgentOption)] = s.Agent.ID
	}
}

// faults judges only what was edited, so that an entry written for another machine does not hold up the rest of the file.
func (s Stage) faults(f Form) []harness.Fault {
	var faults []harness.Fault
	add := func(option harness.Option, err error) {
		if err != nil {
			faults = append(faults, harness.Fault(fmt.Sprintf("%s cannot be saved, as %s", s.Key(option), err)))
		}
	}
	agentEdited := f.edited(s.Key(harness.AgentOption))
	if s.Missing != nil {
		if agentEdited && f.Values[s.Key(harness.AgentOption)] != "" || s.Agent.ID == "" && s.Implied(f.Values) {
			add(harness.AgentOption, s.Missing)
		}
		return faults
	}
	for _, option := range harness.Options() {
		if value := f.Values[s.Key(option)]; value != "" && (agentEdited || f.edited(s.Key(option))) {
			add(option, s.accepts(option, value))
		}
	}
	return faults
}
