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
	if c.allows(ctx, asked) {
		kind = sdk.PermissionOptionKindAllowOnce
	}
	if i := slices.IndexFunc(request.Options, func(o permissionOption) bool { return o.Kind == kind }); i >= 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionID)}, nil
	}
	c.Do(func() { c.Complain("The agent offers no " + string(kind) + " answer, so its request was cancelled.") })
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

func (c *client) allows(ctx context.Context, asked agent.Permission) bool {
	unasked := c.agent.deniesAll(c.In)
	if !unasked && c.In.Permit(ctx, asked).Allowed {
		return true
	}
	c.Do(func() {
		if c.denied = true; unasked {
			c.Deny("This stage may only read, so it was not allowed to " + asked.Title + ".")
		}
	})
	return false
}
