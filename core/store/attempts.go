package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"specdeck/core/stage"
	"specdeck/core/usage"
)

// Result is how one attempt at a stage ended. It is empty while the attempt runs.
type Result string

// The results.
const (
	Passed Result = "passed"
	Held   Result = "held"   // it ran to its end, and the work did not pass
	Broken Result = "failed" // it could not be carried out
	Cut    Result = "cut"    // a stop, a ceiling or a kill ended it
	Caught Result = "caught" // the guard holds what it did
	Asked  Result = "asked"  // it ended with a question for a person
	// SentBack is no try, but a person's demand for one. Its Detail is their note.
	SentBack Result = "sent back"
)

// Attempt is one try at one stage.
type Attempt struct {
	ID        int64
	RunID     string
	Stage     stage.Name
	Number    int
	Agent     string
	StartedAt time.Time
	EndedAt   time.Time
	Result    Result
	Judged    string // a hash of what was judged: a pass holds only while that is unchanged
	Detail    string
	Usage     usage.Usage
	Task      string // the one task that it was run for, if so
	// Before and After are git trees of the files around it, and Base of those before any work on the change.
	Base, Before, After string
}

// Vanished reports whether its process was gone before it could say why it ended.
func (a Attempt) Vanished() bool { return a.Result == Cut && a.Detail == "" }

// OrSince ends a statement of what happened during it. After a kill, its second snapshot is taken later.
func (a Attempt) OrSince() string {
	if a.Vanished() {
		return ", or since its run was interrupted"
	}
	return ""
}

// During says when something happened between its snapshots.
func (a Attempt) During() string { return "during " + string(a.Stage) + a.OrSince() }

// StartAttempt records an attempt before anything is spawned for it, and sets its ID.
func (s *Store) StartAttempt(signer Signer, entry Entry, a *Attempt) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO attempts (run_id, stage, number, agent, started_at, task) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
			a.RunID, a.Stage, a.Number, a.Agent, millis{&a.StartedAt}, a.Task).Scan(&a.ID)
	})
}

// SaveUsage records what an attempt has used so far, so that a kill does not lose it.
func (s *Store) SaveUsage(id int64, used usage.Usage) error {
	if err := s.exec(`UPDATE attempts SET usage = ? WHERE id = ?`, asJSON{used}, id); err != nil {
		return fmt.Errorf("save usage: %w", err)
	}
	return nil
}

// EndAttempt records an attempt's result.
func (s *Store) EndAttempt(signer Signer, entry Entry, a Attempt) error {
	return s.audited(signer, entry, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE attempts SET ended_at = ?, result = ?, judged = ?, detail = ?, usage = ?, agent = ? WHERE id = ?`,
			millis{&a.EndedAt}, a.Result, a.Judged, a.Detail, asJSON{a.Usage}, a.Agent, a.ID)
		return err
	})
}

// ClearUnprompted takes the agent off a killed run's open attempt if it was never started, as during verify's checks.
func (s *Store) ClearUnprompted(runID string) error {
	open, err := s.attempts(`run_id = ? AND result = ''`, runID)
	for _, a := range open {
		if _, missing := os.Stat(s.promptPath(a, 0)); errors.Is(missing, fs.ErrNotExist) && !a.Usage.Reported() {
			err = errors.Join(err, s.exec(`UPDATE attempts SET agent = '' WHERE id = ? AND result = ''`, a.ID))
		}
	}
	return err
}

// RunAttempts lists one run's attempts, oldest first.
func (s *Store) RunAttempts(runID string) ([]Attempt, error) {
	return s.attempts(`run_id = ?`, runID)
}

// AttemptsOf lists those of several runs by run, in one query.
func (s *Store) AttemptsOf(runIDs []string) (map[string][]Attempt, error) {
	attempts, err := s.attempts(`run_id IN (SELECT value FROM json_each(?))`, asJSON{runIDs})
	byRun := make(map[string][]Attempt, len(runIDs))
	for _, a := range attempts {
		byRun[a.RunID] = append(byRun[a.RunID], a)
	}
	return byRun, err
}

// ChangeAttempts lists the attempts of all runs of a change, oldest first.
// It leaves out runs from before the name last left the workspace, since a later change may reuse it.
func (s *Store) ChangeAttempts(change string) ([]Attempt, error) {
	return s.attempts(ofChange, change)
}

// AttemptsIn lists the attempts at a change in one working directory, also after it has landed.
func (s *Store) AttemptsIn(change, workdir string) ([]Attempt, error) {
	return s.attempts(`run_id IN (SELECT id FROM runs WHERE change = ? AND place = ?)`, change, workdir)
}

const (
	runOfChange = `change = ?1 AND (outcome = '' OR started_at > coalesce(
	(SELECT max(at) FROM audit INDEXED BY audit_filings WHERE change = ?1 AND ` + closesChange + `), 0))`
	ofChange = `run_id IN (SELECT id FROM runs WHERE ` + runOfChange + `)`
)

func (s *Store) attempts(where string, args ...any) ([]Attempt, error) {
	attempts, err := collect(s.read, func(a *Attempt) []any {
		return []any{
			&a.ID, &a.RunID, &a.Stage, &a.Number, &a.Agent, millis{&a.StartedAt}, millis{&a.EndedAt},
			&a.Result, &a.Judged, &a.Detail, asJSON{&a.Usage}, &a.Task, &a.Base, &a.Before, &a.After,
		}
	}, `SELECT id, run_id, stage, number, agent, started_at, ended_at, result, judged, detail, usage, task, base, before, after
		FROM attempts WHERE `+where+` ORDER BY id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read stage attempts: %w", err)
	}
	return attempts, nil
}

// TotalUsage adds up what the agents of these attempts used.
func TotalUsage(attempts []Attempt) usage.Usage {
	var parts []usage.Usage
	for _, a := range attempts {
		if a.Agent != "" {
			parts = append(parts, a.Usage)
		}
	}
	return usage.Sum(parts...)
}

// Spend is one attempt by an agent, as far as spending goes. There are many, so lists share them, and none may modify one.
type Spend struct {
	ID      int64 // of the attempt; 0 for an imported one
	Entry   int64 // the audit entry that ends an imported one
	Running bool
	At      time.Time
	RunID   string
	Change  string
	Stage   stage.Name
	Agent   string
	Usage   usage.Usage
}

// Spends lists the attempts that came after the one with an ID, oldest first: those by agents, and any that still runs.
func (s *Store) Spends(after int64) (spends []*Spend, _ error) {
	err := each(s.read, func(p *Spend) []any {
		return []any{&p.ID, &p.Running, millis{&p.At}, &p.RunID, &p.Change, &p.Stage, &p.Agent, asJSON{&p.Usage}}
	}, func(p Spend) { spends = append(spends, &p) }, `SELECT attempts.id, result = '', attempts.started_at, run_id, change, stage, agent, usage FROM attempts JOIN runs ON runs.id = run_id
		WHERE attempts.id > ? AND (agent != '' OR result = '') ORDER BY attempts.id`, after)
	if err != nil {
		return nil, fmt.Errorf("read spending: %w", err)
	}
	return spends, nil
}
