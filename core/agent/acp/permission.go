package acp

import (
	"cmp"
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
		asked = call.permission(c.In.Dir)
	})
	// An agent may store an "always" in the user's own settings, so that is never the answer.
	kind := sdk.PermissionOptionKindRejectOnce
	if c.In.Permit(ctx, asked).Allowed {
		kind = sdk.PermissionOptionKindAllowOnce
	}
	if i := slices.IndexFunc(request.Options, func(o permissionOption) bool { return o.Kind == kind }); i >= 0 {
		return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(request.Options[i].OptionID)}, nil
	}
	c.Do(func() { c.Complain("The agent offers no " + string(kind) + " answer, so its request was cancelled.") })
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

func (t *toolCall) permission(dir string) agent.Permission {
	switch command := t.input().Command; {
	case len(t.edits) > 0:
		return agent.ToEdit(dir, t.edits...)
	case t.Kind == string(sdk.ToolKindExecute):
		return agent.ToRun(cmp.Or(command, string(t.RawInput), t.Title))
	default:
		return agent.ToUse(cmp.Or(t.Title, t.Kind, "a tool"), string(t.RawInput))
	}
}
