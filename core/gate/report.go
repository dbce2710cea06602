// Package gate decides whether work has passed, from evidence rather than from an agent's word.
package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"specdeck/core/phrase"
)

// Verdict is a reviewer's overall answer.
type Verdict string

// The verdicts.
const (
	Ready         Verdict = "ready"
	ChangesNeeded Verdict = "changes-needed"
)

// Report is the JSON block that ends a reviewing agent's message.
type Report struct {
	Verdict       Verdict      `json:"verdict"`
	VerifiedTasks []TaskID     `json:"verified_tasks"`
	FailedTasks   []FailedTask `json:"failed_tasks"`
	Findings      []Finding    `json:"findings"`
}

// TaskID names a task as plan.Task.ID does.
type TaskID string

// UnmarshalJSON also takes a bare number, by its spelling: 1.10 is not 1.1.
func (id *TaskID) UnmarshalJSON(data []byte) error {
	text := string(data)
	if json.Unmarshal(data, &text) != nil && json.Unmarshal(data, new(json.Number)) != nil {
		return fmt.Errorf("a task must be named by its id, not by %s", phrase.Clip(text, 80))
	}
	*id = TaskID(strings.TrimSpace(text))
	return nil
}

// FailedTask is a task that a reviewer found undone.
type FailedTask struct {
	Task   TaskID `json:"task"`
	Reason string `json:"reason"`
}

// Finding is a fault that a reviewer saw.
type Finding struct {
	Severity   string      `json:"severity"`
	Dimension  string      `json:"dimension"`
	Rule       string      `json:"rule"`
	File       string      `json:"file"`
	Line       json.Number `json:"line"`
	Title      string      `json:"title"`
	Suggestion string      `json:"suggestion"`
}

// Blocks is true of every finding but advice. One without a severity blocks too.
func (f Finding) Blocks() bool { return !strings.EqualFold(f.Severity, "info") }

func (f Finding) String() string {
	text := cmp.Or(f.Severity, "unrated") + ": " + f.Title
	if f.File != "" {
		text += " (" + strings.TrimSuffix(f.File+":"+f.Line.String(), ":") + ")"
	}
	if f.Suggestion != "" {
		text += " Suggestion: " + f.Suggestion
	}
	return text
}

// ParseReport reads the last fenced json block of a message. An earlier block never stands in for a bad last one.
func ParseReport(message string) (Report, error) {
	var r Report
	block, found := lastJSONBlock(phrase.Plain(message))
	if !found {
		return r, errors.New("the message has no fenced json block")
	}
	if err := json.Unmarshal([]byte(block), &r); err != nil {
		return r, fmt.Errorf("the last json block is not a valid report: %w", err)
	}
	given := r.Verdict
	r.Verdict = Verdict(strings.ToLower(strings.TrimSpace(string(given))))
	if r.Verdict != Ready && r.Verdict != ChangesNeeded {
		return r, fmt.Errorf("the report's verdict is %q, not %q or %q", given, Ready, ChangesNeeded)
	}
	return r, nil
}

func lastJSONBlock(message string) (string, bool) {
	var block strings.Builder
	found, inside := false, false
	for line := range strings.Lines(message) {
		trimmed := strings.TrimSpace(line)
		fence := strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")
		switch {
		case fence && strings.EqualFold(strings.Trim(trimmed, "`~ "), "json"):
			block.Reset()
			found, inside = true, true
		case fence:
			inside = false
		case inside:
			block.WriteString(line)
		}
	}
	return block.String(), found
}
