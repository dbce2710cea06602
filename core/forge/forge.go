// Package forge opens, watches and merges pull requests on GitHub, Gitea and GitLab.
package forge

import (
	"context"
	"errors"
	"slices"
)

// ErrBehind is Merge's refusal where the repository's rules want the base in the branch first.
var ErrBehind = errors.New("the branch must first be brought up to date with its base")

// Forge is one repository on the service that hosts it.
type Forge interface {
	// Name is "GitHub", "Gitea" or "GitLab".
	Name() string
	// Find returns the open pull request from head into base, or else the one that was merged with
	// exactly commit as its head. A fork's branch of the same name does not count.
	Find(ctx context.Context, head, base, commit string) (pull Pull, found bool, err error)
	// Create opens a pull request. It is refused if one is already open for the same branches.
	Create(ctx context.Context, draft Draft) (Pull, error)
	// Describe replaces what Create wrote in the body of pull, and leaves what people have added.
	Describe(ctx context.Context, pull Pull, draft Draft) error
	// Checks returns the latest state of each check on exactly commit. What else a merge must wait for counts as a pending one.
	Checks(ctx context.Context, pull Pull, commit string) (Checks, error)
	// Fate reports whether pull has been merged at commit, or why it no longer can be. A forge that does not answer tells neither.
	Fate(ctx context.Context, pull Pull, commit string) (merged bool, err error)
	// MergedAt returns the head with which pull was merged into its base, and nothing if it was not, or that is unknown.
	MergedAt(ctx context.Context, pull Pull) (commit string, err error)
	// Merge makes a merge commit, or a squash where the repository allows none, if the head is still commit, the base unchanged,
	// and no check failed or pending. Then it tries to delete the branch. It returns nil only once the forge shows the pull request as merged.
	Merge(ctx context.Context, pull Pull, commit string) error
}

// Draft is what a pull request should say, and the branches it joins.
type Draft struct{ Head, Base, Title, Body string }

// Pull is a pull request, or on GitLab a merge request.
type Pull struct {
	Number     int
	URL        string
	Head, Base string // the branches
	Merged     bool
}

// State is how a check stands.
type State string

// The states of a check.
const (
	Passed  State = "passed"
	Failed  State = "failed"
	Pending State = "pending"
	Skipped State = "skipped"
)

// Check is one job or status on a commit.
type Check struct {
	Name  string
	State State
}

// Checks are the checks on one commit.
type Checks []Check

// Named returns the names of the checks in state.
func (c Checks) Named(state State) []string {
	var names []string
	for _, check := range c {
		if check.State == state {
			names = append(names, check.Name)
		}
	}
	return names
}

// Verdict is the first of Failed, Pending and Passed that any check is in, and otherwise Skipped.
func (c Checks) Verdict() State {
	for _, state := range []State{Failed, Pending, Passed} {
		if slices.ContainsFunc(c, func(check Check) bool { return check.State == state }) {
			return state
		}
	}
	return Skipped
}
