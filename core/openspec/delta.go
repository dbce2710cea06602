package openspec

import (
	"slices"
	"strings"
)

// Operation is what a section of a delta does.
type Operation string

// The four operations.
const (
	Added    Operation = "ADDED"
	Modified Operation = "MODIFIED"
	Removed  Operation = "REMOVED"
	Renamed  Operation = "RENAMED"
)

// Delta is one specs/<id>/spec.md of a change.
// A line that lies in none of its entries, nor in PurposeSpan, has no effect on the main spec.
type Delta struct {
	ID          string         `json:"id"`
	File        string         `json:"file"`
	Purpose     string         `json:"purpose,omitempty"` // used only for a new spec
	PurposeSpan Span           `json:"purposeSpan,omitzero"`
	Sections    []DeltaSection `json:"sections"` // every `## ` section, in order
	Added       []Requirement  `json:"added,omitempty"`
	Modified    []Requirement  `json:"modified,omitempty"`
	Removed     []Removal      `json:"removed,omitempty"`
	Renamed     []Rename       `json:"renamed,omitempty"`

	content  string // as on disk
	lines    lines
	strays   lines // other `### ` headings under ADDED and MODIFIED
	unpaired lines // FROM without TO, and TO without FROM
	orphans  lines // requirement headings outside the four sections
}

// DeltaSection is a `## ` heading and what stands under it.
type DeltaSection struct {
	Span
	Title     string    `json:"title"`
	Operation Operation `json:"operation,omitempty"` // "" for any other section
}

// Removal is one entry under REMOVED. The span of a heading includes the reason given below it.
type Removal struct {
	Span
	Name string `json:"name"`
}

// Rename is one FROM and TO pair under RENAMED.
type Rename struct {
	From     string `json:"from"`
	To       string `json:"to"`
	FromLine int    `json:"fromLine"`
	ToLine   int    `json:"toLine"`
}

// ParseDelta parses the text of a delta for the spec id. Any text parses.
func ParseDelta(id, file, content string) *Delta {
	d := &Delta{ID: id, File: file, content: content, lines: splitLines(content)}
	start := d.lines.nextSection(0)
	d.readOutside(d.lines[:start])
	for start < len(d.lines) {
		end := d.lines.nextSection(start + 1)
		for end < len(d.lines) && !d.lines[end].titled() {
			end = d.lines.nextSection(end + 1)
		}
		d.readSection(d.lines[start:end])
		start = end
	}
	d.readPurpose()
	return d
}

// Operations counts the delta's entries.
func (d *Delta) Operations() int {
	return len(d.Added) + len(d.Modified) + len(d.Removed) + len(d.Renamed)
}

func (d *Delta) hasDeltaSection() bool {
	return slices.ContainsFunc(d.Sections, func(s DeltaSection) bool { return s.Operation != "" })
}

func operationOf(title string) Operation {
	for _, operation := range []Operation{Added, Modified, Removed, Renamed} {
		if rest, ok := cutPrefixFold(title, string(operation)); ok && strings.EqualFold(rest, " Requirements") {
			return operation
		}
	}
	return ""
}

// looksLikeDeltaHeading is looser than operationOf: it allows any spacing between the two words.
func (l line) looksLikeDeltaHeading() bool { return l.level == 2 && operationOf(fold(l.title())) != "" }

func (d *Delta) readSection(all lines) {
	section := DeltaSection{Span: all.span(), Title: all[0].title(), Operation: operationOf(all[0].title())}
	d.Sections = append(d.Sections, section)
	switch content := all[1:]; section.Operation {
	case Added:
		d.Added = append(d.Added, d.readBlocks(content)...)
	case Modified:
		d.Modified = append(d.Modified, d.readBlocks(content)...)
	case Removed:
		d.readRemovals(content)
	case Renamed:
		d.readRenames(content)
	default:
		d.readOutside(content)
	}
}

func (d *Delta) readOutside(content lines) {
	for _, l := range content {
		if _, ok := l.requirementName(); ok {
			d.orphans = append(d.orphans, l)
		}
	}
}

func (d *Delta) readBlocks(content lines) []Requirement {
	for _, l := range content {
		if _, ok := l.requirementName(); !ok && l.level == 3 && l.titled() {
			d.strays = append(d.strays, l)
		}
	}
	// A `## ` with no title ends a block, but not the section.
	var blocks []Requirement
	for start := 0; start < len(content); {
		end := content.nextSection(start)
		_, found := splitRequirements(content[start:end])
		blocks, start = append(blocks, found...), end+1
	}
	return blocks
}

func (d *Delta) readRemovals(content lines) {
	underHeading := false
	for _, l := range content {
		name, heading := l.requirementName()
		bullet := false
		if text := trimLeft(l.text); !heading && !l.fenced && startsWithBullet(text) {
			name, bullet = quotedName(text[1:])
		}
		switch {
		case heading || bullet:
			d.Removed = append(d.Removed, Removal{Span{l.number, l.number}, name})
			underHeading = heading
		case underHeading && !blank(l.text):
			d.Removed[len(d.Removed)-1].EndLine = l.number
		}
	}
}

func (d *Delta) readRenames(content lines) {
	var from lines // the FROM that waits for its TO, if any
	var fromName string
	for _, l := range content {
		if name, ok := l.renameSide("FROM:"); ok {
			d.unpaired = append(d.unpaired, from...)
			from, fromName = lines{l}, name
		} else if name, ok := l.renameSide("TO:"); ok && from != nil {
			d.Renamed = append(d.Renamed, Rename{From: fromName, To: name, FromLine: from[0].number, ToLine: l.number})
			from = nil
		} else if ok {
			d.unpaired = append(d.unpaired, l)
		}
	}
	d.unpaired = append(d.unpaired, from...)
}

func (l line) renameSide(label string) (string, bool) {
	text := trimLeft(l.text)
	if startsWithBullet(text) {
		text = trimLeft(text[1:])
	}
	if rest, ok := strings.CutPrefix(text, label); ok && !l.fenced {
		return quotedName(rest)
	}
	return "", false
}

// quotedName reads "`### Requirement: Name`", with or without the backticks.
func quotedName(text string) (string, bool) {
	text, hashed := strings.CutPrefix(strings.TrimPrefix(trimLeft(text), "`"), "###")
	name, labelled := strings.CutPrefix(trimLeft(text), requirementLabel)
	if !hashed || !labelled || name == "" {
		return "", false
	}
	if name = trim(name); name != "`" {
		name = strings.TrimSuffix(name, "`")
	}
	return cleanName(name), true
}

// readPurpose takes the first `## Purpose` that is not commented out, if it holds any prose.
func (d *Delta) readPurpose() {
	if !slices.ContainsFunc(d.lines, func(l line) bool { return strings.HasPrefix(l.text, "##") && strings.Contains(fold(l.text), "purpose") }) {
		return
	}
	visible := splitAtLF(blankComments(d.lines.String()))
	start := slices.IndexFunc(visible, func(l line) bool { return l.isSection("Purpose") })
	if start < 0 {
		return
	}
	end := visible.nextSection(start + 1)
	if slices.ContainsFunc(visible[start+1:end], func(l line) bool { return !l.fenced && !blank(l.text) }) {
		d.Purpose, d.PurposeSpan = trim(d.lines[start+1:end].String()), d.lines[start:end].span()
	}
}

// blankComments overwrites HTML comments with spaces, and keeps every line in its place.
func blankComments(text string) string {
	var visible strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "<!--")
		visible.WriteString(before)
		if !opened {
			return visible.String()
		}
		comment, after, _ := strings.Cut(rest, "-->")
		visible.WriteString(" " + strings.Repeat("\n ", strings.Count(comment, "\n")))
		text = after
	}
}

// Deltas parses the deltas of a change, in id order. One that cannot be read becomes a Problem.
func (r Root) Deltas(c *Change) ([]*Delta, []Problem) {
	w, err := r.open()
	if err != nil {
		return nil, []Problem{unreadable(c.Dir, err)}
	}
	defer w.close()
	return w.deltas(c)
}

// DeltaIDs lists the specs that the change has a delta for, collated, without reading any.
func (c *Change) DeltaIDs() []string { return c.tree.specIDs(c.deltaDir()) }

func (c *Change) deltaDir() string { return c.Dir + "/specs" }

func (w *workspace) deltas(c *Change) (deltas []*Delta, problems []Problem) {
	for _, id := range c.DeltaIDs() {
		file := c.deltaDir() + "/" + id + "/" + specFile
		if content, err := w.readExact(file); err != nil {
			problems = append(problems, unreadable(file, err))
		} else {
			deltas = append(deltas, ParseDelta(id, file, content))
		}
	}
	// A specs folder that is a link, or cannot be listed, would otherwise pass for an empty one.
	if info, err := w.dir.Lstat(c.deltaDir()); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		problems = append(problems, Problem{File: c.deltaDir(), Message: "is not a plain folder, so its deltas are not read; put the folder itself there"})
	}
	for _, problem := range c.tree.problems {
		if problem.File == c.Dir || problem.File == c.deltaDir() {
			problems = append(problems, problem)
		}
	}
	return deltas, problems
}
