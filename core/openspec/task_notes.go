package openspec

import (
	"slices"
	"strings"
)

// note is a line under a task.
type note struct {
	text   string // without its indent, and the mark of a list or a quote
	fenced bool
	nested bool // it stands under a subtask, or may be in a list of its own
}

// notes leaves out subtasks' own lines, comments, and lines that a task wraps onto without indent.
func (t Task) notes() (notes []note) {
	const noSubtask = -1
	all := splitAtLF(t.Body)
	commented, subtaskIndent, ranOn := all.commented(), noSubtask, false
	for i, l := range all {
		if commented[i] || blank(l.text) {
			continue
		}
		if indentOf(l.text) == 0 {
			ranOn = true
			continue
		}
		if indentOf(l.text) <= subtaskIndent {
			subtaskIndent = noSubtask
		}
		if _, isTask := findBox(l.text); isTask && !l.fenced {
			if subtaskIndent == noSubtask {
				subtaskIndent = indentOf(l.text)
			}
			continue
		}
		text := strings.TrimLeft(trim(l.text), "> ")
		if isListItem(text) {
			text, _ = cutListMarker(text)
		}
		notes = append(notes, note{trim(text), l.fenced, subtaskIndent != noSubtask || ranOn && isListItem(l.text)})
	}
	return notes
}

// Excuse is "deferred" or "waived" where a note of the task's own starts with OpenSpec Workbench's words for that.
func (t Task) Excuse() string {
	if !strings.Contains(t.Body, "**") {
		return ""
	}
	notes := t.notes()
	opens := func(marker string) bool {
		return slices.ContainsFunc(notes, func(n note) bool {
			return strings.HasPrefix(fold(n.text), marker) && !n.fenced && !n.nested
		})
	}
	switch {
	case opens("**deferred:**"):
		return "deferred"
	case opens("**waived by "):
		return "waived"
	}
	return ""
}

// Unrecorded reports whether a person's or a delegate's task is ticked, with no more than its marker written under it.
func (t Task) Unrecorded() bool {
	isRecord := func(n note) bool { return !strings.EqualFold(strings.Trim(n.text, "*.:() "), humanOnly) }
	return t.Done && (t.HumanOnly || t.DelegatedTo != "") && !slices.ContainsFunc(t.notes(), isRecord)
}
