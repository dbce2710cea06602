// Package scripted plays a model's part from a script, for the demo and the tests. It calls no model.
package scripted

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"specdeck/core/disk"
)

// Tool is what a step does besides speaking.
type Tool string

// The tools, under the names that Claude Code gives them.
const (
	NoTool   Tool = ""
	Read     Tool = "Read"
	Write    Tool = "Write"
	Edit     Tool = "Edit"
	Shell    Tool = "Bash"
	Delegate Tool = "Agent"       // Text is the subagent's prompt
	Patch    Tool = "apply_patch" // codex's own; Text is the body of the patch
	// These are gemini's own, and Text is their arguments.
	EnterPlan Tool = "enter_plan_mode"
	ExitPlan  Tool = "exit_plan_mode"
	// Any other is a tool of the built-in agent, and Text its arguments as they are sent.
	OpenSpec Tool = "openspec"
)

// Step is one turn of the model: some words, and at most one tool call. A turn without a tool is the last.
type Step struct {
	Say  string
	Tool Tool
	Path string // relative to the working directory
	Old  string // the text that an Edit replaces
	Text string // the content, the replacement, or the command
	// Escalate asks to run the command outside codex's sandbox.
	Escalate bool
	// InBackground has copilot go on while its subagent works.
	InBackground bool
	// Truncated ends the answer at the limit on its length, in any format but Responses.
	Truncated bool
	// Broken ends the stream before its reason and its usage, in the chat-completions and Gemini formats.
	Broken bool
	// Filled is input that the answer claims on top of the usual, as for a context that is nearly full.
	Filled int64
}

// Script gives the whole of the model's answer to a prompt.
type Script func(prompt string) []Step

// Perform carries steps out inside dir, as an agent of the text protocol, resting for pace after each tool.
func Perform(steps []Step, dir string, out io.Writer, pace time.Duration) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("open the working directory: %w", err)
	}
	defer root.Close()
	for _, step := range steps {
		if step.Say != "" {
			fmt.Fprintln(out, step.Say)
		}
		if step.Tool == NoTool {
			break
		}
		fmt.Fprintln(out, step.Tool, step.Path)
		if err := step.use(root); err != nil {
			return fmt.Errorf("%s %s: %w", step.Tool, step.Path, err)
		}
		time.Sleep(pace)
	}
	return nil
}

func (s Step) use(root *os.Root) error {
	switch s.Tool {
	case Read:
		_, err := root.Stat(s.Path)
		return err
	case Write:
		if err := root.MkdirAll(filepath.Dir(s.Path), 0o755); err != nil {
			return err
		}
		return disk.ReplaceIn(root, s.Path, []byte(s.Text), 0o644)
	case Edit:
		data, err := root.ReadFile(s.Path)
		if err != nil {
			return err
		}
		return disk.ReplaceIn(root, s.Path, []byte(strings.Replace(string(data), s.Old, s.Text, 1)), 0o644)
	default:
		return errors.New("a scripted text agent has no such tool")
	}
}
