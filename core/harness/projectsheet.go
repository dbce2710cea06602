package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// The keys of ProjectFile that can be edited, beside those of CheckKey.
const (
	ReviewKey       Key = "review"
	CheckSecondsKey Key = "checkSeconds"
	SetupKey        Key = "setup"
	SetupSecondsKey Key = "setupSeconds"
	CommitPrefixKey Key = "commitPrefix"
	MaxParallelKey  Key = "maxParallel"
	PullSecondsKey  Key = "pullSeconds"
	NewCheckKey     Key = "newCheck.name"
	NewCommandKey   Key = "newCheck.command"

	// Obvious stands in a form for a check that is named without a command.
	Obvious = "(the obvious one)"

	checksKey = "checks"
	// lineEnd stands for one in a field of one line, which would drop it.
	lineEnd = " ⏎ "
)

// CheckKey is the key of one check's command.
func CheckKey(name string) Key { return Key(checksKey + "." + name) }

// Checks lists the checks for which there is a key among the values.
func (v Values) Checks() []string { return v.below(checksKey) }

// ProjectSheet is ProjectFile, opened to be edited.
type ProjectSheet struct {
	Snapshot
	Project Project
}

// OpenProjectSheet reads the optional file, which must be valid.
func OpenProjectSheet(workspace reader) (s ProjectSheet, err error) {
	s.Name = ProjectFile
	if s.Text, err = readOptional(workspace, ProjectFile); err == nil {
		s.Project, err = parseProject(s.Text)
	}
	s.Values = s.Project.values()
	return s, err
}

// values leaves out what is the default.
func (p Project) values() Values {
	values := Values{}
	if p.Review != Simple {
		values[ReviewKey] = string(p.Review)
	}
	for _, n := range p.numbers() {
		if *n.value != n.standard {
			values[n.key] = strconv.Itoa(*n.value)
		}
	}
	if p.Setup != "" {
		values[SetupKey] = strings.ReplaceAll(p.Setup, "\n", lineEnd)
	}
	if p.CommitPrefix != "" {
		values[CommitPrefixKey] = p.CommitPrefix
	}
	for name, command := range p.Checks {
		values[CheckKey(name)] = cmp.Or(strings.ReplaceAll(command, "\n", lineEnd), Obvious)
	}
	return values
}

// Edit works out the file with these values, and reads the result back.
func (s ProjectSheet) Edit(values Values) (string, []Fault) {
	var wrong faults
	values = maps.Clone(values)
	if name := strings.ToLower(values[NewCheckKey]); name != "" && values[NewCommandKey] != "" {
		wrong.unless(values[CheckKey(name)] == "", "%s is %s, which is there already: change that row", NewCheckKey, name)
		values[CheckKey(name)] = values[NewCommandKey]
	} else {
		wrong.unless(name+values[NewCommandKey] == "", "%s needs both a name and a command", NewCheckKey)
	}
	plain := []Key{ReviewKey, SetupKey, CommitPrefixKey}
	for _, n := range s.Project.numbers() {
		whole, err := asWhole(cmp.Or(values[n.key], "1"))
		if wrong.unless(err == nil, "%s %v", n.key, err); err == nil && values[n.key] != "" {
			values[n.key] = string(whole) // YAML reads 010 as 8
		}
		plain = append(plain, n.key)
	}
	text, err := s.Text, error(nil)
	var edited []Key
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if top := key.path()[0]; err == nil && values[key] != s.Values[key] && (slices.Contains(plain, key) || top == checksKey) {
			text, err = editYAML(text, top, func(node *yaml.Node) { writeProjectKey(node, key, values[key]) })
			edited = append(edited, key)
		}
	}
	if err == nil && len(wrong) == 0 {
		err = s.readBack(text, edited)
	}
	wrong.unless(err == nil, "%v", err)
	return text, wrong.public()
}

func (s ProjectSheet) readBack(text string, edited []Key) error {
	project, err := parseProject(text)
	was, now := maps.Clone(s.Values), project.values()
	for _, key := range edited {
		delete(was, key)
		delete(now, key)
	}
	if err == nil && !maps.Equal(was, now) {
		return fmt.Errorf(disturbsOthers, s.Name)
	}
	return err
}

func writeProjectKey(top *yaml.Node, key Key, value string) {
	parent, name := top, string(key)
	check, isCheck := strings.CutPrefix(name, checksKey+".")
	if isCheck {
		parent, name = child(top, checksKey, yaml.Node{Kind: yaml.MappingNode}), check
		for i := 0; i < len(parent.Content); i += 2 {
			if strings.EqualFold(parent.Content[i].Value, check) {
				name = parent.Content[i].Value
			}
		}
	}
	node := child(parent, name, yaml.Node{Kind: yaml.ScalarNode})
	switch node.Tag, node.Style, node.Value = "", 0, value; {
	case value == "":
		if dropKey(parent, name); isCheck && len(parent.Content) == 0 {
			dropKey(top, checksKey)
		}
	case isCheck || key == SetupKey || key == CommitPrefixKey:
		node.SetString(strings.ReplaceAll(strings.TrimPrefix(value, Obvious), lineEnd, "\n"))
	}
}
