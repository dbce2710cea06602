package main

import (
	"errors"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/plan"
)

func (c *cli) newCommand() *cobra.Command {
	var goal string
	cmd := &cobra.Command{
		Use:     "new ID",
		Short:   "Make a change, for the propose stage to write up",
		Example: `  specdeck new dark-mode --goal "Follow the system theme, and remember the choice."`,
		Args:    takes(1, 1),
		RunE: c.withDeck(deck.Create, func(d *deck.Deck, args []string) error {
			c.warnOf(d.Root.Config().Problems)
			if _, fate := plan.Find(d.Root, args[0]); errors.Is(fate, plan.ErrFiled) {
				c.warn("an earlier " + fate.Error())
			}
			change, err := d.NewChange(args[0], goal)
			if err != nil {
				return err
			}
			made := struct {
				Change string `json:"changeName"`
				Path   string `json:"path"`
			}{change.Name, change.Dir}
			return c.result(made, func() { c.printf("Made %s. Next: specdeck run %s\n", made.Path, made.Change) })
		}),
	}
	cmd.Flags().StringVar(&goal, "goal", "", "what the change is for, in a `sentence`")
	return cmd
}
