package run

import (
	"errors"
	"strings"

	"specdeck/core/land"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// baseFor is the commit of the base that a reopening brings in.
func (s Site) baseFor(hitch store.Hitch) string {
	tip := s.Tree.Checkout.Tip(s.Tree.Base)
	if hitch.Against != "" && !s.Tree.Checkout.Contains(tip, hitch.Against) {
		return hitch.Against // the remote's
	}
	return tip
}

// reopen takes a branch that did not land back into the chain, with the base brought in, and returns its first turn.
func (r *Run) reopen(hitch store.Hitch) (turn, error) {
	l, t, first := r.lander(), r.site.Tree, turn{stage: r.preflight.Entry}
	if err := l.Recover(); err != nil {
		return first, err
	}
	commit := r.site.baseFor(hitch)
	err, entry := l.CheckDelta(commit), r.entry(store.ChangeReopened, first.stage, hitch.Summary)
	if held, is := errors.AsType[*land.HeldError](err); is && hitch.Kind == store.StaleDelta {
		// As a note it outlasts this run: with the base brought in, nothing could find it again.
		err = r.site.Store.SendBack(r.person.Key, entry, stage.Propose, "Its landing was held: "+strings.Join(held.Items, "; "))
	} else if err == nil {
		err = r.site.Store.Record(r.person.Key, entry)
	}
	if err != nil {
		return first, r.handOverHeld(err)
	}
	if err := l.Reopen(); err != nil {
		return first, r.handOverHeld(err)
	}
	t.Hitch, t.Reviewed = nil, false
	if err := l.Grove.Save(t); err != nil {
		return first, err
	}
	if err := l.CatchUp(commit); err != nil {
		return first, err
	}
	if marked := t.Marked(hitch.Items); hitch.Kind == store.Conflict && len(t.Unresolved()) == 0 && len(marked) > 0 {
		t.Leave(marked)
		if err := l.Grove.Save(t); err != nil {
			return first, err
		}
	}
	r.note(first.stage, "It is active again on its branch, with %s brought in.", t.Base)
	if len(t.Unresolved()) > 0 {
		first = turn{stage: stage.Apply}
	} else if first.stage == stage.Apply {
		first.stage = stage.Verify
	}
	return first, nil
}
