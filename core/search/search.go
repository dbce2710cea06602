// Package search finds words in documents, in any script, whatever their case and accents.
package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const (
	mostTerms    = 12
	snippetsEach = 3
)

// Kind is where an item is.
type Kind string

// The kinds, in the order in which equal hits are listed.
const (
	Change   Kind = "change"
	Spec     Kind = "spec"
	Archived Kind = "archived"
)

// Kinds lists them.
func Kinds() []Kind { return []Kind{Change, Spec, Archived} }

// Document is one file, ready to be searched. It does not keep the text as it is written, which only a quote needs.
type Document struct {
	File   string
	folded string
}

// NewDocument prepares a text.
func NewDocument(file, text string) Document { return Document{file, Fold(text)} }

// Item is a change or a spec, with its documents.
type Item struct {
	Kind      Kind
	ID        string // a name, a spec's id, or a folder of the archive
	Dir       string
	Documents []Document
	Read      func(file string) (string, error)
}

// Hit is an item that has every term.
type Hit struct {
	Item
	Matches  int
	Snippets []Snippet
	score    int
}

// Query is what was typed: words, and phrases in quotes.
type Query []string

// Parse takes the first dozen terms.
func Parse(typed string) (q Query) {
	for i, part := range strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(Fold(typed)), `"`) {
		if words := strings.Fields(part); i%2 == 0 {
			q = append(q, words...)
		} else if len(words) > 0 {
			q = append(q, strings.Join(words, " "))
		}
	}
	return q[:min(len(q), mostTerms)]
}

// Matches reports whether some texts, taken together, have every term. An empty query matches all.
func (q Query) Matches(texts ...string) bool {
	if len(q) == 0 {
		return true
	}
	all := Fold(strings.Join(texts, "\n"))
	return !slices.ContainsFunc(q, func(term string) bool { return !strings.Contains(all, term) })
}

// Find returns the items that have every term, the best first, without snippets.
func (q Query) Find(items []Item) (hits []Hit) {
	for _, item := range items {
		if hit, found := q.weigh(item); found {
			hits = append(hits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	return hits
}

// occurrences counts a word or a phrase. A word in a script without spaces may be broken once, as by a line's end.
func occurrences(text, term string) int {
	if words := strings.Split(term, " "); len(words) > 1 {
		return phrases(text, words)
	}
	count := strings.Count(text, term)
	for at, r := range term {
		if at > 0 && needsNoSpace(r) {
			count += phrases(text, []string{term[:at], term[at:]})
		}
	}
	return count
}

func needsNoSpace(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

// phrases takes the space between two words for any run of spaces, line ends and Markdown's marks, a link's address included.
func phrases(text string, words []string) (count int) {
	for at := strings.Index(text, words[0]); at >= 0; at = strings.Index(text, words[0]) {
		if goesOn(text[at+len(words[0]):], words[1:]) {
			count++
		}
		text = text[at+1:]
	}
	return count
}

func goesOn(text string, words []string) bool {
	const spaces = " \t\r\n"
	for _, word := range words {
		gap := spaces + "*_>["
		if strings.Trim(word, gap) == "" { // the sign itself is asked for
			gap = spaces
		}
		if strings.HasPrefix(text, "](") {
			_, text, _ = strings.Cut(text, ")")
		}
		spaced := strings.TrimLeft(text, gap)
		rest, found := strings.CutPrefix(spaced, strings.TrimLeft(word, gap))
		if !found || !strings.ContainsAny(text[:len(text)-len(spaced)], spaces+"*") { // gift_card is one word
			return false
		}
		text = rest
	}
	return true
}

// weigh puts a term in the name above any number in the text, and what is current above the archive.
func (q Query) weigh(item Item) (Hit, bool) {
	const inName, current, enough = 100, 15, 30
	hit, name := Hit{Item: item}, Fold(item.ID)
	for _, term := range q {
		count := 0
		for _, d := range item.Documents {
			count += occurrences(d.folded, term)
		}
		if strings.Contains(name, strings.ReplaceAll(term, " ", "-")) {
			hit.score += inName
		} else if count == 0 {
			return hit, false
		}
		if hit.Matches, hit.score = hit.Matches+count, hit.score+min(count, enough); item.Kind != Archived {
			hit.score += current
		}
	}
	return hit, len(q) > 0
}
