// Package acp is the client of the Agent Client Protocol, for the vendors' CLIs and the user's own commands.
package acp

import (
	"context"
	"encoding/json"
	"io"

	sdk "github.com/coder/acp-go-sdk"

	"specdeck/core/agent"
	"specdeck/core/agent/structured"
)

// Suffix turns a vendor's id into that of its asking form.
const Suffix = "-acp"

// Agent is a command that speaks ACP on its standard input and output.
type Agent struct {
	Declares agent.Info
	Remedies structured.Remedies // less the ID
	Argv     func(agent.Invocation) ([]string, error)

	// The rest is optional.
	Env     func(context.Context, agent.Invocation) ([]string, error)
	Ledger  func(*structured.Session, string) structured.Ledger
	Choices func(agent.Invocation) []Choice // what Argv cannot pass
	// Titled names each new conversation, which spares a model call for a title that would go unreported.
	Titled bool
	// RetryMark begins a thought that is really the report of a failed model call.
	RetryMark string
	// Describe words a request that the protocol's own fields leave unclear, and reports whether it did.
	Describe func(dir string, input json.RawMessage, edits []agent.Edit) (agent.Permission, bool)
	// ReadOnlyByAsking marks an agent with no read-only mode. It reviews in its asking mode, and with nobody to ask is denied.
	ReadOnlyByAsking bool
}

// Choice is a value for the session option of a category.
type Choice struct{ Category, Value string }

// The protocol's categories of session option.
const (
	Model  = "model"
	Effort = "thought_level"
	Mode   = "mode"
)

// Asking derives the declaration of a vendor's asking form from that of its plain one.
func Asking(plain agent.Info) agent.Info {
	plain.ID, plain.Title, plain.Asks = plain.ID+Suffix, plain.Title+", asking first", true
	return plain
}

// Own is a command from the user's config. A model or an effort goes to it as a session option.
func Own(id, title string, argv func(agent.Invocation) ([]string, error)) Agent {
	return Agent{
		Declares: agent.Info{ID: id, Title: title, Model: true, Asks: true, MayReport: true},
		Remedies: structured.Remedies{Login: "log in to it yourself"}, Argv: argv, Choices: ModelAndEffort,
	}
}

// ModelAndEffort are the Choices of an agent that takes neither on its command line.
func ModelAndEffort(in agent.Invocation) []Choice {
	return []Choice{{Model, in.Model}, {Effort, in.Effort}}
}

// Info declares the agent.
func (a Agent) Info() agent.Info { return a.Declares }

// Command returns what Run starts.
func (a Agent) Command(in agent.Invocation) ([]string, error) { return a.Argv(a.started(in)) }

func (a Agent) deniesAll(in agent.Invocation) bool {
	return a.ReadOnlyByAsking && in.Reach == agent.ReadOnly && !in.Asking
}

// started is the invocation as the agent is to see it.
func (a Agent) started(in agent.Invocation) agent.Invocation {
	in.Asking = in.Asking || a.deniesAll(in)
	return in
}

// Run holds one turn of a conversation.
func (a Agent) Run(ctx context.Context, in agent.Invocation, emit func(agent.Event)) (string, error) {
	argv, err := a.Command(in)
	if err != nil {
		return "", err
	}
	if a.Env != nil {
		variables, err := a.Env(ctx, a.started(in))
		if err != nil {
			return "", err
		}
		in = in.With(variables...)
	}
	c := &client{agent: a, tools: map[string]*toolCall{}}
	c.Session = &structured.Session{In: in, Emit: emit, Ledger: a.Ledger, Talk: c.talk, Aside: sdk.ClientMethodSessionUpdate, Remedies: a.Remedies}
	c.Remedies.ID = a.Declares.ID
	c.incoming, c.forward = io.Pipe()
	defer c.forward.Close()
	return c.Run(ctx, argv, c.read)
}
