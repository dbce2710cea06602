// Package claude runs Claude Code through its stream-json output.
package claude

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/agent/acp"
	"specdeck/core/agent/structured"
	"specdeck/core/usage"
)

// ID is this agent's name in settings.
const ID = "claude-cli"

// inForeground keeps subagents and commands within claude's turn. It ends those in the background at its cap, after
// ten minutes, or once its input is closed, and reports success all the same.
const inForeground = "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"

// withoutMemory keeps from a reviewer the notes that the implementer has left for itself.
const withoutMemory = "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"

// Agent is the `claude` binary on the user's PATH, with its own login.
type Agent struct {
	// Asks makes it the -acp id. That needs no ACP bridge, as claude has a permission channel of its own.
	Asks bool
}

// Info declares what Claude Code can be told and what it reports.
func (a Agent) Info() agent.Info {
	info := agent.Info{
		ID: ID, Title: "Claude Code",
		Model: true, Efforts: []string{"low", "medium", "high", "xhigh", "max"},
		NativeBudget: true, ReportsUsage: true,
		AgentFiles: []string{".claude/agents/*.md", "~/.claude/agents/*.md"},
		KeyVariables: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK",
			"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
		},
	}
	if a.Asks {
		return acp.Asking(info)
	}
	return info
}

// Command returns what Run starts.
func (a Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(a.Info().ID, "claude", "@anthropic-ai/claude-code")
	argv := slices.Concat([]string{program, "-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages"}, a.permissions(in),
		agent.Flag("--model", in.Model), agent.Flag("--effort", in.Effort), agent.Flag("--agent", in.CustomAgent))
	if in.MaxCostUSD > 0 {
		argv = append(argv, "--max-budget-usd", strconv.FormatFloat(in.MaxCostUSD, 'f', -1, 64))
	}
	return slices.Concat(argv, agent.Flag("--add-dir", in.ExtraDirs...), agent.Flag("--resume", in.Resume)), err
}

// permissions grants edits and the shell by name, since claude refuses to skip its permissions as root.
func (a Agent) permissions(in agent.Invocation) []string {
	var args []string
	switch {
	case a.Asks && in.Asking:
		args = []string{"--permission-mode", "manual"}
	case in.Reach == agent.ReadOnly:
		args = []string{"--permission-mode", "dontAsk"}
	default:
		args = []string{"--permission-mode", "acceptEdits", "--allowedTools", shells()}
	}
	withheld := []string{"EnterWorktree", "ScheduleWakeup", "CronCreate"} // work elsewhere or later would go unseen
	if in.Reach != agent.Everything {
		withheld = append(withheld, "Edit", "Write", "NotebookEdit")
	}
	if a.Asks { // which also turns on tools that need more than a yes or a no
		args = append(args, "--input-format", "stream-json", "--permission-prompt-tool", "stdio")
		withheld = append(withheld, "AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
	}
	return append(args, agent.Flag("--disallowedTools", strings.Join(withheld, ","))...)
}

func shells() string {
	if runtime.GOOS == "windows" {
		return "Bash,PowerShell"
	}
	return "Bash"
}

// Run judges the call by its result event, since claude exits 0 after some failures.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	if in.Reach != agent.Everything {
		in = in.With(withoutMemory)
	}
	s := &session{opened: map[string]call{}, closed: map[string]usage.Tokens{}, Session: &structured.Session{In: in.With(inForeground), Emit: emit, Remedies: structured.Remedies{
		ID: a.Info().ID, Login: "run `claude auth login`, or correct ANTHROPIC_API_KEY",
	}}}
	if a.Asks {
		s.channel = newChannel(in)
		s.Talk, s.Aside = s.channel.talk, `{"type":"user"`
	}
	message, err := s.Run(ctx, argv, s.read)
	if s.capped {
		return "", agent.ErrOwnBudget
	}
	return message, err
}
