package openspec

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"specdeck/core/disk"
)

// DefaultSchema is the name of the built-in schema.
const DefaultSchema = "spec-driven"

// Schema says which documents a change has. It is shared between changes: do not alter it.
type Schema struct {
	Name      string
	Artifacts []Artifact // each after those it requires, ties in declared order
	Apply     Apply
	BuiltIn   bool
}

// File is where a workspace has a schema of its own with this name.
func (s *Schema) File() string { return schemasDir + "/" + s.Name + "/schema.yaml" }

// Artifact is one kind of document.
type Artifact struct {
	ID          string
	Generates   string // a path or glob, relative to the change's folder
	Description string
	Instruction string
	Requires    []string
	Template    string // the template's text; "" if its file is missing
}

// Apply says what implementation needs. Where a schema has no `apply`, it requires every artifact.
type Apply struct {
	Requires    []string
	Tracks      string
	Instruction string
}

//go:embed builtin
var builtinFiles embed.FS

var builtinSchema = sync.OnceValue(func() *Schema {
	schema, err := loadSchema(builtinFiles, "builtin")
	if err != nil {
		panic(err)
	}
	schema.Name, schema.BuiltIn = DefaultSchema, true
	return schema
})

// Schema loads a schema by name: the workspace's own, else the user's, else the built-in.
// The name "" stands for the one that new changes get.
func (r Root) Schema(name string) (*Schema, error) {
	return within(r, func(w *workspace) (*Schema, error) { return w.schema(name) })
}

func (w *workspace) schema(name string) (*Schema, error) {
	if name == "" {
		name = w.config().Schema
	}
	if name == "" {
		name = DefaultSchema
	}
	return w.schemas.get(name, func() (*Schema, error) {
		if !isSegment(name) {
			return nil, fmt.Errorf("%q cannot be the name of a schema; name a folder in %s", name, schemasDir)
		}
		schema, err := loadSchema(w.dir.FS(), schemasDir+"/"+name)
		if absent(err) && dataDir() != "" {
			schema, err = loadSchema(os.DirFS(filepath.Join(dataDir(), "schemas")), name)
		}
		switch {
		case absent(err) && name == DefaultSchema:
			return builtinSchema(), nil
		case absent(err):
			return nil, fmt.Errorf("there is no schema %q; add %s/%s/schema.yaml, or name %s", name, schemasDir, name, DefaultSchema)
		case err != nil:
			return nil, fmt.Errorf("the schema %q is unusable: %w", name, err)
		}
		schema.Name = name
		return schema, nil
	})
}

func loadSchema(fsys fs.FS, dir string) (*Schema, error) {
	file := yamlFile{name: dir + "/schema.yaml"}
	text, err := disk.ReadText(fsys, file.name, MaxFileSize)
	if err != nil {
		return nil, err
	}
	schema := file.schema(file.parse(text))
	if len(file.problems) > 0 {
		return nil, errors.New(file.problems[0].String())
	}
	for i, artifact := range schema.Artifacts {
		// A schema with a missing template still lists, validates and archives.
		schema.Artifacts[i].Template, _ = disk.ReadText(fsys, path.Join(dir, "templates", artifact.Template), MaxFileSize)
	}
	return schema, nil
}

// schema leaves each template's file name in Artifact.Template.
func (f *yamlFile) schema(top fields) *Schema {
	schema := &Schema{Name: f.required(nil, top, "name")}
	f.text(top["description"], "description")
	if !isPositiveWhole(top["version"]) {
		f.fail(top["version"], "`version` must be a whole number above 0")
	}
	var ids []string
	for _, node := range f.sequence(top["artifacts"], "artifacts") {
		artifact := f.artifact(node)
		if slices.Contains(ids, artifact.ID) {
			f.fail(node, "two artifacts have the id %q; rename one", artifact.ID)
		}
		ids = append(ids, artifact.ID)
		schema.Artifacts = append(schema.Artifacts, artifact)
	}
	if len(ids) == 0 {
		f.fail(top["artifacts"], "`artifacts` must list at least one artifact")
	}
	schema.Artifacts = f.inDependencyOrder(schema.Artifacts)
	schema.Apply = Apply{Requires: ids}
	if top["apply"] != nil {
		schema.Apply = f.apply(top["apply"], ids)
	}
	return schema
}

func isPositiveWhole(node *yaml.Node) bool {
	if node == nil || node.ShortTag() != "!!int" && node.ShortTag() != "!!float" {
		return false
	}
	number, err := strconv.ParseFloat(node.Value, 64)
	return err == nil && number > 0 && number == float64(int64(number))
}

func (f *yamlFile) artifact(node *yaml.Node) Artifact {
	values := f.mapping(node, "an artifact")
	if values["description"] == nil {
		f.fail(node, "`description` is missing; add it")
	}
	return Artifact{
		ID:          f.required(node, values, "id"),
		Generates:   f.contained(node, f.required(node, values, "generates")),
		Description: f.text(values["description"], "description"),
		Instruction: f.text(values["instruction"], "instruction"),
		Requires:    f.texts(values["requires"], "requires"),
		Template:    f.contained(node, f.required(node, values, "template")),
	}
}

func (f *yamlFile) apply(node *yaml.Node, ids []string) Apply {
	values := f.mapping(node, "`apply`")
	apply := Apply{Requires: f.texts(values["requires"], "apply.requires"), Instruction: f.text(values["instruction"], "apply.instruction")}
	if tracks := values["tracks"]; tracks != nil && tracks.ShortTag() != "!!null" {
		apply.Tracks = f.contained(tracks, f.filled(tracks, "apply.tracks"))
	}
	if len(apply.Requires) == 0 {
		f.fail(node, "`apply.requires` must list at least one artifact")
	}
	for _, id := range apply.Requires {
		if !slices.Contains(ids, id) {
			f.fail(values["requires"], "`apply.requires` names %q, which is no artifact's id", id)
		}
	}
	return apply
}

// contained passes a path on, and objects to one that could lead out of its folder.
func (f *yamlFile) contained(node *yaml.Node, name string) string {
	slashed := strings.ReplaceAll(name, `\`, "/")
	hasDrive := len(name) > 1 && isLetter(name[0]) && name[1] == ':'
	if hasDrive || path.IsAbs(slashed) || slices.Contains(strings.Split(slashed, "/"), "..") {
		f.fail(node, "the path %q must be relative and free of `..`", name)
	}
	return name
}

func (f *yamlFile) inDependencyOrder(pending []Artifact) []Artifact {
	const maxArtifacts = 1000 // the search below is quadratic
	if len(pending) > maxArtifacts {
		f.fail(nil, "it has %d artifacts, and the limit is %d", len(pending), maxArtifacts)
		return nil
	}
	var ordered []Artifact
	placed := map[string]bool{}
	for len(pending) > 0 {
		next := slices.IndexFunc(pending, func(a Artifact) bool {
			return !slices.ContainsFunc(a.Requires, func(id string) bool { return !placed[id] })
		})
		if next < 0 {
			f.fail(nil, "the artifact %q requires %q, which leads to an unknown id or a cycle; mend `requires`", pending[0].ID, pending[0].Requires)
			break
		}
		placed[pending[next].ID] = true
		ordered = append(ordered, pending[next])
		pending = slices.Delete(pending, next, next+1)
	}
	return ordered
}
