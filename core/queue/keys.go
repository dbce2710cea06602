package queue

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"specdeck/core/model"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Runs inherit the provider keys of the queue's process, which may outlive the night. So whoever gives
// the queue work first notes their own keys, and a process that has others makes way.

// successorsStart is how long the queue is kept for a process with the keys that were noted.
const successorsStart = 10 * time.Second

var errRelieved = errors.New("the queue is wanted with other provider keys")

// keysDigest stands for the provider keys in this process's environment.
func keysDigest(site run.Site) string {
	agents, _, _ := site.Agents() // each preflight reports a broken config
	names := model.KeyVariables()
	for _, a := range agents.All() {
		names = append(names, a.Info().KeyVariables...)
	}
	sum := sha256.New()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if value := os.Getenv(name); value != "" {
			fmt.Fprintf(sum, "%s=%q", name, value)
		}
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// HasOtherKeys reports whether the queue was last taken up with other provider keys than this process has.
func HasOtherKeys(site run.Site) bool {
	noted, _ := site.Store.QueueKeys()
	return noted != "" && noted != keysDigest(site)
}

// claim takes the queue, or fails with store.ErrTaken. It calls waits before it waits for the process that it relieves.
func (w *Worker) claim(ctx context.Context, waits func()) (*store.Lease, error) {
	for tick := time.Tick(pulse / 4); ; {
		noted, at := w.Site.Store.QueueKeys()
		worked, pid, err := w.Site.Store.QueueWorker()
		switch wanted := noted == "" || noted == w.keys; {
		case err != nil:
			return nil, err
		case worked && wanted && pid == w.Relieves && pid != 0:
			waits()
		case !worked && !wanted && time.Since(at).Abs() < successorsStart: // a terminal that waits for the queue has found it between two processes
		default:
			return w.Site.Store.ClaimQueue()
		}
		select {
		case <-ctx.Done():
			return nil, store.ErrTaken
		case <-tick:
		}
	}
}
