package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	runesBefore = 50
	runesShown  = 190
)

// accents are the marks that people leave out: those of Latin, Greek and Cyrillic, and the vowels of Hebrew and Arabic.
// The marks of other scripts are a part of their letters.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x300, Hi: 0x36f, Stride: 1}, {Lo: 0x591, Hi: 0x5bd, Stride: 1}, {Lo: 0x5c1, Hi: 0x5c2, Stride: 1}, {Lo: 0x64b, Hi: 0x655, Stride: 1},
}}

// plainly spells the Latin letters that Unicode does not take apart, and the apostrophe that no keyboard has.
var plainly = map[rune]string{'’': "'", 'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ł': "l"}

// Fold makes texts equal that differ only in case, accents, width, composition or marks. It keeps every line end.
func Fold(text string) string {
	folded := make([]byte, 0, len(text))
	for _, r := range shown(text) {
		folded = appendFolded(folded, r)
	}
	return string(folded)
}

// shown passes over the marks of bold and of code, which may stand inside a word. It counts in runes.
func shown(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		i, markEnd := -1, 0
		for at, r := range text {
			if i++; r == '*' && at >= markEnd && strings.HasPrefix(text[at:], "**") {
				markEnd = at + 2
			}
			if at >= markEnd && r != '`' && !yield(i, r) {
				return
			}
		}
	}
}

func appendFolded(to []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		return append(to, byte(unicode.ToLower(r)))
	}
	for _, part := range norm.NFKD.String(string(r)) {
		switch part = unicode.ToLower(unicode.ToUpper(part)); {
		case unicode.Is(accents, part):
		case plainly[part] != "":
			to = append(to, plainly[part]...)
		default:
			to = utf8.AppendRune(to, part)
		}
	}
	return to
}

// Snippet is a stretch of one line.
type Snippet struct {
	File   string
	Line   int
	Pieces []Piece
}

// Piece is text that is a match, or lies between two.
type Piece struct {
	Text  string
	Match bool
}

// Quote gives a hit the lines that have the most of the terms.
func (q Query) Quote(hit *Hit) {
	type place struct{ document, line, terms int }
	var places []place
	for i, d := range hit.Documents {
		if !slices.ContainsFunc(q, func(term string) bool { return strings.Contains(d.folded, term) }) {
			continue
		}
		number := 0
		for line := range strings.Lines(d.folded) {
			at := place{i, number, 0}
			for _, term := range q {
				if strings.Contains(line, term) {
					at.terms++
				}
			}
			if number++; at.terms > 0 {
				places = append(places, at)
			}
		}
	}
	if words := q.apart(); places == nil && len(words) > len(q) {
		words.Quote(hit) // a phrase that runs over a line's end
		return
	}
	slices.SortStableFunc(places, func(a, b place) int { return b.terms - a.terms })
	for _, at := range places[:min(len(places), snippetsEach)] {
		d := hit.Documents[at.document]
		text, _ := hit.Read(d.File) // one that has just gone, or been shortened, has nothing to quote
		if lines := strings.SplitN(text, "\n", at.line+2); text != "" && at.line < len(lines) {
			hit.Snippets = append(hit.Snippets, Snippet{d.File, at.line + 1, q.Mark(strings.TrimSpace(lines[at.line]))})
		}
	}
}

// apart has each word as a term, and each letter of a script without spaces.
func (q Query) apart() Query {
	var spaced strings.Builder
	for _, r := range strings.Join(q, " ") {
		if needsNoSpace(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.Fields(spaced.String())
}

// Mark cuts a line down to the surroundings of its first match, and sets each match apart.
func (q Query) Mark(line string) (pieces []Piece) {
	runes := []rune(line)
	var folded []byte
	var origins []int // the rune that each folded byte comes from
	for i, r := range shown(line) {
		for folded = appendFolded(folded, r); len(origins) < len(folded); {
			origins = append(origins, i)
		}
	}
	matched, text := make([]bool, len(runes)), string(folded)
	for _, term := range q {
		for from := 0; strings.Contains(text[from:], term); from += len(term) {
			from += strings.Index(text[from:], term)
			for i := origins[from]; i <= origins[from+len(term)-1] || i < len(runes) && unicode.IsMark(runes[i]); i++ {
				matched[i] = true
			}
		}
	}
	start := max(min(slices.Index(matched, true)-runesBefore, len(runes)-runesShown), 0)
	end := min(start+runesShown, len(runes))
	if start > 0 {
		pieces = append(pieces, Piece{Text: "…"})
	}
	for from, i := start, start+1; i <= end; i++ {
		if i == end || matched[i] != matched[from] {
			pieces, from = append(pieces, Piece{string(runes[from:i]), matched[from]}), i
		}
	}
	if end < len(runes) {
		pieces = append(pieces, Piece{Text: "…"})
	}
	return pieces
}
