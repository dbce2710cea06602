// Package proc runs a command so that none of its processes outlives it, or the run that started it.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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

// Run returns the command's exit code once it and all of its descendants are gone.
// When ctx ends, the command gets SIGINT and a short grace, and then everything is ended.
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

	keeper := exec.Command(self, append([]string{KeeperArg}, c.Argv...)...)
	keeper.Args[0] = "specdeck"
	keeper.Dir = c.Dir
	keeper.Env = append(append(keeper.Env, c.Env...), ownerVariable+"="+c.Owner, "PWD="+c.Dir)
	keeper.Stdin, keeper.Stdout, keeper.Stderr = c.Stdin, c.Stdout, c.Stderr
	keeper.ExtraFiles = []*os.File{watched}
	keeper.WaitDelay = termGrace // a pipe held open from outside the tree must not hang the stage
	Detach(keeper)               // Ctrl-C in the run's terminal is the run's to interpret
	err = keeper.Start()
	_ = watched.Close()
	if err != nil {
		return 0, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	defer context.AfterFunc(ctx, func() { _ = lifeline.Close() })()

	if err := keeper.Wait(); keeper.ProcessState == nil {
		return 0, errors.Join(fmt.Errorf("wait for %s: %w", c.Argv[0], err), EndLeftovers(c.Owner))
	}
	if !keeper.ProcessState.Exited() {
		return 0, errors.Join(fmt.Errorf("the keeper of %s was ended from outside (%s)", c.Argv[0], keeper.ProcessState), EndLeftovers(c.Owner))
	}
	return keeper.ProcessState.ExitCode(), nil
}

// Detach makes cmd start in a session of its own, out of reach of this terminal's signals.
func Detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

// EndLeftovers ends the processes that were kept for owner and have lost their keeper.
func EndLeftovers(owner string) error {
	return endAll(func() ([]process, error) { return marked(ownerVariable + "=" + owner) })
}
