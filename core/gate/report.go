// Package gate decides whether work has passed, from evidence rather than from an agent's word.
package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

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
	Exemptions    []Grant      `json:"exemptions"`

	After string `json:"-"` // what the message says after the block
}

// Grant is a reviewer's exemption of an open finding. It counts only where the settings allow that.
type Grant struct {
	Finding Label  `json:"finding"`
	Reason  string `json:"reason"`
}

// TaskID names a task as plan.Task.ID does.
type TaskID string

// UnmarshalJSON also takes a bare number, by its spelling: 1.10 is not 1.1.
func (id *TaskID) UnmarshalJSON(data []byte) error { return (*Label)(id).UnmarshalJSON(data) }

// Label is a value that models write as a number or as text, such as 41 or "12-14".
type Label string

// UnmarshalJSON keeps a number's spelling.
func (l *Label) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		if text = string(data); json.Unmarshal(data, new(json.Number)) != nil {
			return fmt.Errorf("%s is neither a number nor a string", phrase.Clip(text, 80))
		}
	}
	*l = Label(strings.TrimSpace(text))
	return nil
}

// FailedTask is a task that a reviewer found undone.
type FailedTask struct {
	Task   TaskID `json:"task"`
	Reason string `json:"reason"`
}

// Finding is a fault that a reviewer saw.
type Finding struct {
	ID         Label  `json:"id"` // of an open finding that still stands
	Severity   string `json:"severity"`
	Dimension  string `json:"dimension"`
	Rule       string `json:"rule"`
	File       string `json:"file"`
	Line       Label  `json:"line"`
	Title      string `json:"title"`
	Suggestion string `json:"suggestion"`
}

// Blocks is true of every finding but advice. One without a severity blocks too.
func (f Finding) Blocks() bool { return !strings.EqualFold(strings.TrimSpace(f.Severity), "info") }

// ParseReport reads the last fenced json block of a message. An earlier block never stands in for a bad last one.
func ParseReport(message string) (Report, error) {
	var r Report
	block, after, found := lastJSONBlock(phrase.Plain(message))
	if !found {
		return r, errors.New("the message has no fenced json block")
	}
	if strings.Contains(after, `"verdict"`) {
		return r, errors.New("another verdict follows the last fenced json block")
	}
	if err := json.Unmarshal([]byte(block), &r); err != nil {
		return r, fmt.Errorf("the last json block is not a valid report: %w", err)
	}
	root, _ := hujson.Parse([]byte(block)) // it has been read as a report
	if err := refuseStrays(root, ""); err != nil {
		return r, err
	}
	r.After = strings.TrimSpace(after)
	given := r.Verdict
	r.Verdict = Verdict(strings.ToLower(strings.TrimSpace(string(given))))
	if r.Verdict != Ready && r.Verdict != ChangesNeeded {
		return r, fmt.Errorf("the report's verdict is %q, not %q or %q", given, Ready, ChangesNeeded)
	}
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return f.Blocks() && strings.TrimSpace(f.Title+f.Rule) == "" }); i >= 0 {
		return r, fmt.Errorf(`finding %d has no "title"`, i+1)
	}
	return r, nil
}

// lastJSONBlock also takes a fence that shares its line with other text, as models write them.
func lastJSONBlock(message string) (block, after string, found bool) {
	var inside, outside strings.Builder
	open := false
	for line := range strings.Lines(message) {
		trimmed := strings.TrimSpace(line)
		opener, isJSON := strings.CutSuffix(strings.ToLower(trimmed), "json")
		switch {
		case isJSON && endsInFence(strings.TrimSpace(opener)):
			inside.Reset()
			outside.Reset()
			found, open = true, true
		case open && endsInFence(trimmed):
			inside.WriteString(strings.TrimRight(trimmed, "`~"))
			open = false
		case open:
			inside.WriteString(line)
		default:
			outside.WriteString(line)
		}
	}
	return inside.String(), outside.String(), found
}

func endsInFence(line string) bool {
	return strings.HasSuffix(line, "```") || strings.HasSuffix(line, "~~~")
}
