package deck

import (
	"cmp"
	"slices"
	"time"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/search"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// finishedShown is how long the last run of a change that has left the Pipeline stays on it.
const finishedShown = 3 * 24 * time.Hour

// Finished is the last run of a change that is no longer active.
type Finished struct {
	RunInfo
	Filed *openspec.Archived // nil if the change is not in the archive either
}

// Board is the Pipeline: every active change, in the order that blocked_by declares.
type Board struct {
	InFlight, Landable, Startable, Waiting []Card
	Queue                                  QueueStatus
	CanBranch                              bool      // changes can have worktrees
	Asks                                   []RunInfo // the requests that are being read
	Finished                               []Finished
	Holder                                 *store.Run // the run that is using this checkout
}

// Cards goes through them all.
func (b Board) Cards(yield func(Card) bool) {
	for _, group := range [][]Card{b.InFlight, b.Landable, b.Startable, b.Waiting} {
		for _, card := range group {
			if !yield(card) {
				return
			}
		}
	}
}

// Len counts the cards.
func (b Board) Len() int {
	return len(b.InFlight) + len(b.Landable) + len(b.Startable) + len(b.Waiting)
}

// Board lays out the changes whose name or summary holds every word of filter. Callers must not modify it.
func (c *Cockpit) Board(filter string) (Board, error) {
	return forPage(c, live.Anything, "board "+filter, func() (Board, error) { return c.board(filter, nil) })
}

// addAsk leaves out one that has completed: its change, if it made one, has a card.
func (b *Board) addAsk(r RunInfo, wanted search.Query) {
	switch {
	case !wanted.Matches(r.Change, r.Progress.Ask.Request):
	case r.Live():
		b.Asks = append(b.Asks, r)
	case r.Ending.Outcome != store.Completed:
		b.Finished = append(b.Finished, Finished{RunInfo: r})
	}
}

// mergedByHand leaves a landing that was cut short to tell its own story.
func (c *Cockpit) mergedByHand(card Card) bool {
	return card.Landable() && (card.Run == nil || !card.Run.Ending.Unasked()) && c.hasFiled(card.Change) && c.Checkout.BranchOnFile() == card.Tree.Base
}

func (c *Cockpit) board(filter string, amend func(*Card) error) (Board, error) {
	var b Board
	wanted := search.Parse(filter)
	running, err := c.liveRuns()
	if err != nil {
		return b, err
	}
	if holder, held := c.Holder(running, ""); held {
		b.Holder = &holder
	}
	archived, err := c.archived()
	if err != nil {
		return b, err
	}
	if b.Queue, err = c.Queue(); err != nil {
		return b, err
	}
	b.CanBranch = c.Checkout.InGit() && c.Root.Path == c.Checkout.Dir
	h, err := c.cards()
	if err != nil {
		return b, err
	}
	cards := h.cards
	var clashes map[string][]plan.Clash
	if amend == nil {
		clashes, err = settled(c, "clashes", c.readClashes)
	} else {
		cards = slices.Clone(cards)
		for i := range cards {
			err = cmp.Or(err, amend(&cards[i]))
		}
		clashes = c.clashes(cards)
	}
	entries, shelved := b.Queue.byChange(), c.Grove().Shelved()
	b.Startable = make([]Card, 0, len(cards)) // most are, and a card is large
	for _, card := range cards {
		card.Footprint, card.Clashes, card.Queued = c.footprint(card), clashes[card.Change.Name], unended(entries[card.Change.Name])
		card.Merged, card.Obstacle = c.mergedByHand(card), c.obstacleOf(card, archived)
		if card.Tree == nil {
			card.Obstacle = cmp.Or(shelved[card.Change.Name], card.Obstacle)
		}
		switch {
		case !wanted.Matches(card.Change.Name, card.Change.Summary):
		case card.Live():
			b.InFlight = append(b.InFlight, card)
		case card.Landable():
			b.Landable = append(b.Landable, card)
		case card.Startable() && card.Queued == nil:
			b.Startable = append(b.Startable, card)
		default:
			b.Waiting = append(b.Waiting, card)
		}
	}
	for _, r := range h.others {
		if r.Progress.Ask != nil {
			b.addAsk(r, wanted)
			continue
		}
		finished := Finished{RunInfo: r}
		if filed, found := plan.Filed(archived, r.Change); found {
			finished.Filed = &filed
		}
		if r.Progress.Stage.Delivers() { // a landing by itself uses nothing
			used, readErr := settled(c, "used by "+r.ID, func() (usage.Usage, error) {
				attempts, err := c.Store.AttemptsIn(r.Change, r.Workdir)
				return store.TotalUsage(attempts), err
			})
			finished.Usage, err = used, cmp.Or(err, readErr)
		}
		if wanted.Matches(r.Change) {
			b.Finished = append(b.Finished, finished)
		}
	}
	return b, err
}

// obstacleOf adds that the base has filed the change. It asks git only where the user's checkout has filed one of that name.
func (c *Cockpit) obstacleOf(card Card, archived []openspec.Archived) string {
	if card.Obstacle != "" || card.Tree == nil {
		return card.Obstacle
	}
	if _, filed := plan.Filed(archived, card.Change.Name); !filed {
		return ""
	}
	return c.Grove().Lookout().FiledOnBase(*card.Tree, card.Change)
}
