package openspec

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// yamlFile reads fields by the types of YAML 1.2, as OpenSpec does, and collects what is wrong with them.
// Decoding into structs would take `yes` for true and 7 for a string.
type yamlFile struct {
	name     string
	problems []Problem
}

// fields is a YAML mapping.
type fields map[string]*yaml.Node

func (f *yamlFile) fail(node *yaml.Node, format string, args ...any) {
	problem := Problem{File: f.name, Message: fmt.Sprintf(format, args...)}
	if node != nil {
		problem.Line = node.Line
	}
	f.problems = append(f.problems, problem)
}

// parse returns the top-level mapping, which is empty if the file is empty or malformed.
func (f *yamlFile) parse(text string) fields {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		f.fail(nil, "is not valid YAML (%s); mend its syntax", strings.TrimPrefix(err.Error(), "yaml: "))
		return nil
	}
	if len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null" {
		return nil
	}
	return f.mapping(document.Content[0], "the file")
}

func (f *yamlFile) mapping(node *yaml.Node, what string) fields {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		f.fail(node, "%s must hold `key: value` lines", what)
		return nil
	}
	values := fields{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := node.Content[i]
		if values[key.Value] != nil {
			f.fail(key, "`%s` is set twice; keep one", key.Value)
			return nil
		}
		values[key.Value] = unalias(node.Content[i+1])
	}
	return values
}

func (f *yamlFile) sequence(node *yaml.Node, what string) []*yaml.Node {
	if node == nil {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		f.fail(node, "`%s` must be a list", what)
		return nil
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = unalias(item)
	}
	return items
}

func (f *yamlFile) text(node *yaml.Node, what string) string {
	if node == nil {
		return ""
	}
	if tag := node.ShortTag(); tag != "!!str" && tag != "!!timestamp" {
		f.fail(node, "`%s` must be text; put it in quotes, or remove it", what)
		return ""
	}
	return node.Value
}

// filled is text for a field that may be absent but not empty.
func (f *yamlFile) filled(node *yaml.Node, what string) string {
	if node != nil && node.Kind == yaml.ScalarNode && node.Value == "" {
		f.fail(node, "`%s` is empty; give it a value", what)
		return ""
	}
	return f.text(node, what)
}

// required is filled for a field that must be there. A missing one is reported at parent.
func (f *yamlFile) required(parent *yaml.Node, values fields, key string) string {
	if values[key] == nil {
		f.fail(parent, "`%s` is missing; add it", key)
	}
	return f.filled(values[key], key)
}

func (f *yamlFile) texts(node *yaml.Node, what string) []string {
	var values []string
	for _, item := range f.sequence(node, what) {
		if value := f.filled(item, what); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func (f *yamlFile) boolean(node *yaml.Node, what string) bool {
	if node == nil {
		return false
	}
	if node.ShortTag() != "!!bool" {
		f.fail(node, "`%s` must be true or false, without quotes", what)
		return false
	}
	return strings.EqualFold(node.Value, "true")
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
