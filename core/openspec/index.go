package openspec

import (
	"iter"
	"path"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// SpecIndex is which files the main specs have. Its zero value is filled as it is needed.
type SpecIndex struct {
	walk, pair sync.Once
	tree       tree
	twins      map[string][]string // spec files, by their squeezed path
}

// ArchiveIndex is which archived changes have a delta for which spec. Its zero value is filled as it is needed.
type ArchiveIndex struct {
	mu     sync.Mutex
	listed bool
	unread []Archived            // newest first
	bySpec map[string][]Archived // by the first segment of a spec's id, newest first
}

// Sharing returns a root whose operations share two indexes, where each would otherwise make its own.
// It is only for reading, and only for as long as the specs' file names and the archive stay as they are.
func (r Root) Sharing(specs *SpecIndex, archive *ArchiveIndex) Root {
	r.specIndex, r.archiveIndex = specs, archive
	return r
}

func (w *workspace) specTree() tree {
	index := w.specIndex
	index.walk.Do(func() { index.tree = w.walk(specsDir) })
	return index.tree
}

// twinsOf lists the spec files whose paths differ from this one in letter case, hyphens or the encoding of accents at most.
func (w *workspace) twinsOf(file string) []string {
	index := w.specIndex
	index.pair.Do(func() {
		index.twins = map[string][]string{}
		for _, other := range w.specTree().files {
			if strings.EqualFold(path.Base(other), specFile) {
				index.twins[squeeze(other)] = append(index.twins[squeeze(other)], other)
			}
		}
	})
	return index.twins[squeeze(file)]
}

var separators = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("-", "", "_", "", " ", "") })

// AreTwins reports whether two paths differ in letter case, hyphens or the encoding of accents at most.
func AreTwins(a, b string) bool { return squeeze(a) == squeeze(b) }

func squeeze(file string) string { return strings.ToLower(separators().Replace(norm.NFC.String(file))) }

// archivesOf yields the archived changes that may have a delta for a spec, a day at a time and newest first, while wanted holds.
// Once wanted has turned one down, it must not want an older one.
func (w *workspace) archivesOf(id string, wanted func(Archived) bool) iter.Seq[[]Archived] {
	top, _, _ := strings.Cut(id, "/")
	return func(yield func([]Archived) bool) {
		for n := 0; ; {
			var day []Archived
			belongs := func(a Archived) bool { return day == nil && wanted(a) || day != nil && a.Date == day[0].Date }
			for old, found := w.nthArchiveOf(top, n, belongs); found && belongs(old); old, found = w.nthArchiveOf(top, n, belongs) {
				day, n = append(day, old), n+1
			}
			if day == nil || !yield(day) {
				return
			}
		}
	}
}

// nthArchiveOf reads no further back than it must: most questions are about the last few days.
func (w *workspace) nthArchiveOf(top string, n int, wanted func(Archived) bool) (Archived, bool) {
	index := w.archiveIndex
	index.mu.Lock()
	defer index.mu.Unlock()
	if !index.listed {
		index.unread, _ = w.archived() // an archive that cannot be listed refuses the plan
		index.listed, index.bySpec = true, map[string][]Archived{}
	}
	for ; len(index.bySpec[top]) <= n; index.unread = index.unread[1:] {
		if len(index.unread) == 0 || !wanted(index.unread[0]) {
			return Archived{}, false
		}
		for _, name := range w.entryNames(index.unread[0].Dir() + "/specs") {
			index.bySpec[name] = append(index.bySpec[name], index.unread[0])
		}
	}
	return index.bySpec[top][n], true
}
