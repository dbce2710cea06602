package openspec

import (
	"slices"
	"strings"
)

// taskDocument is a task file that could be read.
type taskDocument struct {
	report reporter
	lines  lines
}

// checkTaskFiles warns of a task list that has no boxes, and of task numbers that mislead.
func (w *workspace) checkTaskFiles(c *Change, issues *Issues) {
	artifact, declared := c.Schema.taskArtifact()
	if !declared || c.metaUnusable {
		return
	}
	var documents []taskDocument
	for _, file := range c.matching(c.Files, artifact.Generates) {
		// An unreadable one is among the change's Problems.
		if text, err := w.readExact(file); err == nil {
			documents = append(documents, taskDocument{reporter{issues, file, strings.TrimPrefix(file, c.Dir+"/")}, splitAtLF(text)})
		}
	}
	if !slices.ContainsFunc(documents, taskDocument.hasBox) {
		for _, document := range documents {
			if number := document.firstListItem(); number > 0 {
				document.report.add(LevelWarning, number, "this list has no checkboxes, so the change counts as having no tasks; write each as `- [ ] 1.1 What to do`")
			}
		}
	}
	if c.Schema.BuiltIn {
		for _, document := range documents {
			document.checkNumbers()
		}
	}
}

func (d taskDocument) hasBox() bool {
	return slices.ContainsFunc(d.lines, func(l line) bool {
		_, found := findBox(l.text)
		return found
	})
}

// firstListItem looks outside front matter, fences, comments and indented code.
func (d taskDocument) firstListItem() int {
	const codeIndent = 4
	isRule := func(l line) bool { return trimRight(strings.TrimPrefix(l.text, byteOrderMark)) == "---" }
	body := d.lines
	if isRule(body[0]) {
		if end := slices.IndexFunc(body[1:], isRule); end >= 0 {
			body = body[end+2:]
		}
	}
	var open fence
	inComment := false
	for _, l := range body {
		switch {
		case inComment || open.size == 0 && strings.HasPrefix(trimLeft(l.text), "<!--"):
			inComment = !strings.Contains(l.text, "-->")
		case open.size == 0 && indentOf(l.text) >= codeIndent && !strings.HasPrefix(l.text, byteOrderMark):
		case !open.covers(l.text) && isListItem(l.text):
			return l.number
		}
	}
	return 0
}

func (d taskDocument) checkNumbers() {
	group := ""
	seen := map[string]int{}
	for _, l := range d.lines {
		if number, heading := groupHeading(l.text); heading {
			group = number
		}
		box, found := findBox(l.text)
		if !found || group == "" {
			continue
		}
		text := trim(l.text[box.end+1:])
		id, rest := text[:taskIDLength(text)], text[taskIDLength(text):]
		first, _, dotted := strings.Cut(id, ".")
		if !dotted || rest != "" && !startsWithSpace(rest) {
			continue
		}
		if strings.TrimLeft(first, "0") != strings.TrimLeft(group, "0") {
			d.report.add(LevelWarning, l.number, "task %s stands in group %s; renumber it, or move it to group %s", id, group, first)
		}
		if earlier := seen[id]; earlier > 0 {
			d.report.add(LevelWarning, l.number, "the task number %s is also on line %d; give each task its own", id, earlier)
		} else {
			seen[id] = l.number
		}
	}
}

// groupHeading reports whether text is a `## ` heading, and gives the N of `## N. Title`.
func groupHeading(text string) (number string, heading bool) {
	const maxIndent = 3
	separated := func(s string) bool { return s == "" || s == "\r" || s[0] == ' ' || s[0] == '\t' }
	rest, hashed := strings.CutPrefix(text[min(leading(text, ' '), maxIndent):], "##")
	if !hashed || !separated(rest) {
		return "", false
	}
	rest = strings.TrimLeft(rest, " \t")
	digits := leadingDigits(rest)
	if after, dotted := strings.CutPrefix(rest[digits:], "."); dotted && separated(after) {
		return rest[:digits], true
	}
	return "", true
}
