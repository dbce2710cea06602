package deck

import (
	"cmp"
	"slices"

	"specdeck/core/inbox"
	"specdeck/core/live"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Inbox is everything that needs a person.
type Inbox struct {
	Cards   []Card       // the changes that go no further without one
	Strays  []store.Hold // on changes whose folder is gone
	Stalled []Stall
	Keys    store.Roster // other people's, not enrolled

	// These can wait, and are no part of Count.
	Shortfall Shortfall
	Later     []Card // changes with tasks for a person, and other work left
	Ready     []Card // to land
	OwnKey    *store.Key

	changes   int             // that were looked at
	dismissed map[string]bool // by run
}

// Stall is a change whose last run failed with findings open, which only more work or an exemption closes.
type Stall struct {
	Unfinished
	Findings []store.Finding
}

// Count is the number of things to answer.
func (in Inbox) Count() int {
	count := len(in.Strays) + len(in.Stalled) + len(in.Keys)
	for _, c := range in.Cards {
		count += c.Needs()
	}
	return count
}

// Inbox reads the workspace afresh, for a command.
func (d *Deck) Inbox() (Inbox, error) {
	if _, err := d.LiveRuns(); err != nil {
		return Inbox{}, err
	}
	return d.Glance().Inbox()
}

// Inbox gathers what waits.
func (c *Cockpit) Inbox() (Inbox, error) {
	return live.Keep(c.workspace, live.Anything, "inbox", c.readInbox)
}

func (c *Cockpit) readInbox() (in Inbox, err error) {
	h, err := c.cards()
	if err != nil {
		return in, err
	}
	queue, err := c.Queue()
	if err != nil {
		return in, err
	}
	if in.dismissed, err = c.Store.DismissedRuns(); err != nil {
		return in, err
	}
	cards, entries := h.cards, queue.byChange()
	in.changes = len(cards)
	if in.Shortfall, err = c.shortfallBesideCards(queue, h, in.dismissed); err != nil {
		return in, err
	}
	for _, card := range cards {
		switch unfinished := unfinishedOf(card, entries[card.Change.Name], queue, in.dismissed); {
		case card.NeedsPerson():
			in.Cards = append(in.Cards, card)
		case len(card.stalledOn) > 0 && !queue.willGoOnWith(unfinished.Entry):
			in.Stalled = append(in.Stalled, Stall{unfinished, card.stalledOn})
		case unfinished.stoppedShort(queue):
			in.Shortfall.Changes = append(in.Shortfall.Changes, unfinished)
		case len(card.Standing.WaitsOn) > 0:
			in.Later = append(in.Later, card)
		case card.Landable() && !card.Live() && !queue.willGoOnWith(unfinished.Entry):
			in.Ready = append(in.Ready, card)
		}
	}
	if in.Strays, err = c.Store.OpenHolds(); err != nil {
		return in, err
	}
	in.Strays = slices.DeleteFunc(in.Strays, func(h store.Hold) bool {
		return h.Kind == store.AlreadyRed || slices.ContainsFunc(cards, func(c Card) bool { return c.Change.Name == h.Change })
	})
	keys, err := c.Keys(false)
	own := ownKeyID()
	for _, key := range keys {
		if key.ID == own {
			in.OwnKey = &key
		} else {
			in.Keys = append(in.Keys, key)
		}
	}
	return in, err
}

// desk is for a person alone. act says what is refused to an agent.
func (d *Deck) desk(act string) (inbox.Desk, error) {
	if err := refuseInsideRun(act); err != nil {
		return inbox.Desk{}, err
	}
	person, err := d.Person()
	return inbox.Desk{Site: d.Site, Person: person}, cmp.Or(err, d.FollowMoves())
}

// Decide settles a hold or a finding.
func (d *Deck) Decide(ref string, decision run.Decision, note string, overwrite bool) (string, error) {
	desk, err := d.desk("decide on a hold or a finding")
	if err != nil {
		return "", err
	}
	return desk.Decide(ref, decision, note, overwrite)
}

// Reply answers an agent's question. ref is a change, or one of its runs.
func (d *Deck) Reply(ref, id, answer string) (string, error) {
	desk, err := d.desk("answer a question")
	if err != nil {
		return "", err
	}
	if _, _, err := d.Read(ref); err != nil {
		r, err := d.Find(ref)
		if err != nil {
			return "", err
		}
		ref = r.Change
	}
	return desk.Reply(ref, id, answer)
}

// CloseTask closes a human-only or delegated task with a note.
func (d *Deck) CloseTask(change, id, wording, note string) (string, error) {
	desk, err := d.desk("close a task")
	if err != nil {
		return "", err
	}
	return desk.CloseTask(change, id, wording, note)
}

// Comment keeps a remark on a line until the work is sent back.
func (d *Deck) Comment(ref string, c store.Comment) error {
	desk, err := d.desk("comment")
	if err != nil {
		return err
	}
	return desk.Comment(ref, c)
}
