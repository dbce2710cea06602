package worktree

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
)

// holdings is the folders of changes that a commit has.
type holdings struct {
	active, archived []string
	atFork           func() []string // those that were active where the user's checkout parted from it
}

func holdingsOf(checkout repo.Checkout, commit string) (h holdings, err error) {
	if h.active, err = checkout.FoldersAt(commit, openspec.ChangesDir); err == nil {
		h.archived, err = checkout.FoldersAt(commit, openspec.ChangeDir("archive"))
	}
	return h, err
}

func (h holdings) filed(name string) bool {
	return !slices.Contains(h.active, name) && h.filedBeyond(nil, name) != ""
}

// filedBeyond returns an archived folder of this name that is not among the known, which are earlier changes of the name.
func (h holdings) filedBeyond(known []openspec.Archived, name string) string {
	for _, folder := range h.archived {
		if isFolderOf(folder, name) && !slices.ContainsFunc(known, func(a openspec.Archived) bool { return a.Folder == folder }) {
			return folder
		}
	}
	return ""
}

func isFolderOf(folder, name string) bool {
	return folder == name || strings.HasSuffix(folder, name) && openspec.Filed(folder).Name == name
}

// ArchivedIn reports whether a commit has a change in its archive, and no active one of that name.
func ArchivedIn(checkout repo.Checkout, commit, name string) (bool, error) {
	active, err := checkout.FoldersAt(commit, openspec.ChangesDir)
	if err != nil || slices.Contains(active, name) {
		return false, err
	}
	archived, err := checkout.FoldersAt(commit, openspec.ChangeDir("archive"))
	return holdings{archived: archived}.filed(name), err
}

// Lookout resolves the blockers of many changes, and lists the changes, the worktrees and each base only once.
type Lookout struct {
	grove    Grove
	names    func() ([]string, error)
	archived func() ([]openspec.Archived, error)
	trees    func() ([]Tree, error)
	branch   func() string

	mu    sync.Mutex
	bases map[string]*holdings // nil for one that is no branch
}

// Lookout returns one that has read nothing yet.
func (g Grove) Lookout() *Lookout {
	return &Lookout{
		grove: g, names: sync.OnceValues(g.Root.ChangeNames), archived: sync.OnceValues(g.Root.Archived),
		trees: sync.OnceValues(g.List), branch: sync.OnceValue(g.Checkout.Branch), bases: map[string]*holdings{},
	}
}

func (l *Lookout) base(branch string) (*holdings, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, read := l.bases[branch]; !read {
		var held *holdings
		if tip := l.grove.Checkout.Tip(branch); tip != "" {
			h, err := holdingsOf(l.grove.Checkout, tip)
			if err != nil {
				return nil, err
			}
			h.atFork = sync.OnceValue(func() []string {
				fork, _ := l.grove.Checkout.Fork("HEAD", tip) // unrelated branches have no change in common
				active, _ := l.grove.Checkout.FoldersAt(fork, openspec.ChangesDir)
				return active
			})
			held = &h
		}
		l.bases[branch] = held
	}
	return l.bases[branch], nil
}

// GoneFrom says why a change must not be done, if a base has filed or deleted it and the user's checkout is behind on that.
func (l *Lookout) GoneFrom(base, name string) string {
	if l.branch() == base {
		return ""
	}
	onBase, _ := l.base(base) // a base that cannot be read is the worktree's own fault
	if onBase == nil || slices.Contains(onBase.active, name) {
		return ""
	}
	here, _ := l.archived()
	behind := ", and your checkout is behind on that: switch to " + base + ", or merge it"
	if folder := onBase.filedBeyond(here, name); folder != "" {
		return "it is in the archive of " + base + " already, as " + folder + behind
	}
	if slices.Contains(onBase.atFork(), name) {
		return "it has been deleted on " + base + behind
	}
	return ""
}

// FiledOnBase says why a change that is active in its worktree must not be done, if the base has filed it since.
func (l *Lookout) FiledOnBase(t Tree, change *openspec.Change) string {
	if t.Base == "" || !t.Exists() || change.Dir != openspec.ChangeDir(change.Name) {
		return ""
	}
	onBase, _ := l.base(t.Base) // a base that cannot be read is the worktree's own fault
	if onBase == nil || !onBase.filed(change.Name) {
		return ""
	}
	own, _ := t.Root.Archived()
	if folder := onBase.filedBeyond(own, change.Name); folder != "" {
		return "it is in the archive of " + t.Base + " already, as " + folder + ": if its work is there, " + phrase.Command("specdeck worktree remove %s --discard", t.Name)
	}
	return ""
}

// WaitsHere resolves some ids against the user's checkout.
func (l *Lookout) WaitsHere(ids []string) (plan.Waits, error) {
	if len(ids) == 0 {
		return plan.Waits{}, nil
	}
	names, namesErr := l.names()
	archived, err := l.archived()
	return plan.WaitsAmong(l.grove.Root, names, archived, ids), cmp.Or(namesErr, err)
}

// Waits resolves some ids against the branch that a worktree starts from: only what is archived there has landed.
func (l *Lookout) Waits(ids []string, base string) (plan.Waits, error) {
	here, err := l.WaitsHere(ids)
	if err != nil || len(ids) == 0 {
		return here, err
	}
	onBase, err := l.base(base)
	if err != nil || onBase == nil { // a base that is gone is the worktree's own fault
		return here, err
	}
	trees, err := l.trees()
	w := plan.Waits{Rejected: here.Rejected}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		hasTree := slices.ContainsFunc(trees, func(t Tree) bool { return t.Name == id })
		switch {
		case slices.Contains(here.Rejected, id):
		case onBase.filed(id) && (!slices.Contains(here.Blockers, id) || l.branch() != base):
		case slices.Contains(here.Unknown, id) && !hasTree && !slices.Contains(onBase.active, id):
			w.Unknown = append(w.Unknown, id)
		default:
			w.Blockers = append(w.Blockers, id)
		}
	}
	return w, err
}
