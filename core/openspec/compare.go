package openspec

import (
	"slices"
	"strings"
)

// This file compares texts of one requirement by their words, so that rewrapping or reformatting is no edit.

// body is a block without its heading, which a rename changes. A nil block has none.
func (r *Requirement) body() lines {
	if r == nil {
		return nil
	}
	return r.lines[1:]
}

func sameWords(a, b *Requirement) bool {
	return slices.Equal(a.body().words(), b.body().words())
}

// droppedLines are those that came in since base, and that the proposed block lacks.
func (s staleCheck) droppedLines(base *Requirement) lines {
	lacking := map[int]bool{}
	for _, l := range s.current.body().missingFrom(s.proposed.body()) {
		lacking[l.number] = true
	}
	return slices.DeleteFunc(s.current.body().missingFrom(base.body()), func(l line) bool { return !lacking[l.number] })
}

// undoes reports whether the proposed block would drop or reverse some of the way from base to the current text.
// It goes by phrases, so that a line which carries the later edit may be rewrapped, or edited elsewhere.
func (s staleCheck) undoes(base *Requirement) bool {
	if sameWords(base, s.current) {
		return false
	}
	before, now, proposed := countPhrases(base.body()), countPhrases(s.current.body()), countPhrases(s.proposed.body())
	lost := func(phrase [2]string) bool { return now[phrase] > before[phrase] && proposed[phrase] < now[phrase] }
	for _, l := range s.droppedLines(base) {
		// A new word is carried if it keeps either of its neighbours: the block may add words of its own beside it.
		words := lines{l}.words()
		for i, word := range words {
			left := i == 0 || lost([2]string{words[i-1], word})
			right := i == len(words)-1 || lost([2]string{word, words[i+1]})
			if lost([2]string{word}) || left && right && len(words) > 1 {
				return true
			}
		}
	}
	return s.restores(base)
}

// restores reports whether the proposed block brings back a line, or most of the phrases, that went out since base.
func (s staleCheck) restores(base *Requirement) bool {
	gone := base.body().missingFrom(s.current.body())
	before, now, proposed := countPhrases(base.body()), countPhrases(s.current.body()), countPhrases(s.proposed.body())
	fresh := s.proposed.body().missingFrom(s.current.body())
	if len(gone.missingFrom(fresh)) < len(gone) {
		return true
	}
	went, back := 0, 0
	for _, l := range gone {
		for phrase := range countPhrases(lines{l}) {
			if phrase[1] != "" && now[phrase] < before[phrase] {
				went++
				if proposed[phrase] > now[phrase] {
					back++
				}
			}
		}
	}
	return back > went/2
}

func (s staleCheck) carriesSome(base *Requirement) bool {
	return len(s.droppedLines(base)) < len(s.current.body().missingFrom(base.body()))
}

// countPhrases counts each word, and each pair of neighbours, across line breaks too.
func countPhrases(text lines) map[[2]string]int {
	counts, previous := map[[2]string]int{}, ""
	for _, word := range text.words() {
		counts[[2]string{word}]++
		if previous != "" {
			counts[[2]string{previous, word}]++
		}
		previous = word
	}
	return counts
}

func (ls lines) words() []string {
	var words []string
	for _, l := range ls {
		for word := range strings.FieldsFuncSeq(withPlainBullet(l.text), isSpace) {
			if word = strings.TrimRight(word, ".,;:"); word != "" {
				words = append(words, word)
			}
		}
	}
	return words
}

// withPlainBullet trims a line, and gives it the bullet "-" in place of any other.
func withPlainBullet(text string) string {
	if text = trim(text); strings.HasPrefix(text, "* ") || strings.HasPrefix(text, "+ ") {
		return "-" + text[1:]
	}
	return text
}

// distance counts the phrases that one block has and the other lacks.
func distance(a, b *Requirement) (total int) {
	counts := countPhrases(a.body())
	for phrase, count := range countPhrases(b.body()) {
		counts[phrase] -= count
	}
	for _, count := range counts {
		total += max(count, -count)
	}
	return total
}
