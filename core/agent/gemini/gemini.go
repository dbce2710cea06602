// Package gemini runs Google's Gemini CLI through its stream-json output.
package gemini

import (
	"context"
	"slices"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

// ID is this agent's name in settings.
const ID = "gemini-cli"

const (
	exitNoLogin    = 41
	exitTurnedDown = 401 % 256 // gemini exits with the HTTP status
)

// Agent is the `gemini` binary on the user's PATH, with its own login.
type Agent struct{}

// Info declares what Gemini CLI can be told and what it reports.
func (Agent) Info() agent.Info {
	return agent.Info{ID: ID, Title: "Gemini CLI", Model: true, ReportsUsage: true, KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}}
}

// Command trusts the folder and approves every tool, since gemini offers no shell on lesser terms.
func (Agent) Command(in agent.Invocation) ([]string, error) {
	program, err := agent.LocatePackage(ID, "gemini", "@google/gemini-cli")
	return slices.Concat([]string{program, "--output-format", "stream-json", "--approval-mode", "yolo", "--skip-trust"},
		agent.Flag("--model", in.Model), agent.Flag("--include-directories", in.ExtraDirs...)), err
}

// Run takes live usage from the session's chat file, as the output has it only at the end.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	s := &session{Session: structured.Session{In: in, Emit: emit, Remedies: structured.Remedies{
		ID: ID, Login: "run `gemini` and sign in, or correct GEMINI_API_KEY", LoginExits: []int{exitNoLogin, exitTurnedDown},
	}}}
	defer s.endMessage()
	return s.Run(ctx, argv, s.read)
}
