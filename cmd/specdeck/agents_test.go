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

	"specdeck/core/scripted"
)

// tokensPerCall is what the scripted model's every answer counts against a token ceiling.
const tokensPerCall = 150

func TestEveryAgent(t *testing.T) {
	t.Parallel()
	for _, cli := range vendorCLIs {
		for name, check := range map[string]func(*project, vendorCLI){
			"work": worksAndIsCounted, "login": failsOnAWrongKey, "model": failsOnAnUnknownModel,
			"ceiling": isCutAtATokenCeiling, "stop": leavesNoProcess,
		} {
			t.Run(cli.id+"/"+name, func(t *testing.T) { check(newProject(t), cli) })
		}
	}
}

func worksAndIsCounted(p *project, cli vendorCLI) {
	model := p.with(cli, func(string) []scripted.Step {
		return []scripted.Step{
			{Say: "Leaving a note.", Tool: scripted.Write, Path: "note.txt", Text: "hello\n"},
			{Tool: scripted.Shell, Text: "cat note.txt > copy.txt"},
			{Say: "It is sound.\n```json\n{\"verdict\":\n\"ready\"}\n```"},
		}
	}, dummyKey)
	entry := fmt.Sprintf(`"agent": %q, "model": %q`, cli.id, cli.model)
	if cli.effort != "" {
		entry += fmt.Sprintf(`, "effort": %q`, cli.effort)
	}
	if cli.agentFile != "" {
		p.write(cli.agentFile, "---\nname: judge\ndescription: Reviews plans\n---\nBe strict.\n")
		entry += `, "customAgent": "judge"`
	}
	p.write(globalSet, `{"budget": {"maxTokens": 100000}, "stepAgents": {"review": {`+entry+`}}}`)
	out := p.expect(0, "run", "greet", "--stage", "review")

	equal(p.t, "the copy", p.read("copy.txt"), "hello\n")
	contains(p.t, out, "Leaving a note.", "cat note.txt > copy.txt", "It is sound.")
	lacks(p.t, out, `"type":`, "gone blind", "not found")
	end := p.ended("completed")
	equal(p.t, "tokens", end.tokens(), model.Served())
	equal(p.t, "the figure is a floor", end.Usage.Partial, false)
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
	id := p.detach("--model", cli.model)
	// Claude's own retries last three minutes, which is longer than this waits.
	contains(p.t, p.ended("failed").Reason, cli.id+" is not logged in", cli.login)
	equal(p.t, "stages", p.stages(id), "review")
}

func failsOnAnUnknownModel(p *project, cli vendorCLI) {
	p.with(cli, scripted.Developer{}.Script, dummyKey)
	provider := cli.model[:strings.Index(cli.model, "/")+1]
	p.detach("--model", provider+scripted.UnknownModel)
	contains(p.t, p.ended("failed").Reason, cli.id+" does not know the model: choose another")
}

func isCutAtATokenCeiling(p *project, cli vendorCLI) {
	model := p.endless(cli)
	p.write(globalSet, `{"budget": {"maxStageTokens": 400}}`)
	contains(p.t, p.expect(0, "run", "greet", "--dry-run"), "maxStageTokens 400 ("+globalSet+") cuts a running stage", "inherits "+cli.keyVariable)
	_, last := p.run(1, "--model", cli.model)

	const crossing = 3
	if calls := model.Served().Counted() / tokensPerCall; calls < crossing || calls > crossing+2 {
		p.t.Errorf("the model served %d calls, and call %d crossed the ceiling", calls, crossing)
	}
	equal(p.t, "ending", last.Kind+" "+last.Ceiling, "cancelled budget.maxStageTokens")
	contains(p.t, last.Reason, "maxStageTokens is 400", "has used at least ")
	equal(p.t, "the work is kept", p.exists("work.txt"), true)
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

	id := p.detach("--model", cli.model)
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
