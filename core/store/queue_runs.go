package store

import (
	"database/sql"
	"errors"

	"specdeck/core/fault"
	"specdeck/core/phrase"
)

// These are committed with a run's start or end, so that the queue's process never sees one without the other.

// AtWork is the reason of an entry whose run waits for nothing.
const AtWork = "its run is at work"

// admit gives a start by the queue to its entry, or refuses it if that is gone or has ended. A person's start makes a failed entry old news.
func admit(tx *sql.Tx, r Run) error {
	if r.Origin != FromQueue {
		_, err := tx.Exec(`DELETE FROM queue WHERE change = ? AND state = ?`, r.Change, GivenUp)
		return err
	}
	err := mustChange(tx.Exec(`UPDATE queue SET state = ?, reason = ?, cause = '', run_id = ?, starts = starts + 1 WHERE change = ? AND state NOT IN (?, ?)`,
		Started, AtWork, r.ID, r.Change, Done, GivenUp))
	if errors.Is(err, errNoChange) {
		return fault.New(fault.Declined, "%s has left the queue meanwhile", r.Change)
	}
	return err
}

// heedPerson ends a change's entry where going on would overrule a person: they asked its run to stop, however that then
// ended, or their own chain fell short of the pauses that they chose.
func heedPerson(tx *sql.Tx, runID string, e Ending) error {
	var change string
	var origin Origin
	var progress Progress
	if err := tx.QueryRow(`SELECT change, origin, progress FROM runs WHERE id = ?`, runID).Scan(&change, &origin, asJSON{&progress}); err != nil {
		return err
	}
	reason := e.String()
	switch stop := progress.Stop; {
	case e.Outcome == Cancelled && e.By != "":
	case stop != nil:
		reason = phrase.Sentence(stop.By+" asked its run to stop: "+stop.Reason) + " " + reason
	case origin == FromQueue || progress.Picks == nil || !e.Unasked():
		return nil
	}
	_, err := tx.Exec(`UPDATE queue SET state = ?1, reason = ?2, run_id = ?3 WHERE change = ?4 AND state NOT IN (?1, ?5) AND NOT (?6 AND run_id = ?3)`,
		GivenUp, reason, runID, change, Done, e.Outcome == Completed) // the queue's own run may have got through all the same
	return err
}
