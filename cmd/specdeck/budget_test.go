//go:build tools

package main_test

import (
	"fmt"
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"specdeck/core/scripted"
)

// tokensPerCall is what the scripted model's every answer counts against a token ceiling.
const tokensPerCall = 150

// endless gives the project a claude whose model takes half a second a call, and never finishes.
func (p *project) endless() *scripted.Messages {
	model := p.withClaude(func(string) []scripted.Step {
		return slices.Repeat([]scripted.Step{{Tool: scripted.Shell, Text: "echo more >> work.txt"}}, 1000)
	}, dummyKey)
	model.Delay = 500 * time.Millisecond
	return model
}

func TestATokenCeilingCutsARunningStage(t *testing.T) {
	for _, key := range []string{"maxTokens", "maxStageTokens"} {
		t.Run(key, func(t *testing.T) {
			p := newProject(t)
			model := p.endless()
			p.write(globalSet, `{"budget": {"`+key+`": 400}}`)
			contains(t, p.expect(0, "run", "greet", "--dry-run"), key+" 400 ("+globalSet+") cuts a running stage", "inherits ANTHROPIC_API_KEY")
			_, last := p.run(1)

			const crossing = 3
			served := model.Served().Counted()
			if calls := served / tokensPerCall; calls < crossing || calls > crossing+2 {
				t.Errorf("the model served %d calls, and call %d crossed the ceiling", calls, crossing)
			}
			equal(t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget."+key)
			contains(t, last.Reason, key+" is 400", "has used at least $")
			equal(t, "the work is kept", p.exists("work.txt"), true)
			if key == "maxTokens" {
				contains(t, p.expect(2, "run", "greet", "--pause", "never"), "its budget is used up", "Raise")
			}
		})
	}
}

func TestClaudeIsGivenWhatIsLeftOfTheBudget(t *testing.T) {
	p := newProject(t)
	p.endless()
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

func TestTheSpendOfAKilledRunIsPricedAndStillCounts(t *testing.T) {
	p := newProject(t)
	p.endless()
	p.configure("prices: {claude-sonnet-4-5: {input: 1000, output: 2000}}\n")
	p.detach("--model", "claude-sonnet-4-5")
	r := p.until("two calls", func(r report) bool { return r.Usage != nil && r.Usage.InputTokens >= 240 })
	must(t, syscall.Kill(r.PID, syscall.SIGKILL))

	used := p.ended("interrupted").Usage
	want := float64(used.InputTokens)/1000 + float64(used.OutputTokens)/500
	equal(t, fmt.Sprint("a priced floor of ", used.CostUSD), used.Priced && used.Partial && math.Abs(used.CostUSD-want) < 1e-9, true)
	p.write(globalSet, `{"budget": {"maxCostUsd": 0.3}}`)
	contains(t, p.expect(2, "run", "greet", "--detach"), "used up", "at least $", "at your prices")
}
