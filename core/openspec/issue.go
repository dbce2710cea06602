package openspec

import (
	"fmt"
	"slices"
)

// Level is how much an issue weighs.
type Level string

// The levels. An error makes an item invalid; under strict, so does a warning.
const (
	LevelError   Level = "ERROR"
	LevelWarning Level = "WARNING"
	LevelInfo    Level = "INFO"
)

// wholeFile is the Path of an issue that concerns an item as a whole.
const wholeFile = "file"

// Issue is one result of validation. Level and Path are what OpenSpec gives.
type Issue struct {
	Level   Level  `json:"level"`
	Path    string `json:"path"`           // OpenSpec's label: "file", "requirements[2]", "lending/spec.md"
	File    string `json:"file,omitempty"` // the file or folder to mend; not in OpenSpec's output
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

func (i Issue) String() string { return string(i.Level) + " " + i.problem().String() }

func (i Issue) problem() Problem {
	if i.File == "" {
		return Problem{File: i.Path, Line: i.Line, Message: i.Message}
	}
	return Problem{File: i.File, Line: i.Line, Message: i.Message}
}

// Issues are the results for one item.
type Issues []Issue

// Valid reports whether there is no error and, if strict, no warning.
func (is Issues) Valid(strict bool) bool {
	return !slices.ContainsFunc(is, func(i Issue) bool { return i.Level == LevelError || strict && i.Level == LevelWarning })
}

// Errors returns the issues of LevelError.
func (is Issues) Errors() Issues {
	var errs Issues
	for _, issue := range is {
		if issue.Level == LevelError {
			errs = append(errs, issue)
		}
	}
	return errs
}

// reporter adds issues about one file.
type reporter struct {
	issues     *Issues
	file, path string
}

func (r reporter) at(path string) reporter {
	r.path = path
	return r
}

func (r reporter) add(level Level, line int, format string, args ...any) {
	*r.issues = append(*r.issues, Issue{Level: level, Path: r.path, File: r.file, Line: line, Message: fmt.Sprintf(format, args...)})
}
