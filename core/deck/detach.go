package deck

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"specdeck/core/fault"
	"specdeck/core/proc"
	"specdeck/core/run"
	"specdeck/core/store"
)

// The hidden flags of `specdeck run` with which one specdeck starts another.
const (
	DetachedFlag = "detached-from"
	ExpectFlag   = "expect-preflight"
	ChoiceFlag   = "choice"
	EnvFileFlag  = "env-file"
)

var errOutlived = errors.New("start the new specdeck, and it takes up the queue. Runs that have started go on")

// Handshake is the one line that a detached process prints: a run's id, or why it did not start.
type Handshake struct {
	RunID string `json:"runId,omitempty"`
	Error string `json:"error,omitempty"`
}

// StartDetached starts `specdeck run` in a session of its own, and returns once that run is recorded.
// The run starts only if its own preflight has the fingerprint of the one that was shown.
func (d *Deck) StartDetached(choice run.Choice, fingerprint string, origin store.Origin) (string, error) {
	if err := refuseInsideRun("detach a run"); err != nil { // it would be ended with the stage that started it
		return "", err
	}
	encoded, err := json.Marshal(choice)
	if err != nil {
		return "", fmt.Errorf("start the run: %w", err)
	}
	return d.spawn(d.Checkout.Dir, "run", "--"+DetachedFlag+"="+string(origin), "--"+ExpectFlag+"="+fingerprint, "--"+ChoiceFlag+"="+string(encoded),
		"--"+EnvFileFlag+"="+d.EnvFile, "--", choice.Change)
}

func (d *Deck) spawn(dir, command string, args ...string) (runID string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find the specdeck binary: %w", err)
	}
	crashes, err := os.OpenFile(d.Store.CrashLogPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return "", fmt.Errorf("start the %s: %w", command, err)
	}
	defer crashes.Close()

	cmd := exec.Command(self, append([]string{command}, args...)...)
	cmd.Dir, cmd.Stderr = dir, crashes
	proc.WithholdInherited()
	proc.Detach(cmd)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if _, gone := os.Stat(self); err != nil && gone != nil {
		return "", fault.New(fault.Declined, "%s is gone, as after an upgrade: %w", self, errOutlived)
	} else if err != nil {
		return "", fmt.Errorf("start the %s: %w", command, err)
	}
	var shake Handshake
	err = json.NewDecoder(stdout).Decode(&shake)
	go func() { _ = cmd.Wait() }()
	switch {
	case err != nil:
		return "", fmt.Errorf("the %s ended before it began (%w): see %s", command, err, crashes.Name())
	case shake.Error != "":
		return "", fault.New(fault.Declined, "%s", shake.Error)
	}
	return shake.RunID, nil
}

// Preflight says what a start would do. An agent may have a question answered or code reviewed, but runs no change, whose pauses are a person's.
func (d *Deck) Preflight(choice run.Choice) (*run.Preflight, error) {
	p, err := d.Site.Preflight(choice)
	switch {
	case err != nil:
	case p.Delivers():
		err = refuseInsideRun("push or land a change")
	case p.Ask == nil && choice.Review == nil:
		err = refuseInsideRun("run a change")
	}
	return p, err
}

// StartAsShown starts a run in this process, if its preflight still has the fingerprint that a person saw.
func (d *Deck) StartAsShown(choice run.Choice, fingerprint string, origin store.Origin) (*run.Run, error) {
	preflight, err := d.Preflight(choice)
	if err != nil {
		return nil, err
	}
	if preflight.CanStart && preflight.Fingerprint() != fingerprint {
		return nil, fault.New(fault.Declined, "what the run would do has changed since it was shown: look again, then start")
	}
	return d.Start(preflight, origin)
}
