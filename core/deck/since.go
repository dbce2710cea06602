package deck

import "specdeck/core/store"

// sinceParting is what a run that left its work in a worktree can no longer say.
var sinceParting = map[store.Action]string{
	store.ChangeLanded:    "Its branch has since landed.",
	store.WorktreeRemoved: "Its worktree has since been removed.",
}

// since says what has become of an ended run's work, where its reason no longer tells.
func since(r store.Run, parting store.Action, last *store.Rollback) string {
	switch {
	case r.Live():
		return ""
	case parting != "":
		return sinceParting[parting]
	case last == nil || !last.At.After(r.Ending.At):
		return ""
	case last.After == "":
		return "A rollback has begun since, and has not finished."
	}
	return "Since then: " + last.Detail + "."
}

// restateParted keeps an entry that is done from offering a landing that has been made.
func (d *Deck) restateParted(entries []store.QueueEntry) error {
	var runs []string
	for _, e := range entries {
		if e.State == store.Done {
			runs = append(runs, e.RunID)
		}
	}
	partings, err := d.Store.Partings(runs, d.Checkout.Dir)
	for i, e := range entries {
		if parting, parted := partings[e.RunID]; parted {
			entries[i].Reason = sinceParting[parting]
		}
	}
	return err
}
