package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
)

func TestTheObviousCommands(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"": {"README.md": ""},
		"go test ./...; go vet ./...; go build -o /dev/null ./...": {"go.mod": ""},
		"make test; go vet ./...; go build -o /dev/null ./...":     {"go.mod": "", "Makefile": "lint:=x\r\ntest: build\r\n"},
		"npm run test; npx --no-install tsc --noEmit":              {"package.json": "\uFEFF" + `{"scripts": {"test": "vitest"}}`, "tsconfig.json": ""},
		"pnpm run lint": {"package.json": `{"scripts": {"lint": "eslint"}}`, "pnpm-lock.yaml": ""},
		"uv run pytest; uv run ruff check .; uv run mypy .":            {"pyproject.toml": "", "uv.lock": ""},
		"dotnet test; dotnet format --verify-no-changes; dotnet build": {"Shop.csproj": ""},
	} {
		dir := t.TempDir()
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var commands []string
		for _, c := range CatalogueOf(harness.Project{}, dir) {
			commands = append(commands, c.Command)
		}
		if got := strings.Join(commands, "; "); got != want {
			t.Errorf("%v: got %q, want %q", files, got, want)
		}
	}
}

func TestQuestionsAsModelsWriteThem(t *testing.T) {
	for message, want := range map[string]string{
		"1. **Question for the operator:** Red?\r\n> question for the operator: Red?":           "Red?",
		"## Blocker for the operator\n\nI have no key.":                                         "Blocked: I have no key.",
		"## Questions for the operator\n\nAll is clear.":                                        "",
		"## Blockers for the operator\n\n- None":                                                "",
		"## Blockers for the operator\n\n## Summary\nDid it.":                                   "",
		"**Question for the operator**\n\nPaper or cloth?":                                      "Paper or cloth?",
		"## Blocker for the operator\n\nThere is nothing at that address.":                      "Blocked: There is nothing at that address.",
		"## Question for the operator\n\nPlease name the database.":                             "Please name the database.",
		"## Blockers for the operator\n\nNone identified.":                                      "",
		"## Blockers for the operator\n\nNo blockers were found.":                               "",
		"## Blockers for the operator\n\nNothing to report.":                                    "",
		"## Blockers for the operator\n\nNone - all tasks are done.":                            "",
		"## Blockers for the operator\n\nThere are no blockers for this change.":                "",
		"## Blockers for the operator\n\nNone of the keys works.":                               "Blocked: None of the keys works.",
		"## Blockers for the operator\n\nNone, except that the disk is full.":                   "Blocked: None, except that the disk is full.",
		"## Questions for the operator\n\nNo open questions. Please read the diff.":             "",
		"## Questions for the operator\n\nThe design, which I followed, was clear.":             "",
		"## Questions for the operator\n\nNone, but is the table to go?":                        "None, but is the table to go?",
		"## Questions for the operator\n\nTell me which table is meant.":                        "Tell me which table is meant.",
		"## Blockers for the operator\n\nIt returns nothing: renew the token.":                  "Blocked: It returns nothing: renew the token.",
		"## Blockers for the operator\n\nNo blockers in the code. The key has expired.":         "Blocked: No blockers in the code. The key has expired.",
		"## Questions for the operator\n\nIt is not clear which table is meant.":                "It is not clear which table is meant.",
		"## Blockers for the operator\n\nNone identified. All tasks are complete.":              "",
		"## Blockers for the operator\n\nNone (all tasks are done).":                            "",
		"## Blockers for the operator\n\nN/A - all tasks are done.":                             "",
		"## Blockers for the operator\n\nNone — see tasks.md.":                                  "",
		"## Blockers for the operator\n\nNo blockers were encountered. All tests pass.":         "",
		"## Blockers for the operator\n\nNothing to report. All tests pass.":                    "",
		"## Blockers for the operator\n\nI found no blockers during this work.":                 "",
		"## Blockers for the operator\n\nIt returns nothing. Renew the token.":                  "Blocked: It returns nothing. Renew the token.",
		"## Questions for the operator\n\nThe design settled all points on which I had doubts.": "",
		"Questions for the operator are welcome.":                                               "",
		"Question for the operator: None at this time.":                                         "",
		"Question for the operator:\n\nWhich?\n\n1. Red\n2. Blue\n\nBye.\n```json":              "Which? 1. Red 2. Blue",
		"Blocker for the operator: None. All tasks are done.":                                   "",
		"Blocker for the operator: None of the keys work.\n~~~json":                             "Blocked: None of the keys work.",
		"End with a line beginning `Question for the operator:` if need be.":                    "",
		"Blocker for the operator: .env has no key.":                                            "Blocked: .env has no key.",
		"Question for the operator: None. However, confirm that I may drop it.":                 "None. However, confirm that I may drop it.",
		"Question for the operator: No questions, all done.":                                    "",
		"Question for the operator:**\n":                                                        "",
		"Blocker for the operator: Nothing, not even the build, works.":                         "Blocked: Nothing, not even the build, works.",
		"**Question for the operator: None.**":                                                  "",
		"**Blocker for the operator:** _None._":                                                 "",
		"Blocker for the operator: None. Please review the diff.":                               "",
		"Blocker for the operator: None.\n\n- 1.1 Added all but the dialog":                     "",
		"Question for the operator: None. Or should it be red?":                                 "None. Or should it be red?",
		"Blocker for the operator: None.\r\nHowever, it is not run.":                            "Blocked: None. However, it is not run.",
		"Blocker for the operator: None. I cannot reach the database.":                          "Blocked: None. I cannot reach the database.",
		"Blocker for the operator: None. Empty names cannot be saved now.":                      "",
		"Blocker for the operator: None.\nSummary: all but the docs were there.":                "",
		"Blocker for the operator: None.\nI cannot reach it.":                                   "Blocked: None. I cannot reach it.",
		"Blocker for the operator: None. The tests could not be run.":                           "Blocked: None. The tests could not be run.",
		"Blocker for the operator: None. Carts could not be saved, and now can.":                "",
		"Blocker for the operator: None. Unable to test.":                                       "Blocked: None. Unable to test.",
		"Blocker for the operator: None. It could not be run.":                                  "Blocked: None. It could not be run.",
		"Blocker for the operator: None.\nSummary: users could not log in, and now can.":        "",
		"Blocker for the operator: N/A, everything passed.":                                     "",
		"BLOCKER FOR THE OPERATOR: 没有密钥":                                                        "Blocked: 没有密钥",
	} {
		if got := strings.Join(QuestionsIn(message), "|"); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestACheckIsFoundOnEveryLineThatATaskWrapsOnto(t *testing.T) {
	for below, want := range map[string]bool{
		"  and test it `check(test)`": true, "and test it `check(test)`": true, "  **twice** `check(test)`": true, "  --fast `check(test)`": true,
		"  - a note `check(test)`": false, "  1. a step `check(test)`": false, "\n  a note `check(test)`": false,
	} {
		task := plan.Task{Task: openspec.ParseTasks("", "- [x] 1.1 Build it\n"+below)[0]}
		if got := IsDue(task); got != want {
			t.Errorf("with %q below the task, a check is due: %t, want %t", below, got, want)
		}
	}
}
