package deck

import (
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"specdeck/core/history"
	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/parallel"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// lives is every change with its history, as they stood at one moment.
type lives struct {
	home   *history.Record
	list   []*history.Life
	byID   map[string]Subject
	stamps []stamp
	faulty bool // git failed somewhere, which may pass
}

// stamp notices a commit, which no file event announces.
type stamp struct {
	checkout repo.Checkout
	was      string
}

func (s stamp) moved() bool { return s.checkout.Stamp() != s.was }

// grounds is what lives are made from, beside the commits.
type grounds struct {
	sources map[string]source
	archive uint64
	record  store.Edition
	running string
	at      time.Time
}

// stillHold is false after a minute whatever else is so, as nothing announces an edit to git's own settings.
func (g grounds) stillHold(now grounds) bool {
	return g.archive == now.archive && g.record == now.record && g.running == now.running && now.at.Sub(g.at) < treePatience &&
		maps.EqualFunc(g.sources, now.sources, func(a, b source) bool { return a.Change.Change == b.Change.Change })
}

// keptLives serves until its grounds change or a HEAD moves.
type keptLives struct {
	mu        sync.Mutex
	chronicle *history.Chronicle
	grounds   grounds
	current   *lives
}

func (k *keptLives) serves(now grounds) bool {
	if k.current == nil || k.current.home.Outdated() || k.current.faulty && now.at.After(k.grounds.at) {
		return false
	}
	return k.grounds.stillHold(now) && !slices.ContainsFunc(k.current.stamps, stamp.moved)
}

func (c *Cockpit) lives() (*lives, error) {
	kept := &c.timeline
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if kept.chronicle == nil {
		kept.chronicle = history.NewChronicle()
	}
	now, err := settled(c, "grounds of lives", c.readGrounds) // so that a run's every word does not count
	if err != nil {
		return nil, err
	}
	if !kept.serves(now) {
		kept.grounds = now
		kept.current, err = c.readLives(kept.chronicle, now.sources)
	}
	return kept.current, err
}

func (c *Cockpit) readGrounds() (g grounds, err error) {
	g.archive, g.at = c.workspace.Edition(live.Archive), time.Now()
	if g.record, err = c.edition(); err != nil {
		return g, err
	}
	if g.running, err = c.Store.RunningUsage(); err != nil {
		return g, err
	}
	g.sources, err = c.sources()
	return g, err
}

func (c *Cockpit) readLives(chronicle *history.Chronicle, sources map[string]source) (_ *lives, err error) {
	checkout := c.Checkout
	if c.Root.Path != checkout.Dir { // a store has a repository of its own
		if checkout, err = repo.Open(c.Root.Path); err != nil {
			return nil, err
		}
	}
	all := &lives{byID: map[string]Subject{}, stamps: []stamp{{checkout, checkout.Stamp()}}}
	var filings []store.Entry
	var spends []*store.Spend
	err = parallel.All(
		func() error {
			all.home = chronicle.ReadSoon(checkout, c.workspace.Announce)
			all.faulty = all.home.Problem != nil
			archived, err := c.archived()
			all.addArchived(c.Root, archived)
			for _, from := range sources {
				all.addActive(from)
			}
			return err
		},
		func() (err error) { filings, err = c.filings(); return err },
		func() (err error) { spends, err = c.Spends(0); return err },
	)
	if err != nil {
		return nil, err
	}
	history.Attribute(all.list, filings, spends)
	history.Sort(all.list, time.Now())
	return all, nil
}

func (c *Cockpit) filings() (filings []store.Entry, _ error) {
	for _, action := range []store.Action{store.ChangeArchived, store.ChangeRejected, store.ChangeLanded} {
		entries, err := c.Store.Audit(store.AuditFilter{Action: action})
		if err != nil {
			return nil, err
		}
		filings = append(filings, entries...)
	}
	return filings, nil
}

// addArchived takes the newest first. A folder's name comes before a change's, and an active change before both.
func (all *lives) addArchived(root openspec.Root, archived []openspec.Archived) {
	for _, filed := range archived {
		s := Subject{Life: all.home.Filed(root, filed), Record: all.home, root: root}
		all.list, all.byID[filed.Folder] = append(all.list, s.Life), s
		if _, taken := all.byID[filed.Name]; !taken {
			all.byID[filed.Name] = s
		}
	}
}

func (all *lives) addActive(from source) {
	if from.site.Review != nil {
		return
	}
	s := Subject{Change: from.Change.Change, Record: all.home, root: from.site.Root}
	if t := from.site.Tree; t != nil {
		all.stamps = append(all.stamps, stamp{t.Checkout, t.Checkout.Stamp()})
		s.Record = all.home.OnBranch(t.Checkout, t.Head, t.Branch, !t.Missing)
		all.faulty = all.faulty || s.Record.Problem != nil
	}
	switch folder := path.Base(s.Change.Dir); {
	case path.Dir(s.Change.Dir) == openspec.ChangesDir:
		s.Life = s.Record.Open(s.Change)
	case all.byID[folder].Life != nil: // it has landed, and only its worktree is left
		return
	default:
		s.Life = s.Record.Filed(s.root, openspec.Filed(folder))
		s.ID, s.Name = s.Change.Name, s.Change.Name
		all.byID[folder] = s
	}
	all.list, all.byID[s.ID] = append(all.list, s.Life), s
}
