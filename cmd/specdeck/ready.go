package main

import (
	"slices"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

type readinessJSON struct {
	ChangeName    string       `json:"changeName"`
	Run           runStateJSON `json:"run"`
	Blockers      []string     `json:"blockers"`
	Unknown       []string     `json:"unknownBlockers,omitempty"`
	InCycle       bool         `json:"inCycle,omitempty"`
	Capabilities  []string     `json:"capabilities"`
	WorktreePath  string       `json:"worktreePath,omitempty"`
	NeedsWorktree bool         `json:"needsWorktree"`
	CanJoin       []string     `json:"canJoin"`
	BlockedFrom   []plan.Clash `json:"blockedFrom"`
}

type runStateJSON struct {
	State     deck.Readiness `json:"state"`
	Reason    string         `json:"reason,omitempty"`
	BlockedBy []string       `json:"blockedBy,omitempty"`
	Holder    string         `json:"holder,omitempty"`
}

func (c *cli) readyCommand() *cobra.Command {
	var base string
	cmd := &cobra.Command{
		Use:     "ready",
		Short:   "Say which changes can start alongside which, and why the others cannot",
		Example: "  specdeck ready\n  specdeck ready --base release",
		Args:    takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			board, err := d.Glance().BoardOn(base)
			if err != nil {
				return err
			}
			changes := []readinessJSON{}
			for card := range board.Cards {
				if card.Review == nil {
					changes = append(changes, describeReadiness(board, card))
				}
			}
			return c.result(struct {
				Changes []readinessJSON `json:"changes"`
			}{changes}, func() { c.printReadiness(changes) })
		}),
	}
	cmd.Flags().StringVar(&base, "base", "", "count a blocker as met once it is archived on this `branch` (default: the one checked out)")
	return cmd
}

func describeReadiness(board deck.Board, card deck.Card) readinessJSON {
	r := readinessJSON{
		ChangeName: card.Change.Name, Blockers: slices.Concat([]string{}, card.Blockers, card.Rejected), Unknown: card.Unknown, InCycle: card.Unplaced,
		Capabilities: plan.Capabilities(card.Footprint.Touches), NeedsWorktree: card.Tree == nil, CanJoin: board.Alongside(card), BlockedFrom: append([]plan.Clash{}, card.Clashes...),
	}
	r.Run.State, r.Run.Reason = card.Readiness()
	if r.Run.BlockedBy = r.Blockers; r.Blockers == nil {
		r.Blockers = []string{}
	}
	if card.Live() {
		r.Run.Holder = card.Run.ID
	}
	if card.Tree != nil {
		r.WorktreePath = card.Tree.Path
	}
	return r
}

func (c *cli) printReadiness(changes []readinessJSON) {
	for _, r := range changes {
		c.printIn(strong, "%s: %s\n", r.ChangeName, r.Run.State)
		if r.Run.Reason != "" {
			c.printf("  %s\n", phrase.Sentence(phrase.Line(r.Run.Reason, 2*maxCell)))
		}
		if len(r.CanJoin) > 0 {
			c.printf("  Alongside %s.\n", phrase.List(phrase.Few(r.CanJoin, 6), "and"))
		}
		for _, clash := range r.BlockedFrom {
			for _, collision := range clash.Collisions {
				if collision.Kind != plan.DeclaredBlocker {
					c.printf("  Not with %s: %s.\n", clash.With, collision)
				}
			}
		}
		if len(r.Unknown) > 0 {
			c.printf("  blocked_by names %s, which is no change here.\n", phrase.List(r.Unknown, "and"))
		}
	}
	if len(changes) == 0 {
		c.printf("There is no active change. `specdeck new ID` makes one.\n")
	}
}
