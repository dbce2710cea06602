package run

import (
	"cmp"
	"fmt"
	"strings"

	"specdeck/core/store"
)

// picks is nil unless the choice starts a chain. What was picked for one stage must not spread to all.
func (c Choice) picks() *store.Picks {
	if c.Stage != "" || c.Ask != nil {
		return nil
	}
	return &store.Picks{Pause: string(c.Pause), Agent: c.Agent, Model: c.Model, Land: c.Land}
}

// leftOut returns the picks of an unfinished chain that the choice does not replace.
func (s Site) leftOut(choice Choice) (left store.Picks, err error) {
	if choice.Task != "" || choice.Stage.Delivers() { // a task has its own agent, and a landing has none
		return left, nil
	}
	left, err = s.Store.UnfinishedPicks(choice.Change)
	if choice.Model != "" || choice.Agent != "" && choice.Agent != left.Agent {
		left.Model = ""
	}
	if choice.Agent != "" {
		left.Agent = ""
	}
	if choice.Pause != "" || choice.Stage != "" {
		left.Pause = ""
	}
	if choice.Land || choice.Stage != "" {
		left.Land = false
	}
	return left, err
}

// Suggest fills in what a person most likely wants: a worktree where one is best, and the picks of a chain that stopped short.
func (s Site) Suggest(choice Choice) (Choice, error) {
	if _, err := s.LiveRuns(); err != nil {
		return choice, err
	}
	left, err := s.leftOut(choice)
	choice.Worktree, choice.Land = s.AdvisesWorktree(choice), choice.Land || left.Land
	choice.Pause, choice.Agent, choice.Model = cmp.Or(choice.Pause, Pause(left.Pause)), cmp.Or(choice.Agent, left.Agent), cmp.Or(choice.Model, left.Model)
	return choice, err
}

// warnOfDroppedPicks speaks only of those that the settings would change.
func (s Site) warnOfDroppedPicks(p *Preflight) error {
	choice := p.choice
	choice.Change = p.Change
	left, err := s.leftOut(choice)
	dropped := store.Picks{Land: left.Land && !p.Delivers()}
	if Pause(left.Pause) != p.Pause {
		dropped.Pause = left.Pause
	}
	for _, step := range p.Steps {
		if step.Stage.UsesAgent() && left.Agent != "" && step.Agent != left.Agent {
			dropped.Agent, dropped.Model = left.Agent, left.Model
		}
		if step.Stage.UsesAgent() && step.Model != left.Model {
			dropped.Model = left.Model
		}
	}
	if flags := dropped.Flags(); flags != nil {
		p.warn(fmt.Sprintf("it was last started with `%s`, which this start leaves out", strings.Join(flags, " ")))
	}
	return err
}
