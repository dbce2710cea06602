package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

type statusJSON struct {
	Reports []runJSON `json:"reports"` // live runs only
	Ended   []runJSON `json:"ended"`
	Queue   queueJSON `json:"queue"`
}

type queueJSON struct {
	Left     int    `json:"left"`
	Running  bool   `json:"running"`
	PausedBy string `json:"pausedBy,omitempty"`
}

type runJSON struct {
	InstanceID       string       `json:"instanceId"`
	RunID            string       `json:"runId"`
	ChangeName       string       `json:"changeName"`
	Stage            stage.Name   `json:"stage"`
	AgentID          string       `json:"agentId,omitempty"`
	Attempt          int          `json:"attempt,omitempty"`
	Activity         string       `json:"activity"`
	ActivityAt       time.Time    `json:"activityAt"`
	ActivitySinceMs  int64        `json:"activitySinceMs"`
	Task             *taskJSON    `json:"task,omitempty"`
	Waiting          *waitingJSON `json:"waiting,omitempty"`
	StopRequested    *stopJSON    `json:"stopRequested,omitempty"`
	WorkingDirectory string       `json:"workingDirectory"`
	Machine          string       `json:"machine"`
	PID              int          `json:"pid"`
	StartedAt        time.Time    `json:"startedAt"`
	Usage            *usage.Usage `json:"usage,omitempty"`
	Ask              *store.Ask   `json:"ask,omitempty"`
	Warnings         []string     `json:"warnings,omitempty"`
	deck.Owner
	Outcome store.Outcome `json:"outcome,omitempty"`
	Reason  string        `json:"reason,omitempty"`
	Since   string        `json:"sinceThen,omitempty"`
	By      string        `json:"by,omitempty"`
	Ceiling string        `json:"ceiling,omitempty"`
	WaitsOn string        `json:"waitsOn,omitempty"`
	EndedAt time.Time     `json:"endedAt,omitzero"`
}

type taskJSON struct {
	Number string `json:"number"`
}

type waitingJSON struct {
	Kind     string     `json:"kind"`
	Since    time.Time  `json:"since"`
	Summary  string     `json:"summary"`
	Question int        `json:"question,omitempty"`
	Next     stage.Name `json:"next,omitempty"`
	Detail   string     `json:"detail,omitempty"`
	Until    time.Time  `json:"until,omitzero"`
}

type stopJSON struct {
	Reason    string    `json:"reason"`
	By        string    `json:"by"`
	At        time.Time `json:"at"`
	AfterTask string    `json:"afterTask,omitempty"`
	WaitsFor  string    `json:"waitsFor"`
}

func (c *cli) statusCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Say what each live run is doing, how the last day's runs ended, and what is left in the queue",
		Example: "  specdeck status\n  specdeck status --all --json",
		Args:    takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			runs, err := d.Status(all)
			if err != nil {
				return err
			}
			q, err := d.Queue()
			if err != nil {
				return err
			}
			status := statusJSON{Reports: []runJSON{}, Ended: []runJSON{}, Queue: queueJSON{Left: q.Left(), Running: q.Worked, PausedBy: q.PausedBy}}
			for _, r := range runs {
				if r.Live() {
					status.Reports = append(status.Reports, describeRun(r))
				} else {
					status.Ended = append(status.Ended, describeRun(r))
				}
			}
			return c.result(status, func() {
				if len(status.Reports) == 0 {
					c.printf("No run is live.\n")
				}
				for _, r := range runs {
					c.printRun(r)
				}
				if left := status.Queue.Left; left > 0 {
					c.printf("The queue has %s left: specdeck queue list\n", phrase.Count(left, "change"))
					c.printQueueHalt(q)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every ended run")
	return cmd
}

func describeRun(r deck.RunInfo) runJSON {
	p, e := r.Progress, r.Ending
	report := runJSON{
		InstanceID: r.ID, RunID: r.ID, ChangeName: r.Change, Stage: p.Stage, AgentID: p.Agent, Attempt: p.Attempt,
		Activity: p.Activity, ActivityAt: p.ActivityAt, ActivitySinceMs: time.Since(p.ActivityAt).Milliseconds(),
		WorkingDirectory: r.Workdir, Machine: r.Host, PID: r.PID, StartedAt: r.StartedAt, Owner: r.Owner, Warnings: p.Warnings, Ask: p.Ask,
		Outcome: e.Outcome, Reason: e.Reason, Since: e.Since, By: e.By, Ceiling: e.Ceiling, WaitsOn: e.WaitsOn, EndedAt: e.At,
	}
	if p.Task != "" {
		report.Task = &taskJSON{Number: p.Task}
	}
	if r.Live() {
		report.Waiting = describeWait(p)
	}
	if stop := p.Stop; stop != nil {
		report.StopRequested = &stopJSON{Reason: stop.Reason, By: stop.By, At: stop.At, AfterTask: stop.AfterTask, WaitsFor: stop.WaitsFor}
	}
	if r.Usage.Reported() {
		report.Usage = &r.Usage
	}
	return report
}

func describeWait(p store.Progress) *waitingJSON {
	switch checkpoint, asked, limit := p.Checkpoint, p.Permission, p.Limit; {
	case checkpoint != nil:
		return &waitingJSON{Kind: "checkpoint", Question: checkpoint.Number, Since: checkpoint.Since, Summary: checkpoint.Summary, Next: checkpoint.Next}
	case asked != nil:
		return &waitingJSON{Kind: "permission", Question: asked.Number, Since: asked.Since, Summary: asked.Summary, Detail: asked.Detail}
	case p.Decision != nil:
		return &waitingJSON{Kind: "decision", Since: p.Decision.Since, Summary: p.Decision.Summary}
	case p.Await != nil:
		return &waitingJSON{Kind: "await", Since: p.Await.Since, Summary: p.Await.Summary, Until: p.Await.Until}
	case limit != nil:
		return &waitingJSON{Kind: "limit", Question: limit.Number, Since: limit.Since, Summary: limit.Summary, Until: limit.Until}
	}
	return nil
}

func (c *cli) printRun(r deck.RunInfo) {
	p := r.Progress
	c.printIn(strong, "%s  %s  (%s)\n", r.ID, r.Change, r.Owner)
	if p.Ask != nil {
		c.printf("  Asked: %s\n", phrase.Line(p.Ask.Request, 2*maxCell))
	}
	switch {
	case !r.Live():
		c.printf("  %s, in %s. %s\n", ago(r.Ending.At), p.Stage, phrase.Line(r.Ending.String(), 2*maxCell))
		if r.Ending.Since != "" {
			c.printIn(strong, "  %s\n", r.Ending.Since)
		}
	case p.Checkpoint != nil:
		c.printIn(urgent, "  At a checkpoint for %s. %s\n  Answer: specdeck answer %s continue --question %d\n", phrase.Span(time.Since(p.Checkpoint.Since)), p.Activity, r.ID, p.Question())
		if r.Comments > 0 {
			c.printf("  To send your %s: specdeck answer %s back --question %d\n", phrase.Count(r.Comments, "comment"), r.ID, p.Question())
		}
	case p.Permission != nil:
		asked := p.Permission
		c.printIn(urgent, "  In %s, waiting for %s. %s:\n", p.Stage, phrase.Span(time.Since(asked.Since)), asked.Summary)
		for line := range strings.Lines(asked.Detail) {
			c.printf("    ? %s\n", strings.TrimSuffix(line, "\n"))
		}
		c.printf("  Answer: specdeck answer %s allow --question %d, or deny. Add --for-run to allow all %s.\n", r.ID, asked.Number, asked.Class)
	case p.Decision != nil:
		c.printIn(urgent, "  Waiting for %s. %s\n  To settle it, see: specdeck inbox\n", phrase.Span(time.Since(p.Decision.Since)), phrase.Sentence(p.Decision.Summary))
	case p.Await != nil:
		c.printf("  For %s it has been %s.\n", phrase.Span(time.Since(p.Await.Since)), p.Await.Summary)
	case p.Limit != nil && p.Limit.Until.IsZero():
		c.printf("  In %s. %s It has been retrying by itself for %s.\n", p.Stage, phrase.Sentence(p.Limit.Summary), phrase.Span(time.Since(p.Limit.Since)))
	case p.Limit != nil:
		c.printf("  In %s. %s\n  It tries again in %s, on %s. To try now: specdeck answer %s continue --question %d\n", p.Stage, phrase.Sentence(p.Limit.Summary), phrase.Span(time.Until(p.Limit.Until)), p.Limit.Until.Local().Format("Mon 15:04:05"), r.ID, p.Question())
	default:
		doing := string(p.Stage)
		if p.Task != "" {
			doing += fmt.Sprintf(", task %s", p.Task)
		}
		c.printf("  In %s. %s said %s: %s\n", doing, p.ActivityBy, ago(p.ActivityAt), p.Activity)
	}
	if p.Stop != nil {
		c.printf("  Stopping for %s (%s): waits for %s.\n", p.Stop.By, phrase.Line(p.Stop.Reason, maxCell), p.Stop.WaitsFor)
	}
	if leave := r.StandingLeave(); leave != "" {
		c.printf("  %s\n", leave)
	}
	for _, warning := range p.Warnings {
		c.printf("  %s\n", warning)
	}
	c.printf("  %s\n", phrase.Sentence(r.Usage.WithCache()))
}
