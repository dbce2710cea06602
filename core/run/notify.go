package run

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/proc"
	"specdeck/core/store"
)

const (
	notifyPatience = 10 * time.Second
	waitingEvent   = "waiting"
)

// News is a moment that somebody who has walked away wants to hear of.
type News struct {
	Event  string `json:"event"`
	RunID  string `json:"runId"`
	Change string `json:"changeName"`
	Text   string `json:"text"`
}

// NewsOf says that a run has ended or waits for a person, if either is so.
func NewsOf(r store.Run) (News, bool) {
	if !r.Live() {
		return endingNews(r, r.Ending), true
	}
	return News{Event: waitingEvent, RunID: r.ID, Change: r.Change, Text: r.Progress.Activity}, r.Progress.NeedsPerson()
}

func endingNews(r store.Run, ending store.Ending) News {
	event := string(ending.Outcome)
	if ending.WaitsOn != "" {
		event = waitingEvent
	}
	return News{Event: event, RunID: r.ID, Change: r.Change, Text: ending.String()}
}

// notify runs the user's command outside the repository, with the message as its last argument.
func notify(command []string, n News) error {
	if len(command) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), notifyPatience)
	defer cancel()
	message := phrase.Line(n.Change+": "+n.Text, 2*maxActivity)
	cmd := exec.CommandContext(ctx, command[0], append(slices.Clone(command[1:]), message)...)
	cmd.Dir, _ = os.UserHomeDir()
	cmd.Env = append(os.Environ(), "SPECDECK_EVENT="+n.Event, "SPECDECK_RUN_ID="+n.RunID, changeVariable+"="+n.Change, "SPECDECK_MESSAGE="+message)
	proc.DetachUntil(cmd)
	if said, complaints, err := proc.Collect(cmd); err != nil {
		return fmt.Errorf("your notify command failed (%w): %s", err, cmp.Or(phrase.Line(said+complaints, maxActivity), "it printed nothing"))
	}
	return nil
}

// TellOfRefusal is for a change that the queue will not start.
func (s Site) TellOfRefusal(change, reason string) {
	s.tell(News{Event: "refused", Change: change, Text: "Refused by the queue: " + reason})
}

// tell is notify where there is no run whose log could tell of a failure.
func (s Site) tell(n News) {
	if _, user, err := s.Agents(); err == nil {
		_ = notify(user.Notify, n)
	}
}

// announce tells the user that the run waits for them, without making it wait for that.
func (r *Run) announce(text string) {
	r.announcing.Go(func() {
		if err := notify(r.preflight.Notify, News{Event: waitingEvent, RunID: r.ID(), Change: r.record.Change, Text: text}); err != nil {
			r.note("", "%s", phrase.Sentence(err.Error()))
		}
	})
}
