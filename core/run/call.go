package run

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// The variables by which an agent, and specdeck itself, can tell that it is inside a run.
const (
	RunVariable    = "SPECDECK_RUN"
	changeVariable = "SPECDECK_CHANGE"
	stageVariable  = "SPECDECK_STAGE"
)

// ask runs the stage's agent once and returns its last message.
func (a *attempt) ask(ctx context.Context, prompt string) (string, error) {
	ceilings := a.preflight.spendCeilings
	if c, used := reached(ceilings, a.spending()); used {
		return "", c.halt(a.spending())
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	in := a.site.invocation(a.step, ceilings, a.spending())
	in.RunID, in.Prompt, in.Env = a.ID(), prompt, a.environment()
	native, _ := a.step.nativeCap(ceilings, a.spending())

	a.calls, a.countedLive = append(a.calls, usage.Usage{}), false
	message, err := a.step.agent.Run(ctx, in, a.hear)
	if ctx.Err() != nil {
		a.calls[len(a.calls)-1].Partial = true // a model call may have been in flight
		if c, used := reached(ceilings, a.spending()); used && a.cutBy == c.key {
			return "", c.halt(a.spending()) // with the figures that the agent gave as it ended
		}
		return "", context.Cause(ctx)
	}
	if errors.Is(err, agent.ErrOwnBudget) {
		return "", native.halt(a.spending())
	}
	if err == nil {
		a.noteBlindness(ceilings)
	}
	return message, err
}

func (a *attempt) noteBlindness(ceilings []spendCeiling) {
	onCost := slices.ContainsFunc(ceilings, func(c spendCeiling) bool { return c.dollars })
	switch info := a.step.agent.Info(); {
	case info.ReportsUsage && !a.countedLive && len(ceilings) > 0:
		a.note(a.turn.stage, "The agent %s reported no usage while it ran, so token ceilings have gone blind within its stages. Its output may have changed shape.", a.step.Agent)
	case info.ReportsCost && onCost && a.calls[len(a.calls)-1].CostUSD == nil:
		a.note(a.turn.stage, "The agent %s reported no cost, so cost ceilings have gone blind within its stages. Name its model, and list that under prices in your config.", a.step.Agent)
	}
}

func (a *attempt) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(a.preflight.Withheld, name)
	})
	return append(inherited, RunVariable+"="+a.ID(), changeVariable+"="+a.change.Name, stageVariable+"="+string(a.turn.stage))
}

func (a *attempt) spending() spending {
	return spending{before: a.spentBefore, attempt: usage.Sum(a.calls...)}
}

func (a *attempt) hear(e agent.Event) {
	if e.Kind == agent.Used {
		a.count(e)
		return
	}
	if strings.TrimSpace(e.Text) == "" {
		return
	}
	logged := Event{Kind: Stdout, Stage: a.turn.stage, AgentID: a.step.Agent, Chunk: e.Text}
	switch e.Kind {
	case agent.UsedTool:
		logged.Kind, logged.Chunk, logged.Message = AgentUpdate, "", e.Text
	case agent.Complaint:
		logged.Kind = Stderr
	default:
	}
	if e.Kind != agent.Saying {
		a.log(logged)
	}
	a.update(func(p *store.Progress) {
		setActivity(p, a.step.Agent, e.Text)
		if task, announced := announcedTask(e.Text); announced && e.Kind == agent.Said && p.Stage == stage.Apply {
			p.Task = task
		}
	})
}

// count cuts the stage at a ceiling, unless the figure is the agent's last: finished work is worth keeping.
func (a *attempt) count(e agent.Event) {
	a.calls[len(a.calls)-1] = a.step.pricesFor(a.preflight.prices, e.ByModel).Fill(e.Usage, e.ByModel)
	if running := e.Usage.Partial; running {
		a.countedLive = true
		if c, used := reached(a.preflight.spendCeilings, a.spending()); used && a.cutBy == "" {
			a.cutBy = c.key
			a.cancel(c.halt(a.spending()))
		}
	}
	if err := a.site.Store.SaveUsage(a.row.ID, usage.Sum(a.calls...)); err != nil {
		a.cancel(err)
	}
}
