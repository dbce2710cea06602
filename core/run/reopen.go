package run

import (
	"errors"
	"strings"

	"specdeck/core/land"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// reopen takes a branch that did not land back into the chain, with the base brought in, and returns its first turn.
func (r *Run) reopen(hitch store.Hitch) (turn, error) {
	l, t, first := r.lander(), r.site.Tree, turn{stage: r.preflight.Entry}
	if err := l.Recover(); err != nil {
		return first, err
	}
	commit := t.Checkout.Tip(t.Base)
	if hitch.Against != "" && !t.Checkout.Contains(commit, hitch.Against) {
		commit = hitch.Against // the remote's
	}
	if err := t.RefuseIfFiled(commit, true); err != nil {
		return first, err
	}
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
