package plan

import (
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// Touch is one thing that a delta does to one requirement.
type Touch struct {
	Capability  string
	Requirement string
	Operation   openspec.Operation
	Text        string // the new block, or the new name

	key string
}

// keyOf is the same however a requirement's name is spaced or capitalised.
func keyOf(capability, requirement string) string {
	return strings.ToLower(capability + "\x00" + strings.Join(strings.Fields(requirement), " "))
}

// TouchesOf lists what some deltas do. A rename touches both of its names.
func TouchesOf(deltas []*openspec.Delta) (all []Touch) {
	for _, d := range deltas {
		add := func(name string, operation openspec.Operation, text string) {
			all = append(all, Touch{d.ID, name, operation, text, keyOf(d.ID, name)})
		}
		for _, r := range d.Added {
			add(r.Name, openspec.Added, r.Text())
		}
		for _, r := range d.Modified {
			add(r.Name, openspec.Modified, r.Text())
		}
		for _, r := range d.Removed {
			add(r.Name, openspec.Removed, "")
		}
		for _, r := range d.Renamed {
			add(r.From, openspec.Renamed, "To: "+r.To)
			add(r.To, openspec.Renamed, "From: "+r.From)
		}
	}
	return all
}

func (t Touch) same(other Touch) bool { return t.key == other.key }

// CollisionKind is why two changes do not go side by side.
type CollisionKind string

// The kinds of collision.
const (
	DeclaredBlocker   CollisionKind = "declared-blocker"
	SharedRequirement CollisionKind = "shared-requirement"
	OverlappingFiles  CollisionKind = "overlapping-files"
)

// Collision is one such reason.
type Collision struct {
	Kind        CollisionKind `json:"kind"`
	Blocker     string        `json:"blocker,omitempty"`
	Capability  string        `json:"capability,omitempty"`
	Requirement string        `json:"requirement,omitempty"`
	Files       []string      `json:"files,omitempty"`
}

// Over reports whether the collision is about this requirement.
func (c Collision) Over(capability, requirement string) bool {
	return keyOf(c.Capability, c.Requirement) == keyOf(capability, requirement)
}

// Footprint is all of a change that another can collide with.
type Footprint struct {
	Name     string
	Blockers []string
	Touches  []Touch
	Files    []string // changed on its branch, sorted
}

// Collisions lists what stands between two changes.
func (f Footprint) Collisions(other Footprint) (all []Collision) {
	for _, pair := range [][2]Footprint{{f, other}, {other, f}} {
		if slices.Contains(pair[0].Blockers, pair[1].Name) {
			all = append(all, Collision{Kind: DeclaredBlocker, Blocker: pair[1].Name})
		}
	}
	for i, touch := range f.Touches {
		if slices.ContainsFunc(other.Touches, touch.same) && !slices.ContainsFunc(f.Touches[:i], touch.same) {
			all = append(all, Collision{Kind: SharedRequirement, Capability: touch.Capability, Requirement: touch.Requirement})
		}
	}
	var both []string
	for _, name := range f.Files {
		if _, found := slices.BinarySearch(other.Files, name); found {
			both = append(both, name)
		}
	}
	if both != nil {
		all = append(all, Collision{Kind: OverlappingFiles, Files: both})
	}
	return all
}

// Clash is what stands between a change and one other.
type Clash struct {
	With       string      `json:"changeName"`
	Collisions []Collision `json:"collisions"`
}

// Clashes finds them for each change. It compares only those that have something in common.
func Clashes(all []Footprint) map[string][]Clash {
	keys, sharers := make([][]string, len(all)), make(map[string][]int, len(all))
	for i, f := range all {
		keys[i] = slices.Concat([]string{f.Name}, f.Blockers, f.Files) // a file with a change's name costs only a comparison
		for _, touch := range f.Touches {
			keys[i] = append(keys[i], touch.key)
		}
		for _, key := range keys[i] {
			sharers[key] = append(sharers[key], i)
		}
	}
	clashes := map[string][]Clash{}
	var others []int
	for i, f := range all {
		others = others[:0]
		for _, key := range keys[i] {
			others = append(others, sharers[key]...)
		}
		slices.Sort(others)
		for _, j := range slices.Compact(others) {
			if j == i {
				continue
			}
			if collisions := f.Collisions(all[j]); len(collisions) > 0 {
				clashes[f.Name] = append(clashes[f.Name], Clash{all[j].Name, collisions})
			}
		}
	}
	return clashes
}

func (c Collision) String() string {
	switch c.Kind {
	case DeclaredBlocker:
		return c.Blocker + " must land first"
	case SharedRequirement:
		return "both touch “" + c.Requirement + "” in " + c.Capability
	default:
		return "both branches change " + phrase.List(phrase.Few(c.Files, 3), "and")
	}
}
