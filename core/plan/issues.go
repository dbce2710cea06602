package plan

import (
	"slices"
	"strings"

	"specdeck/core/openspec"
)

// IssuesBeside drops the issues that a refusal says too, for showing the two together.
func IssuesBeside(issues openspec.Issues, refusals []openspec.Cause) openspec.Issues {
	return slices.DeleteFunc(slices.Clone(issues), func(issue openspec.Issue) bool {
		return slices.ContainsFunc(refusals, func(cause openspec.Cause) bool {
			return cause.File == issue.File && strings.Contains(issue.Message, cause.Message)
		})
	})
}
