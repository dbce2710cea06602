package deck

import (
	"cmp"
	"maps"
	"slices"

	"specdeck/core/live"
	"specdeck/core/openspec"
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
func (c *Cockpit) Search(typed string, kind search.Kind, page Paging) (s Search, err error) {
	if s.Query, s.Counts = search.Parse(typed), map[search.Kind]int{}; len(s.Query) == 0 {
		return s, nil
	}
	items, err := settled(c, "search", c.searchItems)
	hits := slices.DeleteFunc(s.Query.Find(items), func(hit search.Hit) bool {
		s.Counts[hit.Kind]++
		return kind != "" && hit.Kind != kind
	})
	s.Total, s.Hits = len(hits), OnPage(hits, page)
	for i := range s.Hits {
		s.Query.Quote(&s.Hits[i])
	}
	return s, err
}

func (c *Cockpit) searchItems() (items []search.Item, err error) {
	add := func(kind search.Kind, id string, scope live.Scope, root openspec.Root, change *openspec.Change) {
		documents, _ := live.KeepAt(c.workspace, scope, "search "+id, change, func() (all []search.Document, _ error) {
			files := []string{openspec.SpecPath(id)}
			if change != nil {
				files = searchedFiles(change)
			}
			for _, file := range files {
				if text, err := root.ReadDocument(file); err == nil { // its own page says why one cannot be read
					all = append(all, search.NewDocument(file, text))
				}
			}
			return all, nil
		})
		items = append(items, search.Item{Kind: kind, ID: id, Documents: documents, Read: root.ReadDocument})
	}
	sources, sourcesErr := c.sources()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if s := sources[name]; s.site.Review == nil {
			add(search.Change, name, live.OfChange(name), s.site.Root, s.Change.Change)
		}
	}
	ids, specsErr := c.specIDs()
	for _, id := range ids {
		add(search.Spec, id, live.OfSpec(id), c.Root, nil)
	}
	filed, err := c.allFiled()
	for _, f := range filed {
		add(search.Archived, f.Folder, live.OfFiled(f.Folder), c.Root, f.Change)
	}
	return items, cmp.Or(sourcesErr, specsErr, err)
}

func searchedFiles(change *openspec.Change) []string {
	if change.Meta.Goal != "" {
		return append(documentFiles(change), change.Dir+"/"+openspec.MetadataFile)
	}
	return documentFiles(change)
}
