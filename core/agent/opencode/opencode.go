// Package opencode runs OpenCode through `opencode run --format json`.
package opencode

import (
	"context"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "opencode-cli"

// Agent is the `opencode` binary on the user's PATH, with its own providers.
type Agent struct{}

// Info declares what OpenCode can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{
		ID: ID, Title: "OpenCode",
		Model: true, Efforts: []string{"minimal", "low", "medium", "high", "xhigh", "max"},
		AgentFiles:   []string{".opencode/agent*/*.md", "~/.config/opencode/agent*/*.md"},
		ReportsUsage: true, ReportsCost: true,
		KeyVariables: []string{"ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_API_KEY"},
	}
}

// Command gives a title, which saves a model call that opencode would not report.
// It asks for the error log, since only that names an unknown model.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(ID, "opencode", "opencode-ai")
	return slices.Concat([]string{program, "run", "--format", "json", "--auto", "--title", "specdeck", "--print-logs", "--log-level", "ERROR"},
		agent.Flag("--model", in.Model), agent.Flag("--variant", in.Effort), agent.Flag("--agent", in.CustomAgent)), err
}

// Run counts tokens and cost from the output, step by step.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := &session{Session: structured.Session{In: in, Emit: emit, Remedies: structured.Remedies{ID: ID, Login: "run `opencode auth login`, or correct the provider's key"}}}
	return s.Run(ctx, argv, s.read)
}
