// Package plan derives facts from a workspace: the order of its changes, and whose each task is.
package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"specdeck/core/openspec"
)

// Waits is what a change's blocked_by comes to.
type Waits struct {
	Blockers []string // active changes
	Rejected []string // changes that will never land; these block too
	Unknown  []string // ids that name no change, active or archived; these do not block
}

// Blocked reports whether any change that it waits on has not landed.
func (w Waits) Blocked() bool { return len(w.Blockers)+len(w.Rejected) > 0 }

// Place is where a change stands in the order that blocked_by declares.
type Place struct {
	Change *openspec.Change
	Waits
	Depth    int  // the longest run of active blockers before it
	Unplaced bool // it is in a cycle, or waits on one
}

// Order sorts changes so that each comes after its blockers, and otherwise by name. Unplaced ones come last.
func Order(changes []*openspec.Change, archived []openspec.Archived) []Place {
	places := make([]Place, len(changes))
	byName := map[string]*Place{}
	for i, change := range changes {
		places[i] = Place{Change: change, Unplaced: true}
		byName[change.Name] = &places[i]
	}
	active := slices.DeleteFunc(slices.Collect(maps.Keys(byName)), func(name string) bool { return LeftBehind(byName[name].Change, archived) })
	var awaited []string
	for _, change := range changes {
		awaited = append(awaited, change.Meta.BlockedBy...)
	}
	known := newIndex(awaited, active, archived)
	for _, place := range byName {
		place.Waits = known.waits(place.Change.Meta.BlockedBy)
	}
	setDepths(byName)
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Change.Name, b.Change.Name))
	})
	return places
}

// setDepths places each change once all of its blockers are placed, which those in a cycle never are.
func setDepths(byName map[string]*Place) {
	var ready []*Place
	waiting := map[*Place]int{}
	dependants := map[string][]*Place{}
	for _, place := range byName {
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

// WaitsAmong resolves some ids against the names of the active changes, and the archive.
func WaitsAmong(root openspec.Root, names []string, archived []openspec.Archived, ids []string) Waits {
	active := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		if !slices.Contains(names, id) {
			return true
		}
		change, err := root.Change(id)
		return err == nil && LeftBehind(change, archived)
	})
	return newIndex(ids, active, archived).waits(ids)
}

// fate is what became of a name. Where changes share one, the higher fate counts.
type fate int

const (
	unknown fate = iota
	rejected
	landed
	active
)

type index map[string]fate

// newIndex has only the ids that are asked about, which are few beside the archive.
func newIndex(ids, activeNames []string, archived []openspec.Archived) index {
	known := make(index, len(ids))
	for _, id := range ids {
		known[id] = unknown
	}
	note := func(id string, f fate) {
		if was, asked := known[id]; asked {
			known[id] = max(was, f)
		}
	}
	for _, a := range archived {
		f := landed
		if a.Rejected {
			f = rejected
		}
		note(a.Name, f)
		note(a.Folder, f)
	}
	for _, name := range activeNames {
		note(name, active)
	}
	return known
}

func (known index) waits(ids []string) Waits {
	var w Waits
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		switch known[id] {
		case active:
			w.Blockers = append(w.Blockers, id)
		case rejected:
			w.Rejected = append(w.Rejected, id)
		case unknown:
			w.Unknown = append(w.Unknown, id)
		case landed:
		}
	}
	return w
}
