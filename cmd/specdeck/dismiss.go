package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
)

func (c *cli) dismissCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "dismiss RUN",
		Short:             "Take a run that did not get through out of the Inbox",
		Example:           "  specdeck dismiss add-gift-cards",
		ValidArgsFunction: inTurn(c.runs),
		Args:              takes(1, 1),
		RunE: c.withDeck(deck.Create, func(d *deck.Deck, args []string) error {
			return c.done(d.Glance().Dismiss(args[0]))
		}),
	}
}
