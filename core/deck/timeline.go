package deck

import (
	"fmt"
	"slices"
	"time"

	"specdeck/core/fault"
	"specdeck/core/history"
	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/store"
)

// Timeline is every change that was under way during a period.
type Timeline struct {
	history.Survey
	Record  *history.Record
	Changes int // in any period
	Now     time.Time
}

// Timeline surveys a number of days, or history.AllDays, up to a date. Without them it chooses days that show something.
func (c *Cockpit) Timeline(days, until string) (Timeline, error) {
	all, err := c.lives()
	if err != nil {
		return Timeline{}, err
	}
	t := Timeline{Record: all.home, Changes: len(all.list), Now: time.Now()}
	t.Survey, err = history.Over(all.list, days, until, t.Now)
	return t, err
}

// Subject is one change, active or archived, with its history.
type Subject struct {
	*history.Life
	Change    *openspec.Change
	Record    *history.Record
	Namesakes []*history.Life
	root      openspec.Root
}

// subject finds a change by its name while it is active, else by its folder in the archive, else the latest of that name.
func (c *Cockpit) subject(id string) (s Subject, err error) {
	all, err := c.lives()
	if err != nil {
		return s, err
	}
	s, found := all.byID[id]
	if !found {
		return s, fault.New(fault.NotFound, "there is no change %q, active or archived: the Timeline lists them all", id)
	}
	for _, other := range all.list {
		if other.Name == s.Name && other != s.Life {
			s.Namesakes = append(s.Namesakes, other)
		}
	}
	if s.Change == nil {
		s.Change, err = s.root.ArchivedChange(s.Folder.Base())
	}
	return s, err
}

// ChangeTimeline is one change as a line of moments.
type ChangeTimeline struct {
	Subject
	Moments  []history.Moment
	Runs     int
	Decision openspec.Decision // if it was rejected
	NoTicks  error             // why the old task lists cannot be read
	Now      time.Time
}

// ChangeTimeline weaves a change's runs into its history.
func (c *Cockpit) ChangeTimeline(id string) (t ChangeTimeline, err error) {
	if t.Subject, err = c.subject(id); err != nil {
		return t, err
	}
	var runs []history.RunRecord
	var entries []store.Entry
	for _, name := range t.Names() {
		named, err := c.Runs(store.RunFilter{Change: name})
		if err != nil {
			return t, err
		}
		for _, r := range slices.Backward(named) {
			if t.Owns(name, r.StartedAt) {
				runs = append(runs, history.RunRecord{Run: r.Run, Attempts: r.Attempts})
			}
		}
		audited, err := c.Store.Audit(store.AuditFilter{Change: name})
		if err != nil {
			return t, err
		}
		entries = append(entries, audited...)
	}
	steps, noTicks := t.Steps(t.Change)
	t.Moments, t.Runs, t.NoTicks, t.Now = t.Weave(steps, runs, entries), len(runs), noTicks, time.Now()
	if t.Rejected {
		t.Decision, err = t.decision()
	}
	return t, err
}

func (s Subject) decision() (openspec.Decision, error) {
	rejections, err := s.root.Rejections()
	for _, r := range rejections {
		if r.Folder == s.Folder.Base() {
			return r.Decision, nil
		}
	}
	return openspec.Decision{}, err
}

// Versions is a comparison of two versions of a change's documents.
type Versions struct {
	Subject
	history.Comparison
}

// Versions compares two versions, each a commit of the change, history.NoVersion or history.WorkingVersion.
// It compares nothing while the history is still being read.
func (c *Cockpit) Versions(id, from, to string) (v Versions, err error) {
	if v.Subject, err = c.subject(id); err == nil && v.Record.Gap != history.Reading {
		v.Comparison, err = live.KeepForPage(c.workspace, live.Files, fmt.Sprintf("versions %q", []string{id, from, to}), v.Life, func() (history.Comparison, error) {
			return v.Compare(v.Change, from, to)
		})
	}
	return v, err
}
