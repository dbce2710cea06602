package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/plan"
	"specdeck/core/proc"
	"specdeck/core/store"
)

func (s Site) recordInterruption(r store.Run) error {
	person, err := s.Person()
	if err != nil {
		return err
	}
	_ = s.Store.ClearUnprompted(r.ID) // on a full disk the ending matters more, and the cost reads as unknown
	when := "during " + string(r.Progress.Stage)
	if open := r.Progress.Checkpoint; open != nil {
		when = "at the checkpoint before " + string(open.Next)
	}
	ending := store.Ending{
		Outcome: store.Interrupted, At: time.Now(),
		Reason: fmt.Sprintf("its process vanished %s, as after a kill or a restart. %s", when, s.whatIsLeft(r)),
	}
	copied := s.copiedFrom(r.StartedIn) // it may well be alive, and its processes are not ours to end
	if copied {
		ending.Reason = "this project was copied while it ran in " + r.StartedIn + ": look there for how it went on"
	}
	recorded, err := s.end(person, r, ending)
	if !recorded || copied {
		return err
	}
	_, err = s.Clerk(person, store.Entry{Actor: specdeck, RunID: r.ID}).Recover()
	err = errors.Join(err, proc.EndLeftovers(r.ID))
	s.Grove().FinishRemoval(r.Change)
	s.removeTemporaries(r)
	_, _ = s.inspectOrphans() // the next preflight tries again, and says why it cannot
	news := endingNews(r, ending)
	holds, _ := s.Store.OpenHolds() // the Inbox says why they cannot be read
	if i := slices.IndexFunc(holds, func(h store.Hold) bool { return h.RunID == r.ID && h.Kind != store.AlreadyRed }); i >= 0 {
		news.Text = "Interrupted, and held by the guard: " + HoldMatter(holds[i]).String()
	}
	s.tell(news)
	return err
}

// removeTemporaries is best effort. One that stayed would be committed, or archived with its change.
func (s Site) removeTemporaries(r store.Run) {
	site, err := s.At(r.Change, r.Workdir)
	if err != nil || site.Checkout.Dir != r.Workdir || !site.Checkout.InGit() {
		return
	}
	edits, _ := site.Checkout.ToLook().Edits()
	for _, e := range edits {
		if e.Untracked && strings.Contains(e.Path, ".specdeck-") && disk.IsTemporary(e.Path) {
			_ = os.Remove(filepath.Join(site.Checkout.Top(), e.Path))
		}
	}
}

func (s Site) whatIsLeft(r store.Run) string {
	if r.Progress.Ask != nil {
		return "Look whether it has made its change, and else ask again"
	}
	if _, _, err := s.Read(r.Change); errors.Is(err, plan.ErrFiled) {
		return "The change was in the archive by then, so nothing is left to do"
	}
	if t, _ := s.Grove().Find(r.Change); t != nil && t.Missing {
		return "Its worktree's folder is not here, and its branch has only what had been committed"
	}
	if r.Progress.Reached != "" {
		return "The work so far is kept. A ceiling was ending it: " + r.Progress.Reached
	}
	return "The work so far is kept: start it again to go on"
}

func (s Site) end(signer Person, r store.Run, ending store.Ending) (bool, error) {
	facts := struct {
		Ceiling string `json:"ceiling,omitempty"`
		WaitsOn string `json:"waitsOn,omitempty"`
	}{ending.Ceiling, ending.WaitsOn}
	entry := store.Entry{
		Action: store.Action("run-" + ending.Outcome), Actor: cmp.Or(ending.By, specdeck),
		RunID: r.ID, Change: r.Change, Stage: r.Progress.Stage, Detail: ending.Reason, Facts: store.FactsOf(facts),
	}
	entries := append(s.endingsOfOpenAttempts(r), entry)
	recorded, err := s.Store.EndRun(signer.Key, entries, r.ID, ending)
	if fault.DiskFull(err) {
		s.Store.FreeReserve()
		return s.Store.EndRun(signer.Key, entries, r.ID, ending)
	}
	return recorded, err
}

// endingsOfOpenAttempts puts on the record what a stage had spent when its run ended without finishing it.
func (s Site) endingsOfOpenAttempts(r store.Run) (entries []store.Entry) {
	attempts, _ := s.Store.RunAttempts(r.ID) // the run's own ending matters more
	for _, a := range attempts {
		if a.Result == "" {
			a.Result, a.Detail = store.Cut, "its run ended first"
			entries = append(entries, stageEnded(r, a))
		}
	}
	return entries
}
