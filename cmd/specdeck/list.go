package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

func (c *cli) listCommand() *cobra.Command {
	var specs bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the active changes, or the specs",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			root, err := openspec.Find(c.cwd)
			if err != nil {
				return err
			}
			if specs {
				return c.listSpecs(root)
			}
			return c.listChanges(root)
		},
	}
	cmd.Flags().BoolVar(&specs, "specs", false, "list the specs")
	return cmd
}

func (c *cli) listChanges(root openspec.Root) error {
	listing, err := root.List()
	if err != nil {
		return err
	}
	return c.result(listing, func() {
		var rows [][]string
		for _, change := range listing.Changes {
			progress := "no tasks"
			if change.TotalTasks > 0 {
				progress = fmt.Sprintf("%d of %s", change.CompletedTasks, phrase.Count(change.TotalTasks, "task"))
			}
			rows = append(rows, []string{change.Name, progress, ago(change.LastModified.Time)})
			c.warnOf(change.Problems)
		}
		c.tableOr(rows, "No active changes. `specdeck new NAME --goal \"...\"` makes one.")
	})
}

func (c *cli) listSpecs(root openspec.Root) error {
	listing, err := root.ListSpecs()
	if err != nil {
		return err
	}
	return c.result(listing, func() {
		var rows [][]string
		for _, spec := range listing.Specs {
			rows = append(rows, []string{spec.ID, phrase.Count(spec.RequirementCount, "requirement")})
			c.warnOf(spec.Problems)
		}
		c.tableOr(rows, "No specs yet. Archiving a change makes the first.")
	})
}

func (c *cli) warnOf(problems []openspec.Problem) {
	for _, problem := range problems {
		c.warn(problem.String())
	}
}
