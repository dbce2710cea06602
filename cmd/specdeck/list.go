package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

func (c *cli) listCommand() *cobra.Command {
	var specs, archived bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the active changes, the specs, or the archive",
		Example: "  specdeck list\n  specdeck list --specs\n  specdeck list --archived --json",
		Args:    takes(0, 0),
		RunE: c.withWorkspace(func(root openspec.Root, _ []string) error {
			switch {
			case specs && archived:
				return fault.New(fault.Invalid, "list either --specs or --archived")
			case specs:
				return c.listSpecs(root)
			case archived:
				return c.listArchive(root)
			}
			return c.listChanges(root)
		}),
	}
	cmd.Flags().BoolVar(&specs, "specs", false, "list the specs")
	cmd.Flags().BoolVar(&archived, "archived", false, "list the archive, with rejected changes marked")
	return cmd
}

func (c *cli) listArchive(root openspec.Root) error {
	archived, err := root.Archived()
	if err != nil {
		return err
	}
	listing := struct {
		Archived []openspec.Archived `json:"archived"`
	}{append([]openspec.Archived{}, archived...)}
	return c.result(listing, func() {
		var rows [][]string
		for _, a := range archived {
			fate := "archived"
			if a.Rejected {
				fate = "REJECTED"
			}
			rows = append(rows, []string{a.Name, a.Date, fate})
		}
		c.tableOr(rows, "Nothing is archived yet.", "CHANGE", "DATE", "OUTCOME")
	})
}

func (c *cli) listChanges(root openspec.Root) error {
	listing, err := root.List()
	if err != nil {
		return err
	}
	return c.result(listing, func() {
		var rows [][]string
		elsewhere := deck.Elsewhere(c.cwd)
		for _, change := range listing.Changes {
			progress := "no tasks"
			if change.TotalTasks > 0 {
				progress = fmt.Sprintf("%d of %s", change.CompletedTasks, phrase.Count(change.TotalTasks, "task"))
			}
			if len(change.Findings.Holding()) > 0 {
				progress += ", but more may be open: see `show`"
			}
			if elsewhere[change.Name] != "" {
				progress += " here, and it has a worktree"
			}
			rows = append(rows, []string{change.Name, progress, ago(change.LastModified.Time)})
			c.warnOf(change.Problems)
		}
		c.tableOr(rows, "No active changes. `specdeck new NAME --goal \"...\"` makes one.", "CHANGE", "PROGRESS", "EDITED")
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
		c.tableOr(rows, "No specs yet. Archiving a change makes the first.", "SPEC", "SIZE")
	})
}

func (c *cli) warnOf(problems []openspec.Problem) {
	for _, problem := range problems {
		c.warn(problem.String())
	}
}
