package structured

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"specdeck/core/agent"
	"specdeck/core/parallel"
)

const (
	// lastWord is how long a dialogue has to tell the agent of a stop, before the agent is interrupted.
	lastWord = 300 * time.Millisecond
	// leaveTaking is how long an agent has to exit by itself once its input is closed.
	leaveTaking = 3 * time.Second
)

// Dialogue writes to an agent's standard input, which is closed when it returns. It must return when ctx ends.
type Dialogue func(ctx context.Context, stdin io.Writer)

// with holds the dialogue while spawn runs. An agent that outstays it is ended, and its exit code then means nothing.
func (talk Dialogue) with(ctx context.Context, spawn func(context.Context, io.Reader) (agent.Exit, error)) (agent.Exit, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return agent.Exit{}, fmt.Errorf("open the agent's input: %w", err)
	}
	defer theirs.Close()
	living, end := context.WithCancel(parallel.Outlast(ctx, lastWord))
	defer end()

	talking, hangUp := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		talk(talking, ours)
		if talking.Err() == nil {
			_ = ours.Close()
			time.AfterFunc(leaveTaking, end)
		}
	}()
	exit, err := spawn(living, theirs)
	hangUp()
	_ = ours.Close() // frees a write that the agent never read
	<-done
	return exit, err
}
