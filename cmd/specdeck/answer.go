package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/run"
)

func (c *cli) answerCommand() *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:     "answer RUN continue|back",
		Short:   "Answer a run that waits at a checkpoint",
		Example: "  specdeck answer add-gift-cards continue\n  specdeck answer add-gift-cards back --note \"Cards must expire after two years.\"",
		Args:    takes(2, 2),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, args []string) error {
			if run.RequestKind(args[1]) == run.Stop {
				return fault.New(fault.Invalid, "to stop a run, use `specdeck stop %s --reason \"...\"`", args[0])
			}
			return c.steer(d, args[0], run.Request{Kind: run.RequestKind(args[1]), Note: note})
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "put this `text` in the next prompt (required with back)")
	return cmd
}
