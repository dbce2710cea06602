package openspec

import (
	"slices"
	"strings"
)

// firstForeignLine returns the first line that deleting the spec would lose although no delta
// could name it: anything but the title, the Purpose, and requirements with their scenarios. 0 is none.
func (s *Spec) firstForeignLine() int {
	inPurpose, titled := false, false
	for _, l := range s.lines[:s.start] {
		switch {
		case l.isSection("Purpose"):
			inPurpose = true
		case l.level == 1 && !titled && !inPurpose:
			titled = true
		case l.level == 1 || l.level == 2 || !inPurpose && !blank(l.text):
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

// firstForeignLine finds a note in the block: another heading, or text after a scenario's bullets have ended.
func (r Requirement) firstForeignLine() int {
	var inScenario, inBullets, bulletsEnded bool
	for i, l := range r.lines[1:] {
		switch previous := r.lines[i]; {
		case l.fenced:
		case blank(l.text):
			bulletsEnded = bulletsEnded || inBullets
		case l.level == 4 && hasScenarioLabel(l):
			inScenario, inBullets, bulletsEnded = true, false, false
		case l.level > 0 && (inScenario || l.level <= 3), isUnderline(l.text) && !blank(previous.text):
			return l.number
		case !inScenario:
		case inBullets && indentOf(l.text) >= 2:
		case bulletsEnded:
			return l.number
		case isListItem(l.text):
			inBullets = true
		case !inBullets || strings.ContainsAny(trimLeft(l.text)[:1], "<>|") || previous.fenced:
			return l.number
		}
	}
	return 0
}

func hasScenarioLabel(l line) bool {
	_, labelled := cutPrefixFold(l.title(), "Scenario:")
	return labelled
}

// isUnderline reports whether text would make a heading of the line above it.
func isUnderline(text string) bool {
	text = trim(text)
	return text != "" && (leading(text, '=') == len(text) || leading(text, '-') == len(text))
}
