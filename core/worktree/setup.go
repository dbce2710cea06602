package worktree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"specdeck/core/fault"
	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/model"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

const (
	// IncludeFile has gitignore patterns for the ignored files that a new worktree is given.
	IncludeFile   = ".worktreeinclude"
	mostCopied    = 2000
	mostInstalled = 20
)

// Included lists, from the top, the files that a new worktree is given.
func (g Grove) Included() ([]string, error) {
	patterns := filepath.Join(g.Checkout.Top(), IncludeFile)
	text, err := os.ReadFile(patterns)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if bytes.Count(text, []byte("\r")) > bytes.Count(text, []byte("\n")) {
		return nil, fault.New(fault.Declined, "the lines of %s end in a bare carriage return, which git reads as one pattern: save it with LF or CRLF", IncludeFile)
	}
	if bytes.Contains(text, []byte{0}) {
		return nil, fault.New(fault.Declined, "%s seems to be in UTF-16, which git cannot read: save it as UTF-8", IncludeFile)
	}
	names, err := g.Checkout.IgnoredMatching(patterns)
	if len(names) > mostCopied {
		return nil, fault.New(fault.Declined, "%s names %d files, and %d is the limit: have `setup` in %s install dependencies instead", IncludeFile, len(names), mostCopied, harness.ProjectFile)
	}
	if i := slices.IndexFunc(names, g.isVirtualenvsProgram); i >= 0 {
		return nil, fault.New(fault.Declined, "%s names the virtualenv %s, a copy of which would still run your checkout's code: have `setup` in %s make one instead", IncludeFile, filepath.Dir(filepath.Dir(names[i])), harness.ProjectFile)
	}
	return names, err
}

func (g Grove) include(t *Tree) error {
	names, err := g.Included()
	if t.Copied == nil {
		t.Copied = map[string]string{}
	}
	for _, name := range names {
		info, _ := os.Lstat(filepath.Join(g.Checkout.Top(), name))
		if _, taken := os.Lstat(filepath.Join(t.Path, name)); taken == nil || info == nil || info.IsDir() {
			continue // the base tracks it, or it is a repository of its own
		}
		// It is on record before it exists, so that no kill can leave it open to a commit.
		if target, is := leadsOut(g.Checkout.Top(), name); is {
			t.Copied[name] = linkMark + target
		} else if t.Copied[name], err = digestOf(filepath.Join(g.Checkout.Top(), name)); err != nil {
			return fmt.Errorf("copy what %s names: %w", IncludeFile, err)
		}
	}
	if err == nil {
		err = g.Save(t)
	}
	for name := range t.Copied {
		if err != nil || exists(filepath.Join(t.Path, name)) {
			continue
		}
		if target, is := leadsOut(g.Checkout.Top(), name); is {
			err = makeLink(t.Path, name, target)
		} else {
			err = copyFile(g.Checkout.Top(), t.Path, name, name)
		}
	}
	return err
}

// Setup is one run of the project's setup command.
type Setup struct {
	Project harness.Project
	Owner   string // the run that answers for its processes
	Env     []string
	Secrets model.Secrets
	Signer  store.Signer
	As      store.Entry
}

// NeedsSetup reports whether the project has a setup command that has not passed in this worktree, or whose work a clean has undone.
func (t Tree) NeedsSetup(project harness.Project) bool {
	gone := func(name string) bool { return !exists(filepath.Join(t.Path, name)) }
	return project.Setup != "" && (project.Setup != t.Setup || slices.ContainsFunc(t.Installed, gone))
}

// SetUp runs the command under its time limit, and says what came of it.
func (g Grove) SetUp(ctx context.Context, t *Tree, s Setup) (string, error) {
	s.As.Action, s.As.Change, s.As.Detail = store.SetupRan, t.Name, s.Project.Setup
	if err := g.Store.Record(s.Signer, s.As); err != nil {
		return "", err
	}
	if err := t.ExpectLitter(); err != nil {
		return "", err
	}
	others, _ := t.overlooked() // a landing meets any error again
	began := time.Now()
	trial := gate.Trial{Checkout: t.Checkout, RunID: s.Owner, Env: s.Env, Secrets: s.Secrets, Limit: time.Duration(s.Project.SetupSeconds) * time.Second}
	outcome, err := trial.Command(ctx, s.Project.Setup, harness.SetupSecondsKey)
	log, logErr := g.Store.SaveSetupLog(t.Name, outcome.Output)
	t.noteLocal(others) // also of one that failed, as its next try would take them for someone else's
	if err := errors.Join(err, logErr, t.CollectLitter(), g.Save(t)); err != nil {
		return "", err
	}
	if outcome.Failure != "" {
		const quoted = 300
		if last := phrase.Line(outcome.Output[max(len(outcome.Output)-quoted, 0):], quoted); last != "" {
			outcome.Failure += fmt.Sprintf(", and said %q", last)
		}
		return "", fault.New(fault.Refused, "the worktree's setup (`%s`) failed: %s. Its log: %s. Mend it and start again; the worktree is kept", s.Project.Setup, outcome.Failure, log)
	}
	installed := t.Ignored()
	t.Setup, t.Installed = s.Project.Setup, installed[:min(len(installed), mostInstalled)]
	said := fmt.Sprintf("Setup (`%s`) passed in %s. ", t.Setup, phrase.Span(time.Since(began)))
	if len(outcome.Swept) > 0 {
		said += "It left " + phrase.List(phrase.Few(outcome.Swept, 3), "and") + " running, which was ended: start a service in the check that needs it. "
	}
	return said + "Its log: " + log, g.Save(t)
}

// noteLocal is for a setup that fills in a tracked config, and keeps that out of commits. others are edits from before it.
func (t *Tree) noteLocal(others []string) {
	names, _ := t.Checkout.Overlooked() // without them, the landing is held
	t.Local = map[string]string{}
	for _, name := range names {
		if !slices.Contains(others, name) {
			t.Local[name] = t.digestAt(name)
		}
	}
}

var installers = []struct{ lockfile, command string }{
	{"pnpm-lock.yaml", "pnpm install --frozen-lockfile --config.confirmModulesPurge=false"},
	{"yarn.lock", "yarn install --frozen-lockfile"},
	{"bun.lock", "bun install --frozen-lockfile"},
	{"bun.lockb", "bun install --frozen-lockfile"},
	{"package-lock.json", "npm ci"},
	{"uv.lock", "uv sync --frozen"},
	{"poetry.lock", "poetry install"},
	{"Pipfile.lock", "pipenv sync --dev"},
	{"Gemfile.lock", "bundle install"},
	{"composer.lock", "composer install"},
	{"mix.lock", "mix deps.get"},
	{"Cargo.lock", "cargo fetch --locked"},
	{"go.sum", "go mod download"},
}

// Suggestion is a setup command that a lockfile calls for.
type Suggestion struct {
	Command  string `json:"command"`
	Lockfile string `json:"lockfile"`
}

// SuggestSetup goes by the lockfile in dir. It returns nil where there is none.
func SuggestSetup(dir string) *Suggestion {
	for _, installer := range installers {
		if _, err := os.Stat(filepath.Join(dir, installer.lockfile)); err == nil {
			return &Suggestion{installer.command, installer.lockfile}
		}
	}
	return nil
}
