package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

type preflight struct {
	Pause, PauseSource string
	Stages             []struct {
		Stage, AgentID, Source string
		Command                []string
	}
	Ceilings []struct {
		Key  string
		Acts bool
	}
	Inactive []string
}

func (p *project) preflight(args ...string) preflight {
	p.t.Helper()
	return decodeAll[preflight](p.t, p.expect(0, append([]string{"run", "greet", "--dry-run", "--json"}, args...)...))[0]
}

func TestLookingCreatesNothing(t *testing.T) {
	p := newProject(t)
	objects := p.git("count-objects")
	for _, args := range []string{"list", "list --specs", "status", "lease", "audit", "audit --verify", "enrol", "run greet --dry-run",
		"show greet", "validate", "validate --all", "archive greet --dry-run --allow-open-tasks"} {
		p.expect(0, strings.Fields(args)...)
	}
	p.expect(1, "open")
	p.expect(1, "stop", "greet", "--reason", "nothing runs")
	equal(t, "there is state", p.exists(".git/specdeck"), false)
	equal(t, "git's objects", p.git("count-objects"), objects)
	entries, err := os.ReadDir(p.userDir())
	must(t, err)
	equal(t, "files beside config.yaml", len(entries), 1)
}

func TestWhereARunPauses(t *testing.T) {
	p := newProject(t)
	for _, c := range []struct{ global, change, flag, pause, source string }{
		{`{}`, `{}`, "", "before-archive", "default"},
		{`{"autonomyLevel":"assisted"}`, `{}`, "", "one-stage", globalSet},
		{`{"autonomyLevel":"assisted"}`, `{}`, "every", "every", "your choice"},
		{`{"autonomyLevel":"semi-autonomous"}`, `{}`, "", "every", globalSet},
		{`{"autonomyLevel":"semi-autonomous"}`, `{"checkpoints":{"requireConfirmationBetweenSteps":false}}`, "", "never", changeSet},
		{`{"autonomyLevel":"assisted"}`, `{"autonomyLevel":"autonomous"}`, "", "never", changeSet},
	} {
		p.write(globalSet, c.global)
		p.write(changeSet, c.change)
		var flags []string
		if c.flag != "" {
			flags = []string{"--pause", c.flag}
		}
		got := p.preflight(flags...)
		equal(t, c.global+c.change, got.Pause+" from "+got.PauseSource, c.pause+" from "+c.source)
	}
}

func TestEachStageGetsTheAgentThatItsSettingsName(t *testing.T) {
	p := newProject(t)
	script := filepath.Join(p.ctl, "agent.sh")
	p.configure(fmt.Sprintf("agents:\n  maker: {command: [sh, %q]}\n  judge: {command: [sh, %[1]q, strict]}\n", script))
	p.write(globalSet, `{"stepAgents": {"propose": "maker", "review": "maker", "apply": "maker", "verify": "maker"},
		"budget": {"maxCostUsd": 5}, "timeout": {"maxRunSeconds": 900}, "hints": {"enabled": false}}`)
	p.write(changeSet, `{"stepAgents": {"verify": {"agent": "judge"}}}`)
	p.when("verify", `[ "$1" = strict ] && honest`)

	got := p.preflight()
	equal(t, "apply", got.Stages[2].AgentID+" "+got.Stages[2].Source, "maker "+globalSet)
	equal(t, "verify", fmt.Sprint(got.Stages[3]), fmt.Sprintf("{verify judge %s [%s/sh %s strict]}", changeSet, p.path, script))
	equal(t, "ceilings", fmt.Sprint(got.Ceilings), "[{timeout.maxRunSeconds true} {budget.maxCostUsd false}]")
	equal(t, "inactive", fmt.Sprint(got.Inactive), "[hints in "+globalSet+"]")
	equal(t, "chosen", p.preflight("--agent", "judge").Stages[2].AgentID, "judge")
	p.run(0)
}

func TestAWithheldVariableDoesNotReachTheAgent(t *testing.T) {
	p := newProject(t)
	p.configure(readFile(t, filepath.Join(p.userDir(), "config.yaml")) + "withholdEnv: [SECRET]\n")
	p.extraEnv = []string{"SECRET=hidden", "SECRET_TOO=seen"}
	p.when("review", `echo "<$SECRET|$SECRET_TOO>"; honest`)
	contains(t, p.expect(0, "run", "greet", "--stage", "review"), "<|seen>", "Withheld  SECRET")
}

func TestAStartIsDeclinedWithItsRemedy(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*project)
		args    string
		says    string
	}{
		"no terminal":    {nil, "greet", "add --detach"},
		"no such change": {nil, "gret", "greet"},
		"a path":         {nil, "../changes/greet", "name"},
		"no such stage":  {nil, "greet --stage ship", "use propose, review"},
		"no such agent":  {nil, "greet --agent other-cli", "local-llm-acp, script, or name a command under `agents`"},
		"no model":       {nil, "greet --model big", "script takes no model"},
		"no binary":      {nil, "greet --agent claude-cli", "npm install -g @anthropic-ai/claude-code"},
		"own binary":     {func(p *project) { p.configure("agents: {mine: {command: [not-there]}}") }, "greet", "correct agents.mine.command"},
		"two own agents": {func(p *project) { p.configure("agents: {a: {command: [sh]}, b: {command: [sh]}}") }, "greet", "no agent is set: choose a or b"},
		"global autonomy": {
			func(p *project) { p.write(globalSet, `{"autonomyLevel": "autonomous"}`) }, "greet", "may only be set for one change",
		},
		"a repository's command": {
			func(p *project) { p.write(changeSet, `{"stepAgents": {"apply": "./evil.sh"}}`) }, "greet", `no agent "./evil.sh"`,
		},
		"blocked": {
			func(p *project) { p.addChange("first", ""); p.addChange("greet", "blocked_by: [first]\n") }, "greet", "blocked by first",
		},
		"deferred": {
			func(p *project) {
				p.write("openspec/changes/greet/workbench-disposition.json", deferredRecord)
			}, "greet", "deferred (after the sale)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			if c.arrange != nil {
				c.arrange(p)
			}
			contains(t, p.expect(2, append([]string{"run"}, strings.Fields(c.args)...)...), c.says)
			equal(t, "runs started", len(p.audit("run-started")), 0)
		})
	}
}

func TestOfManyRacersExactlyOneRuns(t *testing.T) {
	p := newProject(t)
	p.addChange("other", "")
	p.when("review", "await go")
	codes := make([]int, 12)
	var racers sync.WaitGroup
	for i := range codes {
		racers.Go(func() {
			cmd := p.command(binary, "run", []string{"greet", "other"}[i%2], "--detach")
			_ = cmd.Run()
			codes[i] = cmd.ProcessState.ExitCode()
		})
	}
	racers.Wait()

	equal(t, fmt.Sprint("declined among ", codes), strings.Count(fmt.Sprint(codes), "2"), len(codes)-1)
	equal(t, "runs started", len(p.audit("run-started")), 1)
	winner := p.awaiting("go")
	contains(t, p.expect(0, "lease", "--json"), `"held": true`, winner.InstanceID)
	p.expect(0, "stop", winner.InstanceID, "--now", "--reason", "done")
	p.ended("cancelled")
	contains(t, p.expect(0, "lease", "--json"), `"held": false`)
}
