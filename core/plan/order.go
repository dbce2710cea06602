// Package plan derives facts from a workspace: the order of its changes, and whose each task is.
package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"specdeck/core/openspec"
)

// Place is where a change stands in the order that blocked_by declares.
type Place struct {
	Change   *openspec.Change
	Depth    int      // the longest run of active blockers before it
	Blockers []string // active changes that it waits on
	Unknown  []string // ids that name no change, active or archived; these do not block
	Unplaced bool     // it is in a cycle, or waits on one
}

// Order sorts changes so that each comes after its blockers, and otherwise by name. Unplaced ones come last.
func Order(changes []*openspec.Change, archived []openspec.Archived) []Place {
	places := make([]Place, len(changes))
	active := map[string]*Place{}
	for i, change := range changes {
		places[i] = Place{Change: change, Unplaced: true}
		active[change.Name] = &places[i]
	}
	known := newIndex(slices.Collect(maps.Keys(active)), archived)
	for _, place := range active {
		place.Blockers, place.Unknown = known.blockers(place.Change)
	}
	setDepths(active)
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Change.Name, b.Change.Name))
	})
	return places
}

// setDepths places each change once all of its blockers are placed, which those in a cycle never are.
func setDepths(active map[string]*Place) {
	var ready []*Place
	waiting := map[*Place]int{}
	dependants := map[string][]*Place{}
	for _, place := range active {
		if waiting[place] = len(place.Blockers); len(place.Blockers) == 0 {
			ready = append(ready, place)
		}
		for _, id := range place.Blockers {
			dependants[id] = append(dependants[id], place)
		}
	}
	for i := 0; i < len(ready); i++ {
		ready[i].Unplaced = false
		for _, next := range dependants[ready[i].Change.Name] {
			next.Depth = max(next.Depth, ready[i].Depth+1)
			if waiting[next]--; waiting[next] == 0 {
				ready = append(ready, next)
			}
		}
	}
}

func (p Place) rank() int {
	if p.Unplaced {
		return math.MaxInt
	}
	return p.Depth
}

// Blockers returns the active changes that one change waits on, and the ids that name nothing.
func Blockers(root openspec.Root, change *openspec.Change) (active, unknown []string, err error) {
	names, err := root.ChangeNames()
	if err != nil {
		return nil, nil, err
	}
	archived, err := root.Archived()
	active, unknown = newIndex(names, archived).blockers(change)
	return active, unknown, err
}

// index tells for each id whether its change is still active. An active change wins over an archived namesake.
type index map[string]bool

func newIndex(active []string, archived []openspec.Archived) index {
	known := index{}
	for _, a := range archived {
		known[a.Name], known[a.Folder] = false, false
	}
	for _, name := range active {
		known[name] = true
	}
	return known
}

func (known index) blockers(change *openspec.Change) (active, unknown []string) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(change.Meta.BlockedBy))) {
		if isActive, exists := known[id]; isActive {
			active = append(active, id)
		} else if !exists {
			unknown = append(unknown, id)
		}
	}
	return active, unknown
}
