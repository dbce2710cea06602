package openspec

import (
	"slices"
	"strings"
)

// checkDebris holds when a merge would write into the spec what was never meant as a part of it.
func (a mergeAudit) checkDebris() {
	d := a.m.delta
	for _, rename := range d.Renamed {
		if strings.Count(rename.To, "`")%2 == 1 {
			a.hold(FindingDebris, rename.ToLine, "the new name would be %q, with a stray backtick; end the line with the name, and put any remark on a line of its own that starts with Reason:", rename.To)
		}
	}
	for _, block := range slices.Concat(d.Added, d.Modified) {
		if l, what := block.debris(); what != "" {
			a.hold(FindingDebris, l.number, "`%s` is %s, and would be merged as text of %q; take it out of the requirement", excerpt(l.text), what, block.Name).Lines = lines{l}.texts()
		}
	}
}

func (l line) marksConflict() bool {
	return !l.fenced && (strings.HasPrefix(l.text, "<<<<<<< ") || strings.HasPrefix(l.text, ">>>>>>> "))
}

// conflictLine is the number of the first line that git has left to mark a conflict, or 0.
func (all lines) conflictLine() int {
	if i := slices.IndexFunc(all, line.marksConflict); i >= 0 {
		return all[i].number
	}
	return 0
}

// ConflictLine is the first line that marks an unresolved merge conflict, or 0.
func (s *Spec) ConflictLine() int { return s.lines.conflictLine() }

func (f finder) holdConflict(number int) {
	if number > 0 {
		f.hold(FindingDebris, number, "has the marks of an unresolved merge conflict, so both sides count as its text; resolve it first")
	}
}

// auditConflicts leaves the deltas to checkDebris and to the finding of unmerged text.
func (w *workspace) auditConflicts(findings *Findings, c *Change) {
	for _, file := range c.Files {
		if !IsMarkdown(file) || c.inSpecsFolder(file) {
			continue
		}
		if text, _ := w.readText(file); strings.Contains(text, "<<<<<<< ") || strings.Contains(text, ">>>>>>> ") {
			finder{findings, file}.holdConflict(splitLines(text).conflictLine())
		}
	}
}

func (r Requirement) debris() (line, string) {
	var opened line
	for _, l := range r.lines {
		switch {
		case l.fenced:
		case l.marksConflict():
			return l, "the mark of an unresolved merge conflict"
		case l.level == 1:
			return l, "a title"
		case strings.Contains(l.text, "-->"):
			opened = line{}
		case strings.HasPrefix(trimLeft(l.text), "<!--"):
			opened = l
		}
	}
	if opened.number > 0 {
		return opened, "a comment that does not end within the requirement"
	}
	return line{}, ""
}

// checkFormerNames says where a requirement went that an entry no longer finds, as the nearest name may be another's.
func (a mergeAudit) checkFormerNames(past *specPast) {
	if len(a.m.unknowns) == 0 {
		return
	}
	renames := past.renames()
	check := func(name string, number int) {
		if edit, renamed := renames[name]; renamed && a.m.unknowns[number] != "" {
			a.advise(FindingUnknownRequirement, number, "%q was renamed to %q by %s; use that name", name, edit.name, edit.folder)
		}
	}
	for _, block := range a.m.delta.Modified {
		check(block.Name, block.Line)
	}
	for _, removal := range a.m.delta.Removed {
		check(removal.Name, removal.Line)
	}
}
