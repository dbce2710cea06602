package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"strconv"

	"specdeck/core/stage"
)

// FindingState is what has become of a finding.
type FindingState string

// The states of a finding.
const (
	Unresolved FindingState = "open"
	Advice     FindingState = "advice" // it never blocked
	Resolved   FindingState = "closed" // a later review did not find it again
	Exempt     FindingState = "exempt"
)

// Fault is what a reviewer saw, and where.
type Fault struct {
	Severity   string `json:"severity,omitempty"`
	Dimension  string `json:"dimension,omitempty"`
	Rule       string `json:"rule,omitempty"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`
	Code       string `json:"code,omitempty"` // the text of that line, by which it is known again when it has moved
	Title      string `json:"title"`
	Suggestion string `json:"suggestion,omitempty"`
}

// Place gives the file and line, or nothing.
func (f Fault) Place() string {
	if f.File != "" && f.Line > 0 {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return f.File
}

func (f Fault) String() string {
	text := cmp.Or(f.Severity, "unrated") + ": " + f.Title
	if f.File != "" {
		text += " (" + f.Place() + ")"
	}
	if f.Suggestion != "" {
		text += " Suggestion: " + f.Suggestion
	}
	return text
}

// Finding is a fault on the record.
type Finding struct {
	Fault
	ID        int64
	RunID     string
	Change    string
	AttemptID int64
	Stage     stage.Name
	State     FindingState
	Plea      string // an agent's request for an exemption that nobody has ruled on
	Ruling    string // who closed, exempted or refused it, and why
}

// Ref is the name by which people and agents speak of the finding.
func (f Finding) Ref() string { return "F" + strconv.FormatInt(f.ID, 10) }

// Denied reports whether a person has refused or withdrawn an exemption of it, which no reviewer may then grant.
func (f Finding) Denied() bool { return f.State == Unresolved && f.Ruling != "" }

// SaveFindings adds the findings that have no ID and gives them one, and updates the others.
// A note, if there is one, sends the work back to apply.
func (s *Store) SaveFindings(signer Signer, entry Entry, findings []Finding, note string) error {
	return s.audited(signer, entry, func(tx *sql.Tx) (err error) {
		for i := 0; i < len(findings) && err == nil; i++ {
			f := &findings[i]
			err = tx.QueryRow(`INSERT INTO findings (id, run_id, attempt_id, stage, fault, state, plea, ruling) VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT (id) DO UPDATE SET fault = excluded.fault, state = excluded.state, plea = excluded.plea, ruling = excluded.ruling RETURNING id`,
				f.ID, f.RunID, f.AttemptID, f.Stage, asJSON{f.Fault}, f.State, f.Plea, f.Ruling).Scan(&f.ID)
		}
		if err != nil || note == "" {
			return err
		}
		return sendBack(tx, entry.RunID, stage.Apply, note)
	})
}

// ChangeFindings lists the findings of all runs of a change, oldest first.
func (s *Store) ChangeFindings(change string) ([]Finding, error) { return s.findings(ofChange, change) }

// RunFindings lists the findings of a run, and those of its change's earlier runs that are still open.
func (s *Store) RunFindings(r Run) ([]Finding, error) {
	return s.findings(`run_id = ?2 OR state = ?3 AND runs.seq < ?4 AND `+ofChange, r.Change, r.ID, Unresolved, r.Seq)
}

// FindFinding takes a finding's Ref, and returns none or one.
func (s *Store) FindFinding(ref string) ([]Finding, error) {
	return s.findings(`'F' || findings.id = upper(?)`, ref)
}

func (s *Store) findings(where string, args ...any) ([]Finding, error) {
	findings, err := collect(s.read, func(f *Finding) []any {
		return []any{&f.ID, &f.RunID, &f.Change, &f.AttemptID, &f.Stage, asJSON{&f.Fault}, &f.State, &f.Plea, &f.Ruling}
	}, `SELECT findings.id, run_id, change, attempt_id, stage, fault, state, plea, ruling
		FROM findings JOIN runs ON runs.id = run_id WHERE `+where+` ORDER BY findings.id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read findings: %w", err)
	}
	return findings, nil
}
