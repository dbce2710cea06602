package author

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
)

// Relate adds a relation to an active change or removes one, and says so. graph is asked while no other edit can be made.
func (pen Pen) Relate(graph func() (plan.Graph, error), name string, relation plan.Relation, id string, add bool) (string, error) {
	if id = strings.TrimSpace(id); !slices.Contains(plan.Relations(), relation) {
		return "", fault.New(fault.Invalid, "there is no relation %q: use %s", relation, phrase.List(plan.Relations(), "or"))
	}
	p, err := Locate(pen.Site, path.Join(openspec.ChangeDir(name), openspec.MetadataFile))
	if err != nil || p.Change != name {
		return "", cmp.Or(err, fault.New(fault.NotFound, "there is no change %q", name))
	}
	said := fmt.Sprintf("%s: %s %s %s.", map[bool]string{true: "Added", false: "Removed"}[add], name, relation.Words(), id)
	return said, pen.write(p, func() error {
		file, err := p.Site.Root.OpenToEdit(p.File)
		change, changeErr := p.Site.Root.Change(name)
		if err := cmp.Or(err, changeErr); err != nil {
			return err
		}
		ids := slices.DeleteFunc(slices.Clone(relation.Of(change.Meta)), func(other string) bool { return other == id })
		if add {
			if err := checkLink(graph, name, relation, id); err != nil {
				return err
			}
			ids = append(ids, id)
		}
		text, err := harness.WithList(cmp.Or(file.Text, "schema: "+change.Schema.Name+"\n"), string(relation), ids)
		if err != nil {
			return fault.New(fault.Refused, "%s cannot be edited until it is mended: %w", p.File, err)
		}
		if edited, err := p.Site.Root.WithDraft(p.File, text).Change(name); err != nil || !changesOnly(change, edited, relation, ids) {
			return fault.New(fault.Refused, "this edit would disturb other values in %s: make it in the editor", p.File)
		}
		return p.Site.Root.SaveEdit(p.File, file.Version, text, func(string) error { return pen.record(store.RelationEdited, name, said) })
	})
}

// changesOnly fails where an alias shares the list, or where the list held something other than names.
func changesOnly(was, now *openspec.Change, relation plan.Relation, ids []string) bool {
	return len(now.Problems) == len(was.Problems) && !slices.ContainsFunc(plan.Relations(), func(r plan.Relation) bool {
		if r == relation {
			return !slices.Equal(r.Of(now.Meta), ids)
		}
		return !slices.Equal(r.Of(now.Meta), r.Of(was.Meta))
	})
}

func checkLink(graph func() (plan.Graph, error), name string, relation plan.Relation, id string) error {
	g, err := graph()
	switch {
	case err != nil:
		return err
	case g.Find(id) == nil:
		return fault.New(fault.Invalid, "there is no change %q, active or archived: choose one from the list", id)
	case g.Find(name) != nil && slices.ContainsFunc(g.Find(name).Links, func(l plan.Link) bool { return l.Relation == relation && l.To == g.Find(id) }):
		return fault.New(fault.Refused, "that relation is there already: choose another change")
	}
	return checkCycle(g, name, id)
}

func checkCycle(g plan.Graph, name, id string) error {
	if name == id {
		return fault.New(fault.Refused, "that would make a cycle, as %s is the change itself: choose another", id)
	}
	if circle := g.Path(g.Find(id), g.Find(name)); circle != nil {
		return fault.New(fault.Refused, "that would make a cycle, %s: remove one of those relations first", strings.Join(append([]string{name}, circle...), " → "))
	}
	return nil
}

// checkTypedLinks refuses metadata whose new relations would close a cycle. One that is there already does not block an edit.
func (p Place) checkTypedLinks(graph func() (plan.Graph, error), text string) error {
	if p.File != path.Join(openspec.ChangeDir(p.Change), openspec.MetadataFile) {
		return nil
	}
	was, wasErr := p.Site.Root.Change(p.Change)
	now, nowErr := p.Site.Root.WithDraft(p.File, text).Change(p.Change)
	g, err := graph()
	if err := cmp.Or(wasErr, nowErr, err); err != nil {
		return err
	}
	for _, relation := range plan.Relations() {
		for _, id := range relation.Of(now.Meta) {
			if err := checkCycle(g, p.Change, id); err != nil && !slices.Contains(relation.Of(was.Meta), id) {
				return err
			}
		}
	}
	return nil
}
