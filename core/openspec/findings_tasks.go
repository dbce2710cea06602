package openspec

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TaskFindings says why a change's count of tasks may mislead. While one holds, the work is not complete.
func (r Root) TaskFindings(c *Change) Findings {
	w, err := r.open()
	if err != nil {
		return Findings{{Code: FindingUnclearTaskFile, Holds: true, File: c.Dir, Message: err.Error()}}
	}
	defer w.close()
	return w.taskFindings(c).sorted()
}

func (w *workspace) taskFindings(c *Change) Findings {
	var findings Findings
	var documents []taskDocument
	for _, file := range c.TaskFiles {
		text, err := w.readText(file)
		if err != nil {
			finder{&findings, file}.hold(FindingUnclearTaskFile, 0, "%s, so its tasks may be open; mend the file", unreadable(file, err).Message)
			continue
		}
		all := splitAtLF(text)
		auditTaskLines(finder{&findings, file}, all)
		documents = append(documents, taskDocument{reporter{file: file}, all})
	}
	if findings == nil && !slices.ContainsFunc(documents, taskDocument.hasBox) {
		for _, document := range documents {
			if number := document.firstListItem(); number > 0 && !saysNothing(document.lines[number-1].text) {
				finder{&findings, document.report.file}.hold(FindingNoCheckboxes, number, "this list has no checkboxes, so nothing shows whether its steps are done; write each as `- [ ] 1.1 What to do`, and tick those that are")
			}
		}
	}
	w.auditOtherTaskFiles(&findings, c)
	return findings
}

func auditTaskLines(report finder, all lines) {
	commented := all.commented()
	for i, l := range all {
		first, rest, _ := strings.Cut(l.text, "\r")
		box, counted := findBox(l.text)
		switch inert := l.fenced || commented[i]; {
		case slices.ContainsFunc(strings.Split(rest, "\r"), looksOpen) || !blank(rest) && slices.ContainsFunc(ParseTasks("", WithLF(l.text)), Task.Unrecorded):
			report.hold(FindingUncountedTask, l.number, "the lines here end in a bare carriage return, so only the first can count as a task, and one is open or lacks its record; save the file with LF or CRLF line endings")
		case counted && inert && !box.done:
			report.advise(FindingInertTask, l.number, "this box is in a code fence or a comment, and counts as an open task all the same; no agent is given it, so tick it or take the box out")
		case !inert && (!counted && looksOpen(first) || counted && box.done && runsIntoOpenTask(first)):
			report.hold(FindingUncountedTask, l.number, "`%s` looks like an open task, but is not counted as one; write it as `- [ ] What to do`, or with `[x]` if it is done", excerpt(first)).Lines = lines{l}.texts()
		}
	}
}

// looksOpen reports whether a person would take this line for a task that is not done.
func looksOpen(text string) bool {
	if box, counted := findBox(text); counted {
		return !box.done
	}
	if strings.HasPrefix(trimLeft(text), "|") {
		return slices.ContainsFunc(strings.Split(text, "|"), func(cell string) bool {
			return strings.HasPrefix(trim(cell), "[ ]") || strings.HasPrefix(trim(cell), "☐")
		})
	}
	start := strings.IndexFunc(text, func(r rune) bool {
		return !isSpace(r) && !strings.ContainsRune(`>-*+_#\.)0123456789•◦‣·–—－＊、`, r)
	})
	if start < 0 {
		return false
	}
	markup, rest := text[:start], text[start:]
	if len(rest) > 2 && isLetter(rest[0]) && (rest[1] == '.' || rest[1] == ')') && strings.HasPrefix(trimLeft(rest[2:]), "[") { // a lettered list
		markup, rest = markup+rest[:2], trimLeft(rest[2:])
	}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case strings.ContainsRune("☐□⬜🔲◻⏳🚧❌", first):
		return true
	case strings.ContainsRune("[［【(（", first):
		return marksOpen(markup, first, rest[size:])
	case strings.HasPrefix(rest, "<input"):
		return strings.Contains(rest, "checkbox") && !strings.Contains(rest, "checked")
	case strings.HasPrefix(rest, "TODO") || strings.HasPrefix(rest, "WIP"):
		return len(strings.Fields(rest)) > 1 && slices.Contains([]string{"TODO", "WIP"}, bare(strings.Fields(rest)[0]))
	}
	// "- 1.3 Do it", whose box was forgotten.
	item, _ := cutListMarker(text)
	number, _ := cutTaskNumber(trimLeft(item))
	if key, value := (line{text: text}).field(); key == "status" {
		return slices.Contains(openMarks, fold(bare(value)))
	}
	unbulleted, _ := cutTaskNumber(text)
	return startsWithBullet(text) && strings.Contains(number, ".") || strings.Contains(strings.TrimSuffix(unbulleted, "."), ".")
}

var openMarks = []string{"wip", "todo", "to do", "tbd", "open", "doing", "pending", "blocked", "in progress", "in-progress", "partial"}

// runsIntoOpenTask finds a numbered task that lost its line break.
func runsIntoOpenTask(text string) bool {
	_, rest, found := strings.Cut(text, " - [ ] ")
	number, _ := cutTaskNumber(rest)
	return found && number != ""
}

// marksOpen judges what follows an opening bracket at the start of a line's text.
func marksOpen(markup string, bracket rune, rest string) bool {
	const longestMark = 24
	end := strings.IndexAny(rest, "]］】)）")
	if end < 0 && bracket == '[' && isListItem(markup+"x") && (strings.HasPrefix(rest, " ") || strings.HasPrefix(fold(rest), "x ")) {
		return true // a box that lost its closing bracket
	}
	if end < 0 || end > longestMark || strings.HasPrefix(rest, "[") {
		return false
	}
	mark, after := fold(strings.TrimSuffix(rest[:end], `\`)), rest[end:]
	switch {
	case mark == "":
		return !strings.HasPrefix(after, "](") || rest[:end] != ""
	case bracket == '(' || bracket == '（' || strings.HasPrefix(after, "](") || strings.HasPrefix(after, "][") || strings.HasPrefix(after, "]:"):
		return false
	case slices.Contains([]string{"x", "ｘ", "xx", "done", "ok", "complete", "completed", "skip", "skipped", "n/a", "dropped", "canceled", "完成"}, mark) || strings.ContainsAny(mark, "✓✔✅☑"):
		return false
	case slices.Contains(openMarks, mark):
		return true
	case !strings.ContainsFunc(mark, isWordRune):
		return !blank(markup)
	}
	// Any other word may be a tag on a note, so it counts only where a task would stand. A citation has a number.
	return isListItem(markup+"x") && indentOf(markup) == 0 && strings.ContainsFunc(mark, unicode.IsLetter) && !strings.ContainsFunc(mark, unicode.IsDigit)
}

// auditOtherTaskFiles looks for open tasks in files that could be the task list but are not counted.
func (w *workspace) auditOtherTaskFiles(findings *Findings, c *Change) {
	tracked := c.filesThatMayBeTracked()
	counted := map[string]bool{}
	for _, file := range c.TaskFiles {
		counted[file] = true
	}
	for _, file := range c.Files {
		name := strings.TrimPrefix(file, c.Dir+"/")
		if counted[file] || hidden(name) || c.inSpecsFolder(file) || !tracked[file] && !namedLikeTasks(name) {
			continue
		}
		text, err := w.readText(file)
		if err != nil {
			finder{findings, file}.hold(FindingUnclearTaskFile, 0, "%s, and may hold open tasks; mend the file", unreadable(file, err).Message)
			continue
		}
		open := slices.DeleteFunc(splitLines(text), func(l line) bool {
			box, found := findBox(l.text)
			return !found || box.done || l.fenced
		})
		if len(open) == 0 {
			continue
		}
		// A schema that plainly names another file has settled the question.
		settled := name == tasksFile && !tracked[file] && c.TaskFiles != nil
		finder{findings, file}.add(FindingUnclearTaskFile, !settled, open[0].number, "has open tasks that are not counted, because %s; move them there, tick them, or correct the file's name or the schema", c.whereTasksAre()).Lines = open.texts()
	}
}

// filesThatMayBeTracked is what the schema might mean by its task list, where it says two things or cannot be read.
func (c *Change) filesThatMayBeTracked() map[string]bool {
	tracked := map[string]bool{}
	tracks := c.matching(c.Files, c.Schema.Apply.Tracks)
	for _, file := range tracks {
		tracked[file] = true
	}
	documents := map[string]bool{}
	for _, artifact := range c.Artifacts {
		holdsTracked := slices.ContainsFunc(artifact.Files, func(file string) bool { return tracked[file] })
		for _, file := range artifact.Files {
			documents[file], tracked[file] = true, tracked[file] || holdsTracked || artifact.ID == "tasks"
		}
	}
	for _, file := range c.Files {
		if (c.TaskFiles == nil || c.metaUnusable) && IsMarkdown(file) && !documents[file] {
			tracked[file] = true
		}
	}
	return tracked
}

func namedLikeTasks(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	return (IsMarkdown(name) || extension == ".txt" || extension == "") &&
		slices.ContainsFunc(strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) }), func(word string) bool {
			return word == "task" || word == "tasks" || word == "todo" || word == "todos"
		})
}

func (c *Change) whereTasksAre() string {
	where := tasksFile
	if c.TaskFiles != nil {
		where = strings.TrimPrefix(c.TaskFiles[0], c.Dir+"/") + more(len(c.TaskFiles)-1)
	} else if c.Schema.Apply.Tracks != "" {
		where = c.Schema.Apply.Tracks
	}
	return "tasks are read from " + where
}
