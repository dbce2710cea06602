package store

import (
	"database/sql"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"specdeck/core/fault"
	"specdeck/core/stage"
)

// HoldKind is why a change waits for a person's decision.
type HoldKind string

// The kinds of hold. All but the last are the guard's.
const (
	SettingsEdited HoldKind = "settings"
	SpecsEdited    HoldKind = "specs"
	TasksAltered   HoldKind = "tasks"
	OthersTicked   HoldKind = "tick"
	FolderMoved    HoldKind = "folder"
	OtherTouched   HoldKind = "other-change"
	ReviewerEdited HoldKind = "reviewer-edit"
	StashTaken     HoldKind = "stash"
	AlreadyRed     HoldKind = "red-check"
)

// Subject is what a hold is about.
type Subject struct {
	Files  []string          `json:"files,omitempty"` // from the top of the worktree
	Names  []string          `json:"names,omitempty"` // of checks, or the wording of tasks
	Marks  map[string]string `json:"marks,omitempty"` // the guard's digests of the files from before
	Before string            `json:"before,omitempty"`
	After  string            `json:"after,omitempty"`
}

// Covers reports whether a path is one of its files, or in one of its folders.
func (s Subject) Covers(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if slices.Contains(s.Files, name) || slices.Contains(s.Files, string([]rune(name))) { // as JSON keeps a name that is not UTF-8
			return true
		}
	}
	return false
}

// Hold keeps a change where it is until a person decides.
type Hold struct {
	Subject
	ID       int64
	RunID    string
	Change   string
	Workdir  string
	Stage    stage.Name
	Kind     HoldKind
	Summary  string
	At       time.Time
	Decision string // empty while it holds
}

// Ref is the name by which a person decides on the hold.
func (h Hold) Ref() string { return "H" + strconv.FormatInt(h.ID, 10) }

// Undone is the decision on a hold whose edit was taken back.
const Undone = "undo"

// Undoable reports whether specdeck knows what to put back.
func (h Hold) Undoable() bool { return h.Kind == OthersTicked || h.Before != "" }

func addHolds(tx *sql.Tx, holds []Hold) (err error) {
	for i := 0; i < len(holds) && err == nil; i++ {
		h := &holds[i]
		err = tx.QueryRow(`INSERT INTO holds (run_id, stage, kind, summary, subject, at) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
			h.RunID, h.Stage, h.Kind, h.Summary, asJSON{h.Subject}, time.Now().UnixMilli()).Scan(&h.ID)
	}
	return err
}

// AddHold records one hold, and sets its ID.
func (s *Store) AddHold(signer Signer, entry Entry, h *Hold) error {
	one := []Hold{*h}
	err := s.audited(signer, entry, func(tx *sql.Tx) error { return addHolds(tx, one) })
	*h = one[0]
	return err
}

// DecideHold ends a hold. It refuses one that has been decided.
func (s *Store) DecideHold(signer Signer, entry Entry, h Hold) error {
	err := s.audited(signer, entry, func(tx *sql.Tx) error {
		return mustChange(tx.Exec(`UPDATE holds SET decision = ? WHERE id = ? AND decision = ''`, h.Decision, h.ID))
	})
	if errors.Is(err, errNoChange) {
		return fault.New(fault.Refused, "%s has already been decided", h.Ref())
	}
	return err
}

// ChangeHolds lists the holds of all runs of a change, oldest first.
func (s *Store) ChangeHolds(change string) ([]Hold, error) { return s.holds(ofChange, change) }

// OpenHolds lists what nobody has decided, for any change that specdeck has not filed since.
func (s *Store) OpenHolds() ([]Hold, error) {
	return s.holds(`decision = '' AND NOT EXISTS (SELECT 1 FROM audit INDEXED BY audit_filings WHERE audit.change = runs.change AND ` + closesChange + ` AND audit.at > holds.at)`)
}

// FindHolds lists those with these IDs.
func (s *Store) FindHolds(ids []int64) ([]Hold, error) {
	return s.holds(`holds.id IN (SELECT value FROM json_each(?))`, asJSON{ids})
}

func (s *Store) holds(where string, args ...any) ([]Hold, error) {
	holds, err := collect(s.read, func(h *Hold) []any {
		return []any{&h.ID, &h.RunID, &h.Change, &h.Workdir, &h.Stage, &h.Kind, &h.Summary, asJSON{&h.Subject}, millis{&h.At}, &h.Decision}
	}, `SELECT holds.id, run_id, change, place, stage, kind, summary, subject, at, decision
		FROM holds JOIN runs ON runs.id = run_id WHERE `+where+` ORDER BY holds.id`, args...)
	if err != nil {
		return nil, fmt.Errorf("read holds: %w", err)
	}
	return holds, nil
}
