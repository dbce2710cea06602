//go:build tools

package main_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"specdeck/core/scripted"
)

func TestAUsedUpTokenBudgetRefusesTheNextStart(t *testing.T) {
	p := newProject(t)
	p.endless(claudeCLI)
	p.write(globalSet, `{"budget": {"maxTokens": 100}}`)
	_, last := p.run(1)
	equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxTokens")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "its budget is used up", "Raise")
}

func TestACostCeilingActsWithAPriceOrALiveCost(t *testing.T) {
	for _, c := range []struct {
		cli                   vendorCLI
		prices, before, spent string
	}{
		{codexCLI, "prices: {gpt-5.5: {input: 3, output: 15}}", "codex-cli reports no cost", "at your prices"},
		{opencodeCLI, "", "if opencode-cli knows its model's price", "at least $0.00"},
	} {
		t.Run(c.cli.id, func(t *testing.T) {
			p := newProject(t)
			p.endless(c.cli)
			p.write(globalSet, `{"budget": {"maxCostUsd": 0.001}}`)
			contains(t, p.expect(0, "run", "greet", "--dry-run", "--model", c.cli.model), c.before)
			p.configure(c.prices)
			equal(t, "the ceiling acts", p.preflight("--model", c.cli.model).Ceilings[0].Acts, true)
			_, last := p.run(1, "--model", c.cli.model)
			equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxCostUsd")
			contains(t, last.Reason, c.spent)
		})
	}
}

func TestClaudeIsGivenWhatIsLeftOfTheBudget(t *testing.T) {
	p := newProject(t)
	p.endless(claudeCLI)
	p.write(globalSet, `{"budget": {"maxCostUsd": 0.003}}`)
	_, last := p.run(1)
	equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxCostUsd")
	spent := p.ended("cancelled").Usage.CostUSD
	equal(t, "the ceiling was reached", spent >= 0.003, true)

	p.write(globalSet, `{"budget": {"maxCostUsd": 1}}`)
	command := p.preflight().Stages[1].Command
	var left float64
	_, err := fmt.Sscan(command[slices.Index(command, "--max-budget-usd")+1], &left)
	must(t, err)
	equal(t, fmt.Sprint("a cap of ", left, " is what is left"), math.Abs(left-(1-spent)) < 1e-5, true)
}

func TestAKeyThatIsThereTwiceIsRefused(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 50}, "Budget": {"maxTokens": 100}}`)
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), globalSet, `the key "Budget" is there twice`)
}

func TestAVerifyThatIsCutInItsChecksHasCostNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProject(t)
			p.write(projectSet, "checks: {slow: 'test ! -e notes || sleep 600'}\n")
			p.detach("--pause", "never")
			r := p.until("verify's check", func(r report) bool { return r.Stage == "verify" && strings.HasPrefix(r.Activity, "Running the check") })
			must(t, syscall.Kill(r.PID, signal))
			p.ended("interrupted")
			contains(t, p.expect(0, "spending"), "in 2 attempts")
		})
	}
}

func TestTheSpendOfAKilledRunIsPricedAndStillCounts(t *testing.T) {
	p := newProject(t)
	p.endless(claudeCLI)
	p.configure("prices: {claude-sonnet-4-5: {input: 1000, output: 2000}}\n")
	p.detach("--model", "claude-sonnet-4-5")
	r := p.until("two calls", func(r report) bool { return r.Usage != nil && r.Usage.InputTokens >= 240 })
	must(t, syscall.Kill(r.PID, syscall.SIGKILL))

	used := p.ended("interrupted").Usage
	want := float64(used.InputTokens+used.CacheReadInputTokens+used.CacheCreationInputTokens)/1000 + float64(used.OutputTokens)/500
	equal(t, fmt.Sprint("a priced floor of ", used.CostUSD), used.Priced && used.Partial && math.Abs(used.CostUSD-want) < 1e-9, true)
	p.write(globalSet, `{"budget": {"maxCostUsd": 0.3}}`)
	contains(t, p.expect(2, "run", "greet", "--detach"), "used up", "at least $", "at your prices")
}

func TestAClaudeSubagentCountsOnceAndIsCut(t *testing.T) {
	delegating := func(calls int) scripted.Script {
		return func(prompt string) (steps []scripted.Step) {
			if !strings.Contains(prompt, "\nStage: errand") {
				return []scripted.Step{{Tool: scripted.Delegate, Text: "Help out.\nStage: errand"}, {Tool: scripted.Shell, Text: tickAll}}
			}
			for i := range calls {
				steps = append(steps, scripted.Step{Say: "On it.", Tool: scripted.Shell, Text: fmt.Sprintf("echo %d >> work.txt", i)})
			}
			return steps
		}
	}
	t.Run("counted", func(t *testing.T) {
		p := newProject(t)
		model := p.with(claudeCLI, delegating(3), dummyKey)
		p.run(0, "--stage", "apply")
		equal(t, "its work", p.read("work.txt"), "0\n1\n2\n")
		equal(t, "tokens", p.ended("completed").tokens(), model.Served())
	})
	t.Run("cut", func(t *testing.T) {
		p := newProject(t)
		model := p.with(claudeCLI, delegating(30), dummyKey)
		model.Delay = 500 * time.Millisecond
		p.write(globalSet, `{"budget": {"maxStageTokens": 380}}`)
		_, last := p.run(1, "--stage", "apply")
		equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxStageTokens")
		cutSoonAfterCall(t, model, 3)
	})
}

func TestABudgetThatIsMetToTheCentIsUsedUp(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 0.8}}`)
	for _, cost := range []string{"0.7", "0.1"} { // as floats they fall short
		p.standIn("claude", `cat > /dev/null; echo '{"type":"result","is_error":true,"result":"No.","total_cost_usd":`+cost+`}'; exit 1`)
		p.run(1)
	}
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "its budget is used up")
}
