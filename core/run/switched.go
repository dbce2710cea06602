package run

import (
	"context"
	"fmt"
	"time"

	"specdeck/core/gate"
)

// onItsBranch fails if the user's checkout has been switched to other files than the run began on.
func (r *Run) onItsBranch() error {
	checkout := r.site.Checkout
	if !checkout.Left(r.position) {
		return nil
	}
	return fmt.Errorf("your checkout was switched from %s to %s, which no agent was asked to edit: switch back and start again. A change in a worktree is spared this",
		r.position.Name(), checkout.Position().Name())
}

// leftItsCommits is onItsBranch for a worktree, whose files the guard would otherwise take for an agent's edits.
func (s Site) leftItsCommits(before gate.Survey) error {
	if s.Tree == nil || before.Fork == "" || !s.Tree.Exists() {
		return nil
	}
	return s.Tree.StillBuildsOn(before.Fork)
}

// whileOnBranch ends ctx at such a switch.
func (r *Run) whileOnBranch(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		checkout, seen, stamp := r.site.Checkout, r.position.Branch, ""
		for tick := time.Tick(listenInterval); ctx.Err() == nil && r.position.Commit != ""; <-tick {
			last := stamp
			if stamp = checkout.Stamp(); stamp == last {
				continue
			}
			if now := checkout.BranchOnFile(); now != seen || now == "" {
				if err := r.onItsBranch(); err != nil {
					cancel(err)
				}
				seen = now
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
