package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/run"
	"specdeck/core/store"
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
			items, unfinished, ready := inboxItems(inbox), unfinishedItems(inbox.Shortfall), readyItems(inbox.Ready)
			return c.result(struct {
				Items      []inboxItem `json:"items"`
				Unfinished []inboxItem `json:"unfinished"`
				Ready      []inboxItem `json:"ready"`
			}{items, unfinished, ready}, func() {
				c.printInboxItems(items)
				if len(unfinished) > 0 {
					c.printf("Did not get through:\n")
					c.printInboxItems(unfinished)
				}
				if len(items)+len(unfinished) == 0 {
					c.printf("Nothing needs you.\n")
				}
				for _, item := range ready {
					c.printf("%s is %s: %s\n", item.Change, item.Summary, item.Remedy)
				}
			})
		}),
	}
}

func (c *cli) printInboxItems(items []inboxItem) {
	for _, item := range items {
		summary := phrase.Sentence(item.Summary)
		if item.Change != "" {
			summary = item.Change + ": " + summary
		}
		c.printIn(urgent, "%s\n", phrase.Line(summary, run.MaxNote))
		c.printf("  %s\n", phrase.Sentence(item.Remedy))
	}
}

func unfinishedItems(s deck.Shortfall) []inboxItem {
	const dequeue = "specdeck queue remove %s"
	items := []inboxItem{}
	add := func(change, kind, id, summary, remedy string) {
		items = append(items, inboxItem{change, run.Matter{Kind: kind, ID: id, Summary: summary, Remedy: remedy}})
	}
	if q := s.Queue; q.Left > 0 {
		cause := "the queue's process has ended"
		if q.PausedBy != "" {
			cause = "the queue is paused by " + q.PausedBy
		}
		add("", "queue", "", cause+", with "+phrase.Count(q.Left, "change")+" left", "go on with `specdeck queue resume`")
	}
	for _, u := range s.Changes {
		switch name := u.Change.Name; {
		case u.Entry.Refused():
			add(name, "refusal", "", "refused by the queue: "+u.Entry.Reason, "mend that and "+u.GoOn()+", or dismiss it with "+phrase.Command(dequeue, name))
		case !u.ByItsRun():
			add(name, "blocked", "", "blocked in the queue: "+u.Entry.Reason, "it starts once you have seen to that. To dismiss it: "+phrase.Command(dequeue, name))
		case u.Way == deck.Unblock:
			add(name, "run", u.Run.ID, told(u.Run.Ending), "it is in the queue again, but "+u.Entry.Reason+". Follow that with `"+u.Command()+"`")
		default:
			add(name, "run", u.Run.ID, told(u.Run.Ending), "read `specdeck logs "+u.Run.ID+"`, then "+u.GoOn()+", or `specdeck dismiss "+u.Run.ID+"`")
		}
	}
	for _, e := range s.Lost {
		add(e.Change, "refusal", "", "refused by the queue: "+e.Reason, "dismiss it with "+phrase.Command(dequeue, e.Change))
	}
	for _, r := range s.Reviews {
		add(r.Change, "review", r.ID, r.Ending.String(), "read `specdeck logs "+r.ID+"`, then `specdeck dismiss "+r.ID+"`")
	}
	for _, g := range s.Gone {
		add(g.Change, "gone", g.ID, g.Warning(), "rename it back, switch back to its branch, or `specdeck dismiss "+g.ID+"`")
	}
	return items
}

func readyItems(cards []deck.Card) []inboxItem {
	items := []inboxItem{}
	for _, card := range cards {
		matter := run.Matter{Kind: "land", Summary: "ready to land", Remedy: "`" + run.DeliveryCommand(card.Tree.Worktree) + "`"}
		if card.Obstacle != "" {
			matter.Summary, matter.Remedy = "done, and cannot land", card.Obstacle
		}
		items = append(items, inboxItem{card.Change.Name, matter})
	}
	return items
}

func told(e store.Ending) string { return strings.TrimSpace(e.String() + " " + e.Since) }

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
		case card.Live() && card.Run.Progress.Checkpoint != nil && card.Run.Progress.Checkpoint.BackTo == "":
			add(name, "checkpoint", card.Run.ID, card.Run.Progress.Activity, "approve with `specdeck answer %s continue --question %d`, or `specdeck stop %[1]s --reason WHY`", card.Run.ID, card.Run.Progress.Question())
		case card.Live() && card.Run.Progress.Checkpoint != nil:
			add(name, "checkpoint", card.Run.ID, card.Run.Progress.Activity, "answer with `specdeck answer %s continue --question %d`, or `back --note TEXT`", card.Run.ID, card.Run.Progress.Question())
		case card.Live() && card.Run.Progress.Permission != nil:
			add(name, "permission", card.Run.ID, card.Run.Progress.Permission.Summary, "read it in `specdeck status`, then `specdeck answer %s allow --question %d`, or `deny`", card.Run.ID, card.Run.Progress.Question())
		case card.Pending.Count() > 0:
		case card.Hitch() != nil:
			items = append(items, inboxItem{name, card.HitchMatter()})
		case card.WaitsOnTasks():
			for _, task := range card.Standing.WaitsOn {
				remedy := "close it with " + phrase.Command("specdeck close %s %s --note TEXT", name, task.ID)
				if task.ForDelegate() {
					remedy += ", or have its agent do it with " + phrase.Command("specdeck run %s --task %s", name, task.ID)
				}
				add(name, "tasks", task.ID, "task "+task.Wording(), "%s", remedy)
			}
		default:
			add(name, "archive", "", "the work is verified, and its archive is held", "see why with %s", phrase.Command("specdeck archive %s --dry-run", name))
		}
	}
	for _, s := range inbox.Stalled {
		for _, f := range s.Findings {
			add(s.Change.Name, "finding", f.Ref(), "its run failed with "+f.Ref()+" open: "+phrase.Sentence(f.Title)+" "+told(s.Run.Ending),
				"read `specdeck logs %s`, then %s, or `specdeck decide %s exempt --note WHY`", s.Run.ID, s.GoOn(), f.Ref())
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
