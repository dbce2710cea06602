package gate

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

// The checks that specdeck makes without a command.
const (
	validateChange   = "validate-change"
	pathUnchanged    = "path-unchanged"
	changesetPresent = "changeset-present"
)

var (
	builtInChecks = []string{validateChange, pathUnchanged, changesetPresent}

	checkMarker = pattern("(?i)`check\\(\\s*([^,()`]+?)\\s*(?:,\\s*([^`]*?)\\s*)?\\)`\\.?\\s*$")
	// betweenMarkers may stand before one that is not the first.
	betweenMarkers = pattern(`[,;]?( and)?\s*$`)
)

// CommonChecks names those that have an obvious command in most projects.
func CommonChecks() []string { return []string{"test", "lint", "typecheck"} }

// Check is one thing that specdeck tries for itself.
type Check struct {
	Name    string `json:"name"`
	Param   string `json:"param,omitempty"`
	Command string `json:"command,omitempty"` // a line for the shell
	Source  string `json:"source,omitempty"`

	Tasks plan.Tasks `json:"-"` // those whose marker asks for it
}

// Title is the check as a marker names it.
func (c Check) Title() string { return strings.TrimSuffix(c.Name+", "+c.Param, ", ") }

// BuiltIn reports whether the check needs no command.
func (c Check) BuiltIn() bool { return c.Command == "" && slices.Contains(builtInChecks, c.Name) }

// Catalogue is every check that has a command in a project, and those of the settings that lack one.
type Catalogue []Check

// CatalogueOf takes each command from the settings, or else from what the project in dir looks like.
func CatalogueOf(project harness.Project, dir string) Catalogue {
	names := slices.Clone(project.CheckOrder)
	for _, name := range CommonChecks() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var all Catalogue
	for _, name := range names {
		command, named := project.Checks[name]
		c := Check{Name: name, Command: command, Source: harness.ProjectFile}
		if command == "" {
			c.Command, c.Source = obviousCommand(name, dir)
		}
		if named || c.Command != "" {
			all = append(all, c)
		}
	}
	return all
}

// Required lists the checks of the settings, and then those that markers ask for. faults are markers that name none.
func (all Catalogue) Required(project harness.Project, tasks plan.Tasks) (checks []Check, faults []string) {
	for _, c := range all {
		if _, named := project.Checks[c.Name]; named {
			checks = append(checks, c)
		}
	}
	for _, task := range tasks {
		if !task.ForAgent() && !IsDue(task) {
			continue // its work is not apply's, and is not there
		}
		for _, asked := range markersOf(task) {
			if i := slices.IndexFunc(all, func(c Check) bool { return c.Name == asked.Name }); i >= 0 {
				asked = all[i]
			} else if fault := asked.fault(); fault != "" {
				faults = append(faults, fmt.Sprintf("%s:%d: %s", task.File, task.Line, fault))
				continue
			}
			i := slices.IndexFunc(checks, func(c Check) bool { return c.Title() == asked.Title() })
			if i < 0 {
				i, checks = len(checks), append(checks, asked)
			}
			checks[i].Tasks = append(checks[i].Tasks, task)
		}
	}
	return checks, faults
}

func (c Check) fault() string {
	switch {
	case c.Name == pathUnchanged && !filepath.IsLocal(c.Param):
		return "path-unchanged needs a path inside the project, as in `check(path-unchanged, src/api)`"
	case c.Name == pathUnchanged && strings.Contains(c.Param, "**"):
		return "path-unchanged takes no `**`: name the folder, which covers all below it"
	case !c.BuiltIn() && !slices.Contains(CommonChecks(), c.Name):
		return fmt.Sprintf("there is no check %q: use %s, or name it under checks in %s",
			c.Name, phrase.List(slices.Concat(CommonChecks(), builtInChecks), "or"), harness.ProjectFile)
	}
	return ""
}

// IsDue reports whether a task that is not apply's asks for a check, and has been done.
func IsDue(task plan.Task) bool {
	return len(markersOf(task)) > 0 && task.Done && task.Excuse() == ""
}

// markersOf looks at the end of the task's line, and of the lines that it wraps onto.
func markersOf(task plan.Task) (checks []Check) {
	const reach = 8 // lines that one run of markers may wrap over
	lines := append([]string{task.Text}, task.WrappedLines()...)
	lines[len(lines)-1] = strings.TrimRight(lines[len(lines)-1], ",; \t") // as in a list that is one sentence
	for i := range lines {
		line, at := strings.Join(lines[max(i+1-reach, 0):i+1], " "), len(checks)
		for match := checkMarker().FindStringSubmatch(line); match != nil && !task.Inert; match = checkMarker().FindStringSubmatch(line) {
			check := Check{Name: strings.ToLower(match[1]), Param: strings.Trim(match[2], `"'`), Source: "task " + task.ID}
			if line = betweenMarkers().ReplaceAllString(strings.TrimSuffix(line, match[0]), ""); !slices.Contains(Titles(checks), check.Title()) {
				checks = slices.Insert(checks, at, check)
			}
		}
	}
	return checks
}

// WithoutCommand says which checks cannot be run, with the remedy. It is empty if all can.
func WithoutCommand(checks []Check) string {
	lacking := Titles(slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Command != "" || c.BuiltIn() }))
	if len(lacking) == 0 {
		return ""
	}
	return fmt.Sprintf("no command is known for the check %s: give one under checks in %s", phrase.List(lacking, "and"), harness.ProjectFile)
}

// Titles names the checks.
func Titles(checks []Check) []string {
	var titles []string
	for _, c := range checks {
		titles = append(titles, c.Title())
	}
	return titles
}
