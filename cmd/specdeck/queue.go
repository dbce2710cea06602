package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/queue"
	"specdeck/core/store"
)

const queueInterval = 200 * time.Millisecond

type queueOptions struct {
	wish               store.Wish
	wait, dryRun, work bool
	relieves           int
}

func (c *cli) queueCommand() *cobra.Command {
	var o queueOptions
	cmd := &cobra.Command{
		Use:   "queue [ID...]",
		Short: "Run many changes side by side, each in its worktree",
		Long: "Add changes to the queue, which runs as many at once as maxParallel allows, and each after its blockers have landed.\n" +
			"With no ID it takes every change that is ready, and those that wait only for these. It works on in the background.",
		Example:           "  specdeck queue\n  specdeck queue --pause never --land\n  specdeck queue add-gift-cards free-shipping --wait\n  specdeck queue list",
		ValidArgsFunction: several(c.changes),
		Args:              cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withDeck(deck.Access(!o.dryRun), func(d *deck.Deck, args []string) error { return c.enqueue(d, args, o) })(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.wish.Pause, "pause", "", "have each run wait for you: `every|before-archive|never` (default: as the settings say)")
	flags.BoolVar(&o.wish.Land, "land", false, "land each change that passes")
	flags.StringVar(&o.wish.Agent, "agent", "", "use this `agent` for every stage")
	flags.StringVar(&o.wish.Model, "model", "", "ask the agent for this `model`")
	flags.StringVar(&o.wish.Base, "base", "", "start from, and land on, this `branch` (default: the one checked out)")
	flags.BoolVar(&o.dryRun, "dry-run", false, "say what each run would do, and add nothing")
	flags.BoolVar(&o.work, deck.WorkFlag, false, "")
	flags.IntVar(&o.relieves, deck.RelieveFlag, 0, "")
	flags.Lookup(deck.WorkFlag).Hidden, flags.Lookup(deck.RelieveFlag).Hidden = true, true
	cmd.PersistentFlags().BoolVar(&o.wait, "wait", false, "return once nothing more happens without you; exit 1 unless all got through")

	cmd.AddCommand(c.queueSubcommands(&o.wait)...)
	return cmd
}

func (c *cli) queueSubcommands(wait *bool) []*cobra.Command {
	steer := func(act func(*deck.Deck, []string) (string, error)) func(*cobra.Command, []string) error {
		return c.withDeck(deck.Create, func(d *deck.Deck, args []string) error {
			said, err := act(d, args)
			if err == nil && *wait {
				fmt.Fprintln(c.errOut, phrase.Plain(said))
				return c.showQueue(d, true, queued{})
			}
			return c.done(said, err)
		})
	}
	return []*cobra.Command{{
		Use: "list", Short: "Say how each entry stands, and why it waits", Example: "  specdeck queue list\n  specdeck queue list --wait", Args: takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error { return c.showQueue(d, *wait, queued{}) }),
	}, {
		Use: "pause", Short: "Start no further run", Example: "  specdeck queue pause", Args: takes(0, 0),
		RunE: steer(func(d *deck.Deck, _ []string) (string, error) { return d.PauseQueue(true) }),
	}, {
		Use: "resume", Short: "Go on after a pause or a restart", Example: "  specdeck queue resume --wait", Args: takes(0, 0),
		RunE: steer(func(d *deck.Deck, _ []string) (string, error) { return d.PauseQueue(false) }),
	}, {
		Use: "again ID", Short: "Add a change that did not get through, on the terms that it had", Example: "  specdeck queue again add-gift-cards", Args: takes(1, 1), ValidArgsFunction: inTurn(c.queued),
		RunE: steer(func(d *deck.Deck, args []string) (string, error) { return d.Requeue(args[0]) }),
	}, {
		Use: "remove ID", Short: "Take a change out", Example: "  specdeck queue remove add-gift-cards", Args: takes(1, 1), ValidArgsFunction: inTurn(c.queued),
		RunE: steer(func(d *deck.Deck, args []string) (string, error) { return d.Dequeue(args[0]) }),
	}, {
		Use: "clear", Short: "Drop the entries that have ended", Example: "  specdeck queue clear", Args: takes(0, 0),
		RunE: steer(func(d *deck.Deck, _ []string) (string, error) { return d.ClearQueue() }),
	}}
}

func (c *cli) enqueue(d *deck.Deck, changes []string, o queueOptions) error {
	if o.work {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return d.WorkQueue(ctx, o.relieves, func() { _ = c.jsonLine(deck.Handshake{}) }) // it works on even if its starter has gone
	}
	if len(changes) == 0 {
		board, err := d.Glance().BoardOn(o.wish.Base)
		if err != nil {
			return err
		}
		if changes = board.Queueable(o.wish.Land); len(changes) == 0 && queue.HasWork(board.Queue.Queue) && !o.dryRun {
			if err := d.ReviveQueue(); err != nil {
				return err
			}
			if board.Queue.Stalled() && !c.json {
				c.printf("There is nothing to add. The queue's process had ended, and now goes on.\n")
			}
			return c.showQueue(d, o.wait, queued{})
		}
	}
	before, err := d.Queue()
	if err != nil {
		return err
	}
	outlook := d.OutlookOn(before)
	if o.dryRun {
		outlook.Preflights, err = queue.Preview(d.Site, changes, o.wish)
		if err := cmp.Or(err, queue.CheckBase(d.Site, o.wish)); err != nil {
			return err
		}
		return c.result(outlook.Explained(), func() { c.printOutlook(outlook) })
	}
	outlook.Preflights, err = d.Enqueue(changes, o.wish, queue.Unseen)
	switch {
	case err != nil:
		return err
	case c.json:
	case o.wait:
		c.printOutlook(outlook)
	default:
		c.printOutlook(outlook)
		c.printf("Queued %s. To see how they stand: specdeck queue list\n", phrase.Count(len(outlook.Preflights), "change"))
		return nil
	}
	return c.showQueue(d, o.wait, queued{outlook.Warnings(), queue.OldFailures(before.Queue, outlook.Preflights)})
}

func (c *cli) printOutlook(outlook deck.QueueOutlook) {
	var rows [][]string
	var notes []string
	for _, p := range outlook.Preflights {
		rows = append(rows, []string{p.Change, p.Outline(), p.Pause.Describe(), cmp.Or(strings.Join(gate.Titles(p.Checks), ", "), "none"), p.CeilingsInBrief()})
		if len(p.Blockers) > 0 {
			notes = append(notes, "it starts "+p.Change+" once "+phrase.List(p.Blockers, "and")+" has landed")
		} else if !p.CanStart {
			notes = append(notes, "as it stands, "+p.Refusal().Error())
		}
	}
	c.tableOr(rows, "No change is ready to start: `specdeck ready` says why.", "CHANGE", "STAGES", "PAUSE", "CHECKS", "CEILINGS")
	for _, note := range slices.Concat(outlook.Commands(), notes, outlook.Warnings()) {
		c.printf("Note: %s\n", phrase.Sentence(note))
	}
	c.printf("\n")
}

// queued is what a command that has added changes knows beyond the queue.
type queued struct {
	warnings []string
	excused  []string // the changes whose entries had failed before
}

type fullQueueJSON struct {
	deck.QueueStatus
	Warnings []string `json:"warnings,omitempty"`
}

func (c *cli) showQueue(d *deck.Deck, wait bool, added queued) error {
	read := d.Queue
	if wait {
		read = d.QueueAfresh
	}
	q, err := read()
	for said := map[string]string{}; wait && err == nil && !queue.Settled(q.Queue); {
		c.progress.show("Waiting for the queue")
		if q.Stalled() {
			if err := d.ReviveQueue(); err != nil {
				return err
			}
		}
		for _, e := range q.Entries {
			if !c.json && said[e.Change] != e.Reason && !slices.Contains(added.excused, e.Change) {
				c.printf("%s %s: %s\n", time.Now().Format(time.TimeOnly), e.Change, phrase.Line(e.Reason, maxCell))
			}
			said[e.Change] = e.Reason
		}
		time.Sleep(queueInterval)
		earlier := q.Queue
		q, err = d.Queue()
		q.Queue = queue.Recall(d.Site, earlier, q.Queue)
	}
	if err != nil {
		return err
	}
	return c.verdict(!wait || queue.Through(q.Queue, added.excused), fullQueueJSON{q, added.warnings}, func() {
		var rows [][]string
		for _, e := range q.Entries {
			why := e.Reason
			if strings.HasPrefix(why, e.Change+" cannot") { // a name takes no capital, and the row has it
				why = "it" + why[len(e.Change):]
			}
			rows = append(rows, []string{e.Change, string(e.State), e.RunID, phrase.Sentence(why)})
		}
		c.tableOr(rows, "The queue is empty. `specdeck queue` adds every change that is ready.", "CHANGE", "STATE", "RUN", "WHY")
		c.printQueueHalt(q)
	})
}

func (c *cli) printQueueHalt(q deck.QueueStatus) {
	if q.PausedBy != "" {
		c.printIn(urgent, "%s has paused the queue. To go on: specdeck queue resume\n", q.PausedBy)
	} else if q.Stalled() {
		c.printIn(urgent, "No process works the queue. To go on: specdeck queue resume\n")
	}
}
