package acp

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"specdeck/core/agent"
)

type permissionRequest struct {
	ToolCall toolCall
	Options  []permissionOption
}

type permissionOption struct {
	OptionID sdk.PermissionOptionId
	Kind     sdk.PermissionOptionKind
}

// serve answers the agent's own requests. specdeck offers it no files and no terminal.
func (c *client) serve(ctx context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	request := agent.Decode[permissionRequest](params)
	var asked agent.Permission
	c.Do(func() {
		call := c.merge(request.ToolCall)
		c.show(call)
		asked = c.describe(call)
	})
	// An agent may store an "always" in the user's own settings, so that is never the answer.
	kind := sdk.PermissionOptionKindRejectOnce
	answer := c.decide(ctx, asked, request.offers(sdk.PermissionOptionKindAllowOnce) >= 0)
	if answer.Allowed {
		kind = sdk.PermissionOptionKindAllowOnce
	}
	if i := request.offers(kind); i >= 0 && !answer.Void {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionID)}, nil
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

func (r permissionRequest) offers(kind sdk.PermissionOptionKind) int {
	return slices.IndexFunc(r.Options, func(o permissionOption) bool { return o.Kind == kind })
}

// decide puts no request to a person whose yes could not be passed on.
func (c *client) decide(ctx context.Context, asked agent.Permission, once bool) (answer agent.Answer) {
	var unasked string
	switch {
	case c.agent.deniesAll(c.In):
		unasked = "This stage may only read"
	case !once:
		unasked = "The agent offers no way to allow this just once"
	default:
		answer = c.In.Permit(ctx, asked)
	}
	if answer.Allowed || answer.Void {
		return answer
	}
	c.Do(func() {
		if c.denied = true; unasked != "" {
			c.Deny(unasked + ", so it was not allowed to " + asked.Title + ".")
		}
	})
	return answer
}
