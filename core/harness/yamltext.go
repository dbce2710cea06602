package harness

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"
)

const disturbsOthers = "this edit would disturb other values in %s, as it does where YAML anchors share one: make it in a text editor"

// yamlLine matches a line with its end, and knows every kind of end by which the parser counts lines.
var yamlLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s).*?(\r\n|[\r\n\x{85}\x{2028}\x{2029}])|.+`)
})

// refuseTags finds a value such as `! grep TODO`, whose first word YAML drops. The parser keeps no trace of a bare "!" but its place.
func refuseTags(text string) error {
	var document yaml.Node
	_ = yaml.Unmarshal([]byte(text), &document) // it has been decoded
	lines := yamlLine().FindAllString(text, -1)
	for _, n := range nodesIn(&document) {
		if n.Kind == yaml.ScalarNode && n.Line <= len(lines) {
			line := []rune(lines[n.Line-1])
			if written := strings.TrimLeft(strings.TrimPrefix(string(line[min(n.Column-1, len(line)):]), "&"+n.Anchor), " \t"); strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
				return fmt.Errorf("line %d: YAML would drop the ! at the start of that value: put the value in quotes", n.Line)
			}
		}
	}
	return nil
}

// editYAML lets edit change one top-level key of a mapping.
// Only the lines of that key are encoded again, since the encoder keeps comments, but no blank line or alignment.
func editYAML(text, key string, edit func(top *yaml.Node)) (string, error) {
	newline := newlineOf(text)
	lines := yamlLine().FindAllString(text, -1)
	_, top, err := parseYAML(text)
	if err != nil {
		return "", err
	}
	from, to := linesOf(top, key, lines)
	document, part, err := parseYAML(strings.Join(lines[from:to], ""))
	if err != nil {
		return "", err
	}
	edit(part)
	var encoded string
	if len(part.Content) > 0 {
		if encoded, err = encodeYAML(document, indentOf(top)); err != nil {
			return "", fmt.Errorf("%s cannot be saved from here, so edit the file itself: %w", key, err)
		}
	}
	var fresh []string
	if from > 0 && !strings.ContainsAny(lines[from-1], "\r\n") {
		fresh = append(fresh, newline)
	}
	for line := range strings.Lines(encoded) {
		fresh = append(fresh, strings.Repeat(" ", marginOf(top))+strings.TrimSuffix(line, "\n"), newline)
	}
	return strings.Join(slices.Replace(lines, from, to, fresh...), ""), nil
}

// encodeYAML reads its result back, as the encoder does not keep every block of lines as it is.
func encodeYAML(document *yaml.Node, indent int) (string, error) {
	var meant []string
	for _, node := range blocksIn(document) {
		if meant = append(meant, node.Value); node.Style == yaml.FoldedStyle {
			node.Style = yaml.LiteralStyle
		}
	}
	var encoded strings.Builder
	encoder := yaml.NewEncoder(&encoded)
	encoder.SetIndent(indent)
	if err := encoder.Encode(document); err != nil {
		return "", err
	}
	again, _, err := parseYAML(encoded.String())
	if err == nil && !slices.EqualFunc(blocksIn(again), meant, func(node *yaml.Node, text string) bool { return node.Value == text }) {
		err = errors.New("a text of several lines in it would change")
	}
	return encoded.String(), err
}

// blocksIn lists the texts of several lines.
func blocksIn(node *yaml.Node) []*yaml.Node {
	return slices.DeleteFunc(nodesIn(node), func(n *yaml.Node) bool { return !strings.Contains(strings.TrimSpace(n.Value), "\n") })
}

// nodesIn lists a node and all below it, in the text's order.
func nodesIn(node *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{node}
	for _, inner := range node.Content {
		nodes = append(nodes, nodesIn(inner)...)
	}
	return nodes
}

// parseYAML gives a text that holds nothing an empty mapping.
func parseYAML(text string) (document, top *yaml.Node, err error) {
	document = &yaml.Node{}
	if err := yaml.Unmarshal([]byte(text), document); err != nil {
		return nil, nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		document = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	return document, document.Content[0], nil
}

// linesOf finds the lines of a key, without the comments around them. For a missing key it is the place to add one.
func linesOf(top *yaml.Node, key string, lines []string) (from, to int) {
	if top.Style == yaml.FlowStyle {
		return 0, len(lines)
	}
	to = len(lines)
	if end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "...") }); end >= 0 {
		to = end
	}
	i := keyIndex(top, key)
	if i < 0 {
		return to, to
	}
	if from = top.Content[i].Line - 1; i+2 < len(top.Content) {
		to = top.Content[i+2].Line - 1
	}
	next := to
	for ; to > from+1; to-- {
		if line := strings.TrimSpace(lines[to-1]); line != "" && line[0] != '#' {
			break
		}
	}
	for ; to < next; to++ { // a command of several lines may end in a comment of the shell's
		if _, part, err := parseYAML(strings.Join(lines[from:to], "")); err == nil && lastText(part) == lastText(top.Content[i+1]) {
			break
		}
	}
	return from, to
}

func lastText(node *yaml.Node) string {
	nodes := nodesIn(node)
	return nodes[len(nodes)-1].Value
}

func marginOf(top *yaml.Node) int {
	if top.Style == yaml.FlowStyle {
		return 0
	}
	return max(top.Column-1, 0)
}

func indentOf(top *yaml.Node) int {
	for _, node := range top.Content {
		if node.Kind == yaml.MappingNode && node.Style != yaml.FlowStyle && node.Anchor == "" {
			return max(node.Column-top.Column, 2)
		}
	}
	return 2
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// child returns the value of a key, and makes it like blank if it is missing or of another kind.
func child(mapping *yaml.Node, key string, blank yaml.Node) *yaml.Node {
	if keyIndex(mapping, key) < 0 {
		mapping.Content = append(mapping.Content, yamlString(key), &yaml.Node{})
	}
	name, node := mapping.Content[keyIndex(mapping, key)], mapping.Content[keyIndex(mapping, key)+1]
	if node.Kind != blank.Kind {
		if blank.LineComment = node.LineComment; blank.Style == yaml.FlowStyle { // the encoder drops a key's comment before a bracket
			blank.LineComment, name.LineComment = cmp.Or(node.LineComment, name.LineComment), ""
		}
		*node = blank
	}
	return node
}

func dropKey(mapping *yaml.Node, key string) {
	if i := keyIndex(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

func yamlString(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// writeText sets a key to a string, or drops it for an empty one.
func writeText(parent *yaml.Node, key, value string) {
	if child(parent, key, yaml.Node{Kind: yaml.ScalarNode}).SetString(value); value == "" {
		dropKey(parent, key)
	}
}

// WithList gives a top-level key of any YAML mapping a list of names, or drops it for an empty one.
func WithList(text, key string, names []string) (string, error) {
	return editYAML(text, key, func(top *yaml.Node) {
		list := child(top, key, yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle})
		kept := list.Content
		list.Content = nil
		for _, name := range names {
			item := yamlString(name)
			if i := slices.IndexFunc(kept, func(n *yaml.Node) bool { return n.Value == name }); i >= 0 {
				item = kept[i] // with its comment
			}
			list.Content = append(list.Content, item)
		}
		if len(names) == 0 {
			dropKey(top, key)
		}
	})
}
