package deck

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/parallel"
	"specdeck/core/search"
)

// Search is one page of what a query finds.
type Search struct {
	Query  search.Query
	Hits   []search.Hit
	Counts map[search.Kind]int
	Total  int // of the kind that was asked for
}

// Search looks through changes, specs and the archive, or one kind of them, and quotes the hits on one page.
func (c *Cockpit) Search(typed string, kind search.Kind, page Paging) (Search, error) {
	return settledForPage(c, fmt.Sprintf("search %v %q %s", page, kind, typed), func() (Search, error) { return c.search(typed, kind, page) })
}

func (c *Cockpit) search(typed string, kind search.Kind, page Paging) (s Search, err error) {
	if s.Query, s.Counts = search.Parse(typed), map[search.Kind]int{}; len(s.Query) == 0 {
		return s, nil
	}
	items, err := settled(c, "search", c.searchItems)
	hits := slices.DeleteFunc(s.Query.Find(items), func(hit search.Hit) bool {
		s.Counts[hit.Kind]++
		return kind != "" && hit.Kind != kind
	})
	s.Total, s.Hits = len(hits), slices.Clone(OnPage(hits, page)) // or the page would keep them all
	for i := range s.Hits {
		s.Query.Quote(&s.Hits[i])
	}
	return s, err
}

// searchable is an item whose documents have yet to be read.
type searchable struct {
	kind   search.Kind
	id     string
	scope  live.Scope
	root   *openspec.Root
	change *openspec.Change // nil for a spec
}

func (c *Cockpit) searchItems() ([]search.Item, error) {
	var all []searchable
	sources, sourcesErr := c.sources()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if s := sources[name]; s.site.Review == nil && !c.hasFiled(s.Change.Change) {
			all = append(all, searchable{search.Change, name, live.OfChange(name), &s.site.Root, s.Change.Change})
		}
	}
	ids, specsErr := c.specIDs()
	for _, id := range ids {
		all = append(all, searchable{search.Spec, id, live.OfSpec(id), &c.Root, nil})
	}
	filed, err := c.filedChanges()
	for _, f := range filed {
		all = append(all, searchable{search.Archived, f.Folder, live.OfFiled(f.Folder), &c.Root, f.Change})
	}
	items := make([]search.Item, len(all))
	parallel.EachLight(len(all), func(i int) {
		s := all[i]
		documents, _ := live.KeepAt(c.workspace, s.scope, "search "+s.id, s.change, s.documents)
		items[i] = search.Item{Kind: s.kind, ID: s.id, Dir: s.dir(), Documents: documents, Read: s.root.ReadDocument}
	})
	return items, cmp.Or(sourcesErr, specsErr, err)
}

func (s searchable) dir() string {
	if s.change != nil {
		return s.change.Dir
	}
	return path.Dir(openspec.SpecPath(s.id))
}

func (s searchable) documents() (all []search.Document, _ error) {
	files := []string{openspec.SpecPath(s.id)}
	if s.change != nil {
		files = searchedFiles(s.change)
	}
	for file, text := range s.root.Documents(s.dir(), files) { // its own page says why one cannot be read
		all = append(all, search.NewDocument(file, text))
	}
	return all, nil
}

func searchedFiles(change *openspec.Change) []string {
	if change.Meta.Goal != "" {
		return append(documentFiles(change), change.Dir+"/"+openspec.MetadataFile)
	}
	return documentFiles(change)
}
