package openspec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"specdeck/core/fault"
)

// What OpenSpec 1.13.2 says of each case: ticked and total tasks, issues, and its reason not to archive.
// Only schema-tracks-mismatch departs from it, by counting the tasks that OpenSpec misses.
var cases = map[string]struct {
	tasks, issues string
	refusal       ArchiveCode
}{
	"all-four-operations":          {"2/2", "", ""},
	"archive-name-taken":           {"2/2", "", CodeTargetExists},
	"bom-files":                    {"1/2", "", ""},
	"bom-purpose-lost":             {"2/2", "", ""},
	"broken-yaml-marker":           {"2/2", "E .openspec.yaml, E file", CodeValidationFailed},
	"cjk-text":                     {"1/3", "W lending/spec.md, W overview", ""},
	"commented-out-addition":       {"2/2", "", ""},
	"commented-out-removal":        {"2/2", "", ""},
	"crlf-everywhere":              {"2/3", "", ""},
	"delta-conflicts":              {"2/2", strings.Repeat("E lending/spec.md, ", 13) + "E lending/spec.md", CodeValidationFailed},
	"delta-in-other-case":          {"2/2", "", ""},
	"delta-incomplete":             {"2/2", "E empty/spec.md, " + strings.Repeat("E lending/spec.md, ", 3) + "E prose/spec.md, I lending/spec.md, I lending/spec.md", CodeValidationFailed},
	"differing-purpose":            {"2/2", "", ""},
	"empty-change":                 {"0/0", "E file", ""},
	"fenced-example":               {"2/2", "", ""},
	"full-spec-as-delta":           {"2/2", "E file", ""},
	"fullwidth-colon":              {"2/2", "I lending/spec.md", ""},
	"main-has-delta-header":        {"2/2", "E file, E file, I lending/spec.md", CodeSpecUpdateFailed},
	"main-spec-rules":              {"2/2", "E file, E file, E file, E requirements, E requirements.0.scenarios, E requirements.1.scenarios, E requirements[2], I requirements[0], W overview, W overview, W requirements[0].scenarios, W requirements[1], W requirements[1].scenarios", ""},
	"merge-refusals":               {"2/2", "I absent/spec.md, I gone/spec.md, I lending/spec.md, I near/spec.md, I taken/spec.md", CodeSpecUpdateFailed},
	"metadata-unknown-key":         {"2/2", "", ""},
	"misplaced-delta-files":        {"2/2", "E lending.md, E spec.md", CodeValidationFailed},
	"misspelt-section":             {"2/2", "W lending/spec.md", ""},
	"modified-drops-scenario":      {"2/2", "E lending/spec.md", CodeSpecUpdateFailed},
	"modified-unknown-header":      {"2/2", "I lending/spec.md", CodeSpecUpdateFailed},
	"namespace-folder":             {"0/0", "E file", CodeWrapper},
	"nested-capability":            {"2/2", "", ""},
	"new-capability-extra-section": {"2/2", "", ""},
	"new-capability-purpose":       {"2/2", "", ""},
	"non-utf8-main":                {"2/2", "", ""},
	"note-after-modified":          {"2/2", "", ""},
	"note-after-removed":           {"2/2", "", ""},
	"orphan-requirement":           {"2/2", "W lending/spec.md", ""},
	"rejected-decision":            {"0/2", "", ""},
	"removed-unknown-header":       {"2/2", "", ""},
	"repeated-section":             {"2/2", "", ""},
	"retire-blocked-by-notes":      {"2/2", "", CodeSpecValidationFailed},
	"retire-without-marker":        {"2/2", "", CodeSpecValidationFailed},
	"scenario-rename":              {"2/2", "E lending/spec.md", CodeSpecUpdateFailed},
	"schema-own-task-file":         {"1/3", "", ""},
	"schema-tracks-mismatch":       {"0/2", "", ""},
	"skip-specs":                   {"2/2", "I file", ""},
	"stale-modified-overwrites":    {"2/2", "", ""},
	"tasks-in-fence":               {"2/4", "", ""},
	"tasks-in-other-case":          {"0/0", "", ""},
	"tasks-invisible":              {"1/1", "", ""},
	"tasks-nested-numbered":        {"3/6", "", ""},
	"tasks-no-checkboxes":          {"0/0", "W tasks.md", ""},
	"tasks-numbering":              {"4/4", "W tasks.md, W tasks.md", ""},
	"unclosed-fence":               {"2/2", "", ""},
	"wrong-level-requirement":      {"2/2", "", ""},
}

func TestCases(t *testing.T) {
	for _, name := range caseNames(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, known := cases[name]
			if !known {
				t.Fatal("add this case to the table")
			}
			root := copyCase(t, name)
			change := must(root.List())(t).Changes[0]
			var issues Issues
			for _, item := range must(root.ValidateAll(true))(t).Items {
				issues = append(issues, item.Issues...)
			}
			wantSame(t,
				files{"tasks": fmt.Sprintf("%d/%d", change.CompletedTasks, change.TotalTasks), "issues": digest(issues)},
				files{"tasks": want.tasks, "issues": want.issues})

			before := root.snapshot(t, "")
			err := root.archive(change.Name, ArchiveOptions{AllowOpenTasks: true, AcceptFindings: true, Now: testDay})
			if want.refusal != "" {
				if CodeOf(err) != want.refusal || fault.KindOf(err) != fault.Refused {
					t.Errorf("got %v, want the refusal %s", err, want.refusal)
				}
				wantSame(t, root.snapshot(t, ""), before)
				return
			}
			succeed(t, err)
			moved := root.snapshot(t, "changes/archive/2026-03-09-"+change.Name)
			if _, earlier, overruled := strings.Cut(moved[decisionFile], earlierDecision+"\n\n"); overruled {
				moved[decisionFile] = earlier
			}
			wantSame(t, moved, copyCase(t, name).snapshot(t, "changes/"+change.Name))
			if root.Interrupted() || exists(root.Path, claimFile, false) || slices.Contains(must(root.ChangeNames())(t), change.Name) {
				t.Error("the archive left its journal, its claim or the change behind")
			}
		})
	}
}

func TestMergedCasesKeepWhatWasWritten(t *testing.T) {
	for name, want := range map[string]string{
		"all-four-operations":    "## Requirements\n\nRules apply at every branch.\n\n### Requirement: Loan length\nThe desk SHALL lend a tool for 14 days.\n",
		"bom-files":              byteOrderMark + "# lending",
		"bom-purpose-lost":       " Specification\n\n## Purpose\nCovers how members queue",
		"crlf-everywhere":        "\r\n\r\n### Requirement: Holds\r\n",
		"nested-capability":      "## Purpose\nTBD - created by archiving change update-desk. Update Purpose after archive.\n\n## Requirements\n\n### ",
		"non-utf8-main":          "1 \xa3 at the caf\xe9",
		"new-capability-purpose": " Specification\n\n## Purpose\nCovers how members queue",
	} {
		root := copyCase(t, name)
		succeed(t, root.archive("update-desk", ArchiveOptions{AllowOpenTasks: true}))
		var all strings.Builder
		for _, text := range root.snapshot(t, "specs") {
			all.WriteString(text)
		}
		if !strings.Contains(all.String(), want) {
			t.Errorf("%s: the specs lack %q:\n%s", name, want, &all)
		}
	}
}
