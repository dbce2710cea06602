package land

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/phrase"
)

// lineShown bounds a line that a hold quotes.
const lineShown = 120

// lines are those of a document, each by its words without what a formatter changes.
type lines map[string]string

func (l Lander) linesOf(commit, name string) lines {
	text, _ := l.Tree.Checkout.FileAt(commit, name) // a commit may lack it
	return linesIn(text)
}

// fromTop makes a path that leads from the top one for FileAt.
func (l Lander) fromTop(name string) string {
	name, _ = filepath.Rel(l.Tree.Checkout.Prefix, name) // both lead from the top
	return filepath.ToSlash(name)
}

func linesIn(text string) lines {
	all := lines{}
	for line := range strings.Lines(text) {
		if words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n\ufeff-+*_", r) }); len(words) > 0 {
			all[strings.Join(words, " ")] = phrase.Line(line, lineShown)
		}
	}
	return all
}

func (all lines) sorted() []string { return slices.Sorted(maps.Values(all)) }

func (all lines) among(others lines) lines { return all.minus(all.minus(others)) }

func (all lines) minus(others lines) lines {
	rest := maps.Clone(all)
	maps.DeleteFunc(rest, func(words, _ string) bool { return others[words] != "" })
	return rest
}
