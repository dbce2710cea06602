package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// jsonText is a JSON object that can be edited without disturbing the order, spacing or line endings of the rest.
type jsonText struct {
	root            hujson.Value
	newline, indent string
}

// parseJSON takes what has the keys and types of a harness file. A blank text is an empty one.
func parseJSON(text string) (*jsonText, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	if err := decodeStrictly(text, &file{}); err != nil {
		return nil, errors.New(explain(err, text))
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, err
	}
	object, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must hold one object: put its keys between braces")
	}
	j := &jsonText{root: root, newline: newlineOf(text), indent: "  "}
	if len(object.Members) > 0 {
		if lead := string(object.Members[0].Name.BeforeExtra); strings.Contains(lead, j.newline) {
			j.indent = lead[strings.LastIndexAny(lead, "\r\n")+1:]
		}
	}
	return j, nil
}

func newlineOf(text string) string {
	for _, newline := range []string{"\r\n", "\r"} {
		if strings.Contains(text, newline) {
			return newline
		}
	}
	return "\n"
}

func (j *jsonText) String() string { return j.root.String() }

func (j *jsonText) clone() *jsonText {
	return &jsonText{root: j.root.Clone(), newline: j.newline, indent: j.indent}
}

// named matches a key in any letter case, as encoding/json does.
func named(name string) func(hujson.ObjectMember) bool {
	return func(m hujson.ObjectMember) bool { return strings.EqualFold(nameOf(m), name) }
}

func nameOf(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

func member(object *hujson.Object, name string) *hujson.ObjectMember {
	if i := slices.IndexFunc(object.Members, named(name)); i >= 0 {
		return &object.Members[i]
	}
	return nil
}

// find returns nil for a value that is missing or null.
func (j *jsonText) find(path []string) hujson.ValueTrimmed {
	value := j.root.Value
	for _, name := range path {
		object, ok := value.(*hujson.Object)
		if !ok || member(object, name) == nil {
			return nil
		}
		value = member(object, name).Value.Value
	}
	if value.Kind() == 'n' {
		return nil
	}
	return value
}

// text gives a string without its quotes, and any other value as compact JSON.
func (j *jsonText) text(path []string) string {
	switch value := j.find(path).(type) {
	case nil:
		return ""
	case hujson.Literal:
		return value.String()
	default:
		var compact bytes.Buffer
		_ = json.Compact(&compact, hujson.Value{Value: value}.Pack()) // it was parsed as JSON
		return compact.String()
	}
}

// set makes the objects on the way. A new key goes last, laid out like its neighbours.
func (j *jsonText) set(path []string, value hujson.ValueTrimmed) {
	at, lead := &j.root, j.newline
	for _, name := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			object = &hujson.Object{}
			at.Value = object
		}
		if member(object, name) == nil {
			j.add(object, name, lead)
		}
		m := member(object, name)
		m.Name.Value = hujson.String(name)
		at, lead = &m.Value, string(m.Name.BeforeExtra)
	}
	at.Value = value
}

// add appends a key to an object whose own key stands after the whitespace lead.
func (j *jsonText) add(object *hujson.Object, name, lead string) {
	lastBreak := func(space string) string {
		if i := strings.LastIndex(space, j.newline); i >= 0 {
			return space[i:]
		}
		return ""
	}
	var before string
	if n := len(object.Members); n > 0 {
		if before = lastBreak(string(object.Members[n-1].Name.BeforeExtra)); before == "" {
			before = " "
		}
	} else if lead = lastBreak(lead); lead != "" {
		before, object.AfterExtra = lead+j.indent, hujson.Extra(lead)
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(before), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	})
}

// remove deletes a key, and then each object around it that this leaves empty, but for the outermost keep of them.
func (j *jsonText) remove(path []string, keep int) {
	last := len(path) - 1
	object, ok := j.find(path[:last]).(*hujson.Object)
	if !ok || member(object, path[last]) == nil {
		return
	}
	first := object.Members[0].Name.BeforeExtra
	object.Members = slices.DeleteFunc(object.Members, named(path[last]))
	if n := len(object.Members); n > 0 {
		object.Members[0].Name.BeforeExtra = first
		object.Members[n-1].Value.AfterExtra = nil // or hujson would end the object with a comma
		return
	}
	object.AfterExtra = nil
	if last > keep {
		j.remove(path[:last], keep)
	}
}

// graft sets a value from another text, in the layout of this one.
func (j *jsonText) graft(path []string, value hujson.ValueTrimmed) {
	object, ok := value.(*hujson.Object)
	if !ok {
		j.set(path, value)
		return
	}
	j.set(path, &hujson.Object{})
	for _, m := range object.Members {
		j.graft(append(slices.Clip(path), nameOf(m)), m.Value.Value)
	}
}
