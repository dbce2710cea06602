package gate

import (
	"strings"
	"testing"

	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/store"
)

func TestAReportPassesWorkOnlyIfItAccountsForAll(t *testing.T) {
	tasks := plan.TasksOf(&openspec.Change{Tasks: openspec.Tasks{
		{Number: "1.1", Done: true}, {Number: "1.10", Done: true}, {Number: "1.1", Done: true}, {Number: "2.1", HumanOnly: true},
	}})
	const all = `"verified_tasks": ["1.1", 1.10, "#3"]`
	for report, want := range map[string]struct{ objection, reopened string }{
		`{"verdict": "ready", ` + all + `}`: {},
		`{"verdict": "ready", ` + all + `, "findings": [{"severity": "Info", "line": null}, {"severity": "info", "line": "12-14"}]}`: {},
		`{"verdict": "ready", "verified_tasks": [1.1]}`:                                                   {"task 1.10 was not confirmed", "1.10 #3"},
		`{"verdict": "ready", ` + all + `, "failed_tasks": [{"task": "1.1", "reason": "stub"}]}`:          {"task 1.1 failed: stub", "1.1"},
		`{"verdict": "ready", ` + all + `, "findings": [{"title": "Leak", "file": "a.go", "line": "7"}]}`: {"unrated: Leak (a.go:7)", ""},
		`{"verdict": "changes-needed", ` + all + `}`:                                                      {"names none", ""},
	} {
		parsed, err := ParseReport("An example:\n```json\n{\"verdict\": \"ready\"}\n```\nMy report:\n  ```json\n" + report + "\n  ```\nThanks.")
		if err != nil {
			t.Fatalf("%s: %v", report, err)
		}
		j := JudgeTasks(parsed, tasks).With(Docket{Dir: t.TempDir()}.Settle(parsed.Findings, store.Finding{}, true), parsed)
		objections := strings.Join(j.Objections, "; ")
		if j.Passed() != (want.objection == "") || !strings.Contains(objections, want.objection) || strings.Join(j.Reopen.IDs(), " ") != want.reopened {
			t.Errorf("%s: got %q and %v, want %+v", report, objections, j.Reopen.IDs(), want)
		}
	}
}

func TestWhatIsNoReport(t *testing.T) {
	for _, message := range []string{
		"", `{"verdict": "ready"}`, "Review verdict: ready", "```\n{\"verdict\": \"ready\"}\n```",
		"```json\n{\"verdict\": \"ready\"}\n```\nOn reflection: {\"verdict\": \"changes-needed\"}",
		"```json\n{}\n```", "```json\nnull\n```", "```json\n{\"verdict\": \"approved\"}\n```",
		"```json\n{\"verdict\": \"ready\", \"verified_tasks\": \"all\"}\n```",
		"```json\n{\"verdict\": \"ready\"}\n```\n```json\n{\"verdict\": \"chang",
	} {
		if report, err := ParseReport(message); err == nil {
			t.Errorf("%q was read as %+v", message, report)
		}
	}
}

func TestAnObjectionOffTheSchemaIsNotPassedOver(t *testing.T) {
	const high = `[{"severity": "high", "title": "Leak"}]`
	for extra, refused := range map[string]bool{
		`"security_findings": ` + high:                                            true,
		`"unresolvedIssues": ` + high:                                             true,
		`"quality": {"findings": ` + high + `}`:                                   true,
		`"findings": ` + high + `, "Findings": []`:                                true,
		`"issues_found": ` + high:                                                 true,
		`"issues": {"security": ` + high + `}`:                                    true,
		`"since_previous_review": {"new_findings": ` + high + `}`:                 true,
		`"positive_findings": [{"title": "Good tests"}]`:                          false,
		`"issues_to_be_fixed": ` + high:                                           true,
		`"findings": [{"title": "Leak", "severity": "high", "severity": "info"}]`: true,
		`"previous_review": {"findings": ` + high + `}`:                           false,
		`"quality": {"findings": [{"title": "Leak"}]}`:                            true,
		`"failedTasks": ["1.1"]`:                                                  true,
		`"verdict": "ready"`:                                                      true,
		`"Findings": ` + high:                                                     false,
		`"resolved_findings": ` + high:                                            false,
		`"failedTasks": [], "issues": [{"severity": "info"}]`:                     false,
	} {
		if _, err := ParseReport("```json\n{\"verdict\": \"ready\", " + extra + "}\n```"); (err != nil) != refused {
			t.Errorf("%s: got %v", extra, err)
		}
	}
}

func TestAFenceMayShareItsLine(t *testing.T) {
	report, err := ParseReport("```json\n{\"verdict\": \"ready\"}\n```\nFinal report: ```json\n{\"verdict\": \"changes-needed\"}```")
	if err != nil || report.Verdict != ChangesNeeded {
		t.Errorf("got %+v, %v", report, err)
	}
}
