package deck

import (
	"slices"

	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/store"
)

// QueueOutlook is what the queue would do with some of the changes that it can take.
type QueueOutlook struct {
	Preflights  []*run.Preflight
	Total       int // of those that it can take
	MaxParallel int
	Queue       QueueStatus // as it is before they are added

	otherKeys bool
}

// OutlookOn begins one with how the queue stands before anything is added.
func (d *Deck) OutlookOn(q QueueStatus) QueueOutlook {
	return QueueOutlook{Queue: q, otherKeys: q.Worked && queue.HasOtherKeys(d.Site)}
}

// QueueOutlook works that out for those on one page, as each takes git several calls.
func (c *Cockpit) QueueOutlook(wish store.Wish, page Paging) (o QueueOutlook, err error) {
	board, err := c.BoardOn("")
	if err != nil {
		return o, err
	}
	project, err := harness.LoadProject(c.Root)
	if err != nil {
		return o, err
	}
	changes := board.Queueable(wish.Land)
	o = c.OutlookOn(board.Queue)
	o.Total, o.MaxParallel = len(changes), project.MaxParallel
	o.Preflights, err = queue.Preview(c.Site, OnPage(changes, page), wish)
	return o, err
}

// Commands lists, once each, what the runs start or push beside their agents.
func (o QueueOutlook) Commands() []string { return o.gather((*run.Preflight).Commands) }

// Warnings lists each once. One that only some changes have is given with their names.
func (o QueueOutlook) Warnings() []string {
	warnings := o.gather(func(p *run.Preflight) []string { return p.Warnings })
	for i, warning := range warnings {
		var names []string
		for _, p := range o.Preflights {
			if slices.Contains(p.Warnings, warning) {
				names = append(names, p.Change)
			}
		}
		if len(names) < len(o.Preflights) {
			warnings[i] = "for " + phrase.List(names, "and") + ": " + warning
		}
	}
	return append(warnings, o.ownWarnings()...)
}

// Explained returns the preflights, each with the queue's warnings after its own.
func (o QueueOutlook) Explained() []run.Preflight {
	all := make([]run.Preflight, len(o.Preflights))
	for i, p := range o.Preflights {
		all[i] = *p
		all[i].Warnings = append(slices.Clip(p.Warnings), o.ownWarnings()...)
	}
	return all
}

func (o QueueOutlook) ownWarnings() (warnings []string) {
	switch q := o.Queue; {
	case q.PausedBy != "":
		warnings = append(warnings, q.PausedBy+" has paused the queue, so none starts before `specdeck queue resume`")
	case q.Stalled():
		warnings = append(warnings, "this also resumes the queue, whose process ended with "+phrase.Count(q.Left(), "change")+" left")
	}
	if o.otherKeys {
		warnings = append(warnings, keysRenewed)
	}
	return warnings
}

func (o QueueOutlook) gather(of func(*run.Preflight) []string) (all []string) {
	for _, p := range o.Preflights {
		for _, item := range of(p) {
			if !slices.Contains(all, item) {
				all = append(all, item)
			}
		}
	}
	return all
}
