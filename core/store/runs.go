package store

import (
	"database/sql"
	"errors"
	"fmt"
	"time"

	"specdeck/core/fault"
	"specdeck/core/identity"
	"specdeck/core/phrase"
	"specdeck/core/stage"
)

// Origin is the host that a run was started from.
type Origin string

// The hosts.
const (
	FromTerminal Origin = "terminal"
	FromBrowser  Origin = "browser"
	FromQueue    Origin = "queue"
)

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Completed   Outcome = "completed"
	Failed      Outcome = "failed"
	Cancelled   Outcome = "cancelled"
	Interrupted Outcome = "interrupted"
	// Running is not an outcome, but selects the runs that have none yet.
	Running Outcome = "running"
)

// Outcomes lists what runs can be filtered by.
func Outcomes() []Outcome { return []Outcome{Running, Completed, Failed, Cancelled, Interrupted} }

// Run is one `specdeck run` process, alive or ended.
type Run struct {
	Seq       int64
	ID        string
	Change    string
	Workdir   string // where that folder is now
	StartedIn string // where it was then
	Worktree  TreeFate
	Origin    Origin
	Host      string
	PID       int
	Author    string
	Pause     string
	StartedAt time.Time
	Seal      identity.Seal
	Progress  Progress
	Ending    Ending
}

// Progress is what a run last said of itself.
type Progress struct {
	Stage      stage.Name    `json:"stage"`
	Attempt    int           `json:"attempt,omitempty"`
	Agent      string        `json:"agent,omitempty"`
	Task       string        `json:"task,omitempty"`
	Activity   string        `json:"activity,omitempty"`
	ActivityBy string        `json:"activityBy,omitempty"`
	ActivityAt time.Time     `json:"activityAt,omitzero"`
	Checkpoint *Checkpoint   `json:"checkpoint,omitempty"`
	Permission *Permission   `json:"permission,omitempty"`
	Allowed    []Leave       `json:"allowed,omitempty"`
	Limit      *Limit        `json:"limit,omitempty"`
	Decision   *Decision     `json:"decision,omitempty"`
	Await      *Await        `json:"await,omitempty"`
	Stop       *PendingStop  `json:"stop,omitempty"`
	Ceilings   []CeilingNote `json:"ceilings,omitempty"`
	Reached    string        `json:"reached,omitempty"`  // why a ceiling is ending it, which takes a while
	Warnings   []string      `json:"warnings,omitempty"` // for someone who was not watching
	Doubts     []string      `json:"doubts,omitempty"`   // those of them that each delivery works out afresh
	Ask        *Ask          `json:"ask,omitempty"`
	Picks      *Picks        `json:"picks,omitempty"` // nil unless the run is a chain
	Alone      *Alone        `json:"alone,omitempty"`
	Branch     string        `json:"branch,omitempty"` // that it began on
}

// Leave covers one class of permission requests for the rest of a run.
type Leave struct {
	Class string `json:"class"`
	By    string `json:"by"`
}

// StandingLeave says what a live run may do without asking, if anything.
func (r Run) StandingLeave() string {
	var classes []string
	for _, leave := range r.Progress.Allowed {
		classes = append(classes, "all "+leave.Class)
	}
	if len(classes) == 0 || !r.Live() {
		return ""
	}
	return "Allowed until this run ends: " + phrase.List(classes, "and") + "."
}

// Ask is the request that a run reads, and what has come of it.
type Ask struct {
	Request string `json:"request"`
	Change  string `json:"changeName,omitempty"` // the one that it created
	Sequel  string `json:"runId,omitempty"`      // the run that it started
}

// PendingStop is an accepted stop that has not yet taken effect.
type PendingStop struct {
	Reason    string    `json:"reason"`
	By        string    `json:"by"`
	At        time.Time `json:"at"`
	AfterTask string    `json:"afterTask,omitempty"`
	OrAfter   []string  `json:"orAfter,omitempty"` // the tasks that earlier requests named, in case one is ticked first
	Now       bool      `json:"now,omitempty"`
	WaitsFor  string    `json:"waitsFor"`
}

// CeilingNote is a limit that a run started under, and what it can do.
type CeilingNote struct {
	Key    string `json:"key"`
	Value  string `json:"value"`
	Effect string `json:"effect"`
	Source string `json:"source"`
	Acts   bool   `json:"acts"`
	// OnlyIn is set where it cannot act in every stage, and has those in which it can.
	OnlyIn []stage.Name `json:"onlyIn,omitempty"`
}

// Ending is why a run stopped. It is zero until then.
type Ending struct {
	Outcome Outcome
	Reason  string
	By      string // who cancelled it
	Ceiling string // or which ceiling did
	WaitsOn string // what only a person can clear, if the run failed for no other reason
	At      time.Time
	// Since says what has become of the work, where the reason no longer tells. It is not stored.
	Since string
}

// StoppedShort reports whether the run has ended without completing.
func (r Run) StoppedShort() bool { return r.Ending.Outcome != "" && r.Ending.Outcome != Completed }

// Unasked reports whether the run failed, was killed or reached a ceiling.
func (e Ending) Unasked() bool {
	return e.Outcome == Failed && e.WaitsOn == "" || e.Outcome == Interrupted || e.Ceiling != ""
}

// Title says how the run ended, and by whose hand.
func (e Ending) Title() string {
	title := phrase.Capital(string(e.Outcome))
	switch {
	case e.WaitsOn != "":
		return "Handed to you"
	case e.Ceiling != "":
		return title + " by a ceiling"
	case e.By != "":
		return title + " by " + e.By
	}
	return title
}

func (e Ending) String() string { return phrase.Sentence(e.Title() + ": " + e.Reason) }

// Live reports whether the run has no ending.
func (r Run) Live() bool { return r.Ending.Outcome == "" }

// Occupies reports whether the run, while it lives, keeps others out of a working directory.
func (r Run) Occupies(dir string) bool { return r.Workdir == dir && r.Progress.Ask == nil }

// Sequel returns the run that an ask has handed over to, or "".
func (r Run) Sequel() string {
	if r.Progress.Ask == nil || r.Live() {
		return ""
	}
	return r.Progress.Ask.Sequel
}

// Signed returns the bytes that the run's seal covers: everything that is fixed at its start.
func (r Run) Signed() []byte {
	return fmt.Appendf(nil, "%q %q %q %q %q %d %q %q %d",
		r.ID, r.Change, r.StartedIn, r.Origin, r.Host, r.PID, r.Author, r.Pause, r.StartedAt.UnixMilli())
}

const selectRuns = `SELECT seq, id, change, place, workdir, worktree, origin, host, pid, author, pause, started_at,
	public_key, signature, progress, outcome, reason, ended_by, ceiling, waits_on, ended_at FROM runs`

func runColumns(r *Run) []any {
	return []any{
		&r.Seq, &r.ID, &r.Change, &r.Workdir, &r.StartedIn, &r.Worktree, &r.Origin, &r.Host, &r.PID, &r.Author, &r.Pause, millis{&r.StartedAt},
		&r.Seal.PublicKey, &r.Seal.Signature, asJSON{&r.Progress},
		&r.Ending.Outcome, &r.Ending.Reason, &r.Ending.By, &r.Ending.Ceiling, &r.Ending.WaitsOn, millis{&r.Ending.At},
	}
}

// CreateRun records a run's start. The caller already holds its Lease.
func (s *Store) CreateRun(signer Signer, entry Entry, r Run) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO runs (id, change, workdir, worktree, origin, host, pid, author, pause, started_at, public_key, signature, progress)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			r.ID, r.Change, r.StartedIn, r.Worktree, r.Origin, r.Host, r.PID, r.Author, r.Pause, millis{&r.StartedAt},
			r.Seal.PublicKey, r.Seal.Signature, asJSON{r.Progress})
		if err == nil { // those that were never sent follow the change
			_, err = tx.Exec(`UPDATE comments SET run_id = ?2 WHERE `+ofChange, r.Change, r.ID)
		}
		if err != nil {
			return err
		}
		return admit(tx, r)
	})
}

// SaveProgress replaces what a run says of itself.
func (s *Store) SaveProgress(id string, p Progress) error {
	if err := s.exec(`UPDATE runs SET progress = ? WHERE id = ?`, asJSON{p}, id); err != nil {
		return fmt.Errorf("save the progress of run %s: %w", id, err)
	}
	return nil
}

// EndRun records a run's ending, unless it has one. It reports whether this call gave it one.
func (s *Store) EndRun(signer Signer, entries []Entry, id string, e Ending) (bool, error) {
	err := s.append(signer, entries, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`UPDATE attempts SET result = ?, ended_at = ? WHERE run_id = ? AND result = ''`, Cut, millis{&e.At}, id); err != nil {
			return err
		}
		if err := heedPerson(tx, id, e); err != nil {
			return err
		}
		return mustChange(tx.Exec(`UPDATE runs SET outcome = ?, reason = ?, ended_by = ?, ceiling = ?, waits_on = ?, ended_at = ?,
			progress = json_remove(progress, '$.checkpoint', '$.permission', '$.limit', '$.decision', '$.await', '$.stop') WHERE id = ? AND outcome = ''`,
			e.Outcome, e.Reason, e.By, e.Ceiling, e.WaitsOn, millis{&e.At}, id))
	})
	if errors.Is(err, errNoChange) {
		return false, nil
	}
	return err == nil, err
}

// RunFilter selects runs. Its zero value selects all.
type RunFilter struct {
	Change           string
	Present          bool // leaves out the runs of earlier changes of that name
	Outcome          Outcome
	Text             string // words in the id, change, author or reason
	LiveOrEndedAfter time.Time
	Page
}

// Runs lists runs, newest first.
func (s *Store) Runs(f RunFilter) ([]Run, error) {
	var where conditions
	if f.Present { // first, as it numbers its parameter
		where.add(runOfChange, f.Change)
	}
	where.equal("change", f.Change)
	where.contains(f.Text, "id", "change", "author", "reason")
	if f.Outcome == Running {
		where.add("outcome = ''")
	} else {
		where.equal("outcome", string(f.Outcome))
	}
	if !f.LiveOrEndedAfter.IsZero() {
		where.add(liveOrEndedAfter, f.LiveOrEndedAfter.UnixMilli())
	}
	query := selectRuns + where.newestFirst(f.Page)
	return s.runs(query, where.args...)
}

// LatestRun returns the newest run under a change's name, or the zero Run.
func (s *Store) LatestRun(change string) (Run, error) {
	runs, err := s.Runs(RunFilter{Change: change, Page: Page{Limit: 1}})
	if len(runs) == 0 {
		return Run{}, err
	}
	return runs[0], nil
}

// LatestRuns returns the newest run of each change, where that is live or ended after a time.
func (s *Store) LatestRuns(endedAfter time.Time) ([]Run, error) {
	return s.runs(selectRuns+` WHERE `+liveOrEndedAfter+` AND seq = (SELECT max(seq) FROM runs AS later WHERE later.change = runs.change)
		ORDER BY seq DESC`, endedAfter.UnixMilli())
}

// liveOrEndedAfter has no OR, for which SQLite would read every run.
const liveOrEndedAfter = `seq IN (SELECT seq FROM runs WHERE outcome = '' UNION ALL SELECT seq FROM runs WHERE ended_at > ?)`

// FindRun takes a run's id, the name of a change (for its latest run), or the start of one id.
func (s *Store) FindRun(ref string) (Run, error) {
	found, err := s.runs(selectRuns+` WHERE id = ?1 OR change = ?1 ORDER BY id = ?1 DESC, seq DESC LIMIT 1`, ref)
	if err == nil && len(found) == 0 && ref != "" {
		found, err = s.runs(selectRuns+` WHERE substr(id, 1, length(?1)) = lower(?1) LIMIT 2`, ref)
	}
	switch {
	case err != nil:
		return Run{}, err
	case len(found) == 0:
		return Run{}, fault.New(fault.NotFound, "there is no run %q: `specdeck status --all` lists them", ref)
	case len(found) > 1:
		return Run{}, fault.New(fault.Invalid, "more than one run starts with %q: give more of its id", ref)
	}
	return found[0], nil
}

func (s *Store) runs(query string, args ...any) ([]Run, error) {
	runs, err := collect(s.read, runColumns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read runs: %w", err)
	}
	return runs, nil
}
