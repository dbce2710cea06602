package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"specdeck/core/fault"
	"specdeck/core/identity"
	"specdeck/core/stage"
)

// Action is the kind of an audit entry.
type Action string

// What gets audited.
const (
	ChangeCreated     Action = "change-created"
	FindingsAccepted  Action = "findings-accepted"
	FilingStarted     Action = "filing-started" // followed by one of the next three, unless it was killed
	ChangeArchived    Action = "change-archived"
	ChangeRejected    Action = "change-rejected"
	FilingUndone      Action = "filing-undone"
	AskDecided        Action = "ask-decided"
	RunStarted        Action = "run-started"
	StageStarted      Action = "stage-started"
	StageEnded        Action = "stage-ended"
	TasksReopened     Action = "tasks-reopened"
	CheckRan          Action = "check-ran"
	FindingsRecorded  Action = "findings-recorded"
	ExemptionAsked    Action = "exemption-asked"
	ExemptionGranted  Action = "exemption-granted"
	ExemptionRefused  Action = "exemption-refused"
	GuardCaught       Action = "guard-caught"
	CheckAlreadyRed   Action = "check-already-red"
	HoldDecided       Action = "hold-decided"
	QuestionAsked     Action = "question-asked"
	QuestionAnswered  Action = "question-answered"
	TaskClosed        Action = "task-closed"
	RolledBack        Action = "rolled-back"
	CheckpointReached Action = "checkpoint-reached"
	CheckpointAnswer  Action = "checkpoint-answered"
	PermissionAsked   Action = "permission-asked"
	PermissionAnswer  Action = "permission-answered"
	LimitReached      Action = "limit-reached"
	CeilingBlind      Action = "ceiling-blind"
	LimitAnswer       Action = "limit-answered"
	StopRequested     Action = "stop-requested"
	RequestRefused    Action = "request-refused"
	RequestWithdrawn  Action = "request-withdrawn"
	RunCompleted      Action = "run-completed"
	RunFailed         Action = "run-failed"
	RunCancelled      Action = "run-cancelled"
	RunInterrupted    Action = "run-interrupted"
	RunDismissed      Action = "run-dismissed"
	CheckoutMoved     Action = "checkout-moved"
	WorktreeAdded     Action = "worktree-added"
	WorktreeRemoved   Action = "worktree-removed"
	SetupRan          Action = "setup-ran"
	ChangeReopened    Action = "change-reopened"
	LandingStarted    Action = "landing-started"
	ChangeLanded      Action = "change-landed"
	GitBlocked        Action = "git-blocked"
	GitPush           Action = "git-push"
	PullOpened        Action = "pull-request-opened"
	PullMerge         Action = "pull-request-merge"
	ChangeQueued      Action = "change-queued"
	ChangeDequeued    Action = "change-dequeued"
	QueuePaused       Action = "queue-paused"
	QueueResumed      Action = "queue-resumed"
	DocumentEdited    Action = "document-edited"
	TaskTicked        Action = "task-ticked"
	RelationEdited    Action = "relation-edited"
	TemplateSaved     Action = "template-saved"
	LeftoverCleared   Action = "leftover-cleared"
	KeyEnrolled       Action = "key-enrolled"
	KeyRevoked        Action = "key-revoked"
	SettingsChanged   Action = "settings-changed"
	SettingsUnsaved   Action = "settings-not-saved" // the write that the entry before announced has failed
	WorkbenchEntry    Action = "imported"           // from OpenSpec Workbench's log, under its own time
)

// Actions lists what entries can be filtered by.
func Actions() []Action {
	return []Action{
		ChangeCreated, FindingsAccepted, FilingStarted, ChangeArchived, ChangeRejected, FilingUndone,
		AskDecided, RunStarted, StageStarted, StageEnded, TasksReopened, CheckpointReached, CheckpointAnswer,
		CheckRan, CheckAlreadyRed, FindingsRecorded, ExemptionAsked, ExemptionGranted, ExemptionRefused,
		GuardCaught, HoldDecided, QuestionAsked, QuestionAnswered, TaskClosed, RolledBack,
		PermissionAsked, PermissionAnswer, LimitReached, LimitAnswer, CeilingBlind,
		StopRequested, RequestRefused, RequestWithdrawn, RunCompleted, RunFailed, RunCancelled, RunInterrupted, RunDismissed, KeyEnrolled, KeyRevoked,
		CheckoutMoved, WorktreeAdded, WorktreeRemoved, SetupRan, ChangeReopened, LandingStarted, ChangeLanded, GitBlocked, GitPush, PullOpened, PullMerge,
		ChangeQueued, ChangeDequeued, QueuePaused, QueueResumed, DocumentEdited, TaskTicked, RelationEdited, TemplateSaved, LeftoverCleared,
		SettingsChanged, SettingsUnsaved, WorkbenchEntry,
	}
}

// Entry is one line of the audit log. The store fills in Seq, Previous, Hash, and At unless it is set.
type Entry struct {
	Seq      int64      `json:"seq"`
	At       time.Time  `json:"timestamp"`
	Action   Action     `json:"action"`
	Actor    string     `json:"actor"`
	KeyID    string     `json:"keyId,omitempty"`
	RunID    string     `json:"runId,omitempty"`
	Change   string     `json:"changeName,omitempty"`
	Stage    stage.Name `json:"stage,omitempty"`
	Detail   string     `json:"detail"`
	Facts    Facts      `json:"facts,omitempty"`
	Previous string     `json:"previous"`
	Hash     string     `json:"hash"`
}

// Facts is a JSON object for programs, beside the detail for people. It stays text, as the hash covers its bytes.
type Facts string

// FactsOf encodes a struct.
func FactsOf(value any) Facts {
	data, _ := json.Marshal(value) // callers pass plain structs
	return Facts(data)
}

// MarshalJSON gives the object itself, or a string if tampering has left something else.
func (f Facts) MarshalJSON() ([]byte, error) {
	if json.Valid([]byte(f)) {
		return []byte(f), nil
	}
	return json.Marshal(string(f))
}

// Signer seals the head of the audit log.
type Signer interface {
	Seal(identity.Purpose, []byte) identity.Seal
}

// digest is part of the stored format. Lengths keep one field from running into the next.
func (e Entry) digest() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%d %d", e.Seq, e.At.UnixMilli())
	for _, field := range []string{string(e.Action), e.Actor, e.KeyID, e.RunID, e.Change, string(e.Stage), e.Detail, string(e.Facts), e.Previous} {
		fmt.Fprintf(sum, " %d:%s", len(field), field)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

const auditColumnNames = `seq, at, action, actor, key_id, run_id, change, stage, detail, facts, previous, hash`

func entryColumns(e *Entry) []any {
	return []any{&e.Seq, millis{&e.At}, &e.Action, &e.Actor, &e.KeyID, &e.RunID, &e.Change, &e.Stage, &e.Detail, &e.Facts, &e.Previous, &e.Hash}
}

// Record appends entries for acts outside the database, all or none. Call it before the act.
func (s *Store) Record(signer Signer, entries ...Entry) error {
	return s.append(signer, entries, func(*sql.Tx) error { return nil })
}

// audited commits an entry together with its act.
func (s *Store) audited(signer Signer, entry Entry, act func(*sql.Tx) error) error {
	return s.append(signer, []Entry{entry}, act)
}

// append commits, then moves the signed head.
// A crash in between leaves the head behind the table, which VerifyAudit tells apart from a shortened table.
func (s *Store) append(signer Signer, entries []Entry, act func(*sql.Tx) error) error {
	if len(entries) == 0 {
		return nil
	}
	turn, err := s.await("audit")
	if err != nil {
		return err
	}
	defer turn.Release()
	last, err := s.lastLink(signer)
	if err == nil {
		for i := range entries {
			entry := &entries[i]
			entry.Seq, entry.Previous, entry.At = last.Seq+1, last.Hash, cmp.Or(entry.At, time.Now())
			entry.Hash = entry.digest()
			last = link{Seq: entry.Seq, Hash: entry.Hash}
		}
		err = s.commitDurably(entries, act)
	}
	if err != nil {
		return fmt.Errorf("record %s in the audit log: %w", entries[0].Action, fault.Advise(err))
	}
	defer s.announce()
	return s.writeHead(signer, last)
}

// commitDurably syncs the commit, so that a power cut cannot leave the head ahead of the table.
func (s *Store) commitDurably(entries []Entry, act func(*sql.Tx) error) error {
	ctx := context.Background()
	conn, err := s.write.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := conn.ExecContext(ctx, `PRAGMA synchronous = FULL`); err != nil {
		return err
	}
	defer func() { _, _ = conn.ExecContext(ctx, `PRAGMA synchronous = NORMAL`) }()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for _, entry := range entries {
		if _, err := tx.Exec(`INSERT INTO audit (`+auditColumnNames+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, entryColumns(&entry)...); err != nil {
			return err
		}
	}
	if err := act(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// AuditFilter selects entries. Its zero value selects all.
type AuditFilter struct {
	Change string
	RunID  string
	Action Action
	Text   string // words in the actor, change, run, stage or detail
	Page
}

// Audit lists entries, newest first.
func (s *Store) Audit(f AuditFilter) ([]Entry, error) {
	var where conditions
	where.equal("change", f.Change)
	where.equal("run_id", f.RunID)
	where.equal("action", string(f.Action))
	where.contains(f.Text, "actor", "change", "run_id", "stage", "detail")
	query := `SELECT ` + auditColumnNames + ` FROM audit` + where.newestFirst(f.Page)
	entries, err := collect(s.read, entryColumns, query, where.args...)
	if err != nil {
		return nil, fmt.Errorf("read the audit log: %w", err)
	}
	return entries, nil
}

// RecordOnce records nothing if the entry's run has one of that action already.
func (s *Store) RecordOnce(signer Signer, entry Entry) error {
	err := s.audited(signer, entry, func(tx *sql.Tx) error {
		var rows int // with the new one
		if err := tx.QueryRow(`SELECT count(*) FROM audit WHERE run_id = ? AND action = ?`, entry.RunID, entry.Action).Scan(&rows); err != nil || rows == 1 {
			return err
		}
		return errNoChange
	})
	if errors.Is(err, errNoChange) {
		return nil
	}
	return err
}

// DismissedRuns returns the ids of those that a person has taken out of the Inbox.
func (s *Store) DismissedRuns() (map[string]bool, error) {
	entries, err := s.Audit(AuditFilter{Action: RunDismissed})
	ids := map[string]bool{}
	for _, e := range entries {
		ids[e.RunID] = true
	}
	return ids, err
}
