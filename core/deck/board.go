package deck

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"specdeck/core/harness"
	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// finishedShown is how long the last run of a change that has left the Pipeline stays on it.
const finishedShown = 3 * 24 * time.Hour

// Card is one active change on the Pipeline.
type Card struct {
	plan.Place
	Tasks    plan.Tasks
	Standing run.Standing
	Preview  openspec.Preview
	Pending  run.Pending
	Obstacle string   // why it cannot start, other than a blocker
	Run      *RunInfo // its latest run
}

// Live reports whether a run is working on the change.
func (c Card) Live() bool { return c.Run != nil && c.Run.Live() }

// WaitsOnTasks reports whether only tasks that no agent may do stand between the change and its archive.
func (c Card) WaitsOnTasks() bool {
	st := c.Standing
	return !c.Live() && len(st.WaitsOn) > 0 && stage.Apply.Before(st.Next) && st.Attempts.EverPassed(stage.Verify)
}

// ArchiveHeld reports whether the work is verified, and a refusal or a finding keeps it from the archive.
func (c Card) ArchiveHeld() bool {
	return !c.Live() && c.Standing.Next == stage.Archive && !c.Preview.Archivable()
}

// NeedsPerson reports whether nothing more happens until someone acts.
func (c Card) NeedsPerson() bool {
	return c.Needs() > 0
}

// Needs counts what a person has to answer.
func (c Card) Needs() int {
	switch {
	case c.Live() && (c.Run.Progress.Checkpoint != nil || c.Run.Progress.Permission != nil):
		return c.Pending.Count() + 1
	case c.Pending.Count() > 0:
		return c.Pending.Count()
	case c.WaitsOnTasks():
		return len(c.Standing.WaitsOn)
	case c.ArchiveHeld():
		return 1
	}
	return 0
}

// Startable reports whether nothing about the change itself keeps its chain from starting.
func (c Card) Startable() bool {
	return !c.Live() && c.Obstacle == "" && !c.Blocked() && !c.NeedsPerson()
}

// Finished is the last run of a change that is no longer active.
type Finished struct {
	RunInfo
	Filed *openspec.Archived // nil if the change is not in the archive either
}

// Board is the Pipeline: every active change, in the order that blocked_by declares.
type Board struct {
	InFlight, Startable, Waiting []Card
	Finished                     []Finished
	Holder                       *store.Run // the run that is using this checkout
}

// Board lays out the changes whose name or summary holds every word of filter.
func (c *Cockpit) Board(filter string) (Board, error) {
	var b Board
	running, err := c.LiveRuns()
	if err != nil {
		return b, err
	}
	if holder, held := c.Holder(running, ""); held {
		b.Holder = &holder
	}
	archived, err := c.Root.Archived()
	if err != nil {
		return b, err
	}
	cards, others, err := c.cards(archived)
	for _, card := range cards {
		switch {
		case !matches(filter, card.Change.Name, card.Change.Summary):
		case card.Live():
			b.InFlight = append(b.InFlight, card)
		case card.Startable():
			b.Startable = append(b.Startable, card)
		default:
			b.Waiting = append(b.Waiting, card)
		}
	}
	for _, r := range others {
		finished := Finished{RunInfo: r}
		if filed, found := plan.Filed(archived, r.Change); found {
			finished.Filed = &filed
		}
		if matches(filter, r.Change) {
			b.Finished = append(b.Finished, finished)
		}
	}
	return b, err
}

// cards returns a card for each active change, and the latest run of each change that left lately.
func (c *Cockpit) cards(archived []openspec.Archived) (cards []Card, others []RunInfo, err error) {
	cached, err := c.changes()
	if err != nil {
		return nil, nil, err
	}
	var changes []*openspec.Change
	active := map[string]*live.Change{}
	for _, change := range cached {
		changes, active[change.Name] = append(changes, change.Change), change
	}
	runs, err := c.Store.LatestRuns()
	if err != nil {
		return nil, nil, err
	}
	latest, err := c.describe(slices.DeleteFunc(runs, func(r store.Run) bool {
		return active[r.Change] == nil && !r.Live() && time.Since(r.Ending.At) > finishedShown
	})...)
	for _, place := range plan.Order(changes, archived) {
		card := c.card(place, latest)
		if card.Preview = active[place.Change.Name].Preview(); card.Standing.Next == stage.Archive {
			card.Preview = c.preview(place.Change) // here git's word is worth its cost
		}
		cards = append(cards, card)
	}
	return cards, slices.DeleteFunc(latest, func(r RunInfo) bool { return active[r.Change] != nil }), err
}

// card shows what it cannot find out as its obstacle, so that one change never hides the others.
func (c *Cockpit) card(place plan.Place, latest []RunInfo) Card {
	change := place.Change
	card := Card{Place: place, Tasks: plan.TasksOf(change), Obstacle: run.Obstacle(c.Root, change)}
	settings, settingsErr := harness.Load(c.Root, change.Dir)
	standing, err := c.Standing(change, settings.SkipsReview(), c.tree)
	pending, pendingErr := c.Pending(change, settings)
	if err := cmp.Or(settingsErr, err, pendingErr); err != nil {
		card.Obstacle = err.Error()
	}
	card.Standing, card.Pending = standing, pending
	// A run outside the record belongs to an earlier change of this name.
	if i := slices.IndexFunc(latest, func(r RunInfo) bool { return r.Change == change.Name && (r.Live() || standing.Attempts.Includes(r.ID)) }); i >= 0 {
		card.Run = new(latest[i])
	}
	return card
}

func (c *Cockpit) preview(change *openspec.Change) openspec.Preview {
	past, _ := c.history()
	return c.Root.Preview(change, past)
}

func matches(filter string, texts ...string) bool {
	all := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(filter)), func(word string) bool { return !strings.Contains(all, word) })
}

// ChangeDetail is one change with its documents.
type ChangeDetail struct {
	Card
	Documents []run.Document
	Unread    []string
	Issues    openspec.Issues
}

// ChangeDetail reads one active change in full.
func (c *Cockpit) ChangeDetail(name string) (ChangeDetail, error) {
	var detail ChangeDetail
	change, err := plan.Find(c.Root, name)
	if err != nil {
		return detail, err
	}
	waits, err := plan.WaitsOf(c.Root, change)
	if err != nil {
		return detail, err
	}
	latest, err := c.Runs(store.RunFilter{Change: change.Name, Page: store.Page{Limit: 1}})
	detail.Card = c.card(plan.Place{Change: change, Waits: waits}, latest)
	detail.Preview, detail.Issues = c.preview(change), c.Root.ValidateChange(change)
	detail.Documents, detail.Unread = c.Documents(change)
	return detail, err
}
