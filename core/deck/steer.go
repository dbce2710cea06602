package deck

import (
	"cmp"
	"fmt"
	"os"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/run"
)

// Steer sends a person's request to a run. An agent may stop a run, but not answer for a person.
func (d *Deck) Steer(ref string, request run.Request) (run.Receipt, error) {
	if request.Kind != run.Stop {
		if err := refuseInsideRun("answer a run"); err != nil {
			return run.Receipt{}, err
		}
	}
	receipt, err := d.Send(ref, request)
	if request.Kind == run.Stop && fault.KindOf(err) == fault.Refused {
		err = d.addStillQueued(err, ref)
	}
	return receipt, err
}

// addStillQueued warns one who found nothing to stop that the queue has yet to start the change.
func (d *Deck) addStillQueued(refusal error, ref string) error {
	r, _ := d.Find(ref) // a change that has not run yet has none
	change := cmp.Or(r.Change, ref)
	if q, _ := d.Queue(); !q.Holds(change) || r.ID != "" && r.Live() {
		return refusal
	}
	return fmt.Errorf("%w. The queue will still start %s: to prevent that, %s", refusal, change, phrase.Command("specdeck queue remove %s", change))
}

func refuseInsideRun(act string) error {
	if id := os.Getenv(run.RunVariable); id != "" {
		return fault.New(fault.Refused, "only a person may %s, and this command comes from inside run %s", act, id)
	}
	return nil
}
