package main_test

import (
	"net/http"
	"syscall"
	"testing"
)

// claudeCalls has claude's stand-in use 150 tokens, whose cost it would give only as it ends.
const claudeCalls = `echo '{"type":"system","subtype":"init","session_id":"s"}'
echo '{"type":"stream_event","event":{"type":"message_start","message":{"id":"m'$$'","model":"m","usage":{"input_tokens":120}}}}'
echo '{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":30}}}'
`

const claudeHangs = `echo '{"type":"assistant","message":{"content":[{"type":"text","text":"awaiting never"}]}}'; sleep 60`

// claudeIsLimited ends at a limit that lasts an hour.
func claudeIsLimited(cost string) string {
	return `echo '{"type":"result","is_error":true,"api_error_status":429,"result":"Try again in 1 hour.","total_cost_usd":` + cost + `}'; exit 1`
}

func queuedUnderABudget(t *testing.T, script string) *project {
	t.Helper()
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 5}}`)
	p.imitate("claude", script)
	p.expect(0, "queue", "greet", "--pause", "never", "--agent", "claude-cli")
	return p
}

func TestACostThatIsLostAfterALimitIsLeftToAPerson(t *testing.T) {
	p := queuedUnderABudget(t, claudeCalls+`if [ -e "$CTL/lifted" ]; then `+claudeHangs+`; fi; `+claudeIsLimited("1"))
	p.entry("greet", "running", "is at a rate or usage limit")
	p.release("lifted")
	p.expect(0, "answer", "greet", "continue")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	p.entry("greet", "failed", "cost is unknown")
	contains(t, p.expect(0, "inbox"), "queue again greet", "could pass the budget")
	contains(t, p.serve().get(http.StatusOK, "/inbox"), "could pass the budget")
	contains(t, p.expect(0, "run", "greet", "--pause", "never", "--agent", "claude-cli", "--dry-run"), "used 150 tokens whose cost is not known")
}

func TestARunThatWasKilledWithNothingSpentIsStartedAgain(t *testing.T) {
	p := queuedUnderABudget(t, claudeIsLimited("0"))
	must(t, syscall.Kill(p.limited(report{}).PID, syscall.SIGKILL))
	eventually(t, "another start", func() bool { return len(p.audit("run-started")) == 2 })
}

func TestClaudeWithoutItsClosingCostIsOwnedUpTo(t *testing.T) {
	p := queuedUnderABudget(t, claudeCalls+claudeIsLimited("0"))
	p.limited(report{})
	contains(t, p.expect(0, "logs", "greet"), "reports no cost, so cost ceilings have gone blind")
}

func TestTheQueueGoesOnWithTheKeyOfWhoeverFedItLast(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "blocked_by: [greet]\n")
	p.when("review", `echo "$ANTHROPIC_API_KEY" >> "$CTL/keys"; exit 1`)
	with := func(key string, args ...string) string {
		p.extraEnv = []string{"ANTHROPIC_API_KEY=" + key}
		defer p.expect(1, "queue", "list", "--wait")
		return p.expect(0, append([]string{"queue"}, args...)...)
	}
	with("old", "greet", "wave", "--pause", "never", "--land")
	p.entry("wave", "blocked", "greet did not get through")
	lacks(t, with("old", "again", "greet"), "other provider keys")
	contains(t, with("new", "again", "greet"), "other provider keys")
	contains(t, with("", "greet", "--pause", "never", "--land", "--json"), "other provider keys")
	equal(t, "the keys that agents had", readFile(t, p.ctl+"/keys"), "old\nold\nnew\n\n")
}

func TestATerminalThatWaitsDoesNotTakeTheQueueBack(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.when("review", `echo "$ANTHROPIC_API_KEY" >> "$CTL/keys"; await morning; exit 1`)
	p.extraEnv = []string{"ANTHROPIC_API_KEY=old"}
	p.expect(0, "queue", "greet", "wave", "--pause", "never")
	p.awaiting("morning")
	p.entry("wave", "queued", "waits for a place")
	old := p.queue().PID
	waiter := p.command(binary, "queue", "list", "--wait")
	must(t, waiter.Start())

	p.extraEnv = []string{"ANTHROPIC_API_KEY=new"}
	must(t, syscall.Kill(old, syscall.SIGSTOP)) // as in a slow pass, which the command does not wait for
	said := p.expect(0, "queue", "resume")
	must(t, syscall.Kill(old, syscall.SIGCONT))
	contains(t, said, "other provider keys")
	p.release("morning")
	equal(t, "the waiter saw them fail", waiter.Wait() != nil, true)
	equal(t, "the keys that agents had", readFile(t, p.ctl+"/keys"), "old\nnew\n")
}

func TestASlipInTheSharedSettingsOnlyBlocksTheQueue(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.write(globalSet, `{"budget": {"maxTokens": 9000,}}`)
	p.expect(0, "queue", "resume")
	p.entry("greet", "blocked", globalSet)
	p.write(globalSet, "{}")
	p.expect(0, "queue", "list", "--wait")
}

func TestAChangeWithNoBudgetLeftIsNotQueuedAgain(t *testing.T) {
	p := queuedUnderABudget(t, `echo '{"type":"result","subtype":"error_max_budget_usd","total_cost_usd":5}'`)
	failed := p.entry("greet", "failed", "maxCostUsd")
	contains(t, p.expect(2, "queue", "again", "greet"), "budget is used up")
	equal(t, "its entry", p.entry("greet", "failed", ""), failed)
}

func TestThePreflightNamesTheCeilingsThatAChangeDoesAwayWith(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 1, "maxTokens": 5000}, "timeout": {"maxRunSeconds": 60}}`)
	p.write(changesFolder+"greet/harness.json", `{"budget": {"maxTokens": 9000}}`)
	contains(t, p.expect(0, "run", "greet", "--pause", "never", "--dry-run"), "goes without budget.maxCostUsd of "+globalSet)
}
