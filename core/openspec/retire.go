package openspec

import (
	"slices"
	"strings"
)

// firstForeignLine returns the first line that deleting the spec would lose although no delta
// could name it: anything but the title, the Purpose, and requirements with their scenarios. 0 is none.
func (s *Spec) firstForeignLine() int {
	inPurpose, titled := false, false
	for i, l := range s.lines[:s.start] {
		switch {
		case l.isSection("Purpose"):
			inPurpose = true
		case l.level == 1 && !titled && !inPurpose:
			titled = true
		case l.level == 1 || l.level == 2 || !inPurpose && !blank(l.text) || i > 0 && l.underlines(s.lines[i-1]):
			return l.number
		}
	}
	if i := slices.IndexFunc(s.preamble, func(l line) bool { return !blank(l.text) }); i >= 0 {
		return s.preamble[i].number
	}
	for _, requirement := range s.Requirements {
		if number := requirement.firstForeignLine(); number > 0 {
			return number
		}
	}
	if s.end < len(s.lines) {
		return s.lines[s.end].number
	}
	return 0
}

// firstForeignLine finds a note in the block: another heading, markup, or text that is no part of a scenario's bullets.
func (r Requirement) firstForeignLine() int {
	var inScenario, inBullets, bulletsEnded bool
	for i, l := range r.lines[1:] {
		previous := r.lines[i]
		switch {
		case l.fenced:
		case blank(l.text):
			bulletsEnded = bulletsEnded || inBullets
		case l.level == 4 && hasScenarioLabel(l):
			inScenario, inBullets, bulletsEnded = true, false, false
		case bulletsEnded, l.underlines(previous), !inScenario && l.level <= 3 && opensMarkup(l.text, "<|"):
			return l.number
		case !inScenario:
		case isListItem(l.text):
			inBullets = true
		case !inBullets || previous.fenced || !continuesBullet(l.text):
			return l.number
		}
	}
	return 0
}

func continuesBullet(text string) bool {
	if indentOf(text) >= 2 {
		return !opensMarkup(text, "")
	}
	return !opensMarkup(text, "<|>") && strings.Trim(text, "*_ ") != ""
}

// opensMarkup reports whether text, at any indent, is a heading or starts with one of marks.
func opensMarkup(text, marks string) bool {
	text = trimLeft(text)
	hashes := leading(text, '#')
	return strings.ContainsAny(text[:1], marks) || hashes > 0 && (hashes == len(text) || startsWithSpace(text[hashes:]))
}

func hasScenarioLabel(l line) bool {
	_, labelled := cutPrefixFold(l.title(), "Scenario:")
	return labelled
}

// underlines reports whether l makes a heading of the line above it.
func (l line) underlines(previous line) bool {
	text := trim(l.text)
	return !l.fenced && text != "" && !blank(previous.text) && (leading(text, '=') == len(text) || leading(text, '-') == len(text))
}
