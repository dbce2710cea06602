package openspec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// ShownChange marshals as `openspec show CHANGE --json`.
type ShownChange struct {
	ID         string       `json:"id"`
	Title      string       `json:"title"`
	DeltaCount int          `json:"deltaCount"`
	Deltas     []ShownDelta `json:"deltas"`
	Problems   []Problem    `json:"problems,omitempty"` // not in OpenSpec's output
	Root       Root         `json:"root"`
}

// ShownDelta is one entry of a delta. Requirements repeats Requirement, as in OpenSpec.
type ShownDelta struct {
	Spec         string             `json:"spec"`
	Operation    Operation          `json:"operation"`
	Description  string             `json:"description"`
	Requirement  *ShownRequirement  `json:"requirement,omitempty"`
	Requirements []ShownRequirement `json:"requirements,omitempty"`
	Rename       *ShownRename       `json:"rename,omitempty"`
}

// ShownRename is the old and the new name of a requirement.
type ShownRename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// ShownRequirement is a requirement's statement and scenarios.
type ShownRequirement struct {
	Name      string          `json:"name"` // not in OpenSpec's output
	Text      string          `json:"text"`
	Scenarios []ShownScenario `json:"scenarios"`
}

// ShownScenario is what stands under a scenario's heading.
type ShownScenario struct {
	Name    string `json:"name"` // not in OpenSpec's output
	RawText string `json:"rawText"`
}

// ShownSpec marshals as `openspec show SPEC --json`.
type ShownSpec struct {
	ID               string             `json:"id"`
	Title            string             `json:"title"`
	Overview         string             `json:"overview"`
	RequirementCount int                `json:"requirementCount"`
	Requirements     []ShownRequirement `json:"requirements"`
	Metadata         ShownMetadata      `json:"metadata"`
	Problems         []Problem          `json:"problems,omitempty"` // not in OpenSpec's output, which refuses such a spec
	Root             Root               `json:"root"`
}

// ShownMetadata names the format of a spec.
type ShownMetadata struct {
	Version string `json:"version"`
	Format  string `json:"format"`
}

// ShowSpec describes a main spec. A missing one is a fault.NotFound that wraps ErrNoSpec.
func (r Root) ShowSpec(id string) (ShownSpec, error) {
	spec, err := r.Spec(id)
	if err != nil {
		return ShownSpec{}, err
	}
	shown := ShownSpec{ID: id, Title: id, Overview: spec.Purpose, Requirements: []ShownRequirement{}, Metadata: ShownMetadata{"1.0.0", "openspec"}, Root: r}
	if spec.requirementsSection != nil {
		for _, child := range spec.requirementsSection.children {
			shown.Requirements = append(shown.Requirements, showRequirement(child))
		}
	}
	if shown.RequirementCount = len(shown.Requirements); spec.Purpose == "" || spec.requirementsSection == nil {
		shown.Problems = []Problem{spec.Validate()[0].problem()}
	}
	return shown, nil
}

func showRequirement(s *section) ShownRequirement {
	name := func(s *section, label string) string {
		name, _ := cutPrefixFold(cleanName(s.heading.title()), label)
		return trim(name)
	}
	shown := ShownRequirement{Name: name(s, requirementLabel), Text: cmp.Or(statement(s.content), s.heading.title()), Scenarios: []ShownScenario{}}
	for _, child := range s.children {
		if text := trim(child.content.String()); text != "" {
			shown.Scenarios = append(shown.Scenarios, ShownScenario{name(child, "Scenario:"), text})
		}
	}
	return shown
}

// ShowChange describes an active change. Unlike OpenSpec, it also shows one whose proposal is missing or incomplete.
func (r Root) ShowChange(name string) (ShownChange, error) {
	return within(r, func(w *workspace) (ShownChange, error) {
		c, err := w.change(name)
		if err != nil {
			return ShownChange{}, err
		}
		text, _ := w.readText(c.Dir + "/" + proposalFile) // an unreadable one is among the Problems
		proposal := splitLines(text)
		deltas, problems := w.deltas(c)
		shown := ShownChange{ID: name, Title: proposalTitle(proposal, name), Deltas: []ShownDelta{}, Problems: slices.Concat(c.Problems, problems), Root: r}
		if c.Nested != nil {
			shown.Problems = append(shown.Problems, Problem{File: c.Dir, Message: c.wrapperMessage()})
		}
		for _, d := range deltas {
			shown.Deltas = append(shown.Deltas, d.show()...)
		}
		if !slices.ContainsFunc(deltas, (*Delta).hasDeltaSection) {
			shown.Deltas = append(shown.Deltas, guessDeltas(proposal)...)
		}
		shown.DeltaCount = len(shown.Deltas)
		return shown, nil
	})
}

func proposalTitle(proposal lines, fallback string) string {
	for _, l := range proposal {
		if l.level == 1 && l.title() != "" {
			title, _ := cutPrefixFold(l.title(), "Change:")
			if title = trim(title); title == "" || strings.EqualFold(title, "Proposal") {
				break
			}
			return title
		}
	}
	return fallback
}

// show lists the entries that a merge would act on.
func (d *Delta) show() []ShownDelta {
	var shown []ShownDelta
	add := func(operation Operation, verb, name string, span Span) {
		block := slices.Clone(d.lines[span.Line-1 : span.EndLine])
		if block[0].level != 3 { // a bullet, or a heading without its space
			block[0] = line{text: "### " + requirementLabel + " " + name, level: 3}
		}
		requirement := showRequirement(outline(block)[0])
		shown = append(shown, ShownDelta{Spec: d.ID, Operation: operation, Description: fmt.Sprintf("%s %q", verb, name), Requirement: &requirement, Requirements: []ShownRequirement{requirement}})
	}
	for _, block := range d.Added {
		add(Added, "Adds", block.Name, block.Span)
	}
	for _, block := range d.Modified {
		add(Modified, "Modifies", block.Name, block.Span)
	}
	for _, removal := range d.Removed {
		add(Removed, "Removes", removal.Name, removal.Span)
	}
	for _, rename := range d.Renamed {
		shown = append(shown, ShownDelta{Spec: d.ID, Operation: Renamed, Description: fmt.Sprintf("Renames %q to %q", rename.From, rename.To), Rename: &ShownRename{rename.From, rename.To}})
	}
	return shown
}

// guessDeltas reads the `- **spec**: text` bullets under What Changes, for a change that has no delta yet.
func guessDeltas(proposal lines) []ShownDelta {
	changes := findSection(outline(proposal), "What Changes")
	if changes == nil {
		return nil
	}
	var guessed []ShownDelta
	for _, l := range changes.content {
		rest, bullet := strings.CutPrefix(trimLeft(l.text), "-")
		rest, bold := strings.CutPrefix(trimLeft(rest), "**")
		end := strings.IndexAny(rest, "*:")
		if !bullet || !bold || end <= 0 || !strings.HasPrefix(rest[end:], "**:") && !strings.HasPrefix(rest[end:], ":**") {
			continue
		}
		if text := trim(rest[end+len("**:"):]); text != "" {
			guessed = append(guessed, ShownDelta{Spec: trim(rest[:end]), Operation: guessOperation(text), Description: text})
		}
	}
	return guessed
}

func guessOperation(text string) Operation {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) && r != '_' })
	mentions := func(forms string) bool {
		return slices.ContainsFunc(strings.Fields(forms), func(form string) bool { return slices.Contains(words, form) })
	}
	switch {
	case mentions("rename renames renamed renaming"):
		return Renamed
	case mentions("add adds added adding create creates created creating new"):
		return Added
	case mentions("remove removes removed removing delete deletes deleted deleting"):
		return Removed
	}
	return Modified
}
