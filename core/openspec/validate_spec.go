package openspec

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minPurposeLength   = 50
	maxStatementLength = 500

	// OpenSpec recognises a generated Purpose by these two parts, so they are format and not wording.
	placeholderStart = "TBD - created by archiving change "
	placeholderEnd   = ". Update Purpose after archive."

	noRequirementsPath = "requirements"
	scenarioAdvice     = "add a `#### Scenario: Name` heading with WHEN and THEN bullets below it"
	utf16Message       = "is saved as UTF-16, which OpenSpec cannot read; save it as UTF-8"
)

func (w *workspace) validateSpec(id string) Issues {
	spec, err := w.spec(id)
	if err != nil {
		return Issues{{Level: LevelError, Path: wholeFile, File: SpecPath(id), Message: unreadable(SpecPath(id), err).Message}}
	}
	return spec.Validate()
}

// Validate applies OpenSpec's rules for a main spec.
func (s *Spec) Validate() Issues {
	issues := Issues{}
	report := reporter{&issues, s.File, wholeFile}
	switch {
	case isUTF16(s.content):
		report.add(LevelError, 0, utf16Message)
	case s.purposeSection == nil:
		report.add(LevelError, 0, "has no `## Purpose` section; add one that says what this capability is for")
	case s.Purpose == "":
		report.add(LevelError, s.purposeSection.heading.number, "the Purpose is empty; say what this capability is for")
	case s.requirementsSection == nil:
		report.add(LevelError, 0, "has no `## Requirements` section; add that heading above the requirements")
	default:
		s.checkScenarios(report)
		issues = append(issues, s.structureIssues()...)
		s.checkPurpose(report.at("overview"))
		s.checkHeadings(report)
		for i, requirement := range s.Requirements {
			checkStatement(report.at(fmt.Sprintf("requirements[%d]", i)), requirement)
		}
	}
	return issues
}

func (s *section) hasScenario() bool {
	return slices.ContainsFunc(s.children, func(child *section) bool { return !child.content.blank() })
}

func (s *Spec) checkScenarios(report reporter) {
	if len(s.requirementsSection.children) == 0 {
		report.at(noRequirementsPath).add(LevelError, s.requirementsSection.heading.number, "has no requirements; add a `### Requirement: Name` block, or delete the spec")
	}
	for i, child := range s.requirementsSection.children {
		if child.hasScenario() {
			continue
		}
		advice := scenarioAdvice
		if _, ok := child.heading.requirementName(); !ok {
			advice = "every heading directly under Requirements counts as a requirement, so make it bold text or give it a scenario"
		}
		report.at(fmt.Sprintf("requirements.%d.scenarios", i)).add(LevelError, child.heading.number, "%q has no scenario; %s", child.heading.title(), advice)
	}
}

func (s *Spec) checkHeadings(report reporter) {
	for i, child := range s.requirementsSection.children {
		text := statement(child.content)
		if text == "" {
			text = child.heading.title()
		}
		if size := length(text); size > maxStatementLength {
			report.at(fmt.Sprintf("requirements[%d]", i)).add(LevelInfo, child.heading.number, "the statement of %q is %d characters long; above %d, it usually reads better as several requirements", child.heading.title(), size, maxStatementLength)
		}
		if !child.hasScenario() {
			report.at(fmt.Sprintf("requirements[%d].scenarios", i)).add(LevelWarning, child.heading.number, "nothing shows how to test %q; a scenario counts only as a `#### ` heading with text below it", child.heading.title())
		}
	}
}

func checkStatement(report reporter, r Requirement) {
	switch {
	case r.Statement == "":
		report.add(LevelError, r.Line, "the requirement %q states nothing; write a sentence with SHALL or MUST directly below its heading", r.Name)
	case !hasKeyword(r.Statement):
		report.add(LevelWarning, r.Line, "the statement of %q has no SHALL or MUST; use one of these, in upper case and in any language, in the text below the heading", r.Name)
	}
}

// structureIssues finds what would make a merge miss a requirement, or hit the wrong one.
func (s *Spec) structureIssues() Issues {
	var issues Issues
	report := reporter{&issues, s.File, wholeFile}
	seen := map[string]int{}
	for i, l := range s.lines {
		if l.looksLikeDeltaHeading() {
			report.add(LevelError, l.number, "`%s` belongs in a change's delta, and here it hides what follows; remove it, and keep every requirement under `## Requirements`", trim(l.text))
		}
		name, ok := l.requirementName()
		switch {
		case !ok || l.level != 3:
		case i < s.start || i >= s.end:
			report.add(LevelError, l.number, "the requirement %q stands outside `## Requirements`, where nothing reads it; move it there", name)
		case seen[name] > 0:
			report.add(LevelError, l.number, "the requirement %q is also on line %d, so a delta cannot tell them apart; rename one, or join them", name, seen[name])
		default:
			seen[name] = l.number
		}
	}
	return issues
}

func (s *Spec) checkPurpose(report reporter) {
	if number := placeholderLine(s.purposeSection.content); number > 0 {
		report.add(LevelWarning, number, "the Purpose is still a placeholder; write what this capability is for, in this file, as no delta can replace it")
	} else if size := length(s.Purpose); size < minPurposeLength {
		report.add(LevelWarning, s.purposeSection.heading.number, "the Purpose is %d characters long; say more about what this capability is for, in at least %d", size, minPurposeLength)
	}
}

// placeholderLine returns the line of a Purpose that shows it was never written, or 0.
func placeholderLine(purpose lines) int {
	first, generated := true, 0
	for _, l := range purpose {
		if l.fenced || blank(l.text) {
			continue
		}
		if first && opensWithMarker(trim(l.text)) {
			return l.number
		}
		first = false
		rest := l.text
		if _, after, found := strings.Cut(rest, placeholderStart); found && generated == 0 {
			generated, rest = l.number, after
		}
		if generated > 0 && strings.Contains(rest, placeholderEnd) {
			return generated
		}
	}
	return 0
}

// opensWithMarker tells "TODO write this" and "todo: later" from the Spanish "Todo el stock".
func opensWithMarker(text string) bool {
	for _, marker := range []string{"TBD", "TODO"} {
		rest, found := cutPrefixFold(text, marker)
		if !found {
			continue
		}
		if strings.HasPrefix(text, marker) {
			next, _ := utf8.DecodeRuneInString(rest)
			return next != '_' && !unicode.In(next, unicode.L, unicode.N, unicode.M)
		}
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " \t"))
		return rest == "" || strings.ContainsRune(":-–—.,;()[]{}", next)
	}
	return false
}
