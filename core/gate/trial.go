package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"specdeck/core/agent"
	"specdeck/core/harness"
	"specdeck/core/model"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// outputKept is how much of the end of a check's output its log holds.
const outputKept = 1 << 20

// Trial is where and how checks are made.
type Trial struct {
	Root     openspec.Root
	Checkout repo.Checkout
	Change   *openspec.Change
	Base     repo.Snapshot // the files before the work
	RunID    string
	Env      []string
	Secrets  model.Secrets
	Limit    time.Duration
}

// commandNotFound is the shell's exit code for that.
const commandNotFound = 127

// Outcome is what came of one check.
type Outcome struct {
	Failure string // empty for a pass
	Output  string
	Swept   []string // the programs that it left running
}

// Make performs one check. An error means that nothing was found out.
func (t Trial) Make(ctx context.Context, c Check) (Outcome, error) {
	switch {
	case !c.BuiltIn():
		return t.Command(ctx, c.Command, harness.CheckSecondsKey)
	case c.Name == validateChange:
		return t.validate(), nil
	case c.Name == pathUnchanged:
		return t.unchanged(ctx, c.Param)
	}
	notes, _ := fs.Glob(os.DirFS(t.Checkout.Dir), ".changeset/*.md")
	if slices.ContainsFunc(notes, func(name string) bool { return !strings.EqualFold(path.Base(name), "README.md") }) {
		return Outcome{}, nil
	}
	return Outcome{Failure: "there is no changeset in .changeset/"}, nil
}

// Command runs a line in the shell. limitKey is the setting that Limit comes from.
func (t Trial) Command(ctx context.Context, line string, limitKey harness.Key) (Outcome, error) {
	timed, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	output := agent.Tail{Limit: outputKept}
	exit, err := agent.Shell(timed, line, agent.Invocation{RunID: t.RunID, Dir: t.Checkout.Dir, Env: t.Env}, output.Add)
	o := Outcome{Output: t.Secrets.Hide(phrase.Plain(output.String())), Swept: exit.Swept}
	switch {
	case ctx.Err() != nil:
		return o, context.Cause(ctx)
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		o.Failure = fmt.Sprintf("it was cut off after %s (%s in %s)", phrase.Span(t.Limit), limitKey, harness.ProjectFile)
	case exit.Code == commandNotFound:
		o.Failure = fmt.Sprintf("it exited with code %d, as when a program is not on the PATH", exit.Code)
	case exit.Code != 0:
		o.Failure = fmt.Sprintf("it exited with code %d", exit.Code)
	}
	return o, err
}

func (t Trial) validate() Outcome {
	issues := t.Root.ValidateChange(t.Change)
	if issues.Valid(true) {
		return Outcome{}
	}
	o := Outcome{Failure: "the change does not pass strict validation"}
	for _, issue := range issues {
		o.Output += openspec.Problem{File: issue.File, Line: issue.Line, Message: issue.Message}.String() + "\n"
	}
	return o
}

// watches reports whether a file, named from the top, is at or below a path or a pattern.
func watches(checkout repo.Checkout, name, file string) bool {
	watched := path.Join(checkout.Prefix, filepath.ToSlash(name))
	for ; file != "."; file = path.Dir(file) {
		if matches, _ := path.Match(watched, file); matches || file == watched { // one that is no pattern is still a path
			return true
		}
	}
	return watched == "."
}

// WatchesNothing reports whether a check wants a path unchanged at which git sees no file.
func (c Check) WatchesNothing(checkout repo.Checkout) bool {
	if c.Name != pathUnchanged || !c.BuiltIn() {
		return false
	}
	files, err := checkout.Seen()
	return err == nil && !slices.ContainsFunc(files, func(file string) bool { return watches(checkout, c.Param, file) })
}

func (t Trial) unchanged(ctx context.Context, name string) (Outcome, error) {
	checkout := t.Checkout.Until(ctx)
	now, err := checkout.Capture()
	if err != nil {
		return Outcome{}, err
	}
	if t.Base == "" || now.Whole == "" {
		return Outcome{Failure: "without a git commit or snapshot there is nothing to compare with"}, nil
	}
	files, err := checkout.Compare(t.Base, now.Whole)
	var o Outcome
	for _, f := range files {
		if watches(checkout, name, f.Path) {
			o.Failure, o.Output = name+" has changed", o.Output+f.Path+"\n"
		}
	}
	return o, err
}
