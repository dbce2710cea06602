package run

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// clock measures an attempt's working time, which leaves out its waits, and ends it at a time ceiling.
type clock struct {
	mu      sync.Mutex
	working int       // how many are at work. It stands still only while none is
	started time.Time // of the stretch since the last wait
	earlier time.Duration
	allowed time.Duration
	alarm   *time.Timer // nil without a ceiling
}

// startClock ends ctx when a stage that starts now reaches either time ceiling.
// It then ends the run's too, which alone reaches the git of a worktree.
func (r *Run) startClock(ctx context.Context, name stage.Name) (context.Context, *clock, func()) {
	timeout, worked := r.preflight.settings.Timeout, r.worked
	c := &clock{working: 1, started: time.Now()}
	var cause *halt
	consider := func(key string, seconds *int, used time.Duration) {
		if seconds == nil {
			return
		}
		if rest := time.Duration(*seconds)*time.Second - used; cause == nil || rest < c.allowed {
			c.allowed, cause = rest, &halt{store.Ending{
				Outcome: store.Cancelled, Ceiling: key,
				Reason: fmt.Sprintf("%s is %d in %s, and %s reached it. The work so far is kept", key, *seconds, timeout.Source, name),
			}}
		}
	}
	consider(stageSecondsKey, timeout.Value.MaxStageSeconds, 0)
	consider(runSecondsKey, timeout.Value.MaxRunSeconds, worked)
	ctx, cancel := context.WithCancelCause(ctx)
	if cause != nil {
		if c.allowed <= 0 {
			cancel(cause)
		}
		c.alarm = time.AfterFunc(c.allowed, func() {
			cancel(r.reach(cause))
			r.cancel(cause)
		})
	}
	return ctx, c, func() {
		c.leave()
		cancel(nil)
	}
}

// pause takes one from those at work, until resume is called.
func (c *clock) pause() (resume func()) {
	c.leave()
	return c.join
}

func (c *clock) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.working--; c.working == 0 {
		c.earlier += time.Since(c.started)
		if c.alarm != nil {
			c.alarm.Stop()
		}
	}
}

func (c *clock) join() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.working++; c.working == 1 {
		c.started = time.Now()
		if c.alarm != nil {
			c.alarm.Reset(c.allowed - c.earlier)
		}
	}
}

// beginWait pauses the clock. A run waits for one thing at a time, so reviewers that work side by side take turns.
func (a *attempt) beginWait(ctx context.Context) (end func(), err error) {
	resume := a.clock.pause()
	select {
	case a.waiting <- struct{}{}:
	case <-ctx.Done():
		resume()
		return nil, context.Cause(ctx)
	}
	return func() {
		resume()
		<-a.waiting
	}, nil
}

// withSpending adds to a time ceiling's ending what the change has used.
func (a *attempt) withSpending(err error) error {
	stopped, ok := errors.AsType[*halt](err)
	if !ok || stopped.Ceiling != stageSecondsKey && stopped.Ceiling != runSecondsKey {
		return err
	}
	spent, ending := a.spending(), stopped.Ending
	ending.Reason += fmt.Sprintf(". This attempt: %s, %s", phrase.Span(a.clock.worked()), spent.attempt)
	return &halt{ending}
}

func (c *clock) worked() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.earlier + time.Since(c.started)
}
