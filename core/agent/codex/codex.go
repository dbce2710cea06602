// Package codex runs OpenAI's Codex CLI through `codex exec --json`.
package codex

import (
	"context"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/agent/acp"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "codex-cli"

const login = "run `codex login`, or correct its key"

// Agent is the `codex` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Codex can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{
		ID: ID, Title: "Codex CLI",
		Model: true, Efforts: []string{"minimal", "low", "medium", "high", "xhigh", "max"}, ReportsUsage: true,
		KeyVariables: []string{"CODEX_API_KEY", "OPENAI_API_KEY"},
	}
}

// Command keeps codex in its sandbox, where it asks for nothing.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(ID, "codex", "@openai/codex")
	argv := slices.Concat([]string{program, "exec", "--json", "--skip-git-repo-check"}, sandbox(in.Reach), []string{"-c", "approval_policy=never"})
	if in.Effort != "" {
		argv = append(argv, "-c", "model_reasoning_effort="+in.Effort)
	}
	return slices.Concat(argv, agent.Flag("--model", in.Model), agent.Flag("--add-dir", in.ExtraDirs...), agent.Flag("resume", in.Resume), []string{"-"}), err
}

// Run takes live usage from the thread's rollout file, as the output has it only at the end.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := session{&structured.Session{In: in, Emit: emit, Ledger: ledger, Remedies: structured.Remedies{ID: ID, Login: login}}}
	return s.Run(ctx, argv, s.read)
}

// ACP is the `codex-acp` bridge. In its read-only mode it asks for each edit, and for a command that needs to write.
func ACP() acp.Agent {
	info := acp.Asking(Agent{}.Info())
	return acp.Agent{
		Declares: info, Remedies: structured.Remedies{Login: login}, Ledger: ledger, Choices: acp.ModelAndEffort, Titled: true, ReadOnlyByAsking: true, Describe: describe,
		Argv: func(agent.Invocation) ([]string, error) {
			program, err := agent.LocatePackage(info.ID, "codex-acp", "@agentclientprotocol/codex-acp")
			return []string{program}, err
		},
		Env: func(_ context.Context, in agent.Invocation) ([]string, error) {
			if in.Asking {
				return []string{"INITIAL_AGENT_MODE=" + readOnly}, nil
			}
			return []string{"INITIAL_AGENT_MODE=" + workspaceWrite}, nil
		},
	}
}
