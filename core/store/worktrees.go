package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"
	"time"
)

// Worktree is what git does not know about the worktree of a change or a review.
type Worktree struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	Home     string `json:"home"`              // the checkout that it was made from
	GitName  string `json:"gitName,omitempty"` // which outlasts a move
	Branch   string `json:"branch,omitempty"`
	Base     string `json:"base,omitempty"`     // the branch that it lands on
	Borrowed bool   `json:"borrowed,omitempty"` // the branch was the user's before, and stays
	// Start is its commit before any work. It is empty until the worktree has been made whole.
	Start string `json:"start,omitempty"`
	// FirstStart is the Start that it had before its branch was checked out again.
	FirstStart string `json:"firstStart,omitempty"`
	// Left has the digests that each file of the copy left behind may have, and still give way.
	Left       map[string][]string `json:"left,omitempty"`
	Lacked     []string            `json:"lacked,omitempty"`     // those of them that it did not have at the time
	Copied     map[string]string   `json:"copied,omitempty"`     // a digest for each ignored file that it was given
	Duplicates map[string]string   `json:"duplicates,omitempty"` // files that have been made as copies of those, each with its source
	AsCopied   map[string]string   `json:"asCopied,omitempty"`   // the digest that each of these had then, as its source may be overwritten
	Local      map[string]string   `json:"local,omitempty"`      // a digest for each file that the setup has edited, and has git overlook
	Setup      string              `json:"setup,omitempty"`      // the command that last passed there

	Namesakes   []string `json:"namesakes,omitempty"`   // the archive's folders of earlier changes of its name
	From        string   `json:"from,omitempty"`        // the newest commit of the base that it is known to build on
	FromBase    string   `json:"fromBase,omitempty"`    // its base then
	Merged      string   `json:"merged,omitempty"`      // the newest one up to which no merge of the base has lost anything
	MergedIn    string   `json:"mergedIn,omitempty"`    // the branch's commit of which that is known
	SealedOn    string   `json:"sealedOn,omitempty"`    // the one that it built on at its archive
	Sealed      string   `json:"sealed,omitempty"`      // the commit of its archive
	SealedAs    string   `json:"sealedAs,omitempty"`    // its folder in the archive
	SealTried   string   `json:"sealTried,omitempty"`   // its commit at a first try to make that one, which was refused or cut short
	SealTriedOn string   `json:"sealTriedOn,omitempty"` // the commit of the base that it built on then
	Dropped     bool     `json:"dropped,omitempty"`     // a catch-up has brought in the base's deletion of the change
	TakenUp     string   `json:"takenUp,omitempty"`     // its commit as the last landing or git stage began
	Unverified  bool     `json:"unverified,omitempty"`  // it was archived by hand, after edits that voided its pass
	Landed      string   `json:"landed,omitempty"`      // its commit at a landing after which it was kept
	LandedAs    string   `json:"landedAs,omitempty"`    // the base's commit then, which after a squash does not lead to Landed
	// Made has each commit that specdeck has made since the archive, by its first parent.
	Made map[string]string `json:"made,omitempty"`
	// These are set while git is at it, so that what a kill or a full disk cuts short is known for specdeck's own.
	Advancing   string `json:"advancing,omitempty"`   // the commit that the base is moved to
	Sealing     string `json:"sealing,omitempty"`     // its commit, as the archive is committed
	Removing    string `json:"removing,omitempty"`    // its commit, as it is removed
	Reopening   string `json:"reopening,omitempty"`   // its commit, as the change is taken out of the archive
	ReopeningAs string `json:"reopeningAs,omitempty"` // its folder there

	Brought   string   `json:"brought,omitempty"`   // the last commit that specdeck set out to merge into it
	Merging   string   `json:"merging,omitempty"`   // the one that a landing is in the middle of
	Conflicts []string `json:"conflicts,omitempty"` // what that left for apply
	// Unmarked has a digest for each of those that git could put no marks in, such as a binary file.
	Unmarked   map[string]string `json:"unmarked,omitempty"`
	Reviewed   bool              `json:"reviewed,omitempty"` // a review's repairs have passed
	Hitch      *Hitch            `json:"hitch,omitempty"`
	Pull       string            `json:"pull,omitempty"` // the address of its pull request
	PullNumber int               `json:"pullNumber,omitempty"`
	Pushed     string            `json:"pushed,omitempty"`    // the commit that was last pushed for that
	Installed  []string          `json:"installed,omitempty"` // some of what git ignored there after the setup
	Refused    string            `json:"refused,omitempty"`   // the commit message that a hook turned down in a trial
	Purged     []string          `json:"purged,omitempty"`    // the patches that the remote's base has dropped, as git may prune their commits
	Fetched    string            `json:"fetched,omitempty"`   // the remote's base, as it was last seen to hold all that the branch has of it
	Route      Route             `json:"route,omitempty"`     // which its last run set out on
}

// Route is how a branch goes to its base.
type Route string

// The routes.
const (
	ByLanding     Route = ""
	ByGitStage    Route = "git"
	ByPullRequest Route = "pull-request" // which a person merges
)

// HitchKind is why a landing did not go through.
type HitchKind string

// The kinds of hitch.
const (
	Conflict           HitchKind = "conflict"
	StaleDelta         HitchKind = "stale-delta"
	RedChecks          HitchKind = "red-checks"
	EditedDelta        HitchKind = "edited-delta"
	WithdrawnExemption HitchKind = "withdrawn-exemption"
	InTheWay           HitchKind = "in-the-way" // of something that is the user's
)

// Hitch is the last landing's refusal. It stands while the branch is at Head.
type Hitch struct {
	Kind    HitchKind `json:"kind"`
	Summary string    `json:"summary"`
	Items   []string  `json:"items,omitempty"` // files, findings or checks
	Head    string    `json:"head"`
	Against string    `json:"against,omitempty"` // the commit that could not be brought in
	At      time.Time `json:"at"`
	// Offer is set where a person may accept it. It is a digest of the findings that Offered words.
	Offer   string   `json:"offer,omitempty"`
	Offered []string `json:"offered,omitempty"`
}

// SaveWorktree adds or replaces the record. The caller holds the change's lock.
func (s *Store) SaveWorktree(w Worktree) error {
	if err := s.exec(`INSERT OR REPLACE INTO worktrees (name, detail) VALUES (?, ?)`, w.Name, asJSON{w}); err != nil {
		return fmt.Errorf("record the worktree of %s: %w", w.Name, err)
	}
	return nil
}

// TreeFate is what has become of the worktree that a run worked in. It is empty for a run that had none.
type TreeFate string

// The fates.
const (
	TreeOpen      TreeFate = "open"
	TreeLanded    TreeFate = "landed"
	TreeDiscarded TreeFate = "discarded"
	TreeClosed    TreeFate = "closed" // by the run itself, whose ending says how
)

// settleRuns takes a change's name and a fate. The caller holds the change's lock, so a run that is live is the caller's own.
const settleRuns = `UPDATE runs SET worktree = iif(outcome = '', '` + string(TreeClosed) + `', ?2)
	WHERE change = ?1 AND worktree = '` + string(TreeOpen) + `'`

// RecordLanding audits that a change's branch has landed, and marks the runs that worked on it.
func (s *Store) RecordLanding(signer Signer, entry Entry) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		_, err := tx.Exec(settleRuns, entry.Change, TreeLanded)
		return err
	})
}

// AbandonBranch marks the ended runs of a worktree that still has a record, and whose branch is gone.
func (s *Store) AbandonBranch(name string) error {
	if err := s.exec(settleRuns+` AND outcome != '' AND EXISTS (SELECT 1 FROM worktrees WHERE name = ?1)`, name, TreeDiscarded); err != nil {
		return fmt.Errorf("record that the branch of %s is gone: %w", name, err)
	}
	return nil
}

// ForgetWorktree drops the record of one that is gone, and the requests to exempt code that has gone with it.
func (s *Store) ForgetWorktree(name string) error {
	err := s.exec(settleRuns, name, TreeDiscarded)
	if err == nil {
		err = s.exec(`UPDATE findings SET plea = '' WHERE run_id IN (SELECT id FROM runs WHERE change = ? AND worktree = ?)`, name, TreeDiscarded)
	}
	if err == nil {
		err = s.exec(`DELETE FROM places WHERE dir IN (SELECT place FROM runs WHERE change = ? AND worktree != '')`, name)
	}
	if err == nil {
		err = s.exec(`DELETE FROM worktrees WHERE name = ?`, name)
	}
	if err != nil {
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

// SaveSetupLog keeps what a worktree's setup last printed, and returns where.
func (s *Store) SaveSetupLog(name, output string) (string, error) {
	path := filepath.Join(s.dir, evidenceDir, "setup", url.PathEscape(name)+".log")
	return path, writeEvidence(path, output)
}
