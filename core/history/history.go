// Package history tells from git what a main spec has been while a change was under way.
package history

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// mostVersions bounds how far back one spec is read.
const mostVersions = 50

// firstZone is where each day begins.
var firstZone = time.FixedZone("", 14*60*60)

// Git answers from one workspace's repository. It starts git only when asked, and remembers each answer,
// so it serves one command or one page and is then dropped.
type Git struct {
	checkout func() (repo.Checkout, error)
	tip      func() string
	home     func() (repo.Checkout, error) // in which changes are written

	mu     sync.Mutex
	blames map[string]func() ([]repo.Revision, error)
	logs   map[string]func() ([]repo.Revision, error)
	files  map[[2]string]func() (string, error)
	moves  map[[2]string]func() (string, error)
}

// Of returns the history of a workspace.
func Of(root openspec.Root) *Git { return UpTo(root, root, func() string { return "HEAD" }) }

// UpTo leaves out what the specs have been after a commit: on a change's branch, that is its own work. home is the user's workspace.
func UpTo(root, home openspec.Root, tip func() string) *Git {
	g := &Git{
		tip:      sync.OnceValue(tip),
		checkout: sync.OnceValues(func() (repo.Checkout, error) { return repo.Open(root.Path) }),
		blames:   map[string]func() ([]repo.Revision, error){},
		logs:     map[string]func() ([]repo.Revision, error){},
		files:    map[[2]string]func() (string, error){},
		moves:    map[[2]string]func() (string, error){},
	}
	if g.home = g.checkout; home.Path != root.Path {
		g.home = sync.OnceValues(func() (repo.Checkout, error) { return repo.Open(home.Path) })
	}
	return g
}

// Versions lists the texts that a block may have been written against. The block's own commit is not enough:
// a rebase, a squash or a late commit puts an old block on top of a newer spec.
func (g *Git) Versions(block openspec.BlockOrigin) (history openspec.SpecHistory) {
	checkout, err := g.checkout()
	if err != nil || !checkout.InGit() {
		return history
	}
	block.DeltaFile, block.SpecFile = throughLinks(checkout, block.DeltaFile), throughLinks(checkout, block.SpecFile)
	var names []string
	unread := func(commit, name string) { // a file that is simply not there is no gap
		history.Cut = history.Cut || checkout.Partial() && checkout.Lists(commit, name)
	}
	add := func(commit string, overtaken bool) {
		for _, name := range names {
			if text, err := g.fileAt(checkout, commit, name); err == nil {
				history.Versions = append(history.Versions, openspec.SpecVersion{ID: commit, Text: text, Overtaken: overtaken})
				return
			}
			unread(commit, name)
		}
	}
	// The block may date from as early as begun, and the change is sure to have existed at certain.
	begun, certain, zone := time.Now(), time.Now(), time.Local
	written, err := g.firstWritten(checkout, block)
	if err != nil {
		unread("HEAD", block.DeltaFile)
	}
	committed := written.Commit != ""
	if committed { // the day is its author's, wherever it is read
		zone = written.Time.Location()
	}
	if day, err := time.ParseInLocation(time.DateOnly, block.Created, zone); err == nil {
		if begun, certain = day, day.AddDate(0, 0, 1); day.After(cmp.Or(written.Time, time.Now())) { // it was begun in another zone
			begun, _ = time.ParseInLocation(time.DateOnly, block.Created, firstZone)
		}
	}
	if committed {
		history.Cut = strings.Contains(checkout.Boundaries(), written.Commit)
		begun, certain = earlier(begun, written.Time), earlier(certain, written.Time)
	}
	late, since := g.pulledLate(written, begun)
	revisions, names, err := g.logAcrossMoves(checkout, block.SpecFile, since)
	if err != nil {
		unread("HEAD", block.SpecFile)
	}
	replaced := time.Now().Truncate(time.Second) // the newest commit's text, if the file on disk differs
	for _, revision := range revisions {
		add(revision.Commit, replaced.After(certain))
		if history.Complete = revision.Time.Before(begun) && !late[revision]; history.Complete {
			break
		}
		replaced = revision.Time
	}
	if committed {
		add(written.Commit, true)
	}
	return history
}

func (g *Git) fileAt(checkout repo.Checkout, commit, name string) (string, error) {
	return remembered(g, g.files, [2]string{commit, name}, func() (string, error) { return checkout.FileAt(commit, name) })
}

// logAcrossMoves is logSince, but goes on where the file was before it was moved. It returns each name that it has had.
func (g *Git) logAcrossMoves(checkout repo.Checkout, name string, since time.Time) ([]repo.Revision, []string, error) {
	revisions, err := remembered(g, g.logs, name+" "+strconv.FormatInt(since.Unix(), 10), func() ([]repo.Revision, error) {
		return g.logSince(checkout, name, since)
	})
	names := []string{name}
	for err == nil && len(revisions) > 0 && len(revisions) < mostVersions && !revisions[len(revisions)-1].Time.Before(since) {
		first := revisions[len(revisions)-1].Commit
		name, err = remembered(g, g.moves, [2]string{first, name}, func() (string, error) { return checkout.MovedFrom(first, name) })
		if name == "" {
			break
		}
		var older []repo.Revision
		older, err = remembered(g, g.logs, name+" "+first, func() ([]repo.Revision, error) {
			return checkout.Log(first+"^", name, mostVersions-len(revisions))
		})
		revisions, names = slices.Concat(revisions, older), append(names, name)
	}
	return revisions, names, err
}

// logSince lists the revisions of a file down to the first from before a time. To find a file's older ones, git
// compares the trees of every commit, which takes seconds in a long history.
func (g *Git) logSince(checkout repo.Checkout, name string, since time.Time) ([]repo.Revision, error) {
	all, err := remembered(g, g.logs, "", func() ([]repo.Revision, error) { return checkout.Commits(g.tip()) })
	if err != nil || len(all) == 0 {
		return nil, err
	}
	// A commit with a wrong clock may stand above later ones, and must not hide them.
	oldest, floor := since, since
	for _, commit := range all {
		if oldest = earlier(oldest, commit.Time); !commit.Time.Before(since) {
			floor = oldest
		}
	}
	recent, err := checkout.LogDownTo(all[0].Commit, name, floor)
	if err != nil {
		return nil, err
	}
	if len(recent) == 0 {
		if _, err := g.fileAt(checkout, all[0].Commit, name); err == nil {
			return []repo.Revision{{Commit: all[0].Commit}}, nil // it has had this text since some time before
		}
	}
	return checkout.Log(all[0].Commit, name, min(len(recent)+1, mostVersions))
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }

// firstWritten finds a block's oldest line, so that a later touch to another line hides nothing. One in no commit has the zero Revision.
func (g *Git) firstWritten(checkout repo.Checkout, block openspec.BlockOrigin) (repo.Revision, error) {
	lines, err := remembered(g, g.blames, block.DeltaFile, func() ([]repo.Revision, error) { return checkout.Blame(block.DeltaFile) })
	if err != nil || block.Line < 1 || block.EndLine > len(lines) {
		return repo.Revision{}, err
	}
	committed := slices.DeleteFunc(slices.Clone(lines[block.Line-1:block.EndLine]), func(r repo.Revision) bool { return r.Commit == "" })
	if len(committed) == 0 {
		return repo.Revision{}, nil
	}
	return slices.MinFunc(committed, func(a, b repo.Revision) int { return a.Time.Compare(b.Time) }), nil
}

// ArchivedAt lists the folders that the archive held in a revision.
func (g *Git) ArchivedAt(revision string) ([]string, error) {
	checkout, err := g.checkout()
	if err != nil {
		return nil, err
	}
	return checkout.FoldersAt(revision, throughLinks(checkout, "openspec/changes/archive"))
}

// throughLinks gives the name by which git knows a file, as where openspec is a link to another folder of the repository.
func throughLinks(checkout repo.Checkout, name string) string {
	dir, _ := filepath.EvalSymlinks(checkout.Dir)
	target, _ := filepath.EvalSymlinks(filepath.Join(dir, name))
	if inside, err := filepath.Rel(dir, target); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return name
}

func remembered[K comparable, V any](g *Git, answers map[K]func() (V, error), key K, ask func() (V, error)) (V, error) {
	g.mu.Lock()
	if answers[key] == nil {
		answers[key] = sync.OnceValues(ask)
	}
	answer := answers[key]
	g.mu.Unlock()
	return answer()
}
