// Package registry lists the agents that a run may start.
package registry

import (
	"fmt"

	"specdeck/core/agent"
	"specdeck/core/agent/claude"
	"specdeck/core/phrase"
)

// Registry is the built-in agents and the user's own. A repository cannot add to it.
type Registry struct {
	agents   []agent.Agent
	defaults []agent.Agent // in order of preference, for a stage that no setting covers
	remedy   string
}

// New lists the user's agents after the built-in ones. One of theirs with a built-in id takes its place.
func New(users []agent.Agent, configPath string) Registry {
	r := Registry{remedy: "or name a command under `agents` in " + configPath}
	for _, builtIn := range []agent.Agent{claude.Agent{}} {
		if own, err := (Registry{agents: users}).Find(builtIn.Info().ID); err == nil {
			r.defaults = append(r.defaults, own)
		} else {
			r.agents, r.defaults = append(r.agents, builtIn), append(r.defaults, builtIn)
		}
	}
	r.agents = append(r.agents, users...)
	// With a single command of their own there is no doubt which one the user means.
	if len(users) == 1 {
		r.defaults = append(r.defaults, users[0])
	}
	return r
}

// Only offers one agent and no other, for the reason given.
func Only(a agent.Agent, reason string) Registry {
	return Registry{agents: []agent.Agent{a}, defaults: []agent.Agent{a}, remedy: reason}
}

// All lists every agent, installed or not.
func (r Registry) All() []agent.Agent { return r.agents }

// Find returns the agent with this id.
func (r Registry) Find(id string) (agent.Agent, error) {
	var ids []string
	for _, a := range r.agents {
		if a.Info().ID == id {
			return a, nil
		}
		ids = append(ids, a.Info().ID)
	}
	return nil, fmt.Errorf("there is no agent %q here: choose %s, %s", id, phrase.List(ids, "or"), r.remedy)
}

// Default returns the first preferred agent that is installed, or else the last, whose Command names the remedy.
func (r Registry) Default() agent.Agent {
	for _, a := range r.defaults {
		if Installed(a) {
			return a
		}
	}
	return r.defaults[len(r.defaults)-1]
}

// Installed reports whether an agent's program can be found. It starts nothing.
func Installed(a agent.Agent) bool {
	_, err := a.Command(agent.Invocation{})
	return err == nil
}
