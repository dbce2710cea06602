package rollback

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// span is one stretch in which files changed, and which of them count.
type span struct {
	at            time.Time
	before, after repo.Snapshot
	counts        func(path string) bool
	// late is set where its end was seen only after a kill, so that it may hold anyone's edits.
	late bool
	// restores is set where it is a rollback, which carries a trail on, and begins none.
	restores bool
}

// trail is what is known of one file through the spans.
type trail struct {
	first, last repo.Version
	broken      bool // it changed between two of them
}

func (k Keeper) plan(r store.Run, purpose string, spans []span) (*Plan, error) {
	if r.Workdir != k.Checkout.Dir {
		return nil, fault.New(fault.Refused, "run %s worked in %s: roll it back from there, or with git if that worktree has landed", r.ID, r.Workdir)
	}
	trails, err := k.follow(spans)
	if err != nil {
		return nil, err
	}
	now, err := k.Checkout.Capture(slices.Collect(maps.Keys(trails))...)
	if err != nil {
		return nil, err
	}
	planned := &Plan{RunID: r.ID, Purpose: purpose, Files: []File{}, Target: spans[0].before, Now: now.Whole}
	if k.Base != nil {
		planned.base, _ = k.Base() // a base that is gone has nothing to lose
	}
	changes, err := k.Checkout.Compare(planned.Target, planned.Now)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		t := trails[c.Path]
		if t == nil && c.Old == "" && inTheWay(c.Path, trails) {
			t = &trail{broken: true}
		}
		if t != nil && !c.Nested() {
			planned.Files = append(planned.Files, File{FileChange: c, Name: c.Path, Action: actionOn(c), EditedLater: t.broken || t.first != c.Old || t.last != c.New})
		}
	}
	planned.Spared, err = k.Checkout.ToSpare(planned.Target, planned.changes())
	isSpared := repo.Among(planned.Spared)
	planned.Files = slices.DeleteFunc(planned.Files, func(f File) bool { return isSpared(f.Path) })
	planned.stripped = k.Checkout.Stripped(planned.changes())
	return planned, err
}

// withRollbacks puts among a run's stages the rollbacks that came after the first, whose edits are nobody else's.
// One during an attempt is the guard's, and the snapshot after that attempt has it already.
func (k Keeper) withRollbacks(r store.Run, attempts []store.Attempt, spans []span) ([]span, error) {
	all, err := k.Store.Rollbacks(r.ID)
	for _, one := range all {
		during := func(a store.Attempt) bool {
			return !a.Vanished() && one.At.After(a.StartedAt) && one.At.Before(a.EndedAt)
		}
		if s := spanOf(one); !one.Cut() && s.at.After(spans[0].at) && !slices.ContainsFunc(attempts, during) {
			s.restores = true
			spans = append(spans, s)
		}
	}
	slices.SortStableFunc(spans[1:], func(a, b span) int { return a.at.Compare(b.at) })
	return spans, err
}

// inTheWay reports whether a new file stands where a folder must come back, or lies in a folder where a file must.
func inTheWay(name string, trails map[string]*trail) bool {
	for other, t := range trails {
		if t.first != "" && (strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/")) {
			return true
		}
	}
	return false
}

// follow takes a span whose end is unknown to last until now, and all that changed in it as doubtful.
func (k Keeper) follow(spans []span) (map[string]*trail, error) {
	trails := map[string]*trail{}
	for _, s := range spans {
		unended := s.after == ""
		if unended {
			now, err := k.Checkout.Capture()
			if err != nil {
				return nil, err
			}
			s.after = now.Whole
		}
		changes, err := k.Checkout.Compare(s.before, s.after)
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			if s.counts(c.Path) && (!s.restores || trails[c.Path] != nil) {
				t := cmp.Or(trails[c.Path], &trail{first: c.Old, last: c.Old})
				t.broken, t.last = t.broken || unended || s.late || t.last != c.Old, c.New
				trails[c.Path] = t
			}
		}
	}
	return trails, nil
}

func actionOn(c repo.FileChange) string {
	switch {
	case c.Old == "":
		return "delete"
	case c.New == "":
		return "bring back"
	}
	return "restore"
}
