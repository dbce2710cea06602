package deck

import (
	"cmp"
	"errors"
	"io/fs"

	"specdeck/core/author"
	"specdeck/core/fault"
	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/templates"
)

func (d *Deck) pen() (author.Pen, error) {
	person, err := d.Person()
	return author.Pen{Site: d.Site, Person: person}, cmp.Or(err, d.Root.Present())
}

// NewChange makes a change: an empty one with a goal, or one from a template.
func (d *Deck) NewChange(name, goal, template string, values map[string]string) (*openspec.Change, error) {
	pen, err := d.pen()
	switch {
	case err != nil:
		return nil, err
	case template == "":
		return pen.NewChange(name, goal)
	}
	return pen.FromTemplate(name, template, values)
}

// withPlace is for a person's edit of one file.
func (c *Cockpit) withPlace(file string, edit func(author.Pen, author.Place) error) error {
	desk, err := c.desk("edit the workspace through specdeck")
	if err != nil {
		return err
	}
	place, err := author.Locate(c.Site, file)
	if err != nil {
		return err
	}
	c.noticeFiled(place.Folder)
	return edit(author.Pen(desk), place)
}

// Source is a file, what validation says of it, and why it cannot be edited.
type Source struct {
	author.Place
	openspec.Editable
	Check   author.Check
	Refusal error
}

// Source reads a file to be shown line by line.
func (c *Cockpit) Source(file string) (Source, error) {
	return settledForPage(c, "source "+file, func() (Source, error) { return c.readSource(file) })
}

func (c *Cockpit) readSource(file string) (s Source, err error) {
	if s.Place, err = author.Locate(c.Site, file); err != nil {
		return s, err
	}
	c.noticeFiled(s.Folder)
	text, err := s.Site.Root.ReadDocument(file)
	if errors.Is(err, fs.ErrNotExist) {
		return s, fault.New(fault.NotFound, "there is no file %s: it may have been moved, as by an archive, so try the search", file)
	}
	if s.Text, s.Refusal = openspec.WithLF(text), s.Place.Refusal(); err == nil {
		s.Check = s.Place.Check(text)
	}
	return s, err
}

// OpenToEdit reads a document, which need not exist yet. draft, if set, is checked in its place.
func (c *Cockpit) OpenToEdit(file string, draft *string) (s Source, err error) {
	if s.Place, err = author.Locate(c.Site, file); err != nil {
		return s, err
	}
	s.Editable, err = s.Site.Root.OpenToEdit(file)
	if err := cmp.Or(s.Place.Refusal(), err); err != nil {
		return s, err
	}
	s.Check = s.Place.Check(*cmp.Or(draft, &s.Text))
	return s, nil
}

// SaveDocument replaces one that is still at the version that was shown.
func (c *Cockpit) SaveDocument(file, version, text string) error {
	return c.withPlace(file, func(pen author.Pen, p author.Place) error { return pen.Save(c.currentGraph, p, version, text) })
}

// Tick sets a task's box.
func (c *Cockpit) Tick(file string, line int, mark string, done bool) error {
	return c.withPlace(file, func(pen author.Pen, p author.Place) error { return pen.Tick(p, line, mark, done) })
}

// Relate adds or removes a relation.
func (c *Cockpit) Relate(name string, relation plan.Relation, id string, add bool) (string, error) {
	desk, err := c.desk("edit a relation")
	if err != nil {
		return "", err
	}
	return author.Pen(desk).Relate(c.currentGraph, name, relation, id, add)
}

func (c *Cockpit) currentGraph() (plan.Graph, error) {
	c.workspace.Sync()
	return c.Graph(false)
}

// Templates lists the project's own and those that are built in.
func (c *Cockpit) Templates() ([]templates.Template, error) {
	return forPage(c, live.Files, "templates", func() ([]templates.Template, error) { return templates.List(c.Root) })
}

// SaveTemplate makes a project template of the change in a folder.
func (c *Cockpit) SaveTemplate(dir string, draft templates.Draft) (saved templates.Template, err error) {
	err = c.withPlace(dir+"/"+openspec.MetadataFile, func(pen author.Pen, p author.Place) (err error) {
		saved, err = pen.SaveTemplate(p, draft)
		return err
	})
	return saved, err
}

// Init makes a workspace in a folder that has none.
func (c *Cockpit) Init() error {
	if _, err := c.desk("start a workspace"); err != nil {
		return err
	}
	_, _, err := openspec.Init(c.Root.Path)
	return err
}
