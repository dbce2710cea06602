package run

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/phrase"
	"specdeck/core/proc"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// inspectOrphans does for a run that was killed what it would have done at the end of its stage.
// One that fails is tried again by the next caller, and meanwhile keeps its change from starting.
func (s Site) inspectOrphans() (failed map[string]error, err error) {
	if err := s.FollowMoves(); err != nil {
		return nil, err
	}
	if orphans, err := s.Store.Uninspected(); len(orphans) == 0 {
		return nil, err
	}
	turn, err := s.Store.AwaitInspection()
	if err != nil {
		return nil, err
	}
	defer turn.Release()
	orphans, err := s.Store.Uninspected() // another may have had its turn first
	failed = map[string]error{}
	for _, o := range orphans {
		if err := s.inspectOrphan(o); err != nil {
			failed[o.Change] = fmt.Errorf("the guard could not inspect what run %s left: %w", o.RunID, err)
		}
	}
	return failed, err
}

func (s Site) inspectOrphan(o store.Uninspected) error {
	s, siteErr := s.At(o.Change, o.Workdir)
	if siteErr == nil && (s.Checkout.Dir != o.Workdir || s.Tree != nil && s.Tree.Missing) {
		return nil
	}
	var before gate.Survey
	person, err := s.Person()
	if err := cmp.Or(siteErr, err, json.Unmarshal(o.Survey, &before)); err != nil {
		return err
	}
	if before.On.At = time.Now().Add(time.Second); s.Checkout.Left(before.On) { // any commit since may be someone else's
		return fmt.Errorf("it worked on %s. Switch back to that, and start again", before.On.Name())
	}
	// Whoever recorded the interruption may not have ended the agent yet, and what it wrote afterwards would go unseen.
	if !s.copiedFrom(o.StartedIn) { // or else it may still be at work there
		if err := proc.EndLeftovers(o.RunID); err != nil {
			return err
		}
	}
	if err := s.leftItsCommits(before); err != nil {
		return err
	}
	if _, err = s.inspect(context.Background(), person, o.Change, &o.Attempt, before); err != nil {
		return err
	}
	warnings := s.editedRules(o.Attempt, before)
	if s.Tree == nil && o.Stage.UsesAgent() {
		warnings = append(warnings, s.lossesOf(o.Change, o.Attempt, before).warnings()...)
	}
	if s.followsCopies(o.Stage) {
		_, _, err = s.noteCopies(repo.Snapshot(o.Before), repo.Snapshot(o.After), before.Linked) // the landing names any duplicate
	}
	return cmp.Or(err, s.warnLate(o.RunID, warnings))
}

func (p *Preflight) resumesInterrupted() bool { return p.lastRun.Ending.Outcome == store.Interrupted }

// repeatUnreadWarnings is for a start that is the first to find its last run killed, and that takes the place of its card.
func (p *Preflight) repeatUnreadWarnings() {
	const inherited = "from its interrupted run: "
	if !p.resumesInterrupted() {
		return
	}
	t := p.site.Tree
	landed := t != nil && t.Checkout.Contains(t.Checkout.Tip(t.Base), t.Head) // then nothing is left to work a doubt out from
	for _, warning := range p.lastRun.Progress.Warnings {
		if !slices.Contains(p.lastRun.Progress.Doubts, warning) || landed && !slices.Contains(p.doubtSentences(), warning) {
			p.warnLastingly(inherited + strings.TrimPrefix(warning, phrase.Capital(inherited)))
		}
	}
}

// warnLate adds to the warnings of a run that has ended.
func (s Site) warnLate(id string, warnings []string) error {
	r, err := s.Store.FindRun(id)
	if err != nil || len(warnings) == 0 {
		return err
	}
	for _, warning := range warnings {
		r.Progress.Warnings = append(r.Progress.Warnings, phrase.Sentence(warning))
	}
	return s.Store.SaveProgress(id, r.Progress)
}
