package views

import (
	"net/url"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"

	"specdeck/core/openspec"
)

// relink makes an image a link, so that a document loads nothing. A link that no page can follow is left as its words.
func (p passage) relink(n ast.Node, anchors map[string]string) {
	link := ast.NewLink()
	switch n := n.(type) {
	case *ast.Link:
		link.Destination, link.Title = p.resolve(n.Destination, anchors), n.Title
	case *ast.Image:
		if link.Destination = p.resolve(n.Destination, anchors); !n.HasChildren() {
			n.AppendChild(n, ast.NewString([]byte("an image")))
		}
	}
	parent := n.Parent()
	if link.Destination != nil {
		parent.InsertBefore(parent, n, link)
	}
	for n.HasChildren() {
		if link.Destination != nil {
			link.AppendChild(link, n.FirstChild())
		} else {
			parent.InsertBefore(parent, n, n.FirstChild())
		}
	}
	parent.RemoveChild(parent, n)
}

// resolve leads a link to another file of the workspace to that file's page, and one to a heading or a line to that place.
func (p passage) resolve(destination []byte, anchors map[string]string) []byte {
	target, err := url.Parse(string(destination))
	if err != nil || target.IsAbs() || target.Host != "" || path.IsAbs(target.Path) {
		return destination
	}
	if target.Path == "" {
		if id, found := anchors[slug(target.Fragment)]; found {
			return []byte("#" + id)
		}
		return destination
	}
	file := path.Join(path.Dir(p.File), target.Path)
	if spec, tooDeep := strings.CutPrefix(file, openspec.ChangeDir("specs")+"/"); tooDeep && strings.HasPrefix(p.File, openspec.ChangeDir("archive")+"/") {
		file = "openspec/specs/" + spec // it was written before the archive moved it one folder down
	}
	switch {
	case !strings.HasPrefix(file, "openspec/"):
		return nil
	case target.Fragment == "":
		return []byte(sourceURL(file, 0))
	}
	if line, err := strconv.Atoi(strings.TrimPrefix(strings.Split(target.Fragment, "-")[0], "L")); err == nil && target.Fragment[0] == 'L' {
		return []byte(sourceURL(file, line))
	}
	return []byte(sourceURL(file, 0) + "#" + url.PathEscape(headingID(target.Fragment)))
}

// headingID marks a heading's line on the page of a file's source.
func headingID(title string) string { return "heading-" + slug(title) }

// headingIDs gives those of a file by line, from 0. The first of a name counts.
func headingIDs(lines []string) map[int]string {
	ids, taken := map[int]string{}, map[string]bool{}
	for i, line := range lines {
		if !strings.HasPrefix(line, "#") {
			continue
		}
		if id := headingID(line); !taken[id] {
			ids[i], taken[id] = id, true
		}
	}
	return ids
}

// slug keeps what a heading has in common with the fragment that a forge makes of it.
func slug(title string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N) }), "")
}
