package deck

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/parallel"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// hand is a card for each change that has not landed, and the latest run of each change that left lately.
type hand struct {
	cards  []Card
	others []RunInfo
}

// cards lays what the live runs now say over cards that change far less often. Callers must not modify them.
func (c *Cockpit) cards() (hand, error) {
	return live.Keep(c.workspace, live.Anything, "cards", func() (hand, error) {
		h, err := settled(c, "cards", c.readCards)
		if err != nil {
			return h, err
		}
		running, err := c.liveRuns()
		if err != nil || len(running) == 0 {
			return h, err
		}
		infos, err := c.describe(running...)
		now := map[string]*RunInfo{}
		for i, r := range infos {
			now[r.ID] = &infos[i]
		}
		h = hand{slices.Clone(h.cards), slices.Clone(h.others)}
		for i := range h.cards {
			if card := &h.cards[i]; card.Run != nil {
				card.Run = cmp.Or(now[card.Run.ID], card.Run)
			}
		}
		for i, r := range h.others {
			h.others[i] = *cmp.Or(now[r.ID], &r)
		}
		return h, err
	})
}

// liveRuns serves every page that is drawn for the same news.
func (c *Cockpit) liveRuns() ([]store.Run, error) {
	return live.Keep(c.workspace, live.Anything, "live runs", c.LiveRuns)
}

func (c *Cockpit) readCards() (h hand, err error) {
	archived, archiveErr := c.archived()
	sources, err := c.sources()
	if err := cmp.Or(err, archiveErr); err != nil {
		return h, err
	}
	var changes []*openspec.Change
	for _, s := range sources {
		changes = append(changes, s.Change.Change)
	}
	places := plan.Order(changes, archived)
	h.cards = make([]Card, len(places))
	errs := make([]error, len(places))
	parallel.EachLight(len(places), func(i int) {
		h.cards[i], errs[i] = c.keptCard(sources[places[i].Change.Name])
		h.cards[i].Place = places[i]
	})
	if err := cmp.Or(errs...); err != nil {
		return hand{}, err
	}
	c.addTreeFaults(h.cards)
	runs, err := c.Store.LatestRuns(time.Now().Add(-finishedShown))
	if err != nil {
		return hand{}, err
	}
	h.others, err = c.describe(slices.DeleteFunc(runs, func(r store.Run) bool { return sources[r.Change].Change != nil })...)
	return h, err
}

// addTreeFaults finds a base that has been deleted, or a worktree that has left its branch. A kept card hears of neither.
func (c *Cockpit) addTreeFaults(cards []Card) {
	own, branches := sync.OnceValue(c.Checkout.BranchOnFile), sync.OnceValue(c.Checkout.Branches)
	for i, card := range cards {
		t := card.Tree
		if t == nil || t.Base == "" || card.Obstacle != "" || card.Live() || !t.Strayed && (t.Base == own() || slices.Contains(branches(), t.Base)) {
			continue
		}
		if err := t.Fault(); err != nil {
			cards[i].Obstacle = err.Error()
		}
	}
}

// keptCard works a card out again only when its change has been read again or acted on, or where it rests on git.
func (c *Cockpit) keptCard(from source) (Card, error) {
	type version struct {
		change *live.Change
		acts   int64
	}
	fresh := false
	card, err := live.KeepAt(c.workspace, live.OfChange(from.Name), "card", version{from.Change, c.record.actsOn(from.Name)}, func() (Card, error) {
		fresh = true
		return c.card(from)
	})
	if card.passing && !fresh {
		return c.card(from)
	}
	return card, err
}

// card shows what it cannot find out as its obstacle, so that one change never hides the others. Its Place has only the change.
func (c *Cockpit) card(from source) (Card, error) {
	change, site := from.Change.Change, from.site
	card := Card{Place: plan.Place{Change: change}, Tasks: plan.TasksOf(change), Obstacle: site.Obstacle(change), Tree: site.Tree, Review: site.Review, site: site, touches: from.Touches, touched: from.touched, issues: from.Issues}
	settings, settingsErr := site.Settings(change)
	standing, err := site.Standing(change, settings.SkipsReview(), func() (repo.Tree, error) {
		card.passing = true
		return c.factsOf(site).tree()
	})
	pending, pendingErr := site.Pending(change, settings)
	if err := cmp.Or(settingsErr, err, pendingErr); err != nil {
		card.Obstacle, card.passing = cmp.Or(card.Obstacle, err.Error()), true
	}
	card.Standing, card.Pending, card.Resume = standing, pending, run.Choice{Change: change.Name}
	card.UsedUp, card.Awaits = standing.UsedUp(settings), site.Awaits(settings)
	switch {
	case card.Landable() || card.Review != nil || card.Tree != nil && card.Tree.Missing:
	case standing.Next == stage.Archive:
		card.Preview = site.WithoutUnsettled(change, c.preview(card)) // here git's word is worth its cost
	default:
		card.Preview = from.Preview()
	}
	if card.Tree != nil {
		card.EditedCopy, _ = site.Grove().EditedCopy(*card.Tree) // a landing looks again, and says why it cannot
		card.passing = card.passing || len(card.Tree.Conflicts) > 0
	}
	return card, c.addLatestRun(&card)
}

func (c *Cockpit) addLatestRun(card *Card) error {
	r, err := c.Store.LatestRun(card.Change.Name)
	if r.ID == "" {
		return err
	}
	if !r.Live() && !card.Standing.Attempts.Includes(r.ID) && (card.Tree == nil || r.Workdir != card.site.Checkout.Dir) {
		return nil // it belongs to an earlier change of this name
	}
	infos, err := c.describe(r)
	if err != nil {
		return err
	}
	card.Run = &infos[0]
	card.passing = card.passing || card.Run.LastRollback.Cut() // no entry tells of its end
	if r.Worktree == store.TreeDiscarded {
		return nil
	}
	if r.Worktree == store.TreeOpen && card.Tree == nil { // a removal is audited before it is done
		card.passing = true
	}
	if r.StoppedShort() {
		if card.Resume, err = card.site.Resumption(card.Change, card.Standing, r); err != nil {
			return err
		}
	}
	if !card.Landable() && r.Ending.Outcome == store.Failed && r.Ending.WaitsOn == "" {
		card.stalledOn, err = c.OpenFindings(card.Change.Name, stage.Verify)
	}
	return err
}

func (c *Cockpit) preview(card Card) openspec.Preview {
	past, _ := c.factsOf(card.site).history()
	if card.Tree == nil {
		return live.Indexed(c.workspace, c.Root).Preview(card.Change, past)
	}
	return card.site.Root.Preview(card.Change, past)
}

// readCard reads one afresh.
func (c *Cockpit) readCard(name string) (Card, error) {
	site, change, err := c.Read(name)
	if err != nil {
		return Card{}, err
	}
	waits, err := c.waitsOf(change)
	if err != nil {
		return Card{}, err
	}
	if _, err := c.liveRuns(); err != nil {
		return Card{}, err
	}
	root := site.Root
	if site.Tree == nil {
		root = live.Indexed(c.workspace, root)
	}
	card, err := c.card(newSource(live.Of(root, change), site))
	card.Waits = waits
	cards := []Card{card}
	c.addTreeFaults(cards)
	return cards[0], err
}

func (c *Cockpit) waitsOf(change *openspec.Change) (plan.Waits, error) {
	if len(change.Meta.BlockedBy) == 0 {
		return plan.Waits{}, nil
	}
	archived, err := c.archived()
	if err != nil {
		return plan.Waits{}, err
	}
	names, err := c.Root.ChangeNames()
	return plan.WaitsAmong(c.Root, names, archived, change.Meta.BlockedBy), err
}
