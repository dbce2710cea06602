package deck

import (
	"cmp"
	"fmt"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

// clashes finds what stands between each change and the others.
func (c *Cockpit) clashes(cards []Card) map[string][]plan.Clash {
	prints := make([]plan.Footprint, len(cards))
	for i, card := range cards {
		prints[i] = c.footprint(card)
	}
	return plan.Clashes(prints)
}

func (c *Cockpit) readClashes() (map[string][]plan.Clash, error) {
	h, err := settled(c, "cards", c.readCards)
	return c.clashes(h.cards), err
}

func (c *Cockpit) footprint(card Card) plan.Footprint {
	f := plan.Footprint{Name: card.Change.Name, Blockers: card.Blockers, Touches: card.touches()}
	if card.Tree != nil && card.Tree.Exists() && card.Tree.Branch != "" {
		f.Files, _ = card.touched() // a branch that git cannot compare collides with nothing
	}
	return f
}

// Readiness is whether a change can start.
type Readiness string

// The answers.
const (
	IsReady    Readiness = "ready"
	IsRunning  Readiness = "running"
	IsBlocked  Readiness = "blocked"
	IsLandable Readiness = "ready-to-land"
)

// MergedByHand is what is left to do for a card that is Merged.
const MergedByHand = "your checkout has its archive already, as after a merge by hand. A landing tidies up; after a squash, see that its work is there and discard its worktree"

// Readiness also says why a change is not ready.
func (c Card) Readiness() (Readiness, string) {
	switch {
	case c.Live() && c.Run.Progress.Await != nil:
		return IsRunning, "run " + c.Run.ID + " is " + c.Run.Progress.Await.Summary
	case c.Live():
		return IsRunning, "run " + c.Run.ID + " is in " + string(c.Run.Progress.Stage)
	case c.Obstacle != "":
		return IsBlocked, c.Obstacle
	case c.Hitch() != nil:
		return IsBlocked, c.HitchMatter().String()
	case c.Merged:
		return IsLandable, MergedByHand
	case c.Landable() && !c.Blocked():
		return IsLandable, ""
	case len(c.Rejected) > 0:
		return IsBlocked, "it waits for " + phrase.List(c.Rejected, "and") + ", which was rejected and will never land"
	case c.Unplaced:
		return IsBlocked, "it waits for " + phrase.List(c.Blockers, "and") + ", and their blocked_by entries lead in a circle: remove one"
	case c.Blocked():
		return IsBlocked, "it waits for " + phrase.List(c.Blockers, "and") + " to land"
	case c.NeedsPerson():
		return IsBlocked, "it waits on you: see `specdeck inbox`"
	case c.UsedUp != "":
		return IsBlocked, c.UsedUp
	}
	return IsReady, ""
}

// Alongside lists the changes, ready or running, that a ready or running one does not collide with.
func (b Board) Alongside(card Card) []string {
	names := []string{}
	if !card.Startable() && !card.Live() {
		return names
	}
	for _, other := range slices.Concat(b.InFlight, b.Startable) {
		name := other.Change.Name
		if name != card.Change.Name && other.Review == nil && !slices.ContainsFunc(card.Clashes, func(c plan.Clash) bool { return c.With == name }) {
			names = append(names, name)
		}
	}
	return names
}

// Queueable lists the changes that can start now, and then those that wait only for these or for queued ones, in their
// declared order. With land, those that are ready to land come first.
func (b Board) Queueable(land bool) (names []string) {
	comes := map[string]bool{}
	for _, e := range b.Queue.Entries {
		comes[e.Change] = !e.State.Ended()
	}
	for _, group := range [][]Card{b.Landable, b.Startable, b.Waiting} {
		for _, c := range group {
			free := c.Review == nil && c.Queued == nil && c.Obstacle == "" && c.UsedUp == "" && !c.NeedsPerson() && len(c.Rejected) == 0 && (land || !c.Landable())
			if free && !slices.ContainsFunc(c.Blockers, func(id string) bool { return !comes[id] }) {
				names, comes[c.Change.Name] = append(names, c.Change.Name), true
			}
		}
	}
	return names
}

// BoardOn is the Board for starts in worktrees, where a blocker is met only once its archive is committed on the base.
func (c *Cockpit) BoardOn(base string) (Board, error) {
	if base != "" && c.Checkout.Tip(base) == "" {
		return Board{}, fault.New(fault.Invalid, "the base must be a local branch, and there is no branch %q", base)
	}
	base = cmp.Or(base, c.Checkout.Branch())
	lookout, hasBase := c.Grove().Lookout(), c.Checkout.Tip(base) != ""
	return c.board("", func(card *Card) (err error) {
		if card.Tree == nil && hasBase {
			card.Obstacle = cmp.Or(card.Obstacle, lookout.GoneFrom(base, card.Change.Name))
		}
		if card.Tree != nil && !card.Tree.Missing {
			card.Waits, err = lookout.Waits(card.Change.Meta.BlockedBy, card.Tree.Base)
		} else if len(card.Change.Meta.BlockedBy) > 0 && hasBase {
			card.Waits, err = lookout.Waits(card.Change.Meta.BlockedBy, base)
		}
		return err
	})
}

// Overlap is one requirement that two changes touch.
type Overlap struct {
	Capability, Requirement string
	Current                 string // empty if the spec does not have it
	Touches                 [2][]plan.Touch
}

// Reference is the text against which one side's is marked: the spec's, or else the other side's.
func (o Overlap) Reference(side int) string { return cmp.Or(o.Current, o.Touches[1-side][0].Text) }

// Comparison is all that stands between two changes.
type Comparison struct {
	Names    [2]string
	Overlaps []Overlap
	Files    []string
}

// Compare sets two changes side by side.
func (c *Cockpit) Compare(names [2]string) (Comparison, error) {
	return settledForPage(c, fmt.Sprintf("compare %q", names), func() (Comparison, error) { return c.readComparison(names) })
}

func (c *Cockpit) readComparison(names [2]string) (Comparison, error) {
	comparison := Comparison{Names: names}
	var prints [2]plan.Footprint
	for i, name := range names {
		detail, err := c.readCard(name)
		if err != nil {
			return comparison, err
		}
		prints[i] = c.footprint(detail)
	}
	for _, collision := range prints[0].Collisions(prints[1]) {
		if comparison.Files = append(comparison.Files, collision.Files...); collision.Kind != plan.SharedRequirement {
			continue
		}
		overlap := Overlap{Capability: collision.Capability, Requirement: collision.Requirement}
		for i, f := range prints {
			overlap.Touches[i] = slices.DeleteFunc(slices.Clone(f.Touches), func(t plan.Touch) bool { return !collision.Over(t.Capability, t.Requirement) })
		}
		if spec, err := c.Root.Spec(collision.Capability); err == nil {
			is := func(r openspec.Requirement) bool { return collision.Over(spec.ID, r.Name) }
			if i := slices.IndexFunc(spec.Requirements, is); i >= 0 {
				overlap.Current = spec.Requirements[i].Text()
			}
		}
		comparison.Overlaps = append(comparison.Overlaps, overlap)
	}
	return comparison, nil
}
