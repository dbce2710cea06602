package openspec

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"specdeck/core/fault"
)

// Spec is a main spec.
//
// OpenSpec reads one in two ways. Counting and most validation take every heading under Requirements
// for a requirement; merging takes only `### Requirement:` blocks. Spec keeps both readings.
type Spec struct {
	ID           string        `json:"id"`
	File         string        `json:"file"`
	Purpose      string        `json:"purpose"`
	Requirements []Requirement `json:"requirements"` // the blocks that a delta can name

	content string // as on disk
	lines   lines

	purposeSection, requirementsSection *section

	// The first `## Requirements` section is lines[start:end]; both are len(lines) if there is none.
	start, end int
	preamble   lines
}

// ParseSpec parses the text of a main spec. Any text parses; Validate says what is wrong with it.
func ParseSpec(id, content string) *Spec {
	s := &Spec{ID: id, File: SpecPath(id), content: content, lines: splitLines(content)}
	sections := outline(s.lines)
	s.purposeSection, s.requirementsSection = findSection(sections, "Purpose"), findSection(sections, "Requirements")
	if s.purposeSection != nil {
		s.Purpose = trim(s.purposeSection.content.String())
	}
	s.start, s.end = len(s.lines), len(s.lines)
	if start := slices.IndexFunc(s.lines, func(l line) bool { return l.isSection("Requirements") }); start >= 0 {
		s.start, s.end = start, s.lines.nextSection(start+1)
		s.preamble, s.Requirements = splitRequirements(s.lines[start+1 : s.end])
	}
	return s
}

func (l line) isSection(title string) bool {
	return l.level == 2 && strings.EqualFold(l.title(), title)
}

// RequirementCount is OpenSpec's count: every heading directly under Requirements, or 0 without a Purpose.
func (s *Spec) RequirementCount() int {
	if s.Purpose == "" || s.requirementsSection == nil {
		return 0
	}
	return len(s.requirementsSection.children)
}

// Spec reads a main spec. A missing one is a fault.NotFound that wraps ErrNoSpec and gives the nearest id.
func (r Root) Spec(id string) (*Spec, error) {
	return within(r, func(w *workspace) (*Spec, error) {
		spec, err := w.spec(id)
		if absent(err) {
			return nil, fault.New(fault.NotFound, "%w %q; %s", ErrNoSpec, id, w.hintForSpec(id))
		}
		if err != nil {
			return nil, fmt.Errorf("read the spec %q: %w", id, err)
		}
		return spec, nil
	})
}

func (w *workspace) hintForSpec(id string) string {
	ids, _ := w.specIDs()
	if len(ids) == 0 {
		return "the workspace gets its first when a change with a delta is archived"
	}
	return suggest(id, ids) + "`specdeck list --specs` shows them all"
}

func (w *workspace) spec(id string) (*Spec, error) {
	return w.specs.get(id, func() (*Spec, error) {
		if !isSpecID(id) {
			return nil, fs.ErrNotExist
		}
		content, err := w.readExact(SpecPath(id))
		if err != nil {
			return nil, err
		}
		return ParseSpec(id, content), nil
	})
}

func isSpecID(id string) bool {
	return !hidden(id) && !slices.ContainsFunc(strings.Split(id, "/"), func(part string) bool { return !isSegment(part) })
}
