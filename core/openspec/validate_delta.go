package openspec

import (
	"fmt"
	"strings"
)

// check applies the rules that need only the delta itself.
func (d *Delta) check(report reporter) {
	for _, l := range d.strays {
		report.add(LevelInfo, l.number, "`%s` does not start a requirement; if it should, write it as `### Requirement: Name`, with an ASCII colon", trim(l.text))
	}
	for _, l := range d.orphans {
		name, _ := l.requirementName()
		report.add(LevelWarning, l.number, "the requirement %q is in no ADDED, MODIFIED, REMOVED or RENAMED section, so archiving drops it; move it under one, such as `## ADDED Requirements`", name)
	}
	for _, blocks := range [][]Requirement{d.Added, d.Modified} {
		for _, requirement := range blocks {
			checkStatement(report, requirement)
			if !requirement.hasScenario() {
				report.add(LevelError, requirement.Line, "the requirement %q has no scenario; %s", requirement.Name, scenarioAdvice)
			}
		}
	}
	d.checkConsistency(report)
}

// mention is a requirement's name where a delta gives it.
type mention struct {
	name string
	line int
}

// mentions keeps each name's first mention, in order.
type mentions struct {
	first []mention
	lines map[string]int
}

// gather indexes the names of one kind of entry, and reports each repeat.
func gather[T any](report reporter, role string, entries []T, read func(T) mention) mentions {
	found := mentions{lines: make(map[string]int, len(entries))}
	for _, entry := range entries {
		m := read(entry)
		if earlier := found.lines[m.name]; earlier > 0 {
			report.add(LevelError, m.line, "%q is already %s on line %d; keep one of the two", m.name, role, earlier)
			continue
		}
		found.first, found.lines[m.name] = append(found.first, m), m.line
	}
	return found
}

// checkConsistency reports entries that contradict one another. Each of these also stops a merge.
func (d *Delta) checkConsistency(report reporter) {
	for _, l := range d.unpaired {
		report.add(LevelError, l.number, "this half of a rename has no partner; write a FROM: line and then its TO: line, in the same section")
	}
	block := func(r Requirement) mention { return mention{r.Name, r.Line} }
	added := gather(report, "added", d.Added, block)
	modified := gather(report, "modified", d.Modified, block)
	removed := gather(report, "removed", d.Removed, func(r Removal) mention { return mention{r.Name, r.Line} })
	gather(report, "renamed", d.Renamed, func(r Rename) mention { return mention{r.From, r.FromLine} })
	gather(report, "the result of a rename", d.Renamed, func(r Rename) mention { return mention{r.To, r.ToLine} })

	clash := func(m mention, role string, other mentions, otherRole, advice string) {
		if number := other.lines[m.name]; number > 0 {
			report.add(LevelError, m.line, "%q is %s here and %s on line %d; %s", m.name, role, otherRole, number, advice)
		}
	}
	for _, m := range modified.first {
		clash(m, "modified", removed, "removed", "keep one of the two")
		clash(m, "modified", added, "added", "keep ADDED if it is new, else MODIFIED")
	}
	for _, m := range added.first {
		clash(m, "added", removed, "removed", "to replace a requirement, put it under MODIFIED alone")
	}
	removedFolded := mentions{lines: map[string]int{}}
	for _, m := range removed.first {
		removedFolded.lines[fold(m.name)] = m.line
	}
	for _, rename := range d.Renamed {
		clash(mention{rename.From, rename.FromLine}, "renamed", modified, "modified", fmt.Sprintf("under MODIFIED, use its new name %q", rename.To))
		clash(mention{rename.To, rename.ToLine}, "the result of a rename", added, "added", "to change its text, put it under MODIFIED")
		clash(mention{fold(rename.From), rename.FromLine}, "renamed", removedFolded, "removed", "keep one of the two")
	}
}

// checkScenarioLoss reports MODIFIED blocks that leave out a scenario of the main spec.
func (d *Delta) checkScenarioLoss(report reporter, main *Spec) {
	// Only a delta that is invalid anyway comes near these bounds, which keep the time linear.
	const maxRenameChain, maxComparisons = 100, 10
	compared := map[string]int{}
	current := make(map[string]Requirement, len(main.Requirements))
	for _, requirement := range main.Requirements {
		current[requirement.Name] = requirement
	}
	formerName, renamedAway := map[string]string{}, map[string]bool{}
	for _, rename := range d.Renamed {
		formerName[rename.To], renamedAway[rename.From] = rename.From, true
	}
	for _, replacement := range d.Modified {
		name, known := replacement.Name, !renamedAway[replacement.Name]
		for hops := 0; known && hops < maxRenameChain; hops++ {
			if old, found := current[name]; found {
				if compared[name]++; compared[name] <= maxComparisons {
					reportLoss(report, old, replacement)
				}
				break
			}
			name, known = formerName[name]
		}
	}
}

func reportLoss(report reporter, old, replacement Requirement) bool {
	lost := old.LostScenarios(replacement)
	if lost != nil {
		report.add(LevelError, replacement.Line, "MODIFIED replaces the whole of %q, and this block lacks its scenario %s; copy that in from the main spec, under the same name", replacement.Name, quoted(lost))
	}
	return lost != nil
}

func quoted(names []string) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(parts, ", ")
}
