package openspec

import (
	"errors"
	"fmt"
	"strings"

	"specdeck/core/fault"
)

// ArchiveCode is OpenSpec's name for a reason not to archive.
type ArchiveCode string

// The reasons not to archive.
const (
	CodeNameInvalid          ArchiveCode = "archive_change_name_invalid"
	CodeNotFound             ArchiveCode = "archive_change_not_found"
	CodeSymlink              ArchiveCode = "archive_change_symlink"
	CodeWrapper              ArchiveCode = "archive_change_is_namespace_folder"
	CodeValidationFailed     ArchiveCode = "archive_validation_failed"
	CodeTasksIncomplete      ArchiveCode = "archive_tasks_incomplete"
	CodeTargetExists         ArchiveCode = "archive_target_exists"
	CodeSpecUpdateFailed     ArchiveCode = "archive_spec_update_failed"
	CodeSpecValidationFailed ArchiveCode = "archive_spec_validation_failed"
	CodeError                ArchiveCode = "archive_error"
	CodeFindingsHold         ArchiveCode = "archive_findings_hold" // specdeck's own, as is the next
	CodeSetAside             ArchiveCode = "archive_change_set_aside"
)

// Cause is one thing that stops an archive.
type Cause struct {
	Code ArchiveCode `json:"code"`
	Problem
}

// RefusalError says why a change is not archived. It comes wrapped in a fault.Refused.
type RefusalError struct {
	Change string
	Causes []Cause // never empty; the first is where OpenSpec would stop
	// Findings has the advice too. Each one that holds, unless accepted, is also a cause.
	Findings Findings
}

func (e *RefusalError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "cannot archive %q (%s):", e.Change, e.Causes[0].Code)
	for _, c := range e.Causes {
		text.WriteString("\n  " + c.String())
	}
	if e.Causes[0].Code == CodeFindingsHold {
		text.WriteString("\nmend these, or archive with --accept-findings")
	}
	return text.String()
}

func refusal(change string, causes ...Cause) error {
	return fault.New(fault.Refused, "%w", &RefusalError{Change: change, Causes: causes})
}

// CodeOf returns OpenSpec's code for an error from PlanArchive or Archive.
func CodeOf(err error) ArchiveCode {
	if refused, ok := errors.AsType[*RefusalError](err); ok {
		return refused.Causes[0].Code
	}
	switch {
	case errors.Is(err, ErrNoChange):
		return CodeNotFound
	case fault.KindOf(err) == fault.Invalid:
		return CodeNameInvalid
	}
	return CodeError
}
