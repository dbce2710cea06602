//go:build tools

package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"specdeck/core/scripted"
)

const draftReport = "At first sight:\n```json\n{\"verdict\": \"ready\"}\n```\n"

func TestAnAnswerThatBreaksOffPassesNoReview(t *testing.T) {
	t.Parallel()
	cut := scripted.Step{Say: draftReport + "But there is a serious\nfault in", Truncated: true}
	broken := scripted.Step{Say: cut.Say, Broken: true}
	for _, c := range []struct {
		cli    vendorCLI
		answer scripted.Step
		reason string
	}{
		{copilotCLI, cut, "with the reason length"},
		{copilotCLI.asking(), cut, "with the reason length"},
		{geminiCLI, cut, "may have been a draft"},
		{geminiCLI, broken, "ended without a finish reason"},
		{geminiCLI.asking(), broken, "may have been a draft"},
		{opencodeCLI, broken, "5 times in a row"},
		{opencodeCLI.asking(), broken, "5 times in a row"},
	} {
		t.Run(c.cli.id+" "+c.reason, func(t *testing.T) {
			p := newProject(t)
			p.with(c.cli, always(c.answer), dummyKey)
			_, last := p.run(1, c.cli.flags("--stage", "review", "--pause", "never")...)
			contains(t, last.Reason, c.reason)
		})
	}
}

func TestADraftThatCodexFollowsWithARefusedCallPassesNoReview(t *testing.T) {
	t.Parallel()
	for name, call := range map[string]scripted.Step{
		"by a rule":      {Say: draftReport, Tool: scripted.Shell, Text: "mv a b"},
		"by the sandbox": {Say: draftReport, Tool: scripted.Write, Path: "a.txt", Text: "a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.with(codexCLI, always(call, scripted.Step{}), dummyKey)
			writeFile(t, filepath.Join(p.home, codexCLI.rulesFile), codexCLI.denyRules)
			_, last := p.run(1, codexCLI.flags("--stage", "review", "--pause", "never")...)
			contains(t, last.Reason, "ended without a word")
		})
	}
}

func TestCopilotsSubagentNeitherPassesNorFailsAReview(t *testing.T) {
	t.Parallel()
	for _, cli := range []vendorCLI{copilotCLI, copilotCLI.asking()} {
		review := func(t *testing.T, exit int, helper, last scripted.Step) string {
			t.Helper()
			p := newProject(t)
			p.with(cli, func(prompt string) []scripted.Step {
				if strings.Contains(prompt, "\nStage: errand") {
					return []scripted.Step{helper}
				}
				return []scripted.Step{{Say: "I have doubts.", Tool: scripted.Delegate, Text: "Help out.\nStage: errand"}, last}
			}, dummyKey)
			return p.expect(exit, append([]string{"run", "greet"}, cli.flags("--stage", "review", "--pause", "never")...)...)
		}
		t.Run(cli.id+" says ready", func(t *testing.T) {
			out := review(t, 1, scripted.Step{Say: draftReport}, scripted.Step{})
			contains(t, out, "At first sight", "was asked twice")
			lacks(t, out, "subagent.completed")
		})
		t.Run(cli.id+" is cut short", func(t *testing.T) {
			contains(t, review(t, 0, scripted.Step{Say: "So far I", Truncated: true}, scripted.Step{Say: draftReport}), "So far I", "Review passed")
		})
	}
}

func TestGeminiMaySignOffOnceItHasBeenAskedAgain(t *testing.T) {
	p := newProject(t)
	p.with(geminiCLI, always(scripted.Step{Say: draftReport + "**以上です。**"}), dummyKey)
	p.run(0, geminiCLI.flags("--stage", "review", "--pause", "never")...)
	equal(t, "calls", p.ended("completed").tokens().Counted(), 2*tokensPerCall)
}

func TestAConversationThatIsSummedUpGoesOnAndIsCounted(t *testing.T) {
	t.Parallel()
	steps := []scripted.Step{{Tool: scripted.Shell, Text: "echo 1 > a"}, {Tool: scripted.Shell, Text: "echo 2 > b"}, {Tool: scripted.Shell, Text: tickAll}}
	t.Run("opencode overflows", func(t *testing.T) {
		p := newProject(t)
		model := p.with(opencodeCLI, always(steps...), dummyKey)
		model.OverflowsAt = 3
		contains(t, p.expect(0, append([]string{"run", "greet"}, opencodeCLI.flags("--stage", "apply", "--pause", "never")...)...), "ContextOverflowError")
		equal(t, "tokens", p.ended("completed").tokens(), model.Served())
	})
	t.Run("opencode keeps overflowing", func(t *testing.T) {
		p := newProject(t)
		p.with(opencodeCLI, always(steps...), dummyKey).KeepsOverflowing = true
		_, last := p.run(1, opencodeCLI.flags("--stage", "apply", "--pause", "never")...)
		contains(t, last.Reason, "ContextOverflowError", "5 times in a row")
	})
	t.Run("copilot is nearly full", func(t *testing.T) {
		p := newProject(t)
		model := p.with(copilotCLI, always(steps[0], steps[1], scripted.Step{Tool: scripted.Shell, Text: tickAll, Filled: 195000}), dummyKey)
		p.extraEnv = append(p.extraEnv, "COPILOT_PROVIDER_MAX_PROMPT_TOKENS=200000")
		p.run(0, copilotCLI.flags("--stage", "apply", "--pause", "never")...)
		equal(t, "tokens", p.ended("completed").tokens(), model.Served())
		records, _ := filepath.Glob(filepath.Join(p.home, ".copilot/session-state/*/events.jsonl"))
		contains(t, readFile(t, records[0]), "compactionTokensUsed")
	})
}

func TestClaudesSubagentFinishesAndIsPaidForInAResumedConversation(t *testing.T) {
	t.Parallel()
	script := func(prompt string) []scripted.Step {
		switch {
		case strings.Contains(prompt, "\nStage: errand"):
			return []scripted.Step{{Tool: scripted.Shell, Text: "echo half > work.txt; sleep 4; echo whole >> work.txt"}}
		case strings.Contains(prompt, "still open"):
			return []scripted.Step{{Tool: scripted.Delegate, Text: "Help out.\nStage: errand"}, {Tool: scripted.Shell, Text: tickAll}}
		}
		return []scripted.Step{{Tool: scripted.Shell, Text: "echo a > a.txt"}}
	}
	const inBackground = `{"env": {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "0"}}`
	for name, c := range map[string]struct {
		cli      vendorCLI
		settings string
	}{"plain": {claudeCLI, "{}"}, "asking": {claudeCLI.asking(), "{}"}, "in the background": {claudeCLI, inBackground}} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			model := p.with(c.cli, script, dummyKey)
			writeFile(t, filepath.Join(p.home, c.cli.rulesFile), c.settings)
			p.run(0, c.cli.flags("--stage", "apply", "--pause", "never")...)
			equal(t, "its work", p.read("work.txt"), "half\nwhole\n")
			r, calls := p.ended("completed"), model.Served().Counted()/tokensPerCall
			equal(t, "tokens", r.tokens(), model.Served())
			equal(t, "cost", fmt.Sprintf("%.7f", r.Usage.CostUSD), fmt.Sprintf("%.7f", c.cli.dollarsPerCall*float64(calls)))
		})
	}
	t.Run("left in the background", func(t *testing.T) {
		p, cli := newProject(t), claudeCLI.asking()
		p.with(cli, script, dummyKey)
		writeFile(t, filepath.Join(p.home, cli.rulesFile), inBackground)
		_, last := p.run(1, cli.flags("--stage", "apply", "--pause", "never")...)
		contains(t, last.Reason, "left in the background")
	})
}

func TestCodexWorksOutsideGitAndTheEndOfItsLongMessageIsLogged(t *testing.T) {
	p := newProject(t)
	must(t, os.RemoveAll(filepath.Join(p.dir, ".git")))
	p.with(codexCLI, always(scripted.Step{Say: strings.Repeat("One more small point about the plan.\n", 600) + "The last point.\n" + draftReport}), dummyKey)
	p.run(0, codexCLI.flags("--stage", "review", "--pause", "never")...)
	contains(t, p.expect(0, "logs", "greet"), "The last point.")
}
