package gate

import (
	"fmt"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/stage"
)

// alteredIn lets propose rewrite any task, as long as it leaves no fewer to others, or to a person.
func alteredIn(name stage.Name, before, now plan.Tasks) plan.Tasks {
	switch {
	case name != stage.Propose:
		return alteredTasks(before, now)
	case len(now.ForOthers()) < len(before.ForOthers()), len(now.Marked()) < len(before.Marked()), len(now.HumanOnly()) < len(before.HumanOnly()):
		return alteredTasks(before.ForOthers(), now)
	}
	return nil
}

// alteredTasks lists the tasks that are no longer there as they were. A task may gain notes below it.
func alteredTasks(before, now plan.Tasks) (altered plan.Tasks) {
	left := slices.Clone(now)
	for _, old := range before {
		i := slices.IndexFunc(left, func(t plan.Task) bool {
			return t.Wording() == old.Wording() && termsOf(t) == termsOf(old) && keepsLines(t.Body, old.Body)
		})
		if i < 0 {
			altered = append(altered, old)
		} else {
			left = slices.Delete(left, i, i+1)
		}
	}
	return altered
}

// TicksLost lists the tasks of a restored file that an agent had ticked, as it may, and had left as they were.
// One with a new note is not among them: the note, which may be a caveat, has gone with the file.
func TicksLost(left, restored plan.Tasks) plan.Tasks {
	open := restored.ForAgents().Open()
	altered := alteredTasks(open, left.Ticked()).Keys()
	return slices.DeleteFunc(open, func(t plan.Task) bool {
		twins := left.Worded(t.Wording())
		known := len(twins) == 1 && len(restored.Worded(t.Wording())) == 1 // of several, not which was ticked
		return !known || slices.Contains(altered, t.Key()) || !keepsLines(t.Body, twins[0].Body)
	})
}

// termsOf is all that says who closes a task, and on what.
func termsOf(t plan.Task) string {
	return fmt.Sprint(t.Owner(), t.Inert, Titles(markersOf(t)))
}

func keepsLines(body, old string) bool {
	kept := bodyLines(body)
	return !slices.ContainsFunc(bodyLines(old), func(line string) bool { return !slices.Contains(kept, line) })
}

// bodyLines leaves out spacing, and nested tasks, which count on their own.
func bodyLines(body string) (lines []string) {
	for line := range strings.Lines(body) {
		if words := strings.Fields(line); len(words) > 0 && len(openspec.ParseTasks("", line)) == 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// RecordsSomethingNew reports whether a task has gained a line of its own below it.
func RecordsSomethingNew(before, now plan.Task) bool {
	return !keepsLines(before.Body, now.Body) && !now.Unrecorded()
}
