package run

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"

	"specdeck/core/fault"
	"specdeck/core/land"
	"specdeck/core/parallel"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// portVariable gives each run in a worktree a port, so that the servers of two do not clash.
const portVariable = "SPECDECK_PORT"

// occupy makes the run's worktree, if it is to have one. The run holds its lease.
func (r *Run) occupy() (err error) {
	t, scope := r.site.Tree, r.site.Review
	if t == nil {
		return nil
	}
	// Another run may have made or removed it since the preflight.
	grove := r.site.Grove()
	now, err := grove.Find(t.Name)
	switch {
	case err != nil:
		return err
	case now != nil && now.Path == t.Path:
		*t = *now
	case now != nil || t.Head != "":
		return errChanged
	}
	var start string
	if scope != nil {
		start, err = scope.To, r.site.Store.SaveReview(t.Name, *scope)
	}
	if err == nil {
		err = grove.Make(t, start, r.person.Key, r.entry("", "", ""))
	}
	// A stop gives git a while to finish, as a kill would leave its locks behind.
	t.Checkout = t.Checkout.Until(patient(r.ctx)).Marked(append(grove.Redirected(*t, os.Environ()), RunVariable+"="+r.ID())...)
	r.site.Checkout, r.port = t.Checkout.Until(context.Background()), freePort()
	if err == nil && (scope != nil || r.preflight.Entry.Delivers()) {
		r.subject, err = r.site.Subject()
	}
	return err
}

// readyWorktree does what a stage needs done there first.
func (r *Run) readyWorktree(ctx context.Context, next stage.Name) error {
	switch {
	case r.site.Tree == nil:
	case next.UsesAgent():
		if err := r.prepare(ctx, next); err != nil || next != stage.Apply || r.site.Review != nil {
			return err
		}
		return r.lander().NoteMerged()
	case next == stage.Archive && r.preflight.Pull != nil: // a commit that fails must not lose its route
		return r.setOut()
	}
	return nil
}

// steady puts right a merge or a reopening that was cut short, and returns the turn that the files then call for.
// It comes before the change is read, as both move its folders about.
func (r *Run) steady(first turn) (_ turn, err error) {
	switch t := r.site.Tree; {
	case t.MidLanding():
		if err = r.lander().Recover(); err == nil && first.stage.Delivers() {
			r.subject, err = r.site.Subject()
		}
	case t.MidMerge():
		if err = r.lander().CatchUp(t.Merging); err == nil {
			first.derived = r.preflight.choice.Stage == "" || len(t.Unresolved()) > 0
			return r.reconsider(first)
		}
	}
	return first, err
}

// patient returns a context that ends some time after ctx.
func patient(ctx context.Context) context.Context { return parallel.Outlast(ctx, snapshotPatience) }

func freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return ""
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// setUp runs the project's setup command in a worktree that has not passed it.
func (r *Run) setUp(ctx context.Context, before stage.Name) error {
	t, project := r.site.Tree, r.preflight.settings.Project
	if t == nil || !t.NeedsSetup(project) || len(t.Unresolved()) > 0 {
		return nil
	}
	again := t.Setup == project.Setup
	r.update(func(p *store.Progress) { setActivity(p, specdeck, "Running the setup (`"+project.Setup+"`)") })
	said, err := r.site.Grove().SetUp(ctx, t, worktree.Setup{Project: project, Owner: r.ID(), Env: r.environment(before), Secrets: r.preflight.secrets, Signer: r.person.Key, As: r.entry("", before, "")})
	switch {
	case err == nil:
		r.note(before, "%s", said)
	case again && ctx.Err() == nil && fault.KindOf(err) == fault.Refused: // the work itself may have broken it, which only apply can mend
		r.warn(before, "what the setup had installed is gone, and it has not passed again")
		r.note(before, "%s", phrase.Sentence(err.Error()))
		return nil
	}
	return err
}

// prepare makes a worktree ready for a stage with an agent.
func (r *Run) prepare(ctx context.Context, next stage.Name) error {
	t := r.site.Tree
	if err := r.setUp(ctx, next); err != nil {
		return err
	}
	for _, warning := range []string{r.site.Grove().StrayCode(*t), r.site.Grove().RepointedPython()} {
		if warning != "" {
			r.warn(next, warning)
		}
	}
	if t.Branch == "" {
		return nil
	}
	if err := cmp.Or(t.OnItsBranch(), t.CollectLitter()); err != nil { // that of a run which was killed
		return err
	}
	repairs, err := r.hasLooseRepairs(next)
	if err != nil {
		return err
	}
	if r.site.Review == nil || next == stage.Apply || repairs { // a review's verify commits none of it
		if err := t.CheckLitter(); err != nil {
			return err
		}
	}
	if repairs {
		if err := r.followLooseCopies(ctx, next); err != nil {
			return err
		}
		return r.commitInTime(ctx, stage.Apply)
	}
	return r.rehearse(ctx, next)
}

// hasLooseRepairs reports whether a review is about to judge files that its branch lacks, as after a cut apply or a rollback.
// What a check has left is untracked, and no repair.
func (r *Run) hasLooseRepairs(next stage.Name) (bool, error) {
	if r.site.Review == nil || next != stage.Verify {
		return false, nil
	}
	attempts, err := r.site.Store.ChangeAttempts(r.record.Change)
	if err != nil || !slices.ContainsFunc(attempts, func(a store.Attempt) bool { return a.Stage == stage.Apply }) {
		return false, err
	}
	edits, err := r.site.Checkout.Edits()
	rollbacks, rollbacksErr := r.site.Store.ChangeRollbacks(r.record.Change)
	justApplied := attempts[len(attempts)-1].Stage == stage.Apply
	return slices.ContainsFunc(edits, func(e repo.Edit) bool {
		return justApplied || !e.Untracked || slices.ContainsFunc(rollbacks, func(one store.Rollback) bool { return slices.Contains(one.Files, e.Path) })
	}), cmp.Or(err, rollbacksErr)
}

// rehearse tries the repository's rules for commits once, after the setup and before any agent is paid.
func (r *Run) rehearse(ctx context.Context, first stage.Name) error {
	t := r.site.Tree
	if r.rehearsed {
		return nil
	}
	r.rehearsed = true
	if lack := r.site.Grove().HooksLacked(*t, nil); lack != "" {
		r.warn(first, lack)
	}
	return r.inTime(ctx, first, "Trying your rules for commits", func() error { return r.site.Grove().Rehearse(ctx, t, string(stage.Apply)) })
}

// commitInTime keeps a stage's work on the branch. In the user's own checkout it does nothing.
func (r *Run) commitInTime(ctx context.Context, done stage.Name) error {
	if t := r.site.Tree; t == nil || t.Branch == "" || done.Delivers() {
		return nil
	}
	return r.inTime(ctx, done, "Committing, with your hooks", func() error { return r.commit(done) })
}

// inTime puts git under the time ceilings between two attempts, as the user's hooks may hang.
func (r *Run) inTime(ctx context.Context, name stage.Name, doing string, work func() error) error {
	r.update(func(p *store.Progress) { setActivity(p, specdeck, doing) })
	_, timer, release := r.startClock(ctx, name)
	defer release()
	err := work()
	if r.worked += timer.worked(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

func (r *Run) commit(done stage.Name) (err error) {
	t := r.site.Tree
	switch {
	case done != stage.Apply && len(t.Unresolved()) > 0:
		return nil
	case r.site.Review != nil && done == stage.Verify: // what a check has left is no repair
		if err := t.CommitExemptions(); err != nil {
			return err
		}
		t.Reviewed, t.Head = true, t.Checkout.Head()
		t.MarkSealed()
		return r.site.Grove().Save(t)
	}
	before := t.Checkout.Head()
	if done == stage.Archive {
		t.Unverified = false
		err = r.site.Grove().Seal(t)
	} else {
		t.Sealing, err = "", t.Commit(string(done)) // an archive that was never committed has been undone
	}
	if err != nil {
		return err
	}
	if t.Head != before {
		r.note(done, "Committed as %.8s on %s.", t.Head, t.Branch)
	}
	t.Leave(nil)
	return r.site.Grove().Save(t)
}

func (r *Run) lander() land.Lander {
	return land.Lander{Grove: r.site.Grove(), Tree: r.site.Tree, Consent: consent{r}, Say: func(text string) { r.note("", "%s", text) }}
}

// leave removes a review's worktree once it has come to a verdict, unless there are repairs to land.
func (r *Run) leave(v verdict) verdict {
	t, scope := r.site.Tree, r.site.Review
	switch {
	case scope.Fixes() && !v.passed():
	case scope.Fixes() && t.Head != scope.To:
		v.summary += fmt.Sprintf(". The repairs are on the branch %s, ready to land on %s: %s", t.Branch, t.Base, landCommand(t.Name))
	default:
		r.removeWorktree()
	}
	return v
}

func (r *Run) removeWorktree() {
	t := *r.site.Tree
	t.Head, t.Strayed = t.Checkout.Head(), t.Branch != t.Checkout.Branch()
	said, err := r.site.Grove().Remove(t, false, r.person.Key, r.entry("", "", ""))
	if err != nil {
		said = phrase.Sentence(err.Error())
	}
	r.note("", "%s", said)
}
