package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/worktree"
)

type worktreeJSON struct {
	Path             string `json:"path"`
	Branch           string `json:"branch"`
	Base             string `json:"base,omitempty"`
	IsMain           bool   `json:"isMain"`
	ChangeName       string `json:"changeName,omitempty"`
	ChangeIsActive   bool   `json:"changeIsActive"`
	BelongsUnderRoot bool   `json:"belongsUnderRoot"`
	Missing          bool   `json:"missing,omitempty"`
	SizeBytes        int64  `json:"sizeBytes,omitempty"`
	*worktree.Work
}

func (c *cli) worktreeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "worktree",
		Short:   "Give changes a folder and a branch of their own",
		Example: "  specdeck worktree\n  specdeck worktree add add-gift-cards\n  specdeck worktree remove add-gift-cards",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] == "move" { // as in Workbench
				return usageError(cmd, errors.New("use `git worktree move`: specdeck follows it, while the folder keeps its name"))
			}
			return takes(0, 0)(cmd, args)
		},
		RunE: c.withDeck(deck.Look, c.listWorktrees),
	}
	cmd.AddCommand(c.worktreeAddCommand(), c.worktreeRemoveCommand(), &cobra.Command{
		Use:     "list",
		Short:   "List the worktrees, their sizes, and the work that each holds",
		Example: "  specdeck worktree list\n  specdeck worktree list --json",
		Args:    takes(0, 0),
		RunE:    c.withDeck(deck.Look, c.listWorktrees),
	})
	return cmd
}

func (c *cli) worktreeAddCommand() *cobra.Command {
	var wish worktree.Wish
	cmd := &cobra.Command{
		Use:               "add ID",
		Short:             "Make a change's worktree, and run the project's setup there",
		Example:           "  specdeck worktree add add-gift-cards\n  specdeck worktree add add-gift-cards --base release --branch feature/gift-cards",
		ValidArgsFunction: inTurn(c.changes),
		Args:              takes(1, 1),
		RunE: c.withDeck(deck.Create, func(d *deck.Deck, args []string) (err error) {
			if wish.Path != "" {
				if wish.Path, err = filepath.Abs(c.resolve(wish.Path)); err != nil {
					return err
				}
			}
			c.progress.show("Setting up the worktree")
			t, err := d.AddWorktree(context.Background(), args[0], wish, c.warn)
			if err != nil {
				return err
			}
			return c.result(struct {
				Path   string `json:"path"`
				Branch string `json:"branch"`
				Base   string `json:"base"`
			}{t.Path, t.Branch, t.Base}, func() { c.printf("%s is in %s.\n", t.Name, t.Describe()) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&wish.Base, "base", "", "start from, and land on, this `branch` (default: the one checked out)")
	flags.StringVar(&wish.Branch, "branch", "", "work on this `branch`, which may exist (default: a new one, named after the change)")
	flags.StringVar(&wish.Path, "path", "", "put it in this `folder` (default: beside the repository)")
	return cmd
}

func (c *cli) worktreeRemoveCommand() *cobra.Command {
	var discard bool
	cmd := &cobra.Command{
		Use:               "remove ID",
		Short:             "Remove a change's worktree and branch, unless they hold uncommitted or unmerged work",
		Example:           "  specdeck worktree remove add-gift-cards\n  specdeck worktree remove add-gift-cards --discard",
		ValidArgsFunction: inTurn(c.worktrees),
		Args:              takes(1, 1),
		RunE: c.withDeck(deck.Create, func(d *deck.Deck, args []string) error {
			return c.done(d.RemoveWorktree(args[0], discard))
		}),
	}
	cmd.Flags().BoolVar(&discard, "discard", false, "remove it all the same, after keeping its work under refs/specdeck/discarded/")
	return cmd
}

func (c *cli) listWorktrees(d *deck.Deck, _ []string) error {
	c.progress.show("Measuring the worktrees")
	trees, err := d.Worktrees()
	if err != nil {
		return err
	}
	all := []worktreeJSON{{Path: d.Checkout.Top(), Branch: d.Checkout.Branch(), IsMain: true}}
	var rows [][]string
	for _, t := range trees {
		all = append(all, worktreeJSON{
			Path: t.Path, Branch: t.Branch, Base: t.Base, ChangeName: t.Name, ChangeIsActive: t.Active,
			BelongsUnderRoot: filepath.Dir(t.Path) == d.Grove().Folder(), Missing: t.Missing, SizeBytes: t.Bytes, Work: &t.Work,
		})
		rows = append(rows, []string{t.Name, t.Branch, t.Base, phrase.Bytes(t.Bytes), t.Holds(), t.Path})
	}
	return c.result(all, func() {
		c.tableOr(rows, "No change has a worktree. `specdeck run ID --worktree` makes one.", "CHANGE", "BRANCH", "BASE", "SIZE", "HOLDS", "PATH")
	})
}
