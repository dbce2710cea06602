package deck

import (
	"strings"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/store"
)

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
	case card.Landable() && e.State == store.GivenUp && (!e.Land || !card.Tree.SurelyVerified()): // queueing again shows no preflight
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
	if u.handedBack() && (run.EndsWithAnswer(u.Run.Ending) || u.Landable() && u.Tree.Hitch != nil) {
		told := *u.Run
		told.Ending.Since = sinceOnceAnswered(told.Run)
		u.Run = &told
	}
	if u.Way == QueueAgain && e.Cause == store.CostLost && u.Run != nil {
		told := *u.Run
		told.Ending.Reason += ". What that stage cost is unknown, so another start could pass the budget"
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
	return !u.Entry.Refused() && u.Run != nil && (u.Run.Ending.Unasked() || u.handedBack() || u.Way == UndoRollback) && !u.dismissed
}

// handedBack reports whether its run was handed to a person who has done their part, and nothing starts it again.
func (u Unfinished) handedBack() bool {
	return u.Run != nil && u.Run.Ending.WaitsOn != "" && !u.NeedsPerson() && (u.Way != Unblock || queue.Stuck(u.Entry))
}

func (u Unfinished) stoppedShort(q QueueStatus) bool {
	return !u.Live() && (u.Entry.Refused() || u.Way == Unblock && queue.Stuck(u.Entry) || u.ByItsRun() && !q.willGoOnWith(u.Entry))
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
