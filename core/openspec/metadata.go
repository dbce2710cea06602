package openspec

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// MetadataFile is the name of a change's optional settings file.
const MetadataFile = ".openspec.yaml"

// Metadata is a change's .openspec.yaml.
type Metadata struct {
	Schema  string
	Created string // YYYY-MM-DD
	Goal    string
	// The two markers hold only in a file that is valid for OpenSpec and whose schema loads.
	SkipSpecs          bool
	RetireCapabilities bool
	// Relations are not OpenSpec's, and are read from an invalid file too.
	Follows    []string
	Supersedes []string
	BlockedBy  []string
}

// metadataFile is Metadata with what validation needs to know about the file.
type metadataFile struct {
	Metadata
	problems    []Problem
	unusable    bool // OpenSpec would reject the file
	wantsSkip   bool // the author seems to have asked for skip_specs
	wantsRetire bool
	unknownKeys []mention
}

var metadataKeys = []string{"schema", "created", "goal", "affected_areas", "initiative", "skip_specs", "retire_capabilities", "follows", "supersedes", "blocked_by"}

// ArchivedMetadata reads only that of a change in the archive. It is zero where none can be read.
func (r Root) ArchivedMetadata(filed Archived) Metadata {
	meta, _ := within(r, func(w *workspace) (Metadata, error) { return w.readMetadata(filed.Dir()).Metadata, nil })
	return meta
}

func (w *workspace) readMetadata(dir string) metadataFile {
	name := dir + "/" + MetadataFile
	text, err := w.readText(name)
	if absent(err) {
		return metadataFile{}
	}
	if err != nil {
		return metadataFile{problems: []Problem{unreadable(name, err)}, unusable: true, wantsSkip: true}
	}
	return parseMetadata(name, text)
}

func parseMetadata(name, text string) metadataFile {
	file := yamlFile{name: name}
	top := file.parse(text)
	if len(file.problems) > 0 {
		return metadataFile{
			problems: file.problems, unusable: true,
			wantsSkip: mentionsKey(text, "skip_specs"), wantsRetire: mentionsKey(text, "retire_capabilities"),
		}
	}
	if top["schema"] == nil {
		file.fail(nil, "names no schema, which OpenSpec requires; add the line `schema: %s`", DefaultSchema)
	}
	meta := metadataFile{Metadata: Metadata{
		Schema:             file.filled(top["schema"], "schema"),
		Created:            file.filled(top["created"], "created"),
		Goal:               file.filled(top["goal"], "goal"),
		SkipSpecs:          file.boolean(top["skip_specs"], "skip_specs"),
		RetireCapabilities: file.boolean(top["retire_capabilities"], "retire_capabilities"),
	}}
	if meta.Created != "" && !isDate(meta.Created) {
		file.fail(top["created"], "`created` must be a date written as YYYY-MM-DD")
		meta.Created = ""
	}
	file.texts(top["affected_areas"], "affected_areas")
	file.checkInitiative(top["initiative"])
	meta.unusable = len(file.problems) > 0
	meta.wantsSkip, meta.wantsRetire = notFalse(top["skip_specs"]), notFalse(top["retire_capabilities"])
	meta.Follows = file.relation(top["follows"], "follows")
	meta.Supersedes = file.relation(top["supersedes"], "supersedes")
	meta.BlockedBy = file.relation(top["blocked_by"], "blocked_by")
	meta.problems = file.problems
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if !slices.Contains(metadataKeys, key) {
			meta.unknownKeys = append(meta.unknownKeys, mention{key, top[key].Line})
		}
	}
	return meta
}

func (f *yamlFile) checkInitiative(node *yaml.Node) {
	values := f.mapping(node, "`initiative`")
	if values == nil {
		return
	}
	store, id := f.required(node, values, "store"), f.required(node, values, "id")
	if len(values) > 2 || store != Slug(store) || id != Slug(id) {
		f.fail(node, "`initiative` must hold only `store` and `id`, both in kebab-case")
	}
}

func notFalse(node *yaml.Node) bool {
	return node != nil && (node.ShortTag() != "!!bool" || !strings.EqualFold(node.Value, "false"))
}

// mentionsKey looks for a key in YAML that does not parse.
func mentionsKey(text, key string) bool {
	for text := range strings.Lines(text) {
		rest, found := strings.CutPrefix(strings.TrimLeft(trimLeft(text), `"'`), key)
		if found && strings.HasPrefix(trimLeft(strings.TrimLeft(rest, `"'`)), ":") {
			return true
		}
	}
	return false
}

// relation reads one change name or a list of them.
func (f *yamlFile) relation(node *yaml.Node, key string) []string {
	if node == nil {
		return nil
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = f.sequence(node, key)
	}
	var names []string
	for _, item := range items {
		if item.Kind != yaml.ScalarNode {
			f.fail(item, "`%s` must be the name of a change, or a list of names", key)
		} else if item.ShortTag() != "!!null" && !blank(item.Value) {
			names = append(names, trim(item.Value))
		}
	}
	return names
}

// isDate checks the shape YYYY-MM-DD and, like OpenSpec, not the calendar.
func isDate(s string) bool {
	return len(s) == len("2006-01-02") && leadingDigits(s) == 4 && s[4] == '-' &&
		leadingDigits(s[5:]) == 2 && s[7] == '-' && leadingDigits(s[8:]) == 2
}
