// Package codex runs OpenAI's Codex CLI through `codex exec --json`.
package codex

import (
	"context"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "codex-cli"

// Agent is the `codex` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Codex can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{
		ID: ID, Title: "Codex CLI",
		Model: true, Efforts: []string{"minimal", "low", "medium", "high", "xhigh"}, ReportsUsage: true,
		KeyVariables: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
	}
}

// Command keeps codex in its sandbox, where it may write the workspace and asks for nothing.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(ID, "codex", "@openai/codex")
	argv := []string{program, "exec", "--json", "--sandbox", "workspace-write", "-c", "approval_policy=never"}
	if in.Effort != "" {
		argv = append(argv, "-c", "model_reasoning_effort="+in.Effort)
	}
	return slices.Concat(argv, agent.Flag("--model", in.Model), agent.Flag("--add-dir", in.ExtraDirs...), []string{"-"}), err
}

// Run takes live usage from the thread's rollout file, as the output has it only at the end.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := &session{structured.Session{In: in, Emit: emit, Remedies: structured.Remedies{ID: ID, Login: "run `codex login`, or correct its key"}}}
	return s.Run(ctx, argv, s.read)
}
