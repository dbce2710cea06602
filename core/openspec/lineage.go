package openspec

import (
	"slices"
	"strings"
)

// PastEdit is what one landed change did to a requirement.
type PastEdit struct {
	Archived
	Operation  Operation
	FormerName string // for a rename
}

// Lineage returns, for each requirement of a spec, the archived changes that made it what it is, oldest first.
func (r Root) Lineage(spec *Spec) (map[string][]PastEdit, error) {
	return within(r, func(w *workspace) (map[string][]PastEdit, error) {
		all := map[string][]PastEdit{}
		for _, requirement := range spec.Requirements {
			var edits []PastEdit
			for edit := range w.pastOf(spec.ID).editsOf(requirement.Name, &requirement, func(Archived) bool { return true }) {
				if edit.operation != Removed { // that was an earlier requirement of this name
					edits = append(edits, PastEdit{edit.Archived, edit.operation, edit.formerName})
				}
			}
			slices.Reverse(edits)
			all[requirement.Name] = edits
		}
		return all, nil
	})
}

// Around returns a spec's text before its first requirement, and after its last.
func (s *Spec) Around() (before, after string) {
	if len(s.Requirements) == 0 {
		return s.lines.String(), ""
	}
	return s.lines[:s.Requirements[0].Line-1].String(), s.lines[s.Requirements[len(s.Requirements)-1].EndLine:].String()
}

// Body is the block without its heading.
func (r Requirement) Body() string { return trimRight(r.body().String()) }

// Note returns what stands under an entry's first line, such as the reason for a removal.
func (d *Delta) Note(span Span) string { return trim(d.lines[span.Line:span.EndLine].String()) }

// Rest returns the prose that is in no entry of the delta, and is not its title or its purpose.
func (d *Delta) Rest() string {
	taken := make([]bool, len(d.lines)+1)
	take := func(first, last int) {
		for n := first; n <= min(last, len(d.lines)); n++ {
			taken[n] = true
		}
	}
	take(d.PurposeSpan.Line, d.PurposeSpan.EndLine)
	for _, section := range d.Sections {
		if section.Operation != "" || section.Contains(d.PurposeSpan.Line) {
			take(section.Line, section.Line)
		}
	}
	for _, block := range slices.Concat(d.Added, d.Modified) {
		take(block.Line, block.EndLine)
	}
	for _, removal := range d.Removed {
		take(removal.Line, removal.EndLine)
	}
	for _, rename := range d.Renamed {
		take(rename.FromLine, rename.ToLine)
	}
	var rest lines
	for i := range d.lines {
		if !taken[i+1] && (i > 0 || !strings.HasPrefix(d.lines[:1].String(), "# ")) {
			rest = append(rest, d.lines[i])
		}
	}
	return trim(rest.String())
}
