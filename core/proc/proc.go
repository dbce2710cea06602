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
	"time"
)

// KeeperArg is the first argument of a specdeck process that serves as a keeper.
const KeeperArg = "__keep"

const (
	// interruptGrace is how long a command has to end by itself after SIGINT.
	interruptGrace = 3 * time.Second
	// termGrace is how long what remains has between SIGTERM and SIGKILL.
	termGrace = time.Second

	sweepInterval = 10 * time.Millisecond
	sweepLimit    = 10 * time.Second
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

// Exit is how a command ended.
type Exit struct {
	Code  int
	Swept []string // the programs that it left running, which were then ended; none is named on Windows
}

// Run returns once the command and all of its descendants are gone, and all that they printed is
// delivered. When ctx ends, the command gets SIGINT and a short grace, and then everything is ended.
func (c Command) Run(ctx context.Context) (Exit, error) {
	self, err := ownImage()
	if err != nil {
		return Exit{}, fmt.Errorf("find the specdeck binary: %w", err)
	}
	// The keeper sees this pipe close when we ask it to stop, and also when we are killed.
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return Exit{}, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}
	defer lifeline.Close()
	defer watched.Close()
	var farewell strings.Builder
	outputs, err := openOutputs(c.Stdout, c.Stderr, &farewell)
	if err != nil {
		return Exit{}, fmt.Errorf("start %s: %w", c.Argv[0], err)
	}

	keeper := exec.Command(self, append([]string{KeeperArg, c.Owner}, c.Argv...)...)
	keeper.Args[0] = "specdeck"
	keeper.Dir, keeper.Env = c.Dir, append(slices.Clone(c.Env), "PWD="+c.Dir)
	keeper.Stdin, keeper.Stdout, keeper.Stderr = c.Stdin, outputs[0].end, outputs[1].end
	keeper.WaitDelay = termGrace // for a prompt that is never read
	Detach(keeper)               // Ctrl-C in the run's terminal is the run's to interpret
	defer context.AfterFunc(ctx, func() { _ = lifeline.Close() })()
	err = runKeeper(keeper, keeperPipes{lifeline: lifeline, watched: watched, farewell: outputs[2].end})
	for _, output := range outputs {
		output.drain()
	}
	words := strings.Split(farewell.String(), wordMark)
	switch said := words[0]; {
	case keeper.ProcessState == nil:
		return Exit{}, fmt.Errorf("start %s: %w", c.Argv[0], err)
	case errors.Is(err, errSurvivors):
		return Exit{}, fmt.Errorf("end %s: %w", c.Argv[0], err)
	case said != allClear && said != "" && keeper.ProcessState.ExitCode() == exitCannotStart:
		return Exit{}, fmt.Errorf("%s could not be started: %s", c.Argv[0], said)
	case said != allClear:
		cause := cmp.Or(said, "it was ended from outside ("+keeper.ProcessState.String()+")")
		return Exit{}, errors.Join(fmt.Errorf("the keeper of %s failed: %s", c.Argv[0], cause), EndLeftovers(c.Owner))
	}
	return Exit{Code: keeper.ProcessState.ExitCode(), Swept: words[1:]}, nil
}
