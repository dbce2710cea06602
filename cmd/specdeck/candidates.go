package main

import (
	"cmp"

	"specdeck/core/deck"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/templates"
)

const runsOffered = 30

// peek opens the workspace for a completion. Unlike a command that only reads, it mends nothing that it finds half done.
func (c *cli) peek(list func(d *deck.Deck, offer func(word, hint string))) (all []candidate) {
	if root, err := openspec.Find(c.cwd); err != nil || root.Interrupted() {
		return nil
	}
	if d, err := deck.Open(c.cwd, deck.Look); err == nil {
		defer d.Close()
		list(d, func(word, hint string) { all = append(all, candidate{word, hint}) })
	}
	return all
}

// changes includes those that are left only in a worktree.
func (c *cli) changes(args []string) []candidate {
	return append(c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		names, _ := d.Root.ChangeNames()
		for _, name := range names {
			offer(name, "")
		}
	}), c.worktrees(args)...)
}

func (c *cli) worktrees([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		trees, _ := d.Grove().List()
		for _, t := range trees {
			offer(t.Name, "on "+t.Branch)
		}
	})
}

func (c *cli) specs([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		ids, _ := d.Root.SpecIDs()
		for _, id := range ids {
			offer(id, "spec")
		}
	})
}

func (c *cli) runs([]string) []candidate { return c.runsWith("") }

func (c *cli) liveRuns([]string) []candidate { return c.runsWith(store.Running) }

// runsWith asks the store, as the deck would record any run that it found dead.
func (c *cli) runsWith(outcome store.Outcome) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		runs, _ := d.Store.Runs(store.RunFilter{Outcome: outcome, Page: store.Page{Limit: runsOffered}})
		for _, r := range runs {
			offer(r.ID, r.Change+", "+string(cmp.Or(r.Ending.Outcome, store.Running)))
			offer(r.Change, "its latest run")
		}
	})
}

// openTasks takes the first argument as a change, or else as a run of one.
func (c *cli) openTasks(args []string) []candidate {
	if len(args) == 0 {
		return nil
	}
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		name := args[0]
		if r, err := d.Store.FindRun(name); err == nil {
			name = r.Change
		}
		site, _ := d.Of(name)
		if change, err := site.Root.Change(name); err == nil {
			for _, task := range plan.TasksOf(change).Open() {
				offer(task.ID, task.Text)
			}
		}
	})
}

func (c *cli) agents([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		agents, _, _ := d.Agents()
		for _, a := range agents.All() {
			offer(a.Info().ID, a.Info().Title)
		}
	})
}

func (c *cli) templates([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		all, _ := templates.List(d.Root)
		for _, t := range all {
			offer(t.ID, t.Title)
		}
	})
}

func (c *cli) branches([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		for _, branch := range d.Checkout.Branches() {
			offer(branch, "")
		}
	})
}

func (c *cli) queued([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		q, _ := d.Store.Queue()
		for _, e := range q.Entries {
			offer(e.Change, string(e.State))
		}
	})
}

func (c *cli) undecided([]string) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		holds, _ := d.Store.OpenHolds()
		for _, h := range holds {
			offer(h.Ref(), h.Summary)
		}
		names, _ := d.Root.ChangeNames()
		for _, name := range names {
			findings, _ := d.OpenFindings(name, stage.Verify)
			for _, f := range findings {
				offer(f.Ref(), f.Title)
			}
		}
	})
}

func (c *cli) keys(enrolled bool) []candidate {
	return c.peek(func(d *deck.Deck, offer func(word, hint string)) {
		keys, _ := d.Store.Roster()
		for _, key := range keys {
			if key.Enrolled() == enrolled {
				offer(key.ID, key.Author+" on "+key.Host)
			}
		}
	})
}
