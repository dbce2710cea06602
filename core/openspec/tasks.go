package openspec

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"specdeck/core/fault"
)

const humanOnly = "Human-only"

// Task is one checkbox line.
type Task struct {
	File        string `json:"file"`
	Line        int    `json:"line"`
	Number      string `json:"number,omitempty"` // "1.2", or ""
	Text        string `json:"text"`             // without box and number
	Body        string `json:"body,omitempty"`   // the lines that it wraps onto, and the deeper-indented ones below, as written
	Done        bool   `json:"done"`
	HumanOnly   bool   `json:"humanOnly,omitempty"`
	DelegatedTo string `json:"delegatedTo,omitempty"`
	// Inert is set inside a code fence or an HTML comment. The task counts, but no agent should do it.
	Inert bool `json:"inert,omitempty"`
}

// Tasks are the tasks of a change, in file order.
type Tasks []Task

// Done counts the ticked tasks.
func (ts Tasks) Done() int {
	done := 0
	for _, task := range ts {
		if task.Done {
			done++
		}
	}
	return done
}

// ParseTasks returns the tasks in content, which is the text of file.
func ParseTasks(file, content string) Tasks {
	content = strings.ReplaceAll(content, "\r\n", "\n")
	all := splitAtLF(content)
	commented := all.commented()

	// A task stays on this stack while the lines that follow are indented deeper.
	type parent struct{ index, indent, bodyStart int }
	var parents []parent
	var tasks Tasks
	offset, textEnd := 0, 0
	closeFrom := func(indent int) {
		for ; len(parents) > 0 && parents[len(parents)-1].indent >= indent; parents = parents[:len(parents)-1] {
			if last := parents[len(parents)-1]; textEnd > last.bodyStart {
				tasks[last.index].Body = content[last.bodyStart:textEnd]
			}
		}
	}
	for i, l := range all {
		offset += len(l.text) + 1
		if blank(l.text) {
			continue
		}
		indent := indentOf(l.text)
		if indent > 0 || len(parents) == 0 || commented[i] || !all.runsOn(i) {
			closeFrom(indent)
		}
		textEnd = offset - 1
		if box, ok := findBox(l.text); ok {
			task := Task{File: file, Line: l.number, Done: box.done, Inert: l.fenced || commented[i]}
			task.Number, task.Text = cutTaskNumber(trim(l.text[box.end+1:]))
			parents = append(parents, parent{len(tasks), indent, offset})
			tasks = append(tasks, task)
		}
	}
	closeFrom(0)
	for i := range tasks {
		tasks[i].readMarkers()
	}
	return tasks
}

// box locates what lies between a checkbox's brackets.
type box struct {
	start, end int
	done       bool
}

func findBox(text string) (box, bool) {
	rest, marked := cutListMarker(trimLeft(text))
	rest, opened := strings.CutPrefix(trimLeft(rest), "[")
	if !marked || !opened {
		return box{}, false
	}
	inside, after, closed := strings.Cut(rest, "]")
	mark := trim(inside)
	first, size := utf8.DecodeRuneInString(mark)
	if !closed || size != len(mark) || utf16.RuneLen(first) > 1 {
		return box{}, false
	}
	isLink := strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[")
	if isLink && (mark != "" || inside == "") {
		return box{}, false
	}
	start := len(text) - len(rest)
	return box{start: start, end: start + len(inside), done: mark == "x" || mark == "X"}, true
}

// cutTaskNumber splits "1.2 Do it" or "3. Do it" into its number and its text.
func cutTaskNumber(text string) (number, rest string) {
	end := taskIDLength(text)
	rest = strings.TrimPrefix(text[end:], ".")
	if end == 0 || rest != "" && !startsWithSpace(rest) {
		return "", text
	}
	return text[:end], trimLeft(rest)
}

// taskIDLength measures an opening 7, 1.2 or 1.2.3a. Only a dotted number takes letters: "2FA" is a word.
func taskIDLength(text string) int {
	first := leadingDigits(text)
	end := first
	for end > 0 && end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		end += 1 + leadingDigits(text[end+1:])
	}
	for end > first && end < len(text) && isLetter(text[end]) {
		end++
	}
	return end
}

// readMarkers finds **Human-only** and **Delegated to X** on the task's line and the lines it wraps onto.
func (t *Task) readMarkers() {
	for i, span := range boldSpans(t.Text) {
		if agent, ok := cutPrefixFold(span, "Delegated to "); ok && i == 0 {
			t.DelegatedTo = strings.Trim(agent, "`.: ")
		}
		t.readHumanMarker(span)
	}
	for _, text := range t.WrappedLines() {
		for _, span := range boldSpans(text) {
			t.readHumanMarker(span)
		}
	}
	if t.HumanOnly {
		t.DelegatedTo = ""
	}
}

func (t *Task) readHumanMarker(span string) {
	if _, ok := cutPrefixFold(span, humanOnly); ok {
		t.HumanOnly = true
	}
}

func boldSpans(text string) []string {
	var spans []string
	for text != "" {
		switch {
		case text[0] == '`':
			text = skipCodeSpan(text)
		case strings.HasPrefix(text, "**"):
			span, rest, closed := strings.Cut(text[2:], "**")
			if closed {
				spans = append(spans, trim(span))
			}
			text = rest
		default:
			text = text[1:]
		}
	}
	return spans
}

// SetTask ticks or unticks t and changes no other byte of its file.
// It refuses if t's line no longer holds t.
func (r Root) SetTask(t Task, done bool) error {
	return r.locked(func(w *workspace) error {
		content, err := w.readExact(t.File)
		if absent(err) {
			return fault.New(fault.Refused, "%s is gone, so its task cannot be changed; reload the change", t.File)
		}
		if err != nil {
			return fmt.Errorf("change a task: %w", err)
		}
		if isUTF16(content) {
			return fault.New(fault.Refused, "%s is saved as UTF-16; save it as UTF-8 and try again", t.File)
		}
		texts := strings.Split(content, "\n")
		box, ok := findTask(texts, t)
		if !ok {
			return taskMoved(t)
		}
		if box.done == done {
			return nil
		}
		texts[t.Line-1] = box.marked(texts[t.Line-1], done)
		return w.replace(t.File, strings.Join(texts, "\n"))
	})
}

func taskMoved(t Task) error {
	return fault.New(fault.Refused, "%s is no longer the task %q, because the file was edited; reload the change and try again", place(t.File, t.Line), t.Text)
}

// marked returns the box's line with the box ticked or empty.
func (b box) marked(line string, done bool) string {
	mark := " "
	if done {
		mark = "x"
	}
	after := line[b.end+1:]
	if strings.HasPrefix(after, "(") || strings.HasPrefix(after, "[") {
		after = " " + after // or the ticked box would read as a link
	}
	return line[:b.start] + mark + "]" + after
}

func findTask(texts []string, t Task) (box, bool) {
	if t.Line < 1 || t.Line > len(texts) {
		return box{}, false
	}
	found, ok := findBox(texts[t.Line-1])
	if !ok {
		return box{}, false
	}
	number, text := cutTaskNumber(trim(texts[t.Line-1][found.end+1:]))
	return found, number == t.Number && text == t.Text
}
