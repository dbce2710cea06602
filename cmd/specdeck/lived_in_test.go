//go:build tools

package main_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"specdeck/core/scripted"
)

func TestAnAnswerOutlastsTheTurnThatAStopHookAdds(t *testing.T) {
	t.Parallel()
	for settings, cli := range map[string]vendorCLI{
		`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "sh \"$CTL/hook\""}]}]}}`:    claudeCLI,
		`{"version": 1, "hooks": {"agentStop": [{"type": "command", "bash": "sh \"$CTL/hook\""}]}}`: copilotCLI,
	} {
		t.Run(cli.id, func(t *testing.T) {
			p := newProject(t)
			p.with(cli, func(prompt string) []scripted.Step {
				if strings.Contains(prompt, "\nStage: notes") {
					return []scripted.Step{{Say: "Nothing to save"}}
				}
				return []scripted.Step{{Say: draftReport}}
			}, dummyKey)
			writeFile(t, filepath.Join(p.home, cli.rulesFile), settings)
			writeFile(t, filepath.Join(p.ctl, "hook"), `if [ -e "$CTL/blocked" ]; then rm "$CTL/blocked"; else
: > "$CTL/blocked"; printf '%s' '{"decision": "block", "reason": "Save your notes.\nStage: notes"}'; fi`)
			out := p.expect(0, append([]string{"run", "greet"}, cli.flags("--stage", "review", "--pause", "never")...)...)
			contains(t, out, "Nothing to save", "Asking once more", "Review passed")
		})
	}
}

func TestCopilotHeedsTheProjectsHooks(t *testing.T) {
	p := newProject(t)
	p.with(copilotCLI, always(scripted.Step{Tool: scripted.Shell, Text: "echo a > a"}), dummyKey)
	p.write(".github/hooks/ours.json", copilotCLI.denyRules)
	p.commit("Restrict copilot")
	p.run(1, copilotCLI.flags("--stage", "apply", "--pause", "never")...)
	equal(t, "the denied work", p.exists("a"), false)
}

func TestCopilotFailsWhereItGivesUpOnWorkInTheBackground(t *testing.T) {
	p := newProject(t)
	p.with(copilotCLI, func(prompt string) []scripted.Step {
		if strings.Contains(prompt, "\nStage: errand") {
			return []scripted.Step{{Tool: scripted.Shell, Text: "sleep 25"}}
		}
		return []scripted.Step{{Tool: scripted.Shell, Text: tickAll}, {Tool: scripted.Delegate, Text: "Help out.\nStage: errand", InBackground: true}}
	}, dummyKey)
	p.extraEnv = append(p.extraEnv, "COPILOT_TASK_WAIT_TIMEOUT_SECONDS=1")
	_, last := p.run(1, copilotCLI.flags("--stage", "apply", "--pause", "never")...)
	contains(t, last.Reason, "left in the background")
}

func TestCodexKeepsTheUsersPermissionProfile(t *testing.T) {
	t.Parallel()
	for stage, writes := range map[string]bool{"review": false, "apply": true} {
		t.Run(stage, func(t *testing.T) {
			p := newProject(t)
			p.with(codexCLI, always(
				scripted.Step{Tool: scripted.Shell, Text: `cat key.pem > "$CTL/read"; echo a > a; cd "$XDG_DATA_HOME/plans" && ` + tickAll},
				scripted.Step{Say: draftReport}), dummyKey)
			p.moveToStore()
			p.write("key.pem", "secret")
			config := filepath.Join(p.home, ".codex/config.toml")
			writeFile(t, config, "\ufeff"+readFile(t, config)+"default_permissions = 'no keys'\r\n[permissions.'no keys']\r\nextends = ':workspace'\r\n"+
				"filesystem = {':slash_tmp' = 'read', ':workspace_roots' = {'*.pem' = 'deny'}}\r\n")
			p.run(0, codexCLI.flags("--stage", stage, "--pause", "never")...)
			equal(t, "what it read of the key", readFile(t, filepath.Join(p.ctl, "read")), "")
			equal(t, "its file", p.exists("a"), writes)
		})
	}
}

func TestGeminiCannotPlanItsWayOutOfAReview(t *testing.T) {
	p := newProject(t)
	model := p.with(geminiCLI, always(scripted.Step{Tool: scripted.EnterPlan, Text: "{}"}, scripted.Step{Tool: scripted.ExitPlan, Text: `{"plan_filename": "plan.md"}`},
		scripted.Step{Tool: scripted.Shell, Text: "echo a > a"}, scripted.Step{Say: draftReport}), dummyKey)
	model.Delay = time.Second // no model answers at once
	_, last := p.run(1, geminiCLI.flags("--stage", "review", "--pause", "never")...)
	contains(t, last.Reason, "leave its plan mode", "general.plan.enabled")
	equal(t, "its file", p.exists("a"), false)
}
