package deck

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/parallel"
	"specdeck/core/plan"
	"specdeck/core/search"
	"specdeck/core/store"
)

func (c *Cockpit) archived() ([]openspec.Archived, error) {
	return live.Keep(c.workspace, live.Archive, "", c.Root.Archived)
}

// noticeFiled watches a folder of the archive, if one is named, as those are not watched otherwise.
func (c *Cockpit) noticeFiled(folder string) {
	if folder != "" {
		c.workspace.Notice(filepath.Join(c.Root.Path, openspec.Filed(folder).Dir()), live.OfFiled(folder))
	}
}

// hasFiled reports whether a change that is archived on its branch is in this checkout's archive too, as after a merge by hand.
func (c *Cockpit) hasFiled(change *openspec.Change) bool {
	return path.Dir(change.Dir) != openspec.ChangesDir && c.holdsFiled(path.Base(change.Dir))
}

// Filed is one folder of the archive.
type Filed struct {
	openspec.Archived
	Change       *openspec.Change
	Totals       openspec.Totals
	Capabilities []string
	Decision     openspec.Decision // for one that was rejected
}

// filedChange leaves out what the deltas and a rejection say.
func (c *Cockpit) filedChange(a openspec.Archived) (Filed, error) {
	change, err := live.Keep(c.workspace, live.OfFiled(a.Folder), "parsed", func() (*openspec.Change, error) { return c.Root.ArchivedChange(a.Folder) })
	return Filed{Archived: a, Change: change}, err
}

func (c *Cockpit) filed(a openspec.Archived) (Filed, error) {
	return live.Keep(c.workspace, live.OfFiled(a.Folder), "", func() (Filed, error) {
		f, err := c.filedChange(a)
		if err != nil {
			return f, err
		}
		touches := live.Of(c.Root, f.Change).Touches()
		if f.Totals, f.Capabilities = plan.Totals(touches), plan.Capabilities(touches); !a.Rejected {
			return f, nil
		}
		rejections, err := live.Keep(c.workspace, live.Archive, "rejections", c.Root.Rejections)
		if i := slices.IndexFunc(rejections, func(r openspec.Rejection) bool { return r.Folder == a.Folder }); i >= 0 {
			f.Decision = rejections[i].Decision
		}
		return f, err
	})
}

// filedChanges is filedChange for the whole archive.
func (c *Cockpit) filedChanges() ([]Filed, error) {
	return live.Keep(c.workspace, live.Archive, "changes", func() ([]Filed, error) {
		archived, err := c.archived()
		return readEach(archived, c.filedChange), err
	})
}

// readEach leaves out a folder that has been moved since it was listed.
func readEach(archived []openspec.Archived, read func(openspec.Archived) (Filed, error)) []Filed {
	all := make([]Filed, len(archived))
	parallel.EachLight(len(all), func(i int) {
		if f, err := read(archived[i]); err == nil {
			all[i] = f
		}
	})
	return slices.DeleteFunc(all, func(f Filed) bool { return f.Change == nil })
}

// Shelf is one page of the archive, newest first, and what it has left behind.
type Shelf struct {
	Filed                     []Filed
	Matching, Total, Rejected int
	Leftovers                 []plan.Leftover
}

// Shelf lists the archived changes that match a filter. Without one it reads only those on the page.
func (c *Cockpit) Shelf(filter string, rejectedOnly bool, page Paging) (Shelf, error) {
	return settledForPage(c, fmt.Sprintf("shelf %v %t %s", page, rejectedOnly, filter), func() (s Shelf, err error) {
		archived, archiveErr := c.archived()
		rejected := slices.DeleteFunc(slices.Clone(archived), func(a openspec.Archived) bool { return !a.Rejected })
		if s.Total, s.Rejected = len(archived), len(rejected); rejectedOnly {
			archived = rejected
		}
		archived = c.matching(archived, search.Parse(filter))
		s.Matching, s.Filed = len(archived), readEach(OnPage(archived, page), c.filed)
		s.Leftovers, err = c.leftovers()
		return s, cmp.Or(archiveErr, err)
	})
}

func (c *Cockpit) matching(archived []openspec.Archived, query search.Query) (found []openspec.Archived) {
	if len(query) == 0 {
		return archived
	}
	for _, f := range readEach(archived, c.filed) {
		if query.Matches(append([]string{f.Folder, f.Change.Summary, f.Decision.Reason}, f.Capabilities...)...) {
			found = append(found, f.Archived)
		}
	}
	return found
}

// FiledDetail is an archived change in full.
type FiledDetail struct {
	Filed
	Dossier
}

// FiledDetail finds one by its folder, or the newest by its name.
func (c *Cockpit) FiledDetail(id string) (d FiledDetail, err error) {
	archived, err := c.archived()
	a, found := plan.Filed(archived, id)
	if !found {
		_, missing := c.Root.ArchivedChange(id)
		return d, cmp.Or(err, missing)
	}
	c.noticeFiled(a.Folder)
	if d.Filed, err = c.filed(a); err != nil {
		return d, err
	}
	d.Dossier, _ = forPage(c, live.Files, "filed "+a.Folder, func() (Dossier, error) { return readDossier(c.Root, d.Change, nil), nil })
	d.Runs, err = c.runsOfFiled(a, archived)
	return d, err
}

// runsOfFiled leaves out those of other changes of that name. Only where there is one does it need the history.
func (c *Cockpit) runsOfFiled(a openspec.Archived, archived []openspec.Archived) ([]RunInfo, error) {
	runs, err := c.Runs(store.RunFilter{Change: a.Name})
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	sources, err := c.sources()
	if _, active := sources[a.Name]; !active &&
		!slices.ContainsFunc(archived, func(other openspec.Archived) bool { return other.Name == a.Name && other.Folder != a.Folder }) {
		return runs, err
	}
	s, err := c.subject(a.Folder)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(runs), func(r RunInfo) bool { return !s.Owns(a.Name, r.StartedAt) }), nil
}
