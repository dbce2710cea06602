package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"specdeck/core/agent"
	"specdeck/core/phrase"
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

// blindAfter is how many tool calls an agent may make with no usage seen. It is more than one answer usually holds.
const blindAfter = 12

// conversation is what a stage's agent has been told in this run.
type conversation struct {
	id   string
	read []Document
}

// call is one start of an attempt's agent.
type call struct {
	*attempt
	ctx context.Context
	end context.CancelCauseFunc

	asking  sync.Mutex
	refused atomic.Int32 // requests that a person denied

	opened        string
	worked        bool // the model has answered
	countedLive   bool
	blind         bool
	tools, denied int
	denial        string
}

// ask has the stage's agent answer a brief, and returns its last message.
// It waits out limits, and goes on with the agent's earlier conversation where there is one.
func (a *attempt) ask(ctx context.Context, extra briefExtra) (string, error) {
	for waits := 0; ; {
		earlier := a.conversations[a.turn.stage]
		message, err := a.call(ctx, extra, earlier)
		limit, limited := errors.AsType[*agent.LimitError](err)
		_, halted := errors.AsType[*halt](err)
		switch {
		case err == nil:
			return message, a.last.judgeTools()
		case halted || ctx.Err() != nil || a.last == nil:
			return "", err
		case limited:
			if a.last.worked {
				waits = 0
			}
			a.forgetIdleCall()
			if err := a.waitOut(ctx, limit, waits); err != nil {
				return "", err
			}
			waits++
		case earlier.id != "" && !a.last.worked:
			a.note(a.turn.stage, "Its earlier conversation could not be resumed, so it starts a new one (%s).", phrase.Line(err.Error(), maxActivity))
			a.forgetIdleCall()
			delete(a.conversations, a.turn.stage)
		default:
			return "", err
		}
	}
}

// forgetIdleCall keeps a call that was turned away from making the attempt's usage read as a floor.
func (a *attempt) forgetIdleCall() {
	if last := len(a.calls) - 1; !a.last.worked && !a.calls[last].Reported() {
		a.calls = a.calls[:last]
	}
}

func (a *attempt) call(ctx context.Context, extra briefExtra, earlier conversation) (string, error) {
	ceilings := a.preflight.spendCeilings
	a.last = nil
	if c, used := reached(ceilings, a.spending()); used {
		return "", c.halt(a.spending())
	}
	prompt, documents, err := a.prompt(extra, earlier)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return "", err
	}
	c := &call{attempt: a}
	c.ctx, c.end = context.WithCancelCause(ctx)
	in := a.site.invocation(a.step, ceilings, a.spending())
	in.RunID, in.Prompt, in.Env, in.Resume, in.Permit = a.ID(), prompt, a.environment(), earlier.id, c.permit
	native, _ := a.step.nativeCap(ceilings, a.spending())
	if earlier.id != "" {
		a.note(a.turn.stage, "%s resumes its conversation.", a.step.Agent)
	}

	a.calls, a.last = append(a.calls, usage.Usage{}), c
	message, err := a.step.agent.Run(c.ctx, in, c.hear)
	cut := context.Cause(c.ctx)
	c.close()
	if c.opened != "" && (c.worked || err == nil) {
		a.conversations[a.turn.stage] = conversation{id: c.opened, read: documents}
	}
	switch {
	case cut != nil:
		a.calls[len(a.calls)-1].Partial = true // a model call may have been in flight
		if c, used := reached(ceilings, a.spending()); used && a.cutBy == c.key {
			return "", c.halt(a.spending()) // with the figures that the agent gave as it ended
		}
		a.last = nil
		return "", cut
	case errors.Is(err, agent.ErrOwnBudget):
		return "", native.halt(a.spending())
	case err == nil:
		c.noteBlindness()
	}
	return message, err
}

// close withdraws whatever the agent left waiting.
func (c *call) close() {
	c.end(nil)
	c.asking.Lock()
	defer c.asking.Unlock()
	c.update(func(p *store.Progress) { p.Limit = nil })
}

// judgeTools fails a call in which nothing was allowed, which agents report as a success.
// A plan can be reviewed from its prompt alone.
func (c *call) judgeTools() error {
	if denials := c.denied + int(c.refused.Load()); denials == 0 || denials < c.tools || c.turn.stage == stage.Review {
		return nil
	}
	return fmt.Errorf("every tool that %s tried in %s was denied: %s", c.step.Agent, c.turn.stage, c.denialRemedy())
}

// denialRemedy is empty if nothing was denied.
func (c *call) denialRemedy() string {
	switch {
	case c.refused.Load() > 0:
		return "start again, and allow what it needs"
	case c.denied > 0:
		return "look for deny rules in its own settings, the project's and yours. It said: " + phrase.Line(c.denial, maxActivity)
	}
	return ""
}

func (c *call) noteBlindness() {
	ceilings := c.preflight.spendCeilings
	onCost := slices.ContainsFunc(ceilings, func(c spendCeiling) bool { return c.dollars })
	switch info := c.step.agent.Info(); {
	case c.blind:
	case info.ReportsUsage && !c.countedLive && len(ceilings) > 0:
		c.blind = true
		c.note(c.turn.stage, "The agent %s reports no usage while it runs, so token and cost ceilings have gone blind within its stages. Its output or its usage file may have changed shape.", c.step.Agent)
	case info.ReportsCost && onCost && c.calls[len(c.calls)-1].CostUSD == nil:
		c.blind = true
		c.note(c.turn.stage, "The agent %s reports no cost, so cost ceilings have gone blind within its stages. Name its model, and list that under prices in your config.", c.step.Agent)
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

func (c *call) hear(e agent.Event) {
	logged := Event{Kind: Stdout, Stage: c.turn.stage, AgentID: c.step.Agent, Chunk: e.Text}
	switch e.Kind {
	case agent.Used:
		c.count(e)
		return
	case agent.Opened:
		c.opened = e.Text
		return
	case agent.Limited:
		wait := &store.Limit{Since: time.Now().UTC(), Summary: describeLimit(c.step.Agent, e.Text)}
		c.update(func(p *store.Progress) { p.Limit = wait })
		return
	case agent.UsedTool:
		logged.Kind, logged.Chunk, logged.Message = AgentUpdate, "", e.Text
		if c.tools++; c.tools == blindAfter {
			c.noteBlindness()
		}
	case agent.Denied:
		logged.Kind, c.denial = Stderr, e.Text
		c.denied++
	case agent.Complaint:
		logged.Kind = Stderr
	case agent.Said, agent.Saying:
	}
	if strings.TrimSpace(e.Text) == "" {
		return
	}
	if e.Kind != agent.Saying {
		c.log(logged)
	}
	working := logged.Kind != Stderr
	c.worked = c.worked || e.Kind == agent.UsedTool
	c.update(func(p *store.Progress) {
		if p.Permission == nil {
			setActivity(p, c.step.Agent, e.Text)
		}
		if working {
			p.Limit = nil
		}
		if task, announced := announcedTask(e.Text); announced && e.Kind == agent.Said && p.Stage == stage.Apply {
			p.Task = task
		}
	})
}

// count cuts the stage at a ceiling, unless the figure is the agent's last: finished work is worth keeping.
func (c *call) count(e agent.Event) {
	a := c.attempt
	c.worked = true
	a.calls[len(a.calls)-1] = a.step.pricesFor(a.preflight.prices, e.ByModel).Fill(e.Usage, e.ByModel)
	if running := e.Usage.Partial; running {
		c.countedLive = true
		if ceiling, used := reached(a.preflight.spendCeilings, a.spending()); used && a.cutBy == "" {
			a.cutBy = ceiling.key
			a.cancel(ceiling.halt(a.spending()))
		}
	}
	if err := a.site.Store.SaveUsage(a.row.ID, usage.Sum(a.calls...)); err != nil {
		a.cancel(err)
	}
}
