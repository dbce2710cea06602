// Package history tells from git what a workspace looked like when something in it was written.
package history

import (
	"cmp"
	"slices"
	"sync"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// Git answers from one workspace's repository. It starts git only when asked, and remembers each answer,
// so it serves one command or one page and is then dropped.
type Git struct {
	checkout func() (repo.Checkout, error)

	mu     sync.Mutex
	blames map[string]func() ([]repo.Authorship, error)
	files  map[[2]string]func() (string, error)
}

// Of returns the history of a workspace.
func Of(root openspec.Root) *Git {
	return &Git{
		checkout: sync.OnceValues(func() (repo.Checkout, error) { return repo.Open(root.Path) }),
		blames:   map[string]func() ([]repo.Authorship, error){}, files: map[[2]string]func() (string, error){},
	}
}

// Base returns a main spec as it was when a block of a delta was first written.
func (g *Git) Base(deltaFile string, from, to int, specFile string) (string, bool) {
	checkout, err := g.checkout()
	if err != nil || !checkout.InGit() {
		return "", false
	}
	lines, err := remembered(g, g.blames, deltaFile, func() ([]repo.Authorship, error) { return checkout.Blame(deltaFile) })
	if err != nil || from < 1 || to > len(lines) || from > to {
		return "", false
	}
	committed := slices.DeleteFunc(slices.Clone(lines[from-1:to]), func(a repo.Authorship) bool { return a.Commit == "" })
	if len(committed) == 0 {
		return "", false
	}
	return g.specIn(checkout, slices.MinFunc(committed, func(a, b repo.Authorship) int { return cmp.Compare(a.Time, b.Time) }), specFile)
}

// specIn cannot tell if the same commit altered the spec too, since either may have been written first.
func (g *Git) specIn(checkout repo.Checkout, written repo.Authorship, specFile string) (string, bool) {
	at := func(commit string) (string, error) {
		return remembered(g, g.files, [2]string{commit, specFile}, func() (string, error) { return checkout.FileAt(commit, specFile) })
	}
	if written.Boundary {
		return "", false
	}
	then, err := at(written.Commit)
	before, beforeErr := at(written.Commit + "^")
	return then, err == nil && beforeErr == nil && then == before
}

// ArchivedAt lists the folders that the archive held in a revision.
func (g *Git) ArchivedAt(revision string) ([]string, error) {
	checkout, err := g.checkout()
	if err != nil {
		return nil, err
	}
	return checkout.FoldersAt(revision, "openspec/changes/archive")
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
