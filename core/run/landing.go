package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/land"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// mostCatchUps is how often a landing starts over on a base that keeps moving.
const mostCatchUps = 3

// deliver performs the land or the git stage. A hitch is a verdict, and hands the branch to a person.
func (a *attempt) deliver(ctx context.Context, perform func(context.Context) (string, error)) (verdict, error) {
	if !a.preflight.requeued() { // a kill may come while it waits for its turn, or for the forge
		if err := a.takeUp(); err != nil {
			return verdict{}, err
		}
	}
	said, err := perform(ctx)
	held, is := errors.AsType[*land.HeldError](err)
	if !is {
		return verdict{summary: said}, err
	}
	v := verdict{summary: "it has not landed", objections: []string{held.Summary}, handOver: a.handOverHeld(err)}
	if held.Kind == store.StaleDelta {
		v.objections = append(v.objections, held.Items...)
	}
	return v, nil
}

// handOverHeld makes a run's ending of a hitch, and leaves any other error as it is.
func (r *Run) handOverHeld(err error) error {
	held, is := errors.AsType[*land.HeldError](err)
	if !is {
		return err
	}
	picks := r.preflight.choice.chain()
	if picks == nil {
		earlier, _ := r.site.Store.UnfinishedPicks(r.record.Change) // the next preflight names any that are left out
		picks = &earlier
	}
	m := HitchMatter(r.site.Tree.Worktree, held.Hitch, chainOf(r.record.Change, *picks))
	reason := "it has not landed, as " + m.String()
	if held.Kind == store.StaleDelta {
		reason += "\n- " + strings.Join(phrase.Few(held.Items, 5), "\n- ")
	}
	return handOver(m.Kind, reason)
}

func (a *attempt) land(ctx context.Context) (string, error) {
	turn, err := a.awaitTurn(ctx)
	if err != nil {
		return "", err
	}
	defer turn.Release()
	l, t := a.lander(), a.site.Tree
	if err := l.Prepare(); err != nil {
		return "", err
	}
	if err := a.takeUp(); err != nil {
		return "", err
	}
	for tries := 1; ; tries++ {
		tip := t.Checkout.Tip(t.Base)
		if t.Checkout.Contains(tip, t.Head) {
			if err := a.holdIfReverted(tip); err != nil {
				return "", err
			}
			return a.landed(t.Head)
		}
		if _, err := l.CheckWay(t.Head); err != nil { // before the checks are paid for
			return "", err
		}
		if err := a.bringIn(ctx, tip); err != nil {
			return "", err
		}
		if err := l.Grove.CarrySettings(t); err != nil { // they may have been edited during the checks
			return "", err
		}
		if err := l.Straighten(tip); err != nil {
			return "", err
		}
		switch err := a.advance(ctx, t.Head); {
		case errors.Is(err, land.ErrBaseMoved) && tries < mostCatchUps:
			a.note(a.turn.stage, "%s has moved meanwhile, so it is brought in again.", t.Base)
		case errors.Is(err, land.ErrBaseMoved):
			return "", fmt.Errorf("%s moved during each of %d tries: land again when it is quiet", t.Base, tries)
		case err != nil:
			return "", err
		case tries > mostCatchUps:
			return "", fmt.Errorf("%s was moved to its work, and does not stay there: look at %s", t.Base, phrase.Command("git reflog %s", t.Base))
		}
	}
}

func (a *attempt) awaitTurn(ctx context.Context) (*store.Lease, error) {
	return a.awaitLock(ctx, "another landing to end", a.site.Store.TakeLanding)
}

// awaitLock waits for a lock, and does not count that against the time ceilings.
func (a *attempt) awaitLock(ctx context.Context, what string, take func() (*store.Lease, error)) (lease *store.Lease, err error) {
	defer a.clock.pause()()
	err = a.waitFor(ctx, what, time.Time{}, listenInterval, func() (bool, error) {
		if lease, err = take(); errors.Is(err, store.ErrTaken) {
			return false, nil
		}
		return true, err
	})
	return lease, err
}

// bringIn merges a commit of the base into the branch, and checks the result.
func (a *attempt) bringIn(ctx context.Context, commit string) error {
	t := a.site.Tree
	fork, err := t.ForkWith(commit)
	if err != nil {
		return err
	}
	if err := t.RefuseIfFiled(fork, commit, a.turn.stage != stage.Git); err != nil {
		return err
	}
	if err := a.holdIfDropped(fork, commit); err != nil {
		return err
	}
	if err := a.holdForWithdrawn(); err != nil {
		return err
	}
	if err := a.lander().CheckMerged(commit); err != nil {
		return err
	}
	a.update(func(p *store.Progress) { setActivity(p, specdeck, "Bringing in "+t.Base) })
	moved, err := a.lander().BringIn(commit)
	if err != nil {
		return err
	}
	if moved {
		a.note(a.turn.stage, "Brought in %s, as %.8s.", t.Base, t.Head)
	}
	if err := a.lander().CheckOwnWork(commit); err != nil {
		return err
	}
	return a.recheck(ctx, commit)
}

// recheck runs the checks that have a command, on the branch with the base in it.
func (a *attempt) recheck(ctx context.Context, base string) error {
	var red []string
	for _, c := range a.preflight.Checks {
		if c.Command == "" {
			continue
		}
		if err := a.setUp(ctx, a.turn.stage); err != nil {
			return err
		}
		outcome, err := a.makeCheck(ctx, c, a.change, a.row, "")
		if err != nil {
			return err
		}
		if outcome.Failure != "" {
			red = append(red, c.Title())
		}
	}
	if err := a.lander().HoldIfMoved("the checks"); err != nil {
		return err
	}
	if len(red) > 0 {
		return a.lander().Hold(store.RedChecks, base, fmt.Sprintf("it fails %s with %s brought in", phrase.List(red, "and"), a.site.Tree.Base), red...)
	}
	edits, err := a.site.Tree.Checkout.Edits()
	if i := slices.IndexFunc(edits, func(e repo.Edit) bool { return !e.Untracked }); i >= 0 {
		return a.lander().Hold(store.InTheWay, "", fmt.Sprintf("%s was edited during the checks, so they passed on other text than would land: commit that in %s. If a check writes it each time, first run %s, and have .gitignore cover it",
			edits[i].Path, a.site.Tree.Path, phrase.Command("git rm --cached -- %s", edits[i].Path)))
	}
	return cmp.Or(err, a.unlessStopped(ctx))
}

// unlessStopped makes this a sound point to stop at: what follows cannot be taken back.
func (a *attempt) unlessStopped(ctx context.Context) error {
	a.update(func(*store.Progress) { a.stopRatherThanWait() })
	return context.Cause(ctx)
}

// awaitQuiet waits until no agent of any workspace is at work in the checkout with this top.
func (a *attempt) awaitQuiet(ctx context.Context, top string) (*store.Lease, error) {
	return a.awaitLock(ctx, "the run in "+top+" to end or pause", func() (*store.Lease, error) {
		if _, err := a.site.LiveRuns(); err != nil { // what a killed one left is inspected before the files move
			return nil, err
		}
		if rests, err := a.site.Store.Rests(top); rests || err != nil {
			return &store.Lease{}, err
		}
		return a.site.Store.TakeDirectory(top)
	})
}

// advance moves the base, while no agent is at work where that is checked out.
func (a *attempt) advance(ctx context.Context, commit string) error {
	l, t := a.lander(), a.site.Tree
	checkout, checkedOut, err := l.BaseCheckout()
	if err != nil {
		return err
	}
	if checkedOut {
		lease, err := a.awaitQuiet(ctx, checkout.Top())
		if err != nil {
			return err
		}
		defer lease.Release()
	}
	if commit == t.Head { // or else a forge has merged it already
		if err := l.HoldIfMoved("the landing"); err != nil {
			return err
		}
	}
	return l.Advance(commit, func() error {
		said := fmt.Sprintf("%s moves from %s to %s", t.Base, t.Checkout.Tip(t.Base), commit)
		return a.site.Store.Record(a.person.Key, a.entry(store.LandingStarted, a.turn.stage, said))
	})
}

// holdIfReverted takes a commit of the base that has all of the branch's.
func (a *attempt) holdIfReverted(commit string) error {
	t := a.site.Tree
	there, err := worktree.ArchivedIn(t.Checkout, commit, t.Name)
	if err != nil || there || a.site.Review != nil {
		return err
	}
	// The copy that was left behind may have been committed beside it.
	if filed, err := t.Checkout.FoldersAt(commit, openspec.ChangeDir("archive")); err != nil || slices.Contains(filed, t.SealedAs) {
		return err
	}
	return a.lander().Hold(store.InTheWay, "", t.Base+" has its commits and not its archive, as after a revert, so git would bring nothing: revert that revert")
}

// landed tidies up once the base has the work.
func (a *attempt) landed(commit string) (string, error) {
	t := a.site.Tree
	said := fmt.Sprintf("landed on %s as %.8s", t.Base, commit)
	if err := a.site.Store.RecordLanding(a.person.Key, a.entry(store.ChangeLanded, a.turn.stage, said)); err != nil {
		return "", err
	}
	if err := a.site.Grove().ClearCopy(*t); err != nil {
		a.note(a.turn.stage, "The copy in your checkout could not be cleared: %v.", err)
	}
	t.Landed, t.LandedAs, t.Hitch, t.Dropped = t.Head, commit, nil, false
	if err := a.site.Grove().Save(t); err != nil {
		return "", err
	}
	a.removeWorktree()
	return said, nil
}
