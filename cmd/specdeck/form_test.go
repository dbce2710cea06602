package main_test

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// form is one form of a page as a browser without JavaScript holds it.
type form struct {
	s       *server
	id      string
	text    string // all that the page says
	action  string
	values  url.Values
	choices map[string][]string // the labels of each control's options; every control has an entry
	hints   map[string]string   // each text field's placeholder
}

func (s *server) form(path, id string) *form {
	s.t.Helper()
	return s.readForm(s.get(http.StatusOK, path), id)
}

func attribute(n *html.Node, name string) (string, bool) {
	if i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return n.Attr[i].Val, true
	}
	return "", false
}

func wordsOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

func formOf(n *html.Node) string {
	id, named := attribute(n, "form")
	for a := range n.Ancestors() {
		if a.Data == "form" && !named {
			id, _ = attribute(a, "id")
		}
	}
	return id
}

func (s *server) readForm(page, id string) *form {
	s.t.Helper()
	document, err := html.Parse(strings.NewReader(page))
	must(s.t, err)
	f := &form{s: s, id: id, text: wordsOf(document), values: url.Values{}, choices: map[string][]string{}, hints: map[string]string{}}
	for n := range document.Descendants() {
		if own, _ := attribute(n, "id"); n.Data == "form" && own == id {
			f.action, _ = attribute(n, "action")
		}
		if name, ok := attribute(n, "name"); ok && (n.Data == "input" || n.Data == "select") && formOf(n) == id {
			f.readControl(n, name)
		}
	}
	return f
}

func (f *form) readControl(n *html.Node, name string) {
	f.choices[name] = nil
	f.hints[name], _ = attribute(n, "placeholder")
	value, _ := attribute(n, "value")
	for option := range n.ChildNodes() {
		if option.Data != "option" {
			continue
		}
		if _, selected := attribute(option, "selected"); selected || f.choices[name] == nil {
			value, _ = attribute(option, "value")
		}
		f.choices[name] = append(f.choices[name], wordsOf(option))
	}
	kind, _ := attribute(n, "type")
	if _, checked := attribute(n, "checked"); kind != "checkbox" || checked {
		f.values.Set(name, value)
	}
}

// fill takes name, value, name, value, and fails for a control that the page does not offer.
func (f *form) fill(fields ...string) *form {
	f.s.t.Helper()
	for pair := range slices.Chunk(fields, 2) {
		if _, offered := f.choices[pair[0]]; !offered {
			f.s.t.Fatalf("the form has no %s, but %v", pair[0], slices.Sorted(maps.Keys(f.choices)))
		}
		f.values.Set(pair[0], pair[1])
	}
	return f
}

// check sends the form without saving, and returns the form of the answer.
func (f *form) check() *form {
	f.s.t.Helper()
	return f.s.readForm(f.s.do(http.StatusOK, f.s.request(http.MethodPost, f.action, f.values)), f.id)
}

func (f *form) save(status int) *form {
	f.s.t.Helper()
	values := maps.Clone(f.values)
	values.Set("save", "")
	return f.s.readForm(f.s.do(status, f.s.request(http.MethodPost, f.action, values)), f.id)
}

func (f *form) offers(name string) string { return strings.Join(f.choices[name], ", ") }

// optionsOf lists the controls of one stage.
func (f *form) optionsOf(stage string) string {
	var options []string
	for _, name := range slices.Sorted(maps.Keys(f.choices)) {
		if option, ok := strings.CutPrefix(name, "stepAgents."+stage+"."); ok {
			options = append(options, option)
		}
	}
	return strings.Join(options, " ")
}
