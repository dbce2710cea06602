package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"specdeck/core/agent/structured"
	"specdeck/core/phrase"
	"specdeck/core/usage"
)

const (
	// greetingPatience ends a command that does not speak the protocol, and waits for something else.
	greetingPatience = 45 * time.Second
	codeAuthRequired = -32000
	// mostNudges bounds how often a reviewer that ends its turn at a denial is told to go on.
	mostNudges = 3
	nudge      = "That was denied, as this stage may only read. Go on without it."
)

// client is one invocation. The SDK's connection carries requests and their answers.
// Notifications are read here, so that they stay in order with the rest of the output.
type client struct {
	*structured.Session
	agent    Agent
	incoming *io.PipeReader
	forward  *io.PipeWriter
	conn     *sdk.Connection
	tools    map[string]*toolCall
	prompted bool // what comes earlier is a replay of the conversation so far
	denied   bool // a request of this turn was denied
}

// These answers are read leniently, as agents differ in the parts that specdeck does not need.
type (
	greeting struct {
		ProtocolVersion   int
		AgentCapabilities struct {
			LoadSession         bool
			SessionCapabilities struct{ Resume, AdditionalDirectories *struct{} }
		}
	}
	opened struct {
		SessionID     sdk.SessionId
		ConfigOptions []option
	}
	option struct{ ID, Category string }
	ending struct {
		StopReason sdk.StopReason
		Usage      *struct{ InputTokens, OutputTokens, ThoughtTokens, CachedReadTokens, CachedWriteTokens, TotalTokens int64 }
		atDenial   bool // codex cancels its turn when a request is denied
	}
)

func (c *client) talk(ctx context.Context, stdin io.Writer) {
	c.conn = sdk.NewConnection(c.serve, stdin, c.incoming)
	c.conn.SetLogger(slog.New(slog.DiscardHandler))
	defer c.incoming.Close()
	end, err := c.converse(ctx)
	c.Do(func() {
		c.EndMessage()
		switch failure, refused := errors.AsType[*sdk.RequestError](err); {
		case err == nil:
			c.end(end)
		case ctx.Err() != nil: // it has exited or been stopped, which says more
		case refused:
			c.Fail(statusOf(failure), phrase.Line(failure.Message+" "+string(failure.Data), 2000))
		default:
			c.Fail(0, err.Error())
		}
	})
}

func statusOf(failure *sdk.RequestError) int {
	switch code := failure.Code; {
	case code == codeAuthRequired:
		return http.StatusUnauthorized
	case code >= http.StatusBadRequest && code < http.StatusInternalServerError:
		return code
	}
	return 0
}

func (c *client) converse(ctx context.Context) (ending, error) {
	setup, cancel := context.WithTimeout(ctx, greetingPatience)
	defer cancel()
	session, err := c.setUp(setup)
	if err != nil && setup.Err() != nil {
		err = fmt.Errorf("it opened no ACP session in %s: check that the command speaks that protocol. It may also be waiting for one of its MCP servers, or for a login: %s", phrase.Span(greetingPatience), c.Remedies.Login)
	}
	if err != nil {
		return ending{}, err
	}
	c.Do(func() {
		c.prompted = true
		c.Open(string(session))
	})
	end, err := c.prompt(ctx, session, c.In.Prompt)
	for nudges := 0; err == nil && end.atDenial && c.agent.deniesAll(c.In) && nudges < mostNudges; nudges++ {
		end, err = c.prompt(ctx, session, nudge)
	}
	if ctx.Err() != nil {
		_ = c.conn.SendNotification(context.WithoutCancel(ctx), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: session})
	}
	return end, err
}

func (c *client) prompt(ctx context.Context, session sdk.SessionId, text string) (ending, error) {
	end, err := sdk.SendRequest[ending](c.conn, ctx, sdk.AgentMethodSessionPrompt,
		sdk.PromptRequest{SessionId: session, Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	c.Do(func() { end.atDenial, c.denied = c.denied && end.StopReason == sdk.StopReasonCancelled, false })
	return end, err
}

func (c *client) setUp(ctx context.Context) (sdk.SessionId, error) {
	hello, err := sdk.SendRequest[greeting](c.conn, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return "", err
	}
	if hello.ProtocolVersion != sdk.ProtocolVersionNumber {
		return "", fmt.Errorf("it speaks version %d of ACP, and specdeck speaks version %d", hello.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	session, err := c.open(ctx, hello)
	if err != nil || c.agent.Choices == nil {
		return session.SessionID, err
	}
	for _, choice := range c.agent.Choices(c.In) {
		if choice.Value != "" && err == nil {
			err = c.choose(ctx, &session, choice)
		}
	}
	return session.SessionID, err
}

func (c *client) open(ctx context.Context, hello greeting) (opened, error) {
	can := hello.AgentCapabilities
	var extraDirs []string
	if can.SessionCapabilities.AdditionalDirectories != nil {
		extraDirs = c.In.ExtraDirs
	}
	if id := sdk.SessionId(c.In.Resume); id != "" {
		method := sdk.AgentMethodSessionLoad
		if can.SessionCapabilities.Resume != nil {
			method = sdk.AgentMethodSessionResume
		} else if !can.LoadSession {
			return opened{}, errors.New("it cannot resume a conversation")
		}
		session, err := sdk.SendRequest[opened](c.conn, ctx, method,
			sdk.LoadSessionRequest{SessionId: id, Cwd: c.In.Dir, McpServers: []sdk.McpServer{}, AdditionalDirectories: extraDirs})
		session.SessionID = id
		return session, err
	}
	session, err := sdk.SendRequest[opened](c.conn, ctx, sdk.AgentMethodSessionNew,
		sdk.NewSessionRequest{Cwd: c.In.Dir, McpServers: []sdk.McpServer{}, AdditionalDirectories: extraDirs})
	if err == nil && c.agent.Titled {
		// A version without the method works all the same.
		_ = c.conn.SendRequestNoResult(ctx, sdk.AgentMethodSessionSetTitle, sdk.UnstableSetSessionTitleRequest{SessionId: session.SessionID, Title: "specdeck"})
	}
	return session, err
}

// choose sets one option. The answer lists them afresh, since a model has efforts of its own.
func (c *client) choose(ctx context.Context, session *opened, choice Choice) error {
	i := slices.IndexFunc(session.ConfigOptions, func(o option) bool { return o.Category == choice.Category })
	if i < 0 {
		return fmt.Errorf("it has no %s option to set to %q: remove that setting", choice.Category, choice.Value)
	}
	now, err := sdk.SendRequest[opened](c.conn, ctx, sdk.AgentMethodSessionSetConfigOption, sdk.SetSessionConfigOptionValueId{
		SessionId: session.SessionID, ConfigId: sdk.SessionConfigId(session.ConfigOptions[i].ID), Value: sdk.SessionConfigValueId(choice.Value),
	})
	if failure, refused := errors.AsType[*sdk.RequestError](err); refused && statusOf(failure) == 0 {
		return fmt.Errorf("the %s %q is not available: %s", choice.Category, choice.Value, failure.Message)
	}
	if len(now.ConfigOptions) > 0 {
		session.ConfigOptions = now.ConfigOptions
	}
	return err
}

func (c *client) end(end ending) {
	if u := end.Usage; u != nil && c.agent.Ledger == nil {
		// Agents differ on whether input includes the cache, and output the thoughts. The total settles both.
		cache := u.CachedReadTokens + u.CachedWriteTokens
		t := usage.Tokens{Input: u.InputTokens, Output: u.OutputTokens, CacheRead: u.CachedReadTokens, CacheWrite: u.CachedWriteTokens}
		if u.TotalTokens > 0 && u.TotalTokens < t.Counted()+cache {
			t = structured.Uncached(t)
		}
		t.Output = max(t.Output, u.TotalTokens-t.Input-cache)
		c.TotalOfConversation(c.In.Model, t)
	}
	if end.StopReason == sdk.StopReasonEndTurn || end.atDenial {
		c.Finish()
	} else {
		c.Fail(0, structured.StoppedEarly+cmp.Or(string(end.StopReason), "left out"))
	}
}
