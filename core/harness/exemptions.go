package harness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"specdeck/core/fault"
	"specdeck/core/phrase"
)

// ExemptionsFile lists the findings that the project has chosen to live with.
const ExemptionsFile = "openspec/exemptions.yaml"

// Exemption keeps one finding from blocking. It names a line by its text, and never by its number.
type Exemption struct {
	Rule     string `yaml:"rule,omitempty"`
	Title    string `yaml:"title,omitempty"`
	Severity string `yaml:"severity,omitempty"` // the worst that it covers
	File     string `yaml:"file,omitempty"`
	Code     string `yaml:"code,omitempty"`
	Reason   string `yaml:"reason"`
	Author   string `yaml:"author"`
	Date     string `yaml:"date,omitempty"`
	Change   string `yaml:"change,omitempty"`
}

var severities = []string{"info", "low", "medium", "high", "critical"}

// Severity takes one that is missing or unknown for the worst.
func Severity(word string) string {
	if word = strings.ToLower(word); slices.Contains(severities, word) {
		return word
	}
	return severities[len(severities)-1]
}

// Graver reports whether one severity is worse than another.
func Graver(a, b string) bool {
	return slices.Index(severities, Severity(a)) > slices.Index(severities, Severity(b))
}

// LoadExemptions reads the optional file.
func LoadExemptions(workspace reader) ([]Exemption, error) {
	text, err := readOptional(workspace, ExemptionsFile)
	if err != nil {
		return nil, err
	}
	return parseExemptions(text)
}

func parseExemptions(text string) ([]Exemption, error) {
	var all []Exemption
	if err := decodeYAML(text, &all); err != nil {
		return nil, fault.New(fault.Invalid, "%s: %s. It is a list, each entry with a rule or title, a file, code, a reason and an author", ExemptionsFile, explainYAML(err))
	}
	for i, e := range all {
		if e.Rule+e.Title == "" || strings.TrimSpace(e.Reason) == "" || strings.TrimSpace(e.Author) == "" {
			return nil, fault.New(fault.Invalid, "%s: entry %d needs a rule or a title, a reason and an author", ExemptionsFile, i+1)
		}
		// One that was granted for a change may hold its reviewer's word.
		if e.Severity != "" && e.Change == "" && !slices.Contains(severities, strings.ToLower(e.Severity)) {
			return nil, fault.New(fault.Invalid, "%s: entry %d has the severity %q: use %s", ExemptionsFile, i+1, e.Severity, phrase.List(severities, "or"))
		}
	}
	return all, nil
}

// WithExemption appends one to the file's text, and leaves the rest as it was written.
func WithExemption(text string, e Exemption) (string, error) {
	before, err := parseExemptions(text)
	if err != nil {
		return "", err
	}
	var entry strings.Builder
	encoder := yaml.NewEncoder(&entry)
	encoder.SetIndent(2)
	if err := encoder.Encode([]Exemption{e}); err != nil {
		return "", fmt.Errorf("write the exemption: %w", err)
	}
	if text = strings.TrimRight(text, "\n"); len(before) == 0 {
		text = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(text), "[]"), "\n")
	}
	if text == "" {
		text = "# Findings that do not block. Commit this file."
	}
	text += "\n" + entry.String()
	if after, err := parseExemptions(text); err != nil || len(after) != len(before)+1 {
		return "", fault.New(fault.Refused, "nothing can be added to the end of %s: begin each of its entries with `- ` at the start of a line", ExemptionsFile)
	}
	return text, nil
}

// JoinExemptions adds to theirs what ours has added to base. It reports false if ours has done anything else.
func JoinExemptions(base, ours, theirs string) (string, bool) {
	before, baseErr := parseExemptions(base)
	mine, ourErr := parseExemptions(ours)
	others, err := parseExemptions(theirs)
	if cmp.Or(baseErr, ourErr, err) != nil || len(mine) < len(before) || !slices.Equal(mine[:len(before)], before) {
		return "", false
	}
	for _, e := range mine[len(before):] {
		if err == nil && !slices.Contains(others, e) {
			theirs, err = WithExemption(theirs, e)
		}
	}
	return theirs, err == nil
}
