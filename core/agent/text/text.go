// Package text runs any command as an agent: the prompt on standard input, its message on standard output.
package text

import (
	"context"
	"strings"

	"specdeck/core/agent"
)

const (
	// messageKept is enough for any report, which stands at the end of a message.
	messageKept  = 1 << 20
	partialShown = 200
)

// Agent is a command that speaks plain text.
type Agent struct {
	ID, Title string
	Argv      []string
	Source    string // the file that names the command
}

// Info declares that a text agent takes no options and reports no usage.
func (a Agent) Info() agent.Info { return agent.Info{ID: a.ID, Title: a.Title} }

// Command returns the configured command with its program resolved.
func (a Agent) Command(agent.Invocation) ([]string, error) {
	program, err := agent.Locate(a.ID, a.Argv[0], "install it, or correct agents."+a.ID+".command in "+a.Source)
	return append([]string{program}, a.Argv[1:]...), err
}

// Run returns the command's standard output as its message.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	message := agent.Tail{Limit: messageKept}
	exit, err := agent.Spawn(ctx, argv, in, strings.NewReader(in.Prompt), agent.Reader{
		Line: func(line []byte) {
			message.Add(line)
			emit(agent.Event{Kind: agent.Said, Text: string(line)})
		},
		Partial: func(start []byte) {
			emit(agent.Event{Kind: agent.Saying, Text: string(start[max(len(start)-partialShown, 0):])})
		},
	}, emit)
	if err == nil && exit.Code != 0 {
		err = exit.Failure(a.ID, argv)
	}
	return message.String(), err
}
