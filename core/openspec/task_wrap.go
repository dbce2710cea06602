package openspec

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// runsOn reports whether Markdown reads a line as more of the paragraph above it, however it is indented, and it is no label.
func (ls lines) runsOn(i int) bool {
	above, text := ls[i-1], trim(ls[i].text)
	_, isTask := findBox(text)
	startsBlock := isTask || isListItem(text) || strings.ContainsAny(text[:1], "#><|") || strings.Trim(text, "-=*_ \t") == ""
	headsList := i+1 < len(ls) && isListItem(ls[i+1].text) && isLabel(text)
	return !blank(above.text) && !above.fenced && !ls[i].fenced && !startsBlock && !headsList
}

// isLabel reports whether a line reads as a heading. One that may be a task's marker does not, as an agent would then do that task.
func isLabel(text string) bool {
	words := strings.Trim(text, "*_")
	allBold := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && !strings.Contains(words, "**")
	for _, span := range boldSpans(text) {
		if rest, marks := cutPrefixFold(span, humanOnly); marks {
			next, _ := utf8.DecodeRuneInString(trimLeft(rest))
			return allBold && (rest == ":" || unicode.IsLetter(next))
		}
	}
	return allBold || strings.HasSuffix(words, ":")
}

// WrappedLines are those of its Body that go on with the task's own sentence.
func (t Task) WrappedLines() (wrapped []string) {
	for text := range strings.Lines(t.Body) {
		if _, isTask := findBox(text); isTask || blank(text) || isListItem(text) {
			break
		}
		wrapped = append(wrapped, trim(text))
	}
	return wrapped
}
