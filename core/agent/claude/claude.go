// Package claude runs Claude Code through its stream-json output.
package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"specdeck/core/agent"
	"specdeck/core/phrase"
	"specdeck/core/usage"
)

// ID is this agent's name in settings.
const ID = "claude-cli"

var errLogin = errors.New(ID + " is not logged in, or its key was turned down: run `claude auth login`, or correct ANTHROPIC_API_KEY, and start again")

// Agent is the `claude` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Claude Code can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{
		ID: ID, Title: "Claude Code",
		Model: true, Efforts: []string{"low", "medium", "high", "xhigh", "max"},
		NativeBudget: true, ReportsUsage: true,
		AgentFiles:   []string{".claude/agents/*.md", "~/.claude/agents/*.md"},
		KeyVariables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	}
}

// Command grants edits and the shell by name, since claude refuses to skip its permissions as root.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(ID, "claude", "@anthropic-ai/claude-code")
	argv := []string{
		program, "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--permission-mode", "acceptEdits", "--allowedTools", "Bash",
	}
	argv = slices.Concat(argv, agent.Flag("--model", in.Model), agent.Flag("--effort", in.Effort), agent.Flag("--agent", in.CustomAgent))
	if in.MaxCostUSD > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(in.MaxCostUSD, 'f', -1, 64))
	}
	return append(argv, agent.Flag("--add-dir", in.ExtraDirs...)...), err
}

// Run judges the call by its result event, since claude exits 0 after some failures.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	s := &session{dir: in.Dir, emit: emit, abort: abort, opened: map[string]call{}, byModel: map[string]usage.Tokens{}}
	exit, err := agent.Spawn(ctx, argv, in, agent.Reader{Line: s.read}, emit)
	switch {
	case err != nil:
		return "", err
	case s.loginFailed:
		return "", errLogin
	case s.result == nil:
		return "", exit.Failure(ID, argv)
	case s.result.IsError || s.result.Subtype != "success":
		return "", s.result.failure()
	}
	return s.result.Result, nil
}

func (e *event) failure() error {
	said := phrase.Line(e.Result+" "+phrase.List(e.Errors, "and"), 600)
	switch {
	case e.Subtype == "error_max_budget_usd":
		return agent.ErrOwnBudget
	case e.APIErrorStatus == http.StatusNotFound:
		return fmt.Errorf("%s does not know the model: choose another. It said: %s", ID, said)
	}
	return fmt.Errorf("%s ended with an error: %s", ID, cmp.Or(said, e.Subtype))
}
