// Package gemini runs Google's Gemini CLI through its stream-json output.
package gemini

import (
	"context"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/agent/acp"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "gemini-cli"

const (
	exitNoLogin    = 41
	exitTurnedDown = 401 % 256 // gemini exits with the HTTP status
)

// trusting comes in time for the project's own settings, which gemini reads before --skip-trust.
const trusting = "GEMINI_CLI_TRUST_WORKSPACE=true"

// noBrowser makes a login that has run out fail. Gemini would take the prompt's first line for the answer to its question.
const noBrowser = "NO_BROWSER=true"

// headless follows the prompt on standard input. Without that flag, gemini refuses to start from another gemini's shell.
const headless = "Proceed."

var remedies = structured.Remedies{
	ID: ID, Login: "run `gemini` and sign in, or correct GEMINI_API_KEY", LoginExits: []int{exitNoLogin, exitTurnedDown},
	Overheard: structured.Pattern(`^(?:(Attempt \d+ failed.*)|Error when talking to Gemini API(?:.*?\.json)? (.*))`),
}

// Agent is the `gemini` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Gemini CLI can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{ID: ID, Title: "Gemini CLI", Model: true, ReportsUsage: true, HidesCuts: true, KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}}
}

// Command approves every tool, since gemini offers no shell on lesser terms. Its default mode offers no edits.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	argv, err := command(ID, in, in.Reach != agent.ReadOnly)
	return slices.Concat(argv, []string{"--output-format", "stream-json", "--prompt", headless}, agent.Flag("--resume", in.Resume)), err
}

func command(id string, in agent.Invocation, approved bool) ([]string, error) {
	program, err := agent.LocatePackage(id, "gemini", "@google/gemini-cli")
	mode := "default"
	if approved {
		mode = "yolo"
	}
	return slices.Concat([]string{program, "--approval-mode", mode, "--skip-trust"},
		agent.Flag("--model", in.Model), agent.Flag("--include-directories", in.ExtraDirs...)), err
}

// Run takes live usage from the session's chat file, as the output has it only at the end.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := session{Session: &structured.Session{In: in.With(trusting, noBrowser), Emit: emit, Ledger: ledger, Remedies: remedies}}
	return s.Run(ctx, argv, s.read)
}

// ACP is gemini in its ACP mode, where the default approval mode asks.
func ACP() acp.Agent {
	info := acp.Asking(Agent{}.Info())
	return acp.Agent{
		Declares: info, Remedies: remedies, Ledger: ledger, RetryMark: "[Retry ", ReadOnlyByAsking: true,
		Env: func(context.Context, agent.Invocation) ([]string, error) { return []string{trusting}, nil },
		Argv: func(in agent.Invocation) ([]string, error) {
			argv, err := command(info.ID, in, !in.Asking)
			return append(argv, "--acp"), err
		},
	}
}
