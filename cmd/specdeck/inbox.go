package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/run"
)

type inboxItem struct {
	Change string `json:"changeName,omitempty"`
	run.Matter
}

func (c *cli) inboxCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "inbox",
		Short:   "List what needs a person, each with the command that settles it",
		Example: "  specdeck inbox\n  specdeck inbox --json",
		Args:    takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			inbox, err := d.Inbox()
			if err != nil {
				return err
			}
			items, unfinished := inboxItems(inbox), unfinishedItems(inbox)
			return c.result(struct {
				Items      []inboxItem `json:"items"`
				Unfinished []inboxItem `json:"unfinished"`
			}{items, unfinished}, func() {
				for _, item := range slices.Concat(items, unfinished) {
					c.printIn(urgent, "%s\n", phrase.Line(item.Change+" "+phrase.Sentence(item.Summary), run.MaxNote))
					c.printf("  %s\n", phrase.Sentence(item.Remedy))
				}
				if len(items)+len(unfinished) == 0 {
					c.printf("Nothing needs you.\n")
				}
			})
		}),
	}
}

func unfinishedItems(inbox deck.Inbox) []inboxItem {
	items := []inboxItem{}
	for _, u := range inbox.Unfinished {
		name, verb := u.Change.Name, "run"
		if u.Landable() {
			verb = "land"
		}
		matter := run.Matter{Kind: "queue", Summary: "the queue could not start it: " + u.Refused, Remedy: fmt.Sprintf("mend that and `specdeck queue %s` again, or `specdeck queue remove %[1]s`", name)}
		if u.Refused == "" {
			matter = run.Matter{Kind: "run", ID: u.Run.ID, Summary: u.Run.Ending.String(), Remedy: fmt.Sprintf("read `specdeck logs %s`, and go on with `specdeck %s %s`", u.Run.ID, verb, name)}
		}
		items = append(items, inboxItem{name, matter})
	}
	return items
}

func inboxItems(inbox deck.Inbox) []inboxItem {
	items := []inboxItem{}
	add := func(change, kind, id, summary, remedy string, args ...any) {
		items = append(items, inboxItem{change, run.Matter{Kind: kind, ID: id, Summary: summary, Remedy: fmt.Sprintf(remedy, args...)}})
	}
	for _, card := range inbox.Cards {
		name := card.Change.Name
		for _, matter := range card.Pending.Matters(name) {
			items = append(items, inboxItem{name, matter})
		}
		switch {
		case card.Live() && card.Run.Progress.Checkpoint != nil:
			add(name, "checkpoint", card.Run.ID, card.Run.Progress.Activity, "answer with `specdeck answer %s continue`, or `back --note TEXT`", card.Run.ID)
		case card.Live() && card.Run.Progress.Permission != nil:
			add(name, "permission", card.Run.ID, card.Run.Progress.Permission.Summary, "read it in `specdeck status`, then `specdeck answer %s allow`, or `deny`", card.Run.ID)
		case card.Pending.Count() > 0:
		case card.Hitch() != nil:
			items = append(items, inboxItem{name, run.HitchMatter(name, *card.Hitch())})
		case card.WaitsOnTasks():
			for _, task := range card.Standing.WaitsOn {
				remedy := "close it with `specdeck close %s '%s' --note TEXT`"
				if task.DelegatedTo != "" {
					remedy += ", or have its agent do it with `specdeck run %[1]s --task '%[2]s'`"
				}
				add(name, "tasks", task.ID, "task "+task.Wording(), remedy, name, task.ID)
			}
		default:
			add(name, "archive", "", "the work is verified, and its archive is held", "see why with `specdeck archive %s --dry-run`", name)
		}
	}
	for _, s := range inbox.Stalled {
		for _, f := range s.Findings {
			add(s.Change.Name, "finding", f.Ref(), "its run failed with "+f.Ref()+" open: "+f.Title, "run it again, or `specdeck decide %s exempt --note WHY`", f.Ref())
		}
	}
	for _, h := range inbox.Strays {
		items = append(items, inboxItem{h.Change, run.HoldMatter(h)})
	}
	for _, key := range inbox.Keys {
		add("", "key", key.ID, "a key that claims to be "+key.Author+" on "+key.Host+" is not enrolled", "if it is theirs: `specdeck enrol %s`", key.ID)
	}
	return items
}
