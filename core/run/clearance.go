package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// ClearForArchive refuses a person's own archive of a change that the guard holds, or that anyone objects to.
// Where findings are accepted, it returns those objections for the record.
func (s Site) ClearForArchive(change string, options openspec.ArchiveOptions) (accepted []string, err error) {
	if err := s.unsettled(change); err != nil {
		return nil, err
	}
	objections, err := s.ArchiveObjections(change)
	if err != nil || len(objections) == 0 || options.AcceptFindings {
		return objections, err
	}
	reason := "objections to it stand. Run it again, or add --accept-findings:\n- " + strings.Join(phrase.Few(objections, 8), "\n- ")
	// That flag accepts any loss in the specs too, which must therefore be shown.
	_, err = s.Root.PlanArchive(change, options)
	if refusal, is := errors.AsType[*openspec.RefusalError](err); is {
		refusal.Causes = append(refusal.Causes, openspec.Cause{Code: openspec.CodeError, Problem: openspec.Problem{Message: reason}})
		return nil, fault.New(fault.Refused, "%w", refusal)
	}
	return nil, fault.New(fault.Refused, "cannot archive %q, as %s", change, reason)
}

// unsettled says what no flag lifts.
func (s Site) unsettled(change string) error {
	if t := s.Tree; t != nil {
		if t.Unsteady() {
			return fault.New(fault.Refused, "cannot archive %q, as a run was cut short while it moved files in its worktree: %s puts that right", change, runCommand(change))
		}
		if err := t.Fault(); err != nil || len(t.Unresolved()) > 0 {
			return fault.New(fault.Refused, "cannot archive %q: %w", change, cmp.Or(err, fmt.Errorf("its conflicts with %s are not resolved: run it, or resolve and commit them in %s", t.Base, t.Path)))
		}
	}
	if read, err := s.Root.Change(change); err == nil { // the archive says what is wrong with any other
		if err := s.specsLeftOut(read); err != nil {
			return fmt.Errorf("cannot archive %q: %w", change, err)
		}
	}
	if failed, err := s.inspectOrphans(); err != nil || failed[change] != nil {
		return cmp.Or(err, failed[change])
	}
	holds, err := s.Store.OpenHolds()
	if i := slices.IndexFunc(holds, func(h store.Hold) bool { return h.Change == change && h.Kind != store.AlreadyRed }); i >= 0 {
		return fault.New(fault.Refused, "cannot archive %q: %s", change, HoldMatter(holds[i]))
	}
	return err
}

// VoidPass is a warning for an archive by hand, where verify has judged a change, and not passed it as it is now. Otherwise it is empty.
func (s Site) VoidPass(name string) string {
	attempts, _ := s.Store.ChangeAttempts(name) // the archive meets any error again
	change, _ := s.Root.Change(name)
	last := Record(attempts).last(stage.Verify, store.Passed, store.Held)
	if change == nil || last == "" {
		return ""
	}
	files, _ := s.Checkout.Fingerprint()
	if Record(attempts).verdictOn(stage.Verify, func() string { return s.workHash(change, files) }) == store.Passed {
		return ""
	}
	if last == store.Held {
		return "verify last turned this work down, and has not seen what was edited since"
	}
	return "verify has not passed the files as they are now, which were edited after its last pass"
}

// ArchiveObjections lists what verify has against a change, its open questions, and notes and answers that no agent has acted on.
func (s Site) ArchiveObjections(name string) ([]string, error) {
	attempts, err := s.Store.ChangeAttempts(name)
	if err != nil {
		return nil, err
	}
	objections, err := s.verifyObjections(name, attempts)
	for _, to := range []stage.Name{stage.Propose, stage.Apply} {
		if note := Record(attempts).owed(to).note; note != "" {
			objections = append(objections, "it was sent back with a note that no agent has acted on: "+phrase.Line(note, MaxNote))
		}
	}
	if change, _ := s.Root.Change(name); change != nil { // the archive says what is wrong with any other
		questions, _ := plan.QuestionsOf(s.Root, change)
		for _, q := range plan.Unanswered(questions) {
			objections = append(objections, "a question is open: "+q.Text)
		}
		if asker := Record(attempts).asker(); asker != "" && len(questions) > 0 && len(plan.Unanswered(questions)) == 0 {
			objections = append(objections, string(asker)+" asked a question, and no agent has acted on the answer")
		}
	}
	withdrawn, withdrawnErr := s.withdrawn(name)
	if len(withdrawn) > 0 {
		objections = append(objections, passedByWithdrawn(withdrawn))
	}
	return objections, cmp.Or(err, withdrawnErr)
}

// verifyObjections lists a change's open findings, or else says so if verify has turned down the code as it is.
func (s Site) verifyObjections(change string, attempts Record) (objections []string, err error) {
	open, err := s.OpenFindings(change, stage.Verify)
	for _, f := range open {
		objections = append(objections, "verify objects: "+f.Ref()+" "+f.String())
	}
	if err != nil || len(open) > 0 || attempts.last(stage.Verify, store.Held) == "" {
		return objections, err
	}
	files, err := s.Checkout.Fingerprint()
	for _, a := range slices.Backward(attempts) {
		// The plan's part of the hash is left out, as a refusal unticks tasks.
		if a.Stage != stage.Verify || !strings.HasPrefix(a.Judged, string(files)+" ") {
			continue
		}
		if a.Result == store.Held {
			objections = []string{"verify objects: the code as it is now did not pass: `specdeck logs " + a.RunID + "` says why"}
		}
		break
	}
	return objections, err
}
