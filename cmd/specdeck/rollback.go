package main

import (
	"bufio"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/rollback"
)

type rollbackOptions struct {
	deck.Rollback
	dryRun, overwrite, yes bool
}

func (c *cli) rollbackCommand() *cobra.Command {
	var o rollbackOptions
	cmd := &cobra.Command{
		Use:   "rollback RUN --to STAGE",
		Short: "Restore the files that a run changed to how they were before a stage",
		Long: "List the files that would be restored, and restore them. At a terminal it asks first.\n" +
			"A file that holds a later edit stops it, unless you add --overwrite. Index and branch are untouched.",
		Example:           "  specdeck rollback add-gift-cards --to apply --dry-run\n  specdeck rollback add-gift-cards --to apply\n  specdeck rollback add-gift-cards --undo",
		ValidArgsFunction: inTurn(c.runs),
		Args: cobra.MatchAll(takes(1, 1), func(cmd *cobra.Command, _ []string) error {
			if (o.To != "") == o.Undo {
				return usageError(cmd, errors.New("say either how far back, as in --to apply, or --undo"))
			}
			return nil
		}),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, args []string) error {
			o.Run = args[0]
			outliveReader()
			return c.rollback(d, o)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.To), "to", "", "go back to before this `stage`")
	flags.BoolVar(&o.Undo, "undo", false, "undo the run's last rollback")
	flags.BoolVar(&o.dryRun, "dry-run", false, "list the files, and change none")
	flags.BoolVar(&o.overwrite, "overwrite", false, "also restore files that hold a later edit")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (c *cli) rollback(d *deck.Deck, o rollbackOptions) error {
	plan, err := d.PreviewRollback(o.Rollback)
	if err != nil {
		return err
	}
	if o.dryRun || len(plan.Files) == 0 {
		return c.result(plan, func() { c.printRollback(plan) })
	}
	if !c.json {
		c.printRollback(plan)
		if asks := !o.yes && term.IsTerminal(int(c.in.Fd())) && (o.overwrite || len(plan.EditedLater()) == 0); asks && !c.confirms("Restore them?") {
			return fault.New(fault.Refused, "nothing was restored")
		}
	}
	foreseen := len(plan.Spared)
	if plan, err = d.RollBack(o.Rollback, plan.Fingerprint(), o.overwrite); err != nil {
		return err
	}
	return c.result(plan, func() {
		if len(plan.Spared) > foreseen {
			c.printf("Left in place too, as git ignores it now: %s.\n", phrase.List(plan.Spared[foreseen:], "and"))
		}
		if len(plan.Exposed) > 0 {
			c.printIn(urgent, "Left in place, and no longer ignored by git: %s.\n", phrase.List(phrase.Few(plan.Exposed, 5), "and"))
		}
		if plan.Dequeued {
			c.printf("The change is out of the queue, which would have done that work again.\n")
		}
		c.printf("Done. To take it back: specdeck rollback %s --undo\n", plan.RunID)
	})
}

func (c *cli) confirms(question string) bool {
	c.printf("%s [y/N] ", question)
	answer, _ := bufio.NewReader(c.in).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

func (c *cli) printRollback(plan *rollback.Plan) {
	var rows [][]string
	for _, f := range plan.Files {
		row := []string{f.Action, f.Path}
		if f.EditedLater {
			row = append(row, "holds a later edit")
		}
		rows = append(rows, row)
	}
	c.tableOr(rows, "The files are already as they were "+plan.Purpose+".", "BACK TO", strings.ToUpper(plan.Purpose))
	for _, remark := range plan.Remarks() {
		c.printIn(urgent, "%s\n", remark)
	}
}
