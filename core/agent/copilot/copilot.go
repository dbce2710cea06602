// Package copilot runs GitHub's Copilot CLI through its JSON output.
package copilot

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"

	"specdeck/core/agent"
	"specdeck/core/agent/acp"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "copilot-cli"

var remedies = structured.Remedies{
	ID: ID, Login: "run `copilot login`, or correct its token or key",
	Overheard: structured.Pattern(`^(?:Error: )?((?:No authentication information|Authentication failed|Model .* is not available).*)`),
}

// Copilot otherwise loads these only in a folder that has been trusted by hand.
const (
	withProjectHooks   = "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true"
	withProjectServers = "GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP=true"
)

// Agent is the `copilot` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Copilot CLI can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{
		ID: ID, Title: "GitHub Copilot CLI",
		Model: true, Efforts: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}, ReportsUsage: true, LeastCredits: 30,
		AgentFiles:   []string{".github/agents/*.md", "~/.copilot/agents/*.md"},
		KeyVariables: []string{"COPILOT_PROVIDER_API_KEY"},
	}
}

// Command leaves out --session-id, which is new for each conversation.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	return command(ID, in, "--output-format", "json", "--allow-all-tools")
}

func command(id string, in agent.Invocation, mode ...string) ([]string, error) {
	program, err := agent.LocatePackage(id, "copilot", "@github/copilot")
	denied := map[agent.Reach][]string{agent.NoEdits: {"write"}, agent.ReadOnly: {"write", "shell"}}
	if in.MaxCredits > 0 {
		mode = append(mode, "--max-ai-credits", strconv.FormatFloat(in.MaxCredits, 'f', -1, 64))
	}
	return slices.Concat([]string{program}, mode, []string{"--no-ask-user"}, agent.Flag("--deny-tool", denied[in.Reach]...),
		agent.Flag("--model", in.Model), agent.Flag("--reasoning-effort", in.Effort),
		agent.Flag("--agent", in.CustomAgent), agent.Flag("--add-dir", in.ExtraDirs...)), err
}

// Run names the session itself: only the session's file has token counts, and the output gives its id last.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := &session{id: cmp.Or(in.Resume, newUUID()), Session: &structured.Session{
		In: in.With(withProjectHooks, withProjectServers), Emit: emit, Ledger: ledger, Remedies: remedies,
	}}
	return s.Run(ctx, append(argv, "--session-id", s.id), s.read)
}

// ACP is copilot in its ACP mode.
func ACP() acp.Agent {
	info := acp.Asking(Agent{}.Info())
	return acp.Agent{Declares: info, Remedies: remedies, Ledger: ledger, Argv: func(in agent.Invocation) ([]string, error) {
		if in.Asking {
			return command(info.ID, in, "--acp")
		}
		return command(info.ID, in, "--acp", "--allow-all-tools")
	}}
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
