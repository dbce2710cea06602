package deck

import (
	"slices"
	"strings"
	"time"

	"specdeck/core/harness"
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
	Obstacle string   // why it cannot start, other than a blocker
	Run      *RunInfo // its latest run
}

// Live reports whether a run is working on the change.
func (c Card) Live() bool { return c.Run != nil && c.Run.Live() }

// WaitsOnTasks reports whether only tasks that no agent may do stand between the change and its archive.
func (c Card) WaitsOnTasks() bool {
	// Closing such a task voids the pass anyway, so there is no point in verifying again before that.
	st := c.Standing
	return !c.Live() && len(st.WaitsOn) > 0 && stage.Apply.Before(st.Next) && st.EverPassed(stage.Verify)
}

// Startable reports whether nothing about the change itself keeps its chain from starting.
func (c Card) Startable() bool {
	return !c.Live() && c.Obstacle == "" && len(c.Blockers) == 0 && !c.WaitsOnTasks()
}

// Board is the Pipeline: every active change, in the order that blocked_by declares.
type Board struct {
	InFlight, Startable, Waiting []Card
	Finished                     []RunInfo  // recent runs whose change is no longer active
	Holder                       *store.Run // the run that is using this checkout
}

// Board lays out the changes whose name or summary holds every word of filter.
func (c *Cockpit) Board(filter string) (Board, error) {
	var b Board
	live, err := c.LiveRuns()
	if err != nil {
		return b, err
	}
	if holder, held := c.Holder(live, ""); held {
		b.Holder = &holder
	}
	places, latest, err := c.placesAndRuns()
	if err != nil {
		return b, err
	}
	for _, place := range places {
		if !matches(filter, place.Change.Name, place.Change.Summary) {
			continue
		}
		card, err := c.card(place, latest)
		switch {
		case err != nil:
			return b, err
		case card.Live():
			b.InFlight = append(b.InFlight, card)
		case card.Startable():
			b.Startable = append(b.Startable, card)
		default:
			b.Waiting = append(b.Waiting, card)
		}
	}
	b.Finished = slices.DeleteFunc(latest, func(r RunInfo) bool {
		return !matches(filter, r.Change) || slices.ContainsFunc(places, func(p plan.Place) bool { return p.Change.Name == r.Change })
	})
	return b, nil
}

// placesAndRuns returns the latest run of each active change, and of each that left lately.
func (c *Cockpit) placesAndRuns() ([]plan.Place, []RunInfo, error) {
	changes, err := c.workspace.Changes()
	if err != nil {
		return nil, nil, err
	}
	archived, err := c.Root.Archived()
	if err != nil {
		return nil, nil, err
	}
	runs, err := c.Store.LatestRuns()
	if err != nil {
		return nil, nil, err
	}
	latest, err := c.describe(slices.DeleteFunc(runs, func(r store.Run) bool {
		old := !r.Live() && time.Since(r.Ending.At) > finishedShown
		return old && !slices.ContainsFunc(changes, func(change *openspec.Change) bool { return change.Name == r.Change })
	})...)
	return plan.Order(changes, archived), latest, err
}

func (c *Cockpit) card(place plan.Place, latest []RunInfo) (card Card, err error) {
	change := place.Change
	card = Card{Place: place, Tasks: plan.TasksOf(change), Obstacle: run.Obstacle(c.Root, change)}
	// A run that archived this name belongs to an earlier change.
	if i := slices.IndexFunc(latest, func(r RunInfo) bool { return r.Change == change.Name && (r.Live() || !store.Archived(r.Attempts)) }); i >= 0 {
		card.Run = new(latest[i])
	}
	settings, err := harness.Load(c.Root, change.Dir)
	if err != nil {
		card.Obstacle = err.Error()
	}
	card.Standing, err = c.Standing(change, settings.SkipsReview(), c.tree)
	return card, err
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
	change, err := c.Root.Change(name)
	if err != nil {
		return detail, err
	}
	place := plan.Place{Change: change}
	if place.Blockers, place.Unknown, err = plan.Blockers(c.Root, change); err != nil {
		return detail, err
	}
	latest, err := c.Runs(store.RunFilter{Change: change.Name, Page: store.Page{Limit: 1}})
	if err != nil {
		return detail, err
	}
	detail.Documents, detail.Unread = c.Documents(change)
	if len(detail.Documents) > 0 {
		detail.Issues = c.Root.ValidateChange(change)
	}
	detail.Card, err = c.card(place, latest)
	return detail, err
}
