package run

import (
	"cmp"
	"fmt"

	"specdeck/core/agent"
	"specdeck/core/agent/registry"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
)

// AgentOffer is an agent that a person can pick at a start.
type AgentOffer struct {
	agent.Info
	Installed bool
}

// assignAgents gives each step its agent and command, so that a missing one stops the run before it starts.
func (s Site) assignAgents(p *Preflight, choice Choice) {
	agents, user, err := s.Agents()
	if err != nil {
		p.refuse(err)
		return
	}
	p.Withheld, p.prices, p.Notify = user.WithholdEnv, user.Prices, user.Notify
	p.secrets = agents.BuiltIn().Settings.Secrets
	for _, a := range agents.All() {
		p.Agents = append(p.Agents, AgentOffer{Info: a.Info(), Installed: registry.Installed(a)})
	}
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Stage.UsesAgent() {
			entry, err := entryFor(p.settings.Agents[step.Stage], choice, agents)
			if err == nil {
				err = s.assign(p, step, entry, agents)
			}
			if err != nil {
				p.refuse(err)
			}
		}
	}
	p.warnOfKeys(user.Path)
}

// chooseTask gives a task that is run alone its own agent: that of taskAgents, else its marker's, else apply's.
func (p *Preflight) chooseTask(tasks plan.Tasks, choice Choice) {
	named := p.settings.TaskAgents
	if choice.Task == "" {
		for _, task := range tasks.ForAgents().Open() {
			if entry, set := named.Value[task.ID]; set {
				p.warn(fmt.Sprintf("task %s is not marked as delegated, so apply's agent does it. For %s, as taskAgents says, first run it with --task %[1]s", task.ID, entry.Agent))
			}
		}
		return
	}
	task, found := tasks.Find(choice.Task)
	switch {
	case !found:
		p.refuse(fmt.Errorf("it has no task %q: its open ones are %s", choice.Task, cmp.Or(phrase.List(tasks.Open().IDs(), "and"), "none")))
	case task.Done:
		p.refuse(fmt.Errorf("task %s is already ticked", task.ID))
	case !task.ForAgent() && !task.ForDelegate():
		p.refuse(fmt.Errorf("task %s is %s, so no agent may do it: close it with `specdeck close`", task.ID, task.Owner()))
	}
	p.Task, p.EntryReason = choice.Task, "you chose task "+choice.Task+" alone"
	if entry, set := named.Value[task.ID]; set {
		p.settings.Agents[stage.Apply] = harness.Setting[harness.Entry]{Value: entry, Source: "taskAgents in " + named.Source}
	} else if task.DelegatedTo != "" {
		p.settings.Agents[stage.Apply] = harness.Setting[harness.Entry]{Value: harness.Entry{Agent: task.DelegatedTo}, Source: "the task's marker"}
	}
}

// entryFor lays the person's choice over the settings. Another agent inherits none of the options.
func entryFor(entry harness.Setting[harness.Entry], choice Choice, agents registry.Registry) (harness.Setting[harness.Entry], error) {
	if id := cmp.Or(choice.Agent, entry.Value.Agent); id == "" {
		fallback, err := agents.Default()
		if err != nil {
			return entry, err
		}
		entry.Value.Agent, entry.Source = fallback.Info().ID, harness.Default
	} else if id != entry.Value.Agent {
		entry.Value, entry.Source = harness.Entry{Agent: id}, chosen
	}
	if choice.Model != "" {
		entry.Value.Model = choice.Model
		if entry.Source != chosen {
			entry.Source += ", with your model"
		}
	}
	return entry, nil
}

func (s Site) assign(p *Preflight, step *Step, entry harness.Setting[harness.Entry], agents registry.Registry) (err error) {
	e := entry.Value
	step.Agent, step.Source = e.Agent, entry.Source
	step.options = agent.Options{Model: e.Model, Effort: e.Effort, CustomAgent: e.CustomAgent}
	if e.Budget != nil && e.Budget.MaxCostUSD != nil {
		step.options.MaxCostUSD = *e.Budget.MaxCostUSD
	}
	if e.Budget != nil && e.Budget.MaxAICredits != nil {
		step.options.MaxCredits = *e.Budget.MaxAICredits
	}
	if step.agent, err = agents.Find(e.Agent); err == nil {
		err = step.agent.Info().Accepts(step.options)
	}
	if err != nil {
		return fmt.Errorf("%w (from %s)", err, entry.Source)
	}
	step.Server, step.Model = step.agent.Info().Server, cmp.Or(e.Model, step.agent.Info().DefaultModel)
	step.Asks = step.agent.Info().Asks && !p.neverPauses
	if caveat := step.agent.Info().Caveat; caveat != "" {
		p.warn("the agent " + e.Agent + " was " + caveat + ": watch its first run")
	}
	command, err := step.agent.Command(s.invocation(*step, p.spendCeilings, spending{before: p.Spent}))
	if err == nil {
		step.Command = command
	}
	return err
}

// reachOf leaves verify its shell, for the tests.
func reachOf(name stage.Name) agent.Reach {
	return map[stage.Name]agent.Reach{stage.Ask: agent.ReadOnly, stage.Review: agent.ReadOnly, stage.Verify: agent.NoEdits}[name]
}

func (s Site) invocation(step Step, ceilings []spendCeiling, spent spending) agent.Invocation {
	in := agent.Invocation{Options: step.options, Dir: s.Checkout.Dir, Reach: reachOf(step.Stage), Asking: step.Asks}
	if c, capped := step.nativeCap(ceilings, spent); capped {
		in.MaxCostUSD = toMicrodollars(c.left(spent))
	}
	if s.Root.Path != s.Checkout.Dir {
		in.ExtraDirs = []string{s.Root.Path}
	}
	return in
}
