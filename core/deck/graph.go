package deck

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/plan"
)

// Graph relates the active changes and the archive. Unless it is to be filtered, an archived change has only its name and metadata.
func (c *Cockpit) Graph(toFilter bool) (plan.Graph, error) {
	readArchive := c.filedOutlines
	if toFilter {
		readArchive = c.filedChanges
	}
	return settled(c, fmt.Sprint("graph ", toFilter), func() (plan.Graph, error) {
		var nodes []*plan.Node
		archived, _ := c.archived() // readArchive reports a failure
		sources, sourcesErr := c.sources()
		for _, name := range slices.Sorted(maps.Keys(sources)) {
			if s := sources[name]; s.site.Review == nil && !plan.LeftBehind(s.Change.Change, archived) {
				nodes = append(nodes, &plan.Node{Change: s.Change.Change})
			}
		}
		filed, err := readArchive()
		for i, f := range filed {
			nodes = append(nodes, &plan.Node{Change: f.Change, Filed: &filed[i].Archived})
		}
		return plan.NewGraph(nodes), cmp.Or(sourcesErr, err)
	})
}

func (c *Cockpit) filedOutlines() ([]Filed, error) {
	return live.Keep(c.workspace, live.Archive, "outlines", func() ([]Filed, error) {
		archived, err := c.archived()
		return readEach(archived, func(a openspec.Archived) (Filed, error) {
			return Filed{Archived: a, Change: &openspec.Change{Name: a.Name, Dir: a.Dir(), Meta: c.Root.ArchivedMetadata(a)}}, nil
		}), err
	})
}
