package deck

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Shortfall is what did not get through with nobody asking it to stop, and that nothing will take up again.
type Shortfall struct {
	Queue   HaltedQueue
	Changes []Unfinished
	Lost    []store.QueueEntry // that the queue refused as their change is gone, and not into the archive
	Reviews []RunInfo          // recent ones that only report, and did not pass
	Gone    []Gone
}

// HaltedQueue is a queue that starts none of what it has left.
type HaltedQueue struct {
	Left     int
	PausedBy string // otherwise its process has ended
}

func (q QueueStatus) halted() (h HaltedQueue) {
	if h.PausedBy = q.PausedBy; h.PausedBy == "" && !q.Stalled() {
		return h
	}
	for _, e := range q.Entries {
		if !e.State.Ended() && (h.PausedBy == "" || !e.State.HasRun()) {
			h.Left++
		}
	}
	return h
}

// Gone is a recent run that left findings open, and whose change's folder has since left the checkout.
type Gone struct {
	RunInfo
	Findings []store.Finding
}

// Warning says what the loss of the folder means for them.
func (g Gone) Warning() string {
	var open []string
	for _, f := range g.Findings {
		open = append(open, f.Ref()+" ("+f.Title+")")
	}
	return "its folder is not in this checkout any more, with " + phrase.List(open, "and") + " still open. If it has been renamed, no later run is shown that, as findings go by a change's name"
}

// Any reports whether there is something to tell.
func (s Shortfall) Any() bool { return s.Queue.Left+s.Rows() > 0 }

// Count leaves out a queue that a person has paused.
func (s Shortfall) Count() int {
	if s.Queue.Left > 0 && s.Queue.PausedBy == "" {
		return s.Rows() + 1
	}
	return s.Rows()
}

// Rows counts all but the queue itself.
func (s Shortfall) Rows() int { return len(s.Changes) + len(s.Lost) + len(s.Reviews) + len(s.Gone) }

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
	RunAgain     Way = iota
	LandAgain        // its chain is done on its branch
	QueueAgain       // with the wish that it had, as others may wait for it to land
	ResumeQueue      // which still has it, and is paused or has no process
	Unblock          // the queue goes on with it once a person has seen to its entry's reason
	UndoRollback     // which was cut short, and has left the files half restored
)

func unfinishedOf(card Card, e store.QueueEntry, q QueueStatus, dismissed map[string]bool) Unfinished {
	u := Unfinished{Card: card, Entry: e, dismissed: card.Run != nil && (dismissed[card.Run.ID] || card.Run.Worktree == store.TreeDiscarded)}
	if card.Tree != nil {
		u.Entry.Base = card.Tree.Base // it can be queued with no other
	}
	switch {
	case card.HalfRestored():
		u.Way = UndoRollback
	case card.Landable() && e.State == store.GivenUp && !e.Land:
		u.Way = LandAgain
	case e.Refused(), e.State == store.GivenUp && card.Run != nil && card.Run.ID == e.RunID:
		u.Way = QueueAgain
	case e.State == store.Blocked && q.goesOn():
		u.Way = Unblock
	case unended(e) != nil:
		u.Way = ResumeQueue
	case card.Landable():
		u.Way = LandAgain
	}
	if u.settled() && (run.EndsWithAnswer(u.Run.Ending) || u.Landable() && u.Tree.Hitch != nil) {
		told := *u.Run
		told.Ending.Since = cmp.Or(told.Ending.Since, sinceAnswered)
		u.Run = &told
	}
	return u
}

// Command is its Way in a shell.
func (u Unfinished) Command() string {
	switch u.Way {
	case LandAgain:
		return run.DeliveryCommand(u.Tree.Worktree)
	case QueueAgain:
		return "specdeck queue again " + phrase.ShellWord(u.Change.Name)
	case ResumeQueue:
		return "specdeck queue resume"
	case Unblock:
		return "specdeck queue list"
	case UndoRollback:
		return "specdeck rollback " + u.Run.ID + " --undo"
	default:
		return u.Resume.Command()
	}
}

// GoOn says in words how it is taken up again.
func (u Unfinished) GoOn() string {
	if u.Way == Unblock {
		return "see to why it is blocked in the queue (" + u.Entry.Reason + ")"
	}
	if u.Way == UndoRollback {
		return "roll back again, or take that back with `" + u.Command() + "`"
	}
	said := "go on with `" + u.Command() + "`"
	if u.Way == QueueAgain {
		said += " (" + strings.Join(u.Entry.Flags(), " ") + ")"
	}
	if u.Run != nil && (u.Run.Ending.Ceiling == string(harness.CostKey) || u.Run.Ending.Ceiling == string(harness.TokensKey)) {
		return said + " once " + u.Run.Ending.Ceiling + " has been raised"
	}
	return said
}

// ByItsRun reports whether its last run tells why it stopped short. Otherwise its entry does.
func (u Unfinished) ByItsRun() bool {
	return !u.Entry.Refused() && u.Run != nil && (u.Run.Ending.Unasked() || u.settled() || u.Way == UndoRollback) && !u.dismissed
}

// settled reports whether its run was handed to a person who has done their part, and nothing starts it again.
func (u Unfinished) settled() bool {
	return u.Run != nil && u.Run.Ending.WaitsOn != "" && !u.NeedsPerson() && (u.Way != Unblock || queue.Stuck(u.Entry))
}

func (u Unfinished) stoppedShort(q QueueStatus) bool {
	return !u.Live() && (u.Entry.Refused() || u.Way == Unblock && queue.Stuck(u.Entry) || u.ByItsRun() && !q.willGoOnWith(u.Entry))
}

func (c *Cockpit) shortfallBesideCards(q QueueStatus, h hand, dismissed map[string]bool) (s Shortfall, err error) {
	s.Queue = q.halted()
	archived, err := c.archived()
	isFiled := func(change string) bool {
		_, found := plan.Filed(archived, change)
		return found
	}
	for _, r := range h.others {
		switch {
		case !r.Ending.Unasked() || dismissed[r.ID]:
		case r.Review == nil:
			open, readErr := c.leftOpenBy(r.Run)
			if err = cmp.Or(err, readErr); len(open) > 0 && !isFiled(r.Change) {
				s.Gone = append(s.Gone, Gone{r, open})
			}
		case !r.Review.Fixes(): // one that repairs has a card until it is discarded
			s.Reviews = append(s.Reviews, r)
		}
	}
	for _, e := range q.Entries {
		if e.Refused() && !slices.ContainsFunc(h.cards, func(c Card) bool { return c.Change.Name == e.Change }) && !isFiled(e.Change) {
			s.Lost = append(s.Lost, e)
		}
	}
	return s, err
}

// leftOpenBy returns the findings that still stand after a run, unless its work has been discarded, or goes on in another checkout.
func (d *Deck) leftOpenBy(r store.Run) ([]store.Finding, error) {
	if _, gone := os.Stat(filepath.Join(r.Workdir, openspec.ChangeDir(r.Change))); gone == nil || r.Worktree == store.TreeDiscarded {
		return nil, nil
	}
	return d.OpenFindings(r.Change, stage.Verify)
}

// WayOn is the command that takes a change up again after its latest run. It is empty where that has said so itself, or no work is left.
func (d *Deck) WayOn(change string) string {
	card, err := d.Glance().readCard(change)
	q, queueErr := d.Queue()
	if err != nil || queueErr != nil || card.Run == nil || !card.Run.StoppedShort() || card.Hitch() != nil || q.Holds(change) {
		return ""
	}
	return unfinishedOf(card, q.byChange()[change], q, nil).Command()
}
