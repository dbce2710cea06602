package queue

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"specdeck/core/fault"
	"specdeck/core/model"
	"specdeck/core/run"
)

// Runs inherit the provider keys of the queue's process, which may outlive the night. So whoever gives
// the queue work first notes their own keys, and a process that has others makes way.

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
	noted := site.Store.QueueKeys()
	return noted != "" && noted != keysDigest(site)
}

// AwaitRelief returns once the process with that id has let go of the queue.
func AwaitRelief(site run.Site, pid int) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(pulse / 4) {
		if worked, now, err := site.Store.QueueWorker(); !worked || now != pid || err != nil {
			return err
		}
	}
	return fault.New(fault.Refused, "the queue's process (%d) has other provider keys, and has yet to make way: once it has ended, run `specdeck queue resume`", pid)
}
