package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/run"
)

func (c *cli) logsCommand() *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:     "logs RUN",
		Short:   "Print what a run has said and done",
		Long:    "Print a run's events. RUN is its id, the start of its id, or the name of its change.",
		Example: "  specdeck logs add-gift-cards --follow",
		Args:    takes(1, 1),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, args []string) error {
			r, err := d.Find(args[0])
			if err == nil {
				_, err = d.Replay(context.Background(), r.ID, follow, c.printEvent)
			}
			return err
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the run ends")
	return cmd
}

func (c *cli) printEvent(e run.Event) error {
	if c.json {
		return c.jsonLine(e)
	}
	// An agent's words always stand behind a mark, so that they cannot pass for specdeck's own.
	mark, text := "", e.Text()
	switch e.Kind {
	case run.Stdout:
		mark = "  | "
	case run.Stderr:
		mark = "  ! "
	case run.AgentUpdate:
		mark = "  > "
	case run.TaskDone:
		mark = "  [x] "
	case run.StageStarted:
		mark = "== "
	case run.PermissionRequest:
		mark, text = "  ? ", text+"\n"+e.Detail
	default:
		if ending, ended := e.Ending(); ended {
			text = ending.String()
		}
	}
	clock := e.Timestamp.Local().Format(time.TimeOnly) + " "
	text = strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n"+strings.Repeat(" ", len(clock))+mark)
	_, err := fmt.Fprintln(c.out, phrase.Plain(clock+mark+text))
	return err
}
