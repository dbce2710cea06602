package openspec

import (
	"regexp"
	"strings"
	"sync"
)

// closingNote matches what specdeck and Workbench write under a task to close it.
var closingNote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s+([-*+>]\s+)?(closed by .+ on \d{4}-\d\d-\d\d:|\*\*waived by |\*\*deferred:\*\*)`)
})

// Reopened empties every task's box, and drops the notes that closed a task.
func Reopened(text string) string {
	lines := strings.Split(text, "\n")
	underTask := make([]bool, len(lines))
	for _, task := range ParseTasks("", text) {
		if task.Inert {
			continue // an example, which nobody would tick again
		}
		before, rest, _ := strings.Cut(lines[task.Line-1], "[")
		_, after, _ := strings.Cut(rest, "]")
		lines[task.Line-1] = before + "[ ]" + after
		if task.Body != "" {
			for i := range strings.Count(task.Body, "\n") + 1 {
				underTask[task.Line+i] = true
			}
		}
	}
	var kept []string
	inNote := false
	for i, line := range lines {
		wraps := inNote && !blank(line) && !isListItem(line)
		if inNote = underTask[i] && (wraps || closingNote().MatchString(line)); !inNote {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}
