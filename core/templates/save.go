package templates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// Draft describes a template to be saved. What is left empty is taken from the change.
type Draft struct{ ID, Title, Category, Summary string }

// Save writes an active or archived change of source to root's Dir as a template, all or nothing, with its tasks unticked
// and without what its runs left. An id that the project has is a fault.Refused. announce is as for Create.
func Save(source, root openspec.Root, from *openspec.Change, draft Draft, announce func() error) (Template, error) {
	m, err := draft.manifest(from)
	if err != nil {
		return Template{}, err
	}
	own, _, err := ids(root)
	if err != nil {
		return Template{}, err
	}
	if taken := match(own, m.ID); taken != "" {
		return Template{}, exists(taken)
	}
	files, err := reusable(source, from)
	if err != nil {
		return Template{}, err
	}
	texts, err := m.with(files)
	if err != nil {
		return Template{}, err
	}
	if err := root.CreateFolder(Dir+"/"+m.ID, texts, announce); errors.Is(err, openspec.ErrFolderExists) {
		return Template{}, exists(m.ID)
	} else if err != nil {
		return Template{}, err
	}
	return loadProject(root, m.ID), nil
}

func exists(id string) error {
	return fault.New(fault.Refused, "the project already has the template %q, in %s/%s; pick another id, or delete that folder", id, Dir, id)
}

func (d Draft) manifest(from *openspec.Change) (manifest, error) {
	suggested := func(text string) string {
		slug := cmp.Or(openspec.Slug(text), openspec.Slug(from.Name), "my-template")
		return strings.TrimSuffix(slug[:min(len(slug), maxIDLength)], "-")
	}
	id := cmp.Or(strings.TrimSpace(d.ID), suggested(d.Title))
	if id != suggested(id) {
		return manifest{}, fault.New(fault.Invalid, "%q cannot be the id of a template: use up to %d of a-z and 0-9, with single hyphens between words, such as %q", phrase.Clip(id, maxIDLength), maxIDLength, suggested(id))
	}
	m := manifest{
		ID:        id,
		Title:     cmp.Or(phrase.Line(d.Title, maxTitleLength), phrase.Capital(strings.ReplaceAll(id, "-", " "))),
		Category:  cmp.Or(phrase.Line(d.Category, maxTitleLength), defaultCategory),
		Version:   "1.0.0",
		Summary:   cmp.Or(phrase.Line(d.Summary, maxValueLength), from.Summary),
		Variables: []manifestVariable{},
		SkipSpecs: from.Meta.SkipSpecs,
	}
	if from.Schema.Name != openspec.DefaultSchema {
		m.Schema = from.Schema.Name
	}
	return m, nil
}

// with returns the texts of a template's folder.
func (m manifest) with(files []File) (map[string]string, error) {
	texts, size := map[string]string{}, 0
	for _, name := range standardFiles {
		texts[name] = "" // Workbench's format has all three
	}
	for _, file := range files {
		texts[file.Path], size = file.Text, size+len(file.Text)
		if standardPlace(file.Path) == "" {
			m.Documents = append(m.Documents, file.Path)
		}
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(m); err != nil {
		return nil, fmt.Errorf("write %s: %w", manifestFile, err)
	}
	if size+encoded.Len() > maxBytes {
		return nil, fault.New(fault.Refused, "the change is too large: a template holds up to %s in all; shorten it", phrase.Bytes(maxBytes))
	}
	texts[manifestFile] = encoded.String()
	return texts, nil
}

// reusable reads the documents of a change as they were before work on it began.
func reusable(root openspec.Root, from *openspec.Change) ([]File, error) {
	f, err := openFolder(root, from.Dir)
	if err != nil {
		return nil, err
	}
	files, err := f.documents(extraDocuments(from))
	if err != nil {
		return nil, err
	}
	ownFolder := strings.NewReplacer(
		from.Dir+"/", openspec.ChangeDir(namePlaceholder)+"/",
		openspec.ChangeDir(from.Name)+"/", openspec.ChangeDir(namePlaceholder)+"/",
	)
	for i, file := range files {
		if file.Path == tasksFile || slices.Contains(from.TaskFiles, from.Dir+"/"+file.Path) {
			file.Text = openspec.Reopened(file.Text)
		}
		files[i].Text = ownFolder.Replace(file.Text)
	}
	return files, checkPaths(files)
}

// extraDocuments lists the files that a custom schema adds to a change, and any other Markdown that is not hidden.
func extraDocuments(c *openspec.Change) []string {
	files := slices.Clone(c.TaskFiles)
	for _, file := range c.Files {
		if strings.EqualFold(path.Ext(file), ".md") && !strings.Contains(file, "/.") {
			files = append(files, file)
		}
	}
	for _, artifact := range c.Artifacts {
		files = append(files, artifact.Files...)
	}
	var names []string
	for _, file := range files {
		if name := strings.TrimPrefix(file, c.Dir+"/"); standardPlace(name) == "" && match(leftovers, name) == "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
