package openspec

import (
	"slices"
	"strings"
	"unicode"

	"specdeck/core/phrase"
)

// This file reads lines as a person would, where OpenSpec reads them to the letter.

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// bare drops the markup and punctuation around a line's words.
func bare(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return !isWordRune(r) })
}

// excerpt is a line as a message quotes it.
func excerpt(text string) string {
	const limit = 80
	return phrase.Line(text, limit)
}

func (ls lines) texts() []string {
	var texts []string
	for _, l := range ls {
		texts = append(texts, trimRight(l.text))
	}
	return texts
}

// hasWords tells text from blank lines, rules and bare markup.
func (l line) hasWords() bool { return strings.ContainsFunc(l.text, isWordRune) }

// saysNothing recognises what people write to mark a section or file as empty.
func saysNothing(text string) bool {
	const longest = 80
	if len(text) > longest {
		return false
	}
	switch words := strings.Fields(strings.ToLower(bare(text))); {
	case len(words) == 0:
		return false
	case words[0] == "no":
		filler := []string{"spec", "specs", "change", "changes", "changed", "requirement", "requirements", "existing", "new", "are", "were", "added", "modified", "removed", "renamed", "is", "by", "in", "this", "here"}
		return !slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(filler, word) })
	default:
		return slices.Contains([]string{"none", "none yet", "n/a", "nothing", "not applicable"}, strings.Join(words, " "))
	}
}

// isRule reports whether l is a horizontal rule, or the underline of a heading.
func (l line) isRule() bool {
	const shortest = 3
	text := trim(l.text)
	return !l.fenced && len(text) >= shortest && strings.IndexByte("-*_=", text[0]) >= 0 && strings.Trim(text, text[:1]+" ") == ""
}

// labelled reports whether l is set out as a heading or entry with this label, such as "Requirement 2: Name".
func (l line) labelled(label string) bool {
	start := strings.IndexFunc(l.text, unicode.IsLetter)
	if l.fenced || start < 0 {
		return false
	}
	markup := l.text[:start]
	rest, found := cutPrefixFold(l.text[start:], label)
	if !found || strings.Contains(markup, "<!--") {
		return false
	}
	after := strings.TrimLeft(rest, "*_ \t0123456789.")
	if strings.HasPrefix(after, ":") || strings.HasPrefix(after, "：") {
		return true
	}
	return startsWithSpace(rest) && strings.HasPrefix(trimLeft(markup), "#")
}

// resemblesRequirement passes over a heading that is only quoted in a sentence or a scenario's bullet.
func (l line) resemblesRequirement() bool {
	return l.labelled("Requirement") && !l.opensWithCode()
}

func (l line) resemblesScenario() bool { return l.labelled("Scenario") && !l.opensWithCode() }

func (l line) opensWithCode() bool {
	return strings.HasPrefix(strings.TrimLeft(l.text, " \t-*+>"), "`")
}

// resemblesSection returns the operation that l seems to announce, whatever its markup.
func (l line) resemblesSection() Operation {
	const longest, typos = 40, 2
	if l.fenced || len(l.text) > longest || l.opensWithCode() || isListItem(l.text) {
		return ""
	}
	first, second, _ := strings.Cut(strings.ToUpper(bare(l.text)), " ")
	isHeading := strings.HasPrefix(trimLeft(l.text), "#")
	standsAlone := l.level == 0 && strings.HasPrefix(l.text, "**") && bare(l.text) != "" || isHeading && (l.level <= 2 || bare(l.text) == first)
	if second = trim(second); second == "" && !standsAlone || second != "" && !strings.HasPrefix(second, "REQ") {
		return ""
	}
	for _, operation := range []Operation{Added, Modified, Removed, Renamed} {
		if first == string(operation) || isHeading && editDistance([]rune(first), []rune(string(operation))) <= typos {
			return operation
		}
	}
	return ""
}

// soundsNormative reports whether l seems to be part of a specification.
func (l line) soundsNormative() bool {
	return !l.fenced && (hasKeyword(l.text) || l.resemblesRequirement() || l.resemblesScenario())
}

// missingFrom returns the lines of ls that other lacks, whatever their spacing or bullet. A repeated line must be repeated as often.
func (ls lines) missingFrom(other lines) lines {
	key := func(l line) string {
		text := withPlainBullet(l.text)
		if !strings.Contains(text, "  ") && !strings.Contains(text, "\t") {
			return text
		}
		return strings.Join(strings.FieldsFunc(text, isSpace), " ")
	}
	kept := make(map[string]int, len(other))
	for _, l := range other {
		kept[key(l)]++
	}
	var missing lines
	for _, l := range ls {
		if k := key(l); kept[k] > 0 {
			kept[k]--
		} else if k != "" && !l.isRule() {
			missing = append(missing, l)
		}
	}
	return missing
}
