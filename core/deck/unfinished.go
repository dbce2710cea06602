package deck

import (
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/queue"
	"specdeck/core/store"
)

// Shortfall is what did not get through with nobody asking it to stop, and that nothing will take up again.
type Shortfall struct {
	QueueLeft int // the entries that are left in a queue whose process has ended
	Changes   []Unfinished
	Lost      []store.QueueEntry // that the queue refused as their change is gone, and not into the archive
	Reviews   []RunInfo          // recent ones that only report, and did not pass
}

// Any reports whether there is something to tell.
func (s Shortfall) Any() bool { return s.QueueLeft+s.Rows() > 0 }

// Rows counts all but the queue itself.
func (s Shortfall) Rows() int { return len(s.Changes) + len(s.Lost) + len(s.Reviews) }

// Unfinished is a change that stopped short: as the queue refused it or cannot start it, or as its last run tells.
type Unfinished struct {
	Card
	Entry store.QueueEntry // zero if it has none
	Way   Way

	dismissed bool // its last run is
}

// Way is how a change that stopped short is taken up again.
type Way int

// The ways.
const (
	RunAgain    Way = iota
	LandAgain       // its chain is done on its branch
	QueueAgain      // with the wish that it had, as others may wait for it to land
	ResumeQueue     // which still has it, and is paused or has no process
	Unblock         // the queue goes on with it once a person has seen to its entry's reason
)

func unfinishedOf(card Card, e store.QueueEntry, q QueueStatus, dismissed map[string]bool) Unfinished {
	u := Unfinished{Card: card, Entry: e, dismissed: card.Run != nil && dismissed[card.Run.ID]}
	switch {
	case e.Refused(), e.State == store.GivenUp && card.Run != nil && card.Run.ID == e.RunID:
		u.Way = QueueAgain
	case e.State == store.Blocked && q.goesOn():
		u.Way = Unblock
	case unended(e) != nil:
		u.Way = ResumeQueue
	case card.Landable():
		u.Way = LandAgain
	}
	return u
}

// Command is its Way in a shell.
func (u Unfinished) Command() string {
	words := map[Way][]string{
		RunAgain:    append([]string{"run", u.Change.Name}, u.picks.Flags()...),
		LandAgain:   {"land", u.Change.Name},
		QueueAgain:  append([]string{"queue", u.Change.Name}, u.Entry.Flags()...),
		ResumeQueue: {"queue", "resume"},
		Unblock:     {"queue", "list"},
	}[u.Way]
	return "specdeck " + strings.Join(words, " ")
}

// ByItsRun reports whether its last run tells why it stopped short. Otherwise its entry does.
func (u Unfinished) ByItsRun() bool {
	return !u.Entry.Refused() && u.Run != nil && u.Run.Ending.Unasked() && !u.dismissed
}

func (u Unfinished) stoppedShort(q QueueStatus) bool {
	return !u.Live() && (u.Entry.Refused() || u.Way == Unblock && queue.Stuck(u.Entry) || u.ByItsRun() && !q.willGoOnWith(u.Entry))
}

func (c *Cockpit) shortfallBesideCards(q QueueStatus, h hand, dismissed map[string]bool) (s Shortfall, err error) {
	if q.Stalled() && q.PausedBy == "" {
		s.QueueLeft = q.Left()
	}
	for _, r := range h.others {
		if r.Review != nil && !r.Review.Fixes() && r.Ending.Unasked() && !dismissed[r.ID] { // one that repairs has a card until it is discarded
			s.Reviews = append(s.Reviews, r)
		}
	}
	archived, err := c.archived()
	for _, e := range q.Entries {
		if e.Refused() && !slices.ContainsFunc(h.cards, func(c Card) bool { return c.Change.Name == e.Change }) &&
			!slices.ContainsFunc(archived, func(a openspec.Archived) bool { return a.Name == e.Change }) {
			s.Lost = append(s.Lost, e)
		}
	}
	return s, err
}

func (s Shortfall) hasRun(id string) bool {
	return slices.ContainsFunc(s.Changes, func(u Unfinished) bool { return u.ByItsRun() && u.Run.ID == id }) ||
		slices.ContainsFunc(s.Reviews, func(r RunInfo) bool { return r.ID == id })
}

// Dismiss takes a run that did not get through out of the Inbox. Its work, and any entry in the queue, stay.
func (c *Cockpit) Dismiss(ref string) (string, error) {
	desk, err := c.desk("dismiss a run")
	if err != nil {
		return "", err
	}
	r, err := c.Find(ref)
	if err != nil {
		return "", err
	}
	in, err := c.Inbox()
	if err != nil {
		return "", err
	}
	if !in.Shortfall.hasRun(r.ID) {
		return "", fault.New(fault.Refused, "run %s is not among those that did not get through: `specdeck inbox` says how to settle what it lists", r.ID)
	}
	said := "Run " + r.ID + " of " + r.Change + " is dismissed. Its work and its log are kept."
	if q, _ := c.Queue(); q.Holds(r.Change) {
		said += " The queue will still start " + r.Change + "."
	}
	return said, desk.Dismiss(r)
}
