package store

import (
	"fmt"
	"net/url"
	"path/filepath"
	"time"
)

// Worktree is what git does not know about the worktree of a change or a review.
type Worktree struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Home     string `json:"home"` // the checkout that it was made from
	Branch   string `json:"branch,omitempty"`
	Base     string `json:"base,omitempty"`     // the branch that it lands on
	Borrowed bool   `json:"borrowed,omitempty"` // the branch was the user's before, and stays
	// Start is its commit before any work. It is empty until the worktree has been made whole.
	Start string `json:"start,omitempty"`
	// Left has the digests that each file of the copy left behind may have, and still give way.
	Left   map[string][]string `json:"left,omitempty"`
	Lacked []string            `json:"lacked,omitempty"` // those of them that it did not have at the time
	Copied map[string]string   `json:"copied,omitempty"` // a digest for each ignored file that it was given
	Setup  string              `json:"setup,omitempty"`  // the command that last passed there

	From   string `json:"from,omitempty"`   // the newest commit of the base that it is known to build on
	Sealed string `json:"sealed,omitempty"` // the commit of its archive
	Landed string `json:"landed,omitempty"` // its commit at a landing after which it was kept
	// These are set while git is at it, so that what a kill or a full disk cuts short is known for specdeck's own.
	Advancing string `json:"advancing,omitempty"` // the commit that the base is moved to
	Removing  string `json:"removing,omitempty"`  // its commit, as it is removed

	Brought   string   `json:"brought,omitempty"`   // the last commit that specdeck set out to merge into it
	Merging   string   `json:"merging,omitempty"`   // the one that a landing is in the middle of
	Conflicts []string `json:"conflicts,omitempty"` // what that left for apply
	// Unmarked has a digest for each of those that git could put no marks in, such as a binary file.
	Unmarked map[string]string `json:"unmarked,omitempty"`
	Reviewed bool              `json:"reviewed,omitempty"` // a review's repairs have passed
	Hitch    *Hitch            `json:"hitch,omitempty"`
	Pull     string            `json:"pull,omitempty"` // the address of its pull request
}

// HitchKind is why a landing did not go through.
type HitchKind string

// The kinds of hitch.
const (
	Conflict    HitchKind = "conflict"
	StaleDelta  HitchKind = "stale-delta"
	RedChecks   HitchKind = "red-checks"
	EditedDelta HitchKind = "edited-delta"
	InTheWay    HitchKind = "in-the-way" // of something that is the user's
)

// Hitch is the last landing's refusal. It stands while the branch is at Head.
type Hitch struct {
	Kind    HitchKind `json:"kind"`
	Summary string    `json:"summary"`
	Items   []string  `json:"items,omitempty"` // files, findings or checks
	Head    string    `json:"head"`
	Against string    `json:"against,omitempty"` // the commit that could not be brought in
	At      time.Time `json:"at"`
}

// SaveWorktree adds or replaces the record. The caller holds the change's lock.
func (s *Store) SaveWorktree(w Worktree) error {
	if err := s.exec(`INSERT OR REPLACE INTO worktrees (name, detail) VALUES (?, ?)`, w.Name, asJSON{w}); err != nil {
		return fmt.Errorf("record the worktree of %s: %w", w.Name, err)
	}
	return nil
}

// ForgetWorktree drops the record of one that is gone.
func (s *Store) ForgetWorktree(name string) error {
	if err := s.exec(`DELETE FROM worktrees WHERE name = ?`, name); err != nil {
		return fmt.Errorf("forget the worktree of %s: %w", name, err)
	}
	return nil
}

// Worktrees lists the records by name.
func (s *Store) Worktrees() ([]Worktree, error) {
	all, err := collect(s.read, func(w *Worktree) []any { return []any{asJSON{w}} }, `SELECT detail FROM worktrees ORDER BY name`)
	if err != nil {
		return nil, fmt.Errorf("read worktrees: %w", err)
	}
	return all, nil
}

// Partings tells, by run, whether its worktree has landed or been removed after it. It leaves out those that worked in home.
func (s *Store) Partings(runIDs []string, home string) (map[string]Action, error) {
	if len(runIDs) == 0 {
		return nil, nil
	}
	type parting struct {
		run    string
		action Action
	}
	byRun := map[string]Action{}
	// The list of actions is that of the index audit_partings, letter for letter.
	err := each(s.read, func(p *parting) []any { return []any{&p.run, &p.action} }, func(p parting) { byRun[p.run] = p.action },
		`SELECT runs.id, action FROM runs JOIN audit ON audit.seq = (SELECT seq FROM audit INDEXED BY audit_partings
			WHERE change = runs.change AND at >= runs.started_at AND action IN ('change-landed', 'worktree-removed') ORDER BY at, seq LIMIT 1)
		WHERE runs.id IN (SELECT value FROM json_each(?)) AND workdir != ? AND run_id != runs.id`, asJSON{runIDs}, home)
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return byRun, nil
}

// SaveSetupLog keeps what a worktree's setup last printed, and returns where.
func (s *Store) SaveSetupLog(name, output string) (string, error) {
	path := filepath.Join(s.dir, evidenceDir, "setup", url.PathEscape(name)+".log")
	return path, writeEvidence(path, output)
}
