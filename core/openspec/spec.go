package openspec

// Spec is a main spec.
type Spec struct {
	purpose, requirements *section
}

func (w *workspace) spec(id string) (*Spec, error) {
	text, err := w.readExact(SpecPath(id))
	sections := outline(splitLines(text))
	return &Spec{findSection(sections, "Purpose"), findSection(sections, "Requirements")}, err
}

// RequirementCount is OpenSpec's count: every heading directly under Requirements, or 0 without a Purpose.
func (s *Spec) RequirementCount() int {
	if s.purpose == nil || s.purpose.content.blank() || s.requirements == nil {
		return 0
	}
	return len(s.requirements.children)
}
