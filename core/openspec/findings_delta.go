package openspec

import (
	"slices"
	"strings"
)

// role is what becomes of a line of a delta.
type role uint8

const (
	unmerged  role = iota
	merged         // in an ADDED or MODIFIED block
	directive      // a section heading, a removal or a rename
	rationale      // below a removal: not meant for the spec
	accounted      // a title, a Purpose, or named in a finding already
)

// deltaAudit accounts for every line of a delta: it takes effect, has no substance, or is named in a finding.
type deltaAudit struct {
	finder
	d         *Delta
	main      *Spec  // nil for a new capability
	roles     []role // by line index
	commented []bool
}

func auditDelta(findings *Findings, d *Delta, main *Spec) {
	a := deltaAudit{finder{findings, d.File}, d, main, make([]role, len(d.lines)), d.lines.commented()}
	a.assignRoles()
	a.checkComments()
	a.checkFences()
	a.checkLookalikes()
	a.checkRemovals()
	a.checkFrontMatter()
	start, section := 0, DeltaSection{}
	for _, next := range d.Sections {
		a.checkUnmerged(section, d.lines[start:next.Line-1])
		start, section = next.Line-1, next
	}
	a.checkUnmerged(section, d.lines[start:])
}

func (a *deltaAudit) assign(span Span, r role) {
	for number := max(span.Line, 1); number <= span.EndLine; number++ {
		a.roles[number-1] = r
	}
}

func (a *deltaAudit) assignRoles() {
	d := a.d
	if i := slices.IndexFunc(d.lines, func(l line) bool { return l.level > 0 }); i >= 0 && d.lines[i].level == 1 && !d.lines[i].resemblesRequirement() {
		a.roles[i] = accounted
	}
	a.assign(d.PurposeSpan, accounted)
	for _, section := range d.Sections {
		if section.Operation != "" {
			a.roles[section.Line-1] = directive
		}
	}
	for _, block := range slices.Concat(d.Added, d.Modified) {
		a.assign(block.Span, merged)
	}
	for _, removal := range d.Removed {
		a.assign(removal.Span, rationale)
		a.roles[removal.Line-1] = directive
	}
	for _, rename := range d.Renamed {
		a.roles[rename.FromLine-1], a.roles[rename.ToLine-1] = directive, directive
	}
	for _, l := range d.unpaired { // an error of its own
		a.roles[l.number-1] = accounted
	}
}

func (a *deltaAudit) checkComments() {
	check := func(operation Operation, name string, number int) {
		if a.commented[number-1] {
			a.hold(FindingCommentedEntry, number, "%q is inside an HTML comment, but comments hide nothing from the merge, so it would be %s; delete the entry, or the comment marks", name, strings.ToLower(string(operation))).
				Lines = a.d.lines[number-1 : number].texts()
		}
	}
	for _, block := range a.d.Added {
		check(Added, block.Name, block.Line)
	}
	for _, block := range a.d.Modified {
		check(Modified, block.Name, block.Line)
	}
	for _, removal := range a.d.Removed {
		check(Removed, removal.Name, removal.Line)
	}
	for _, rename := range a.d.Renamed {
		check(Renamed, rename.From, rename.FromLine)
	}
	for _, section := range a.d.Sections {
		rules := func(l line) bool {
			return !a.commented[l.number-1] && (a.roles[l.number-1] == merged || a.roles[l.number-1] == directive) && l.hasWords()
		}
		if a.commented[section.Line-1] && slices.ContainsFunc(a.d.lines[section.Line:section.EndLine], rules) {
			a.hold(FindingCommentedEntry, section.Line, "this heading is inside an HTML comment, but comments hide nothing from the merge, so the entries below would be %s; delete the heading, or the comment marks", strings.ToLower(string(section.Operation)))
		}
	}
}

// checkFences finds a fence that runs to the end of the file, or over a heading and into the next code block.
func (a *deltaAudit) checkFences() {
	var open fence
	start, swallowedHeading := 0, false
	report := func(end int) {
		a.hold(FindingUnclosedFence, start+1, "this code fence is not closed, so all that follows is taken for code, headings included; close it with a line of %s", strings.Repeat(string(open.mark), open.size)).
			Lines = a.d.lines[start+1 : end].trimEnd().texts()
	}
	for i, l := range a.d.lines {
		if !l.fenced {
			continue
		}
		text, wasOpen := trimLeft(l.text), open.size > 0
		open.covers(l.text)
		switch {
		case !wasOpen:
			start, swallowedHeading = i, false
		case open.size > 0 && swallowedHeading && leading(text, open.mark) >= open.size:
			report(i)
			start, swallowedHeading = i, false
		default:
			plain := line{text: l.text}
			swallowedHeading = swallowedHeading || strings.HasPrefix(l.text, "##") && (plain.resemblesRequirement() || plain.resemblesScenario())
		}
	}
	if open.size > 0 {
		report(len(a.d.lines))
	}
}

// checkLookalikes finds structure that an entry above it swallows as plain text.
func (a *deltaAudit) checkLookalikes() {
	names := map[string]bool{}
	if a.main != nil && a.d.Removed != nil {
		for _, requirement := range a.main.Requirements {
			names[fold(bare(requirement.Name))] = true
		}
	}
	for i, l := range a.d.lines {
		if _, read := l.requirementName(); read || l.fenced || a.commented[i] || a.roles[i] != merged && a.roles[i] != rationale {
			continue
		}
		if kind, form := a.misread(i, names); kind != "" {
			a.hold(FindingMisreadHeading, l.number, "`%s` looks like %s, but is read as text of the entry above it; write it as `%s`, at the start of the line", excerpt(l.text), kind, form).
				Lines = lines{l}.texts()
			a.roles[i] = accounted
		}
	}
}

// misread says what the line with this index seems to be, and how that is written.
func (a *deltaAudit) misread(i int, mainNames map[string]bool) (kind, form string) {
	const requirementForm, scenarioLevel = "### Requirement: Name", 4
	l := a.d.lines[i]
	if operation := l.resemblesSection(); operation != "" {
		return "a section", "## " + string(operation) + " Requirements"
	}
	if a.roles[i] == rationale {
		standsOut := l.level > 0 && l.level < scenarioLevel || isListItem(l.text)
		if l.labelled("Requirement") || standsOut && mainNames[fold(bare(l.text))] {
			return "another removal", requirementForm
		}
		if _, renames := l.renameSide("FROM:"); renames {
			return "a rename that lacks its section", "## RENAMED Requirements"
		}
		return "", ""
	}
	switch {
	case l.resemblesScenario() && l.level != scenarioLevel:
		return "a scenario", "#### Scenario: Name"
	case l.resemblesRequirement() && !isMetadataLine(l.text) || l.resemblesRequirement() && blank(a.d.lines[i-1].text):
		return "a requirement", requirementForm
	case l.level == 3:
		if next := a.d.lines.nextHeading(i+1, scenarioLevel); next < len(a.d.lines) && a.d.lines[next].level == scenarioLevel {
			return "a requirement", requirementForm
		}
	}
	return "", ""
}

// checkRemovals looks below each removal for more than its reason and a copy of the old text.
func (a *deltaAudit) checkRemovals() {
	if a.main == nil || a.d.Removed == nil {
		return
	}
	current := byName(a.main.Requirements)
	for _, removal := range a.d.Removed {
		below := a.d.lines[removal.Line:removal.EndLine]
		if slices.ContainsFunc(below, func(l line) bool { return a.roles[l.number-1] == accounted }) {
			continue // a misread heading explains the rest
		}
		old := current[removal.Name]
		delete(current, removal.Name) // a repeated removal is not compared twice
		if end := slices.IndexFunc(below, func(l line) bool { return l.isRule() || l.level > 0 && l.level <= 3 && !l.givesReason() }); end >= 0 {
			for _, l := range below[end:].missingFrom(old.body()) {
				a.roles[l.number-1] = unmerged
			}
			below = below[:end]
		}
		a.checkBelowRemoval(removal, old, below)
	}
}

func (a *deltaAudit) checkBelowRemoval(removal Removal, old *Requirement, below lines) {
	if old == nil {
		return
	}
	fresh := withoutReasons(below).missingFrom(old.body())
	listed := slices.DeleteFunc(slices.Clone(below), func(l line) bool { return !l.resemblesScenario() })
	newScenario := slices.ContainsFunc(fresh, line.resemblesScenario)
	switch {
	case len(listed) > 0 && len(listed) < len(old.Scenarios) && !newScenario:
		a.hold(FindingPartialRemoval, listed[0].number, "this names %d of the %d scenarios of %q, but a removal takes the whole requirement; to remove it all, delete the scenario here, and to remove one scenario, edit the main spec", len(listed), len(old.Scenarios), removal.Name).
			Lines = old.body().missingFrom(below).texts()
	case slices.ContainsFunc(fresh, line.soundsNormative):
		// With a reason given, a sentence is most likely the old rule in other words.
		holds := newScenario || !slices.ContainsFunc(below, line.givesReason)
		a.add(FindingUnmergedText, holds, fresh[0].number, "the text from `%s` on stands below a removal, so it is not merged, and it is not the text of %q either; if it should hold, put it under ADDED or MODIFIED", excerpt(fresh[0].text), removal.Name).Lines = fresh.texts()
	}
}

func (l line) givesReason() bool {
	first, _, _ := strings.Cut(fold(bare(l.text)), " ")
	return strings.HasPrefix(first, "reason") || strings.HasPrefix(first, "migration")
}

// checkFrontMatter mentions a block of `key: value` lines, which speaks of the file and not of the capability.
func (a *deltaAudit) checkFrontMatter() {
	all := a.d.lines
	end := 1 + slices.IndexFunc(all[1:], func(l line) bool { return l.level > 0 || !strings.Contains(l.text, ": ") || l.soundsNormative() })
	if end > 1 && all[0].isRule() && all[end].isRule() {
		a.assign(all[:end].span(), accounted)
		a.advise(FindingUnmergedText, 1, "front matter is not merged, and stays with the change; if the main spec needs it, add it there").Lines = all[1:end].texts()
	}
}

// checkUnmerged names what is left over in one section, or above the first.
func (a *deltaAudit) checkUnmerged(section DeltaSection, content lines) {
	var left lines
	for _, l := range content {
		if i := l.number - 1; a.roles[i] == unmerged && l.hasWords() && !saysNothing(l.text) && (!a.commented[i] || speaksAfterComment(l.text)) {
			left = append(left, l)
		}
	}
	onlyHeading := len(left) == 1 && left[0].number == section.Line
	if len(left) == 0 || onlyHeading && !left[0].soundsNormative() {
		return
	}
	if section.Operation == Removed || section.Operation == Renamed {
		if left = withoutReasons(left); left == nil {
			return
		}
	}
	holds := slices.ContainsFunc(left, line.soundsNormative) || !isCommentary(section.Title) && !introduces(section, left)
	a.add(FindingUnmergedText, holds, left[0].number, "the text from `%s` on never reaches %s: %s", excerpt(left[0].text), SpecPath(a.d.ID), unmergedRemedy(section, left)).Lines = left.texts()
}

func speaksAfterComment(text string) bool {
	end := strings.LastIndex(text, "-->")
	return end >= 0 && strings.ContainsFunc(text[end:], isWordRune) && !strings.Contains(text[end:], "<!--")
}

// withoutReasons drops the paragraphs that explain a removal or a rename.
func withoutReasons(left lines) lines {
	var rest lines
	explaining := 0 // the line on which a reason would carry on
	for _, l := range left {
		wraps := l.number == explaining && l.level == 0 && !l.labelled("Requirement") && (!isListItem(l.text) || indentOf(l.text) > 0)
		if wraps || l.givesReason() {
			explaining = l.number + 1
		} else {
			rest = append(rest, l)
		}
	}
	return rest
}

// isCommentary recognises a section that speaks of the change, as a proposal does, and not of the capability.
func isCommentary(title string) bool {
	title = fold(bare(title))
	return strings.HasPrefix(title, "why ") || slices.Contains([]string{"why", "what changes", "impact", "rationale", "motivation", "migration"}, title)
}

// introduces recognises an opening paragraph that speaks of the delta itself.
func introduces(section DeltaSection, left lines) bool {
	opening := fold(bare(left[0].text))
	oneParagraph := left[len(left)-1].number-left[0].number == len(left)-1
	return section.Line == 0 && oneParagraph && (strings.HasPrefix(opening, "this delta ") || strings.HasPrefix(opening, "this change "))
}

func unmergedRemedy(section DeltaSection, left lines) string {
	const moveIt = "move it into a requirement, to the main spec or to design.md"
	entry := slices.IndexFunc(left, line.resemblesRequirement)
	switch operation := left[0].resemblesSection(); {
	case operation != "":
		return "that heading opens no section; write it as `## " + string(operation) + " Requirements`"
	case section.Operation == Removed:
		return "it is not read as a removal; write each removal as `### Requirement: Name`, and other text where it belongs"
	case section.Operation == Renamed:
		return "it is not read as a rename; write \"- FROM: `### Requirement: Old`\" and then \"- TO: `### Requirement: New`\""
	case section.Operation != "" && (entry >= 0 || left[0].level > 0):
		return "no requirement starts there; write the heading as `### Requirement: Name`, with three # and an ASCII colon"
	case section.Operation != "":
		return "it stands above the section's first requirement; " + moveIt
	case entry >= 0 && left[entry].level == 2:
		return "a requirement's heading has three #; write it as `### Requirement: Name`"
	case entry >= 0:
		return "it holds a requirement, but is in no delta section; put it under a heading such as `## ADDED Requirements`"
	}
	return "only the four delta sections are merged; " + moveIt
}
