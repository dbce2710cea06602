package openspec

import (
	"strings"
)

// Span is a range of lines, both ends included. The zero Span holds none.
type Span struct {
	Line    int `json:"line"`
	EndLine int `json:"endLine"`
}

// Contains reports whether the line with this number is in the span.
func (s Span) Contains(number int) bool { return s.Line <= number && number <= s.EndLine }

// span is the range of ls without its trailing blank lines.
func (ls lines) span() Span {
	if ls = ls.trimEnd(); len(ls) == 0 {
		return Span{}
	}
	return Span{ls[0].number, ls[len(ls)-1].number}
}

func (ls lines) trimEnd() lines {
	for len(ls) > 0 && blank(ls[len(ls)-1].text) {
		ls = ls[:len(ls)-1]
	}
	return ls
}

// Requirement is a `### Requirement:` heading and all up to the next one, or the next `## `.
// Notes and other headings in between belong to it, and are replaced or removed with it.
type Requirement struct {
	Span
	Name      string     `json:"name"`
	Statement string     `json:"statement"` // the prose before its first heading, without metadata lines
	Scenarios []Scenario `json:"scenarios"`

	lines lines
}

// Scenario is a `#### ` heading in a requirement. OpenSpec does not count one without Text.
type Scenario struct {
	Span
	Name string `json:"name"`

	content lines
}

// Text is the whole block as written, heading included.
func (r Requirement) Text() string { return trimRight(r.lines.String()) }

// Text is what stands under the scenario's heading.
func (s Scenario) Text() string { return trim(s.content.String()) }

const requirementLabel = "Requirement:"

// requirementName reads a `### Requirement: Name` heading.
func (l line) requirementName() (string, bool) {
	rest, hashed := strings.CutPrefix(l.text, "###")
	if !hashed || l.fenced {
		return "", false
	}
	name, labelled := cutPrefixFold(trimLeft(rest), requirementLabel)
	return cleanName(name), labelled && name != ""
}

// cleanName trims a heading's text and drops its closing hashes, but not the one in "C#".
func cleanName(name string) string {
	name = trim(name)
	if bare := strings.TrimRight(name, "#"); strings.HasSuffix(bare, " ") || strings.HasSuffix(bare, "\t") {
		return trim(bare)
	}
	return name
}

// splitRequirements cuts the content of a `## ` section into its blocks and what precedes them.
func splitRequirements(content lines) (preamble lines, blocks []Requirement) {
	var starts []int
	for i, l := range content {
		if _, ok := l.requirementName(); ok {
			starts = append(starts, i)
		}
	}
	starts = append(starts, len(content))
	for i, end := range starts[1:] {
		blocks = append(blocks, parseRequirement(content[starts[i]:end].trimEnd()))
	}
	return content[:starts[0]], blocks
}

func parseRequirement(block lines) Requirement {
	const scenarioLevel = 4
	r := Requirement{Span: block.span(), Statement: statement(block[1:]), lines: block}
	r.Name, _ = block[0].requirementName()
	for i, l := range block {
		if l.level != scenarioLevel {
			continue
		}
		end := block.nextHeading(i+1, scenarioLevel)
		name, _ := cutPrefixFold(cleanName(l.title()), "Scenario:")
		r.Scenarios = append(r.Scenarios, Scenario{Span: block[i:end].span(), Name: trim(name), content: block[i+1 : end]})
	}
	return r
}

// nextHeading returns the index of the first heading from start on with at most this level, or len(ls).
func (ls lines) nextHeading(start, level int) int {
	for start < len(ls) && (ls[start].level == 0 || ls[start].level > level) {
		start++
	}
	return start
}

// nextSection returns the index of the first `## ` heading from start on, or len(ls).
func (ls lines) nextSection(start int) int {
	for start < len(ls) && ls[start].level != 2 {
		start++
	}
	return start
}

// statement is the prose before the first heading. `**Key**: value` lines count only if they are all there is.
func statement(content lines) string {
	var prose, metadata []string
	for _, l := range content {
		if l.level > 0 {
			break
		}
		switch text := trim(l.text); {
		case l.fenced || text == "":
		case isMetadataLine(text):
			metadata = append(metadata, text)
		default:
			prose = append(prose, text)
		}
	}
	if prose == nil {
		prose = metadata
	}
	return strings.Join(prose, "\n")
}

func isMetadataLine(text string) bool {
	rest, bold := strings.CutPrefix(text, "**")
	end := strings.IndexByte(rest, '*')
	return bold && end > 0 && strings.HasPrefix(rest[end:], "**:")
}

// hasKeyword looks for SHALL or MUST as a whole word, by ASCII's idea of a word.
func hasKeyword(text string) bool {
	outsideWord := func(r rune) bool { return r > 'z' || r != '_' && !isLetter(byte(r)) && !isDigit(byte(r)) }
	for word := range strings.FieldsFuncSeq(text, outsideWord) {
		if word == "SHALL" || word == "MUST" {
			return true
		}
	}
	return false
}

func (r Requirement) hasScenario() bool {
	for _, scenario := range r.Scenarios {
		if !scenario.content.blank() {
			return true
		}
	}
	return false
}

// LostScenarios returns the names of r's scenarios that replacement lacks. A repeated name must be repeated as often.
func (r Requirement) LostScenarios(replacement Requirement) []string {
	kept := map[string]int{}
	for _, scenario := range replacement.Scenarios {
		kept[scenario.Name]++
	}
	var lost []string
	for _, scenario := range r.Scenarios {
		if kept[scenario.Name]--; kept[scenario.Name] < 0 {
			lost = append(lost, scenario.Name)
		}
	}
	return lost
}
