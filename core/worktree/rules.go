package worktree

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/phrase"
)

// subject goes by the user's checkout, like every setting. A run has refused one that cannot be read.
func (t Tree) subject(what string) string {
	project, _ := harness.LoadProject(t.settings)
	return project.SubjectOf(t.Name, what)
}

// Rehearse finds out whether the repository's rules would refuse the commits of work that is yet to be paid for.
// A hook may judge a message by what is staged, so each one is refused only once.
func (g Grove) Rehearse(ctx context.Context, t *Tree, what string) error {
	checkout := t.Checkout.Until(ctx)
	if err := checkout.TrySigning(); err != nil {
		return fault.New(fault.Refused, "no agent was started, as commit.gpgSign is set and git cannot sign: mend that, then start again. %w", err)
	}
	subject := t.subject(what)
	if subject == t.Refused {
		return nil
	}
	refusal := checkout.TryMessage(subject)
	if refusal == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	t.Refused = subject
	if err := g.Save(t); err != nil {
		return err
	}
	return fmt.Errorf("no agent was started, as %w", messageRefused(subject, refusal))
}

func messageRefused(subject string, refusal error) error {
	return fault.New(fault.Refused, "a hook refuses the commit message %q: set %s in %s to what it takes, then start again. %s",
		subject, harness.CommitPrefixKey, harness.ProjectFile, phrase.Line(refusal.Error(), 1000))
}

// HooksLacked says so where the user's hooks are in a folder that git ignores, as husky's are, and that the worktree is without.
// copies is what one that is only planned will be given.
func (g Grove) HooksLacked(t Tree, copies []string) string {
	if g.Checkout.HooksTurnedOff() {
		return "your git hooks do not see the commits in its worktree, as the environment turns core.hooksPath off, which an agent's shell may do: start it from your own"
	}
	folder := g.Checkout.HooksFolder()
	within := func(name string) bool { return strings.HasPrefix(name, folder+"/") }
	if folder == "" || !exists(filepath.Join(g.Checkout.Top(), folder)) || exists(filepath.Join(t.Path, folder)) || slices.ContainsFunc(copies, within) {
		return ""
	}
	if !t.Exists() && g.Checkout.Tracks(folder) {
		return ""
	}
	remedy := "have `setup` install them, or name that folder in " + IncludeFile
	if strings.HasPrefix(folder, ".git/") { // which is a file there
		remedy = "unset core.hooksPath, or make it a full path"
	}
	return fmt.Sprintf("your git hooks do not see the commits in its worktree, which lacks %s: %s", folder, remedy)
}
