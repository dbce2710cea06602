package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
)

func (c *cli) openCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "open",
		Short:   "Print a fresh link to this workspace's server",
		Example: "  specdeck open\n  specdeck open --cwd ~/src/shop",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			d, err := deck.OpenToServe(c.cwd, deck.Look)
			if err != nil {
				return err
			}
			defer d.Close()
			c.warn(d.Recovered)
			return c.reopen(d, false)
		},
	}
}

func (c *cli) reopen(d *deck.Deck, inBrowser bool) error {
	port, warning, err := d.FindServer()
	if err != nil {
		return err
	}
	c.warn(warning)
	if err := c.printLink(d, port); err != nil {
		return err
	}
	if inBrowser {
		openBrowser(d, port)
	}
	return nil
}
