package land

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

const (
	lineShown = 120
	// What a formatter changes: in code a sign or an underscore has a meaning.
	spacing       = " \t\r\n\ufeff"
	markdownMarks = spacing + "-+*_"
)

// lines are those of a file, each by its words without what a formatter changes.
type lines map[string]line

type line struct {
	shown string
	count int
}

func (l Lander) linesOf(commit, name string) lines {
	text, _ := l.Tree.Checkout.FileAt(commit, name) // a commit may lack it
	if openspec.IsMarkdown(name) {
		return linesIn(text, markdownMarks)
	}
	return linesIn(text, spacing)
}

// fromTop makes a path that leads from the top one for linesOf.
func (l Lander) fromTop(name string) string {
	name, _ = filepath.Rel(l.Tree.Checkout.Prefix, name) // both lead from the top
	return filepath.ToSlash(name)
}

func linesIn(text, overlooked string) lines {
	all := lines{}
	for one := range strings.Lines(text) {
		if words := strings.FieldsFunc(one, func(r rune) bool { return strings.ContainsRune(overlooked, r) }); len(words) > 0 {
			key := strings.Join(words, " ")
			all[key] = line{phrase.Line(one, lineShown), all[key].count + 1}
		}
	}
	return all
}

func (all lines) sorted() (shown []string) {
	for _, one := range all {
		shown = append(shown, one.shown)
	}
	return slices.Sorted(slices.Values(shown))
}

// where keeps the lines that meet a test, which is given their words.
func (all lines) where(keeps func(words string) bool) lines {
	rest := maps.Clone(all)
	maps.DeleteFunc(rest, func(words string, _ line) bool { return !keeps(words) })
	return rest
}

func (all lines) among(others lines) lines {
	return all.where(func(words string) bool { return others[words].count > 0 })
}

func (all lines) minus(others lines) lines {
	return all.where(func(words string) bool { return others[words].count == 0 })
}
