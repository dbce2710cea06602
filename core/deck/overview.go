package deck

import (
	"fmt"
	"hash/fnv"
	"path/filepath"
	"time"

	"specdeck/core/live"
	"specdeck/core/run"
	"specdeck/core/store"
)

// News lists the waits of live runs and the endings since a time, each under an id that stays the same while it lasts.
func (c *Cockpit) News(since time.Time) (map[string]run.News, error) {
	runs, err := c.Store.Runs(store.RunFilter{LiveOrEndedAfter: since})
	news := map[string]run.News{}
	for _, r := range runs {
		if n, worthTelling := run.NewsOf(r); worthTelling {
			news[fmt.Sprintf("%s-%s-%d", r.ID, r.Ending.Outcome, r.Progress.Question())] = n
		}
	}
	return news, err
}

// Overview is what every page says about the workspace.
type Overview struct {
	Project, Branch          string
	Demo                     bool
	Changes, Specs, Archived int
	Live                     int
	Inbox, Unfinished        int
	RunsMark                 string // changes when a run starts, asks or ends, even where no count does
}

// Overview counts the workspace's changes and live runs.
func (c *Cockpit) Overview() (Overview, error) {
	return live.Keep(c.workspace, live.Anything, "overview", c.readOverview)
}

func (c *Cockpit) readOverview() (Overview, error) {
	branch, _ := c.branch()
	o := Overview{Project: filepath.Base(c.Checkout.Dir), Branch: branch, Demo: c.Demo}
	inbox, err := c.Inbox()
	if err != nil {
		return o, err
	}
	specs, _ := c.specIDs() // their own pages say why they cannot be listed
	archived, _ := c.archived()
	o.Changes, o.Specs, o.Archived, o.Inbox = inbox.changes, len(specs), len(archived), inbox.Count()
	runs, err := c.liveRuns()
	o.Live, o.Unfinished = len(runs), inbox.Shortfall.Count()
	mark := fnv.New64a()
	for _, r := range runs {
		fmt.Fprintln(mark, r.ID, r.Progress.Question())
	}
	o.RunsMark = fmt.Sprintf("%x", mark.Sum64())
	return o, err
}
