package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"specdeck/core/agent"
	"specdeck/core/gate"
	"specdeck/core/model"
	"specdeck/core/phrase"
	"specdeck/core/proc"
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

// conversation is what one of a stage's agents has been told in this run.
type conversation struct {
	id   string
	read []Document
	used usage.Usage
}

// role tells apart the agents of a run. Only a thorough review has several in one stage.
type role struct {
	stage     stage.Name
	dimension string
}

// call is one start of an attempt's agent.
type call struct {
	*attempt
	ctx context.Context
	end context.CancelCauseFunc

	asking     sync.Mutex
	unanswered string       // its last request, if that got no answer
	refused    atomic.Int32 // requests that a person denied

	used usage.Usage // under the attempt's books

	read          []Document
	message       string
	prolonged     bool
	workedOn      bool // with a tool, once prolonged
	trailedOff    bool // the message is not the last thing that it did
	opened        string
	worked        bool // the model has answered
	countedLive   bool
	cut           bool
	tools, denied int
	denial        string
}

// ask has the stage's agent answer a brief, and returns the call that did. A question for a person is errAsked.
// It waits out limits, and goes on with the agent's earlier conversation where there is one.
func (a *attempt) ask(ctx context.Context, extra briefExtra) (*call, error) {
	who := role{a.turn.stage, extra.Dimension}
	for waits := 0; ; {
		earlier := a.conversationOf(who)
		c, err := a.call(ctx, extra, earlier)
		if c != nil && c.opened != "" && (c.worked || err == nil) {
			a.remember(who, conversation{id: c.opened, read: c.read, used: c.usageSince(earlier)})
		}
		limit, limited := errors.AsType[*agent.LimitError](err)
		_, halted := errors.AsType[*halt](err)
		switch {
		case err == nil:
			return c, cmp.Or(a.passOnQuestions(c.message), c.judgeTools())
		case halted || ctx.Err() != nil || c == nil || c.cut:
			return nil, err
		case limited:
			if c.worked && c.opened != "" && !limit.Outage { // or else it may only reach the same point again
				waits = 0
			}
			if limit.Outage && waits == mostWaits/2 { // it may be this conversation that the server fails on
				a.remember(who, conversation{})
			}
			c.forgetIfIdle()
			if err := a.waitOut(ctx, limit, waits); err != nil {
				return nil, err
			}
			waits++
		case earlier.id != "" && !c.worked:
			a.note(a.turn.stage, "Its earlier conversation could not be resumed, so it starts a new one (%s).", phrase.Line(err.Error(), maxActivity))
			c.forgetIfIdle()
			a.remember(who, conversation{})
		default:
			return nil, err
		}
	}
}

// call returns no call if it started no agent.
func (a *attempt) call(ctx context.Context, extra briefExtra, earlier conversation) (*call, error) {
	ceilings := a.preflight.spendCeilings
	if c, used := reached(ceilings, a.spending()); used {
		return nil, c.halt(a.spending())
	}
	prompt, documents, err := a.prompt(extra, earlier)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	c := &call{attempt: a, read: documents}
	if err := c.enter(prompt); err != nil {
		return nil, err
	}
	c.ctx, c.end = context.WithCancelCause(ctx)
	in := a.site.invocation(a.step, ceilings, a.spending())
	in.RunID, in.Prompt, in.Env, in.Resume, in.Permit = a.ID(), prompt, a.environment(a.turn.stage), earlier.id, c.permit
	in.Earlier, in.Workspace = earlier.used, a.workspace()
	if extra.Dimension != "" {
		in.MaxCostUSD = toMicrodollars(in.MaxCostUSD / float64(len(gate.Dimensions())))
	}
	native, _ := a.step.nativeCap(ceilings, a.spending())
	if earlier.id != "" {
		a.note(a.turn.stage, "%s resumes its conversation.", a.step.Agent)
	}

	talk := sluice{pass: c.hear, flooded: a.flooded.Load}
	c.message, err = a.step.agent.Run(c.ctx, in, talk.take)
	talk.flush()
	c.message, err = a.preflight.secrets.Hide(c.message), a.preflight.secrets.HideIn(err)
	cut := context.Cause(c.ctx)
	unanswered := c.close()
	switch {
	case cut != nil:
		c.cut = true
		c.charge(func(used *usage.Usage) { used.Partial = true }) // a model call may have been in flight
		return c, a.withClosingFigures(cut)
	case errors.Is(err, agent.ErrOwnBudget) && extra.Dimension != "":
		return c, native.shareUsed(len(gate.Dimensions()))
	case errors.Is(err, agent.ErrOwnBudget):
		return c, native.halt(a.spending())
	case err != nil && unanswered != "":
		return c, fmt.Errorf("its last request had no answer (%s), and %w", unanswered, err)
	case err == nil || c.used.Reported():
		c.noteBlindness()
	}
	return c, err
}

// close withdraws whatever the agent left waiting.
func (c *call) close() (unanswered string) {
	c.end(nil)
	c.asking.Lock()
	defer c.asking.Unlock()
	c.update(clearOwnRetries)
	return c.unanswered
}

// clearOwnRetries leaves a numbered wait, which may be another reviewer's.
func clearOwnRetries(p *store.Progress) {
	if p.Limit != nil && p.Limit.Number == 0 {
		p.Limit = nil
	}
}

// judgeTools fails a call in which nothing was allowed, which agents report as a success.
// A plan can be reviewed from its prompt alone, and so can work where a person chooses that.
func (c *call) judgeTools() error {
	if c.turn.stage == stage.Review || c.turn.stage == stage.Verify && c.refused.Load() > 0 {
		return nil
	}
	// An agent may echo a person's denial as one of its own.
	if denials := max(c.denied, int(c.refused.Load())); denials == 0 || denials < c.tools {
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

func (r *Run) environment(name stage.Name) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		sets := func(name string) bool { return proc.Sets(variable, name) }
		return slices.ContainsFunc(r.preflight.Withheld, sets) || slices.ContainsFunc(model.KeyVariables(), sets)
	})
	if t := r.site.Tree; t != nil {
		inherited = r.site.Grove().Environment(*t, inherited)
	}
	if r.port != "" {
		inherited = append(inherited, portVariable+"="+r.port)
	}
	return append(inherited, RunVariable+"="+r.ID(), changeVariable+"="+r.record.Change, stageVariable+"="+string(name))
}
