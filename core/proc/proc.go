// Package proc runs a command so that none of its processes outlives it, or the run that started it.
package proc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// KeeperArg is the first argument of a specdeck process that serves as a keeper.
const KeeperArg = "__keep"

const (
	// ownerVariable marks kept processes, so that they can be found if their keeper is killed too.
	ownerVariable = "SPECDECK_KEPT_FOR"
	// interruptGrace is how long a command has to end by itself after SIGINT.
	interruptGrace = 3 * time.Second
	// termGrace is how long what remains has between SIGTERM and SIGKILL.
	termGrace = time.Second
)

// Command is a program to run under a keeper.
type Command struct {
	Argv           []string
	Dir            string
	Env            []string
	Owner          string // the run that answers for these processes
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Run returns the command's exit code once it and all of its descendants are gone, and all that they printed is
// delivered. When ctx ends, the command gets SIGINT and a short grace, and then everything is ended.
func (c Command) Run(ctx context.Context) (int, error) {
	self, err := ownImage()
	if err != nil {
		return 0, fmt.Errorf("find the specdeck binary: %w", err)
	}
	// The keeper sees this pipe close when we ask it to stop, and also when we are killed.
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	defer lifeline.Close()
	defer watched.Close()
	var farewell strings.Builder
	outputs, err := openOutputs(c.Stdout, c.Stderr, &farewell)
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}

	keeper := exec.Command(self, append([]string{KeeperArg, c.Owner}, c.Argv...)...)
	keeper.Args[0] = "specdeck"
	keeper.Dir, keeper.Env = c.Dir, append(slices.Clone(c.Env), "PWD="+c.Dir)
	keeper.Stdin, keeper.Stdout, keeper.Stderr = c.Stdin, outputs[0].end, outputs[1].end
	keeper.ExtraFiles = []*os.File{watched, outputs[2].end}
	keeper.WaitDelay = termGrace // for a prompt that is never read
	Detach(keeper)               // Ctrl-C in the run's terminal is the run's to interpret
	defer context.AfterFunc(ctx, func() { _ = lifeline.Close() })()
	err = keeper.Run()
	for _, output := range outputs {
		output.drain()
	}
	switch said := farewell.String(); {
	case keeper.ProcessState == nil:
		return 0, fmt.Errorf("start %s: %w", c.Argv[0], err)
	case said != allClear:
		cause := cmp.Or(said, "it was ended from outside ("+keeper.ProcessState.String()+")")
		return 0, errors.Join(fmt.Errorf("the keeper of %s failed: %s", c.Argv[0], cause), EndLeftovers(c.Owner))
	}
	return keeper.ProcessState.ExitCode(), nil
}

// Detach makes cmd start in a session of its own, out of reach of this terminal's signals.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// DetachUntil is Detach for a command made with a context, whose end then kills the command's whole group.
func DetachUntil(cmd *exec.Cmd) {
	Detach(cmd)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = termGrace
}

// EndLeftovers ends the processes that were kept for owner. It spares a keeper that still lives, which knows more of them.
func EndLeftovers(owner string) error {
	return endAll(func() ([]process, error) { return marked(ownerVariable + "=" + owner) })
}
