package deck

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"sync"

	"specdeck/core/fault"
	"specdeck/core/repo"
	"specdeck/core/store"
)

const comparisonsKept = 500

// Evidence is what a run has left to be looked at, apart from its log.
type Evidence struct {
	Diffs    []StageDiff
	Checks   []store.Check
	Findings []store.Finding
	Comments []store.Comment
}

// StageDiff is the files that changed during one attempt.
type StageDiff struct {
	store.Attempt
	Files   []repo.FileChange
	Earlier bool  // it is an earlier run's
	Lost    error // why its snapshots cannot be read
}

// comparisons spares git, as a page is drawn several times a second and two snapshots never change.
type comparisons struct {
	mu   sync.Mutex
	done map[[3]string][]repo.FileChange
}

// compare lists the files of an attempt that concern its change.
func (c *Cockpit) compare(change string, a store.Attempt) ([]repo.FileChange, error) {
	c.compared.mu.Lock()
	defer c.compared.mu.Unlock()
	key := [3]string{change, a.Before, a.After}
	if files, known := c.compared.done[key]; known {
		return slices.Clone(files), nil
	}
	before, after, concerns := repo.Snapshot(a.Before), repo.Snapshot(a.After), c.Keeper().Concerns(change)
	files, err := c.Checkout.Compare(before, after)
	files = c.Checkout.WithMoves(before, after, slices.DeleteFunc(files, func(f repo.FileChange) bool { return !concerns(f.Path) }))
	if c.compared.done == nil || len(c.compared.done) > comparisonsKept {
		c.compared.done = map[[3]string][]repo.FileChange{}
	}
	if err == nil {
		c.compared.done[key] = files
	}
	return slices.Clone(files), err
}

// Evidence lists it, without reading any diff, log or prompt.
func (c *Cockpit) Evidence(r RunInfo) (e Evidence, err error) {
	attempts := r.Attempts
	if r.Live() { // a checkpoint asks about all the work, whichever run did it
		if attempts, err = c.Store.ChangeAttempts(r.Change); err != nil {
			return e, err
		}
	}
	for _, a := range attempts {
		if files, err := c.compare(r.Change, a); len(files) > 0 || err != nil {
			e.Diffs = append(e.Diffs, StageDiff{Attempt: a, Files: files, Lost: err, Earlier: a.RunID != r.ID})
		}
	}
	if e.Checks, err = c.Store.RunChecks(r.ID); err != nil {
		return e, err
	}
	if e.Findings, err = c.Store.RunFindings(r.Run); err != nil {
		return e, err
	}
	e.Comments, err = c.Store.Comments(r.ID)
	return e, err
}

// FileDiff reads how one file changed between two snapshots.
func (d *Deck) FileDiff(before, after string, f repo.FileChange) ([]repo.Line, error) {
	patch, err := d.Checkout.Patch(repo.Snapshot(before), repo.Snapshot(after), f)
	return repo.Lines(patch), err
}

// HoldDiff reads what the guard caught, as one patch.
func (c *Cockpit) HoldDiff(ref string) (store.Hold, string, error) {
	const mostFiles = 50
	holds, err := c.Store.OpenHolds()
	i := slices.IndexFunc(holds, func(h store.Hold) bool { return h.Ref() == ref })
	if err != nil {
		return store.Hold{}, "", err
	}
	if i < 0 {
		return store.Hold{}, "", fault.New(fault.NotFound, "%s is no open hold", ref)
	}
	patch, err := c.HoldPatch(holds[i], mostFiles)
	return holds[i], patch, err
}

// CheckLog returns the last most bytes of a check's output, or why it cannot.
func (d *Deck) CheckLog(check store.Check, most int) string {
	path := d.Store.CheckLogPath(check)
	text, err := os.ReadFile(path)
	switch {
	case err != nil:
		return "Its log cannot be read: " + err.Error()
	case len(text) > most:
		return fmt.Sprintf("[What comes before this is in %s]\n%s", path, bytes.ToValidUTF8(text[len(text)-most:], nil))
	}
	return string(text)
}
