package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

func (c *cli) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "init",
		Short:   "Make an OpenSpec workspace in this folder",
		Long:    "Make openspec/ with its config, specs and changes. Nothing that exists is overwritten.",
		Example: "  specdeck init\n  specdeck init --cwd ~/src/shop",
		Args:    takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			outer, outerErr := openspec.Find(c.cwd)
			root, created, err := openspec.Init(c.cwd)
			if err != nil {
				return err
			}
			if outerErr == nil && outer.Project != root.Project {
				c.warn(outer.Project + " has a workspace too, which commands in this folder no longer see: to keep to that one, delete the new openspec folder here")
			}
			made := struct {
				Root    openspec.Root `json:"root"`
				Created []string      `json:"created"`
			}{root, append([]string{}, created...)}
			return c.result(made, func() {
				if len(created) == 0 {
					c.printf("%s has a workspace already.\n", root.Path)
				} else {
					c.printf("Made %s in %s.\n", phrase.List(created, "and"), root.Path)
				}
				c.printf("Next: run `specdeck`, or `specdeck new NAME --goal \"...\"`.\n")
			})
		},
	}
}
