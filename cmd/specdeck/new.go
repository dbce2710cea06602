package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/plan"
)

func (c *cli) newCommand() *cobra.Command {
	var goal, template string
	var settings []string
	cmd := &cobra.Command{
		Use:     "new ID",
		Short:   "Make a change, from a template or for the propose stage to write up",
		Example: "  specdeck new dark-mode --goal \"Follow the system theme, and remember the choice.\"\n  specdeck new ship-in-docker --template production-dockerfile",
		Args:    takes(1, 1),
		RunE: c.withDeck(deck.Create, func(d *deck.Deck, args []string) error {
			c.warnOf(d.Root.Config().Problems)
			if _, fate := plan.Find(d.Root, args[0]); errors.Is(fate, plan.ErrFiled) {
				c.warn("an earlier " + fate.Error())
			}
			if d.Root.FiledToday(args[0]) {
				c.warn("a name is archived only once a day: to finish this change today, give it another")
			}
			if goal != "" && template != "" {
				return fault.New(fault.Invalid, "a template brings its own goal: leave out --goal or --template")
			}
			values := map[string]string{}
			for _, setting := range settings {
				name, value, is := strings.Cut(setting, "=")
				if values[name] = value; !is || template == "" {
					return fault.New(fault.Invalid, "--set takes NAME=VALUE, and goes with --template: `specdeck templates` lists the names")
				}
			}
			change, err := d.NewChange(args[0], goal, template, values)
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
	cmd.Flags().StringVar(&template, "template", "", "start from this `template`")
	cmd.Flags().StringArrayVar(&settings, "set", nil, "give one of its variables a value, as `NAME=VALUE`")
	return cmd
}
