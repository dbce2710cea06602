package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/stage"
)

func (c *cli) landCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "land ID",
		Short: "Take a change that is archived on its branch, or a review's repairs, to the base",
		Long: "Bring the base into the branch, run the checks again, fast-forward the base, and remove the worktree.\n" +
			"Your uncommitted edits survive, or the landing is refused with the files' names.\n" +
			"Exit 0: landed. 1: held or refused. 2: not ready to land.",
		Example:           "  specdeck land add-gift-cards\n  specdeck land add-gift-cards --pull-request",
		ValidArgsFunction: inTurn(c.worktrees),
		Args:              takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.choice.Change, o.choice.Stage = args[0], stage.Land; o.choice.PullOnly {
				o.choice.Stage = stage.Git
			}
			return c.withDeck(deck.Access(!o.dryRun), func(d *deck.Deck, _ []string) error { return c.run(d, o) })(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.choice.PullOnly, "pull-request", false, "push the branch and open a pull request instead, and merge nothing")
	flags.BoolVar(&o.choice.AcceptFindings, "accept-findings", false, "accept what holds it now: a stale delta, conflict marks, a large or once ignored file, or commits that the base has dropped")
	o.addTo(cmd)
	return cmd
}
