package openspec

import (
	"fmt"
	"slices"
	"strings"
)

// Totals counts the operations that changed something.
type Totals struct {
	Added    int `json:"added"`
	Modified int `json:"modified"`
	Removed  int `json:"removed"`
	Renamed  int `json:"renamed"`
}

func (t Totals) plus(o Totals) Totals {
	return Totals{t.Added + o.Added, t.Modified + o.Modified, t.Removed + o.Removed, t.Renamed + o.Renamed}
}

// Effect is what one entry of a delta did to the main spec.
type Effect struct {
	Operation Operation `json:"operation"`
	Name      string    `json:"name"`    // for a rename, the new name
	Line      int       `json:"line"`    // of the entry in the delta
	Applied   bool      `json:"applied"` // false if the spec already was as the entry asks
	// Old is the block of the main spec that was renamed, replaced or removed.
	Old *Requirement `json:"old,omitempty"`
}

// merger applies one delta to one spec, in memory.
type merger struct {
	main   *Spec
	isNew  bool
	delta  *Delta
	blocks []*Requirement // nil where one was removed
	index  map[string]int
	folded map[string][]string // the names in index, by their folded form

	totals   Totals
	effects  []Effect
	warnings []string
	refusals Issues
	unknowns map[int]string // by line: why a removal or rename met nothing
}

// applyDelta merges d into main, which is nil for a new capability. It gathers every refusal.
func applyDelta(main *Spec, d *Delta, change string) *merger {
	m := &merger{main: main, isNew: main == nil, delta: d, index: map[string]int{}, folded: map[string][]string{}, unknowns: map[int]string{}}
	if m.isNew {
		m.main = m.skeleton(change)
	} else if d.Purpose != "" && d.Purpose != main.Purpose {
		m.warn(d.PurposeSpan.Line, "this Purpose is not used, because %s has its own; edit it there", main.File)
	}
	d.checkConsistency(m.report())
	if d.Operations() == 0 {
		m.refuse(0, "has no ADDED, MODIFIED, REMOVED or RENAMED entry, so there is nothing to merge; add one, or delete the file")
	}
	if m.refusals = append(m.refusals, m.main.structureIssues()...); m.refusals != nil {
		return m
	}
	for i := range m.main.Requirements {
		m.push(&m.main.Requirements[i])
	}
	for _, rename := range d.Renamed {
		m.rename(rename)
	}
	for _, removal := range d.Removed {
		m.remove(removal)
	}
	for i := range d.Modified {
		m.modify(&d.Modified[i])
	}
	for i := range d.Added {
		m.add(&d.Added[i])
	}
	return m
}

// skeleton is the spec that a new capability starts from.
func (m *merger) skeleton(change string) *Spec {
	id, purpose := m.delta.ID, m.delta.Purpose
	with := func(purpose string) *Spec {
		return ParseSpec(id, "# "+id+" Specification\n\n## Purpose\n"+purpose+"\n\n## Requirements\n")
	}
	spec := with(purpose)
	switch {
	case purpose == "":
	case strings.Contains(purpose, "<!--") || spec.RequirementCount() > 0 || spec.Purpose == "" || spec.requirementsSection == nil || spec.structureIssues() != nil:
		m.warn(m.delta.PurposeSpan.Line, "this Purpose holds a comment, a heading or an open fence that would break the new spec, so a placeholder takes its place; keep it to plain text")
	default:
		if length(spec.Purpose) < minPurposeLength {
			m.warn(m.delta.PurposeSpan.Line, "this Purpose is under %d characters, so the new spec will fail strict validation; say more", minPurposeLength)
		}
		return spec
	}
	return with(placeholderStart + change + placeholderEnd)
}

func (m *merger) report() reporter { return reporter{&m.refusals, m.delta.File, wholeFile} }

func (m *merger) refuse(line int, format string, args ...any) {
	m.report().add(LevelError, line, format, args...)
}

func (m *merger) warn(line int, format string, args ...any) {
	m.warnings = append(m.warnings, place(m.delta.File, line)+": "+fmt.Sprintf(format, args...))
}

func (m *merger) push(block *Requirement) {
	m.blocks = append(m.blocks, nil)
	m.put(len(m.blocks)-1, block)
}

func (m *merger) put(position int, block *Requirement) {
	m.blocks[position], m.index[block.Name] = block, position
	m.folded[fold(block.Name)] = append(m.folded[fold(block.Name)], block.Name)
}

func (m *merger) take(name string) (position int, block *Requirement) {
	position = m.index[name]
	block, m.blocks[position] = m.blocks[position], nil
	delete(m.index, name)
	m.folded[fold(name)] = slices.DeleteFunc(m.folded[fold(name)], func(other string) bool { return other == name })
	return position, block
}

func (m *merger) find(name string) *Requirement {
	if position, ok := m.index[name]; ok {
		return m.blocks[position]
	}
	return nil
}

// lookalike returns a present name, other than except, that differs from name only in case or spacing.
func (m *merger) lookalike(name, except string) (string, bool) {
	for _, other := range m.folded[fold(name)] {
		if other != except {
			return other, true
		}
	}
	return "", false
}

// unknown says that the spec lacks name, and what may have been meant.
func (m *merger) unknown(name string) string {
	const maxSuggestions = 20 // each costs a pass over every name
	if m.isNew {
		return fmt.Sprintf("there is no %s yet to hold %q", m.main.File, name)
	}
	message := fmt.Sprintf("%s has no requirement %q", m.main.File, name)
	if len(m.index) == 0 || len(m.refusals)+len(m.unknowns) >= maxSuggestions {
		return message
	}
	var names []string
	for _, block := range m.blocks {
		if block != nil {
			names = append(names, block.Name)
		}
	}
	return fmt.Sprintf("%s (the nearest is %s)", message, quoteBeside(Nearest(name, names), name))
}

func (m *merger) rename(r Rename) {
	source, target := m.find(r.From), m.find(r.To)
	_, misspelled := m.lookalike(r.From, r.To)
	taken, nearlyTaken := m.lookalike(r.To, r.From)
	switch {
	case source == nil && target != nil && !misspelled:
		m.unknowns[r.FromLine] = m.unknown(r.From)
		m.effects = append(m.effects, Effect{Renamed, r.To, r.FromLine, false, nil})
	case source == nil:
		m.refuse(r.FromLine, "%s; after FROM:, give the current name letter for letter", m.unknown(r.From))
	case target != nil:
		m.refuse(r.ToLine, "%s already has a requirement %q; pick another new name", m.main.File, r.To)
	case nearlyTaken:
		m.refuse(r.ToLine, "%q differs only in letter case, spacing or the encoding of accents from %q in %s; pick another new name", r.To, taken, m.main.File)
	default:
		position, old := m.take(r.From)
		renamed := *old
		renamed.Name, renamed.lines = r.To, slices.Clone(old.lines)
		renamed.lines[0].text = "### " + requirementLabel + " " + r.To
		m.put(position, &renamed)
		m.totals.Renamed++
		m.effects = append(m.effects, Effect{Renamed, r.To, r.FromLine, true, old})
	}
}

func (m *merger) remove(r Removal) {
	if m.find(r.Name) != nil {
		_, old := m.take(r.Name)
		m.warnOfLostHeadings(r.Line, old, nil)
		m.totals.Removed++
		m.effects = append(m.effects, Effect{Removed, r.Name, r.Line, true, old})
	} else if other, misspelled := m.lookalike(r.Name, r.Name); misspelled {
		m.refuse(r.Line, "%s spells %q as %s; write the name letter for letter", m.main.File, r.Name, quoteBeside(other, r.Name))
	} else {
		m.unknowns[r.Line] = m.unknown(r.Name)
		m.warn(r.Line, "%s, so nothing is removed", m.unknowns[r.Line])
		m.effects = append(m.effects, Effect{Removed, r.Name, r.Line, false, nil})
	}
}

func (m *merger) modify(block *Requirement) {
	old := m.find(block.Name)
	if old == nil {
		m.unknowns[block.Line] = m.unknown(block.Name)
		m.refuse(block.Line, "%s; give the current name letter for letter, or move the block to ADDED", m.unknowns[block.Line])
		return
	}
	if reportLoss(m.report(), *old, *block) {
		return
	}
	differs := old.Text() != block.Text()
	if differs {
		m.totals.Modified++
	}
	m.warnOfLostHeadings(block.Line, old, block.lines)
	m.blocks[m.index[block.Name]] = block
	m.effects = append(m.effects, Effect{Modified, block.Name, block.Line, differs, old})
}

func (m *merger) add(block *Requirement) {
	old := m.find(block.Name)
	other, misspelled := m.lookalike(block.Name, block.Name)
	switch {
	case old != nil && old.Text() == block.Text():
		m.effects = append(m.effects, Effect{Added, block.Name, block.Line, false, nil})
	case old != nil:
		m.refuse(block.Line, "%s already has a requirement %q, with other text; move the block to MODIFIED, or rename it", m.main.File, block.Name)
	case misspelled:
		m.refuse(block.Line, "%q differs only in letter case, spacing or the encoding of accents from %q in %s; modify that one, or pick another name", block.Name, other, m.main.File)
	default:
		m.push(block)
		m.totals.Added++
		m.effects = append(m.effects, Effect{Added, block.Name, block.Line, true, nil})
	}
}

// warnOfLostHeadings names a section that stood after a requirement and goes with it.
func (m *merger) warnOfLostHeadings(line int, old *Requirement, replacement lines) {
	kept := map[string]bool{}
	for _, l := range replacement {
		kept[trim(l.text)] = true
	}
	for _, l := range old.lines[1:] {
		if l.level > 0 && l.level <= 3 && !kept[trim(l.text)] {
			m.warn(line, "`%s` (%s) and its text go with the requirement %q; to keep them, move them to a `## ` section first", trim(l.text), place(m.main.File, l.number), old.Name)
			return
		}
	}
}

// text writes the merged spec out, with the line endings and the BOM that it had.
func (m *merger) text() string {
	all, start, end := m.main.lines, m.main.start, m.main.end
	heading := "## Requirements"
	if start < len(all) {
		heading = all[start].text
	}
	parts := []string{trimRight(all[:start].String()), heading, trimRight(m.main.preamble.String())}
	for _, block := range m.blocks {
		if block != nil {
			parts = append(parts, block.Text())
		}
	}
	parts = append(parts, trim(all[end:].String()))
	joined := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")

	var out strings.Builder
	if strings.HasPrefix(m.main.content, byteOrderMark) {
		out.WriteString(byteOrderMark)
	}
	ending, afterEmpty := lineEnding(m.main.content), false
	for _, l := range splitAtLF(trimRight(joined)) {
		empty := l.text == "" && !l.fenced
		if !empty || !afterEmpty {
			out.WriteString(l.text + ending)
		}
		afterEmpty = empty
	}
	return out.String()
}

func lineEnding(content string) string {
	if crlf := strings.Count(content, "\r\n"); crlf > 0 && crlf >= strings.Count(content, "\n")-crlf {
		return "\r\n"
	}
	return "\n"
}
