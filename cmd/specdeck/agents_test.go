//go:build tools

package main_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"specdeck/core/scripted"
)

// tokensPerCall is what the scripted model's every answer counts against a token ceiling.
const tokensPerCall = 150

const tickAll = `sed 's/\[ \]/[x]/' ` + tasksFile + ` > ticked && mv ticked ` + tasksFile

func TestEveryAgent(t *testing.T) {
	t.Parallel()
	for _, cli := range slices.Concat(vendorCLIs, askingCLIs) {
		checks := map[string]func(*project, vendorCLI){
			"work": worksAndIsCounted, "login": failsOnAWrongKey, "model": failsOnAnUnknownModel,
			"ceiling": isCutAtATokenCeiling, "stop": leavesNoProcess, "limit": waitsOutALimit,
			"rate": waitsOutARateLimit, "error": failsOnAProviderError, "denied": failsWithEveryToolDenied,
			"draft": trailsOff,
		}
		if strings.HasSuffix(cli.id, "-acp") {
			checks["permission"] = asksAndObeys
		}
		if cli.id == "copilot-cli-acp" { // it retries a rate limit for minutes, without a word
			delete(checks, "rate")
		}
		for name, check := range checks {
			t.Run(cli.id+"/"+name, func(t *testing.T) { check(newProject(t), cli) })
		}
	}
}

// twoAttempts has a reviewer that tries to write, and an apply that ticks only when it is asked again.
func twoAttempts(prompt string) []scripted.Step {
	switch {
	case strings.Contains(prompt, "\nStage: review"):
		return []scripted.Step{{Tool: scripted.Write, Path: "meddled.txt", Text: "x\n"}, {Say: "It is sound.\n```json\n{\"verdict\":\n\"ready\"}\n```"}}
	case strings.Contains(prompt, "\nStage: verify"):
		return []scripted.Step{
			{Tool: scripted.Shell, Text: `cat copy.txt > "$TMPDIR/checked"`},
			{Say: "```json\n{\"verdict\": \"ready\", \"verified_tasks\": [\"1.1\", \"1.2\", \"1.3\"]}\n```"},
		}
	case strings.Contains(prompt, "still open"):
		return []scripted.Step{{Tool: scripted.Shell, Text: tickAll}, {Say: "All ticked."}}
	}
	return []scripted.Step{
		{Say: "Leaving a note.", Tool: scripted.Write, Path: "note.txt", Text: "hello\n"},
		{Tool: scripted.Shell, Text: "cat note.txt > copy.txt"},
		{Say: "That is a start."},
	}
}

func worksAndIsCounted(p *project, cli vendorCLI) {
	model := p.with(cli, twoAttempts, dummyKey)
	entry := fmt.Sprintf(`"agent": %q, "model": %q`, cli.id, cli.model)
	if cli.effort != "" {
		entry += fmt.Sprintf(`, "effort": %q`, cli.effort)
	}
	if cli.budget != "" {
		entry += `, "budget": ` + cli.budget
	}
	if cli.agentFile != "" {
		p.write(cli.agentFile, "---\nname: judge\ndescription: Reviews plans\n---\nBe strict.\n")
		entry += `, "customAgent": "judge"`
	}
	p.write(globalSet, fmt.Sprintf(`{"budget": {"maxTokens": 100000}, "stepAgents": {"propose": {%s}, "review": {%[1]s}, "apply": {%[1]s}, "verify": {%[1]s}}}`, entry))
	out := p.expect(0, "run", "greet", "--pause", "never")

	equal(p.t, "stages", p.stages("greet"), "review apply apply verify archive")
	equal(p.t, "the reviewer wrote a file", p.exists("meddled.txt"), false)
	equal(p.t, "the copy", p.read("copy.txt"), "hello\n")
	equal(p.t, "what verify's command wrote", readFile(p.t, filepath.Join(p.ctl, "checked")), "hello\n")
	equal(p.t, "prompts in apply's conversation", model.LongestConversation(), 2)
	contains(p.t, out, "Leaving a note.", "cat note.txt > copy.txt", "It is sound.")
	lacks(p.t, out, `"type":`, "gone blind", "could not be resumed")
	equal(p.t, "times that the first attempt's words are shown", strings.Count(out, "Leaving a note."), 1)
	end := p.ended("completed")
	equal(p.t, "tokens", end.tokens(), model.Served())
	equal(p.t, "the figure is a floor", end.Usage.Partial, false)
	if cli.dollarsPerCall > 0 {
		want := cli.dollarsPerCall * float64(model.Served().Counted()/tokensPerCall)
		equal(p.t, "cost", fmt.Sprintf("%.7f", end.Usage.CostUSD), fmt.Sprintf("%.7f", want))
	}
}

func asksAndObeys(p *project, cli vendorCLI) {
	p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{
			{Tool: scripted.Write, Path: "allowed.txt", Text: "let in\n"},
			{Tool: scripted.Shell, Text: "echo one > ran.txt", Escalate: cli.escalates},
			{Tool: scripted.Shell, Text: "echo two >> ran.txt", Escalate: cli.escalates},
			{Tool: scripted.Write, Path: "denied.txt", Text: "kept out\n"},
			{Tool: scripted.Write, Path: "unanswered.txt", Text: "stopped\n"},
		}
	}, dummyKey)
	id := p.detach(cli.flags("--stage", "apply")...)
	edit := p.asked(report{})
	contains(p.t, edit.Waiting.Summary+edit.Waiting.Detail, cli.id+" asks to edit allowed.txt", "+let in")
	equal(p.t, "it wrote before the answer", p.exists("allowed.txt"), false)
	p.expect(0, "answer", id, "allow")

	command := p.asked(edit)
	contains(p.t, command.Waiting.Summary+command.Waiting.Detail, "asks to run a command", "echo one > ran.txt")
	p.expect(0, "answer", id, "allow", "--for-run")

	second := p.asked(command)
	contains(p.t, second.Waiting.Detail, "+kept out")
	p.expect(0, "answer", id, "deny")

	// Some agents end their turn at a denial. The others are stopped at their next request.
	if p.until("its next move", func(r report) bool { return r.Outcome != "" || r.Waiting.Question > second.Waiting.Question }).Outcome == "" {
		p.expect(0, "stop", id, "--reason", "enough")
		p.ended("cancelled")
	}
	lacks(p.t, p.expect(0, "logs", id), "stopped early")
	equal(p.t, "the allowed work", p.read("allowed.txt")+p.read("ran.txt"), "let in\none\ntwo\n")
	equal(p.t, "it wrote without leave", p.exists("denied.txt") || p.exists("unanswered.txt"), false)
}

func waitsOutALimit(p *project, cli vendorCLI) {
	model := p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{{Tool: scripted.Shell, Text: "echo x >> work.txt"}, {Tool: scripted.Shell, Text: tickAll}, {Say: "All ticked."}}
	}, dummyKey)
	resets := time.Now().Add(3 * time.Hour)
	model.SetLimit(scripted.Limit{FromStep: 2, Resets: resets})
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	id := p.detach(cli.flags("--stage", "apply", "--pause", "never")...)

	wait := p.until("a wait for the limit", func(r report) bool { return r.Waiting.Kind == "limit" && r.Waiting.Question != 0 }).Waiting
	if wait.Until.Sub(resets).Abs() > time.Minute {
		p.t.Errorf("it waits until %s, and the limit resets at %s: %s", wait.Until, resets, wait.Summary)
	}
	model.SetLimit(scripted.Limit{})
	p.expect(0, "answer", id, "continue")
	end := p.ended("completed")
	equal(p.t, "stages", p.stages(id), "apply")
	equal(p.t, "prompts in the conversation", model.LongestConversation(), 2)
	equal(p.t, "tokens", end.tokens(), model.Served())
}

func waitsOutARateLimit(p *project, cli vendorCLI) {
	model := p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{{Tool: scripted.Shell, Text: tickAll}, {Say: "All ticked."}}
	}, dummyKey)
	model.SetLimit(scripted.Limit{FromStep: 1})
	p.write(globalSet, `{"maxStageAttempts": 1}`)
	id := p.detach(cli.flags("--stage", "apply", "--pause", "never")...)
	p.until("a wait for the limit", func(r report) bool { return r.Waiting.Kind == "limit" })
	model.SetLimit(scripted.Limit{})
	equal(p.t, "tokens", p.ended("completed").tokens(), model.Served())
	equal(p.t, "stages", p.stages(id), "apply")
}

// Some agents end such a turn as a success, with the error as their message.
func failsOnAProviderError(p *project, cli vendorCLI) {
	model := p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{{Tool: scripted.Shell, Text: "echo x > work.txt"}}
	}, dummyKey)
	model.BreaksAt = 2
	id := p.detach(cli.flags("--stage", "apply", "--pause", "never")...)
	contains(p.t, p.ended("failed").Reason, cli.id+" ended with an error", "refused by the scripted model")
	equal(p.t, "stages", p.stages(id), "apply")
}

func trailsOff(p *project, cli vendorCLI) {
	p.with(cli, func(prompt string) []scripted.Step {
		if strings.Contains(prompt, "\nStage: apply") {
			return []scripted.Step{{Say: "Blocker for the operator: I have no password.", Tool: scripted.Shell, Text: tickAll}, {Say: "\n\n"}}
		}
		return []scripted.Step{{Say: draftReport, Tool: scripted.Shell, Text: "cat " + tasksFile}, {}}
	}, dummyKey)
	_, last := p.run(1, cli.flags("--stage", "review", "--pause", "never")...)
	contains(p.t, last.Reason, "was asked twice", "ended without a word")
	_, last = p.run(1, cli.flags("--stage", "apply", "--pause", "never")...)
	contains(p.t, last.Reason, "I have no password.")
}

func failsWithEveryToolDenied(p *project, cli vendorCLI) {
	p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{{Tool: scripted.Shell, Text: "mv " + tasksFile + " moved.md"}, {Say: "All done."}}
	}, dummyKey)
	writeFile(p.t, filepath.Join(p.home, cli.rulesFile), cli.denyRules)
	id := p.detach(cli.flags("--stage", "apply", "--pause", "never")...)
	contains(p.t, p.ended("failed").Reason, "every tool that "+cli.id+" tried in apply was denied", "deny rules in its own settings")
	equal(p.t, "stages", p.stages(id), "apply")
}

// These three notice before they call the model. The others get its 401.
func TestAnAgentWithNoKeyFailsWithTheRemedy(t *testing.T) {
	t.Parallel()
	for _, cli := range []vendorCLI{claudeCLI, codexCLI, geminiCLI} {
		t.Run(cli.id, func(t *testing.T) { failsToLogIn(newProject(t), cli, "") })
	}
}

func failsOnAWrongKey(p *project, cli vendorCLI) { failsToLogIn(p, cli, "sk-ant-wrong") }

func failsToLogIn(p *project, cli vendorCLI, key string) {
	p.with(cli, scripted.Developer{}.Script, key)
	id := p.detach(cli.flags()...)
	// Claude's own retries last three minutes, which is longer than this waits.
	contains(p.t, p.ended("failed").Reason, cli.id+" is not logged in", cli.login)
	equal(p.t, "stages", p.stages(id), "review")
}

func failsOnAnUnknownModel(p *project, cli vendorCLI) {
	p.with(cli, scripted.Developer{}.Script, dummyKey)
	provider := cli.model[:strings.Index(cli.model, "/")+1]
	p.detach("--agent", cli.id, "--model", provider+scripted.UnknownModel)
	contains(p.t, p.ended("failed").Reason, cli.id+" does not know the model: choose another")
}

func isCutAtATokenCeiling(p *project, cli vendorCLI) {
	model := p.endless(cli)
	p.write(globalSet, `{"budget": {"maxStageTokens": 400}}`)
	contains(p.t, p.expect(0, "run", "greet", "--dry-run", "--agent", cli.id), "maxStageTokens 400 ("+globalSet+") cuts a running stage", "inherits "+cli.keyVariable)
	_, last := p.run(1, cli.flags("--stage", "apply")...)

	cutSoonAfterCall(p.t, model, 3)
	equal(p.t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxStageTokens")
	contains(p.t, last.Reason, "maxStageTokens is 400", "has used at least ")
	equal(p.t, "the work is kept", p.exists("work.txt"), true)
}

func cutSoonAfterCall(t *testing.T, model *scripted.Model, crossing int64) {
	t.Helper()
	if calls := model.Served().Counted() / tokensPerCall; calls < crossing || calls > crossing+2 {
		t.Errorf("the model served %d calls, and call %d crossed the ceiling", calls, crossing)
	}
}

// leavesNoProcess watches pipes that the processes hold open, since their pids mean nothing outside codex's sandbox.
func leavesNoProcess(p *project, cli vendorCLI) {
	shell, orphan, ready := p.newPipe("shell"), p.newPipe("orphan"), filepath.Join(p.ctl, "ready")
	helper, err := os.Executable()
	must(p.t, err)
	script := filepath.Join(p.ctl, "hang.sh")
	writeFile(p.t, script, fmt.Sprintf("%q escape %q 9> %q\nexec 9> %q\n: > %q\nwhile :; do sleep 1; done\n",
		helper, filepath.Join(p.ctl, "pid.orphan"), orphan.path, shell.path, ready))
	p.with(cli, func(string) []scripted.Step {
		return slices.Repeat([]scripted.Step{{Tool: scripted.Shell, Text: fmt.Sprintf("sh %q", script)}}, 10)
	}, dummyKey)

	id := p.detach(cli.flags("--stage", "apply", "--pause", "never")...)
	eventually(p.t, "the command to start", func() bool {
		_, err := os.Stat(ready)
		return err == nil
	})
	equal(p.t, "both live at first", shell.held() && orphan.held(), true)
	p.expect(0, "stop", id, "--now", "--reason", "it hangs")

	end := p.ended("cancelled")
	equal(p.t, "the shell is alive", shell.held(), false)
	equal(p.t, "the orphan is alive", orphan.held(), false)
	if cli.costOnStop {
		equal(p.t, "a cost is reported", end.Usage != nil && end.Usage.CostUSD > 0, true)
	}
}

type pipe struct {
	path string
	fd   int
}

func (p *project) newPipe(name string) pipe {
	path := filepath.Join(p.ctl, "pipe."+name)
	must(p.t, syscall.Mkfifo(path, 0o600))
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	must(p.t, err)
	p.t.Cleanup(func() { _ = syscall.Close(fd) })
	return pipe{path, fd}
}

// held reports whether any process has the pipe open for writing.
func (p pipe) held() bool {
	_, err := syscall.Read(p.fd, make([]byte, 1))
	return errors.Is(err, syscall.EAGAIN)
}
