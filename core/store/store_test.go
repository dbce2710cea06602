package store

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"specdeck/core/identity"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (*Store, *identity.Key) {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "odd name?#%"))
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	key, err := identity.LoadOrCreate(t.TempDir())
	must(t, err)
	return s, key
}

func TestTamperingWithTheAuditLogStaysVisible(t *testing.T) {
	force := func(statement string) func(*Store) error {
		return func(s *Store) error {
			if _, err := s.write.Exec(statement); err == nil || !strings.Contains(err.Error(), "append-only") {
				return fmt.Errorf("the table allowed %s: %w", statement, err)
			}
			_, err := s.write.Exec(`DROP TRIGGER audit_is_never_edited; DROP TRIGGER audit_is_never_shortened; ` + statement)
			return err
		}
	}
	for name, c := range map[string]struct {
		tamper  func(*Store) error
		problem string
	}{
		"an edit":             {force(`UPDATE audit SET detail = 'other' WHERE seq = 2`), "entry 2 was edited"},
		"a removal":           {force(`DELETE FROM audit WHERE seq = 2`), "entry 2 is missing"},
		"the newest removed":  {force(`DELETE FROM audit WHERE seq = 3`), "ends at entry 2"},
		"everything removed":  {force(`DELETE FROM audit`), "ends at entry 0"},
		"the head is removed": {func(s *Store) error { return os.Remove(filepath.Join(s.dir, headFile)) }, "is missing or does not check out"},
		"an edit with a new hash": {func(s *Store) error {
			entries, _ := s.Audit(AuditFilter{})
			entries[0].Detail = "other"
			return force(`UPDATE audit SET detail = 'other', hash = '` + entries[0].digest() + `' WHERE seq = 3`)(s)
		}, "entry 3 was edited"},
	} {
		t.Run(name, func(t *testing.T) {
			s, key := open(t)
			for range 3 {
				must(t, s.Record(key, Entry{Action: ChangeCreated, Detail: "店 \xff"}))
			}
			if v, err := s.VerifyAudit(); !v.OK || v.Entries != 3 || v.SignedBy != key.ID() {
				t.Fatalf("before tampering: %+v, %v", v, err)
			}
			must(t, c.tamper(s))
			if v, err := s.VerifyAudit(); v.OK || !strings.Contains(v.Problem, c.problem) {
				t.Errorf("got %+v, %v, want %q", v, err, c.problem)
			}
			must(t, s.Record(key, Entry{Action: ChangeCreated}))
			if v, _ := s.VerifyAudit(); v.OK {
				t.Error("a later entry signed over it")
			}
		})
	}
}

func TestACrashBeforeTheHeadMovesIsNoTampering(t *testing.T) {
	s, key := open(t)
	must(t, s.Record(key, Entry{Action: ChangeCreated}))
	path := filepath.Join(s.dir, headFile)
	earlier, err := os.ReadFile(path)
	must(t, err)
	must(t, s.Record(key, Entry{Action: ChangeCreated}))
	must(t, os.WriteFile(path, earlier, 0o600))
	for want := int64(2); want <= 3; want++ {
		if v, err := s.VerifyAudit(); !v.OK || v.Entries != want {
			t.Errorf("got %+v, %v, want %d whole entries", v, err, want)
		}
		must(t, s.Record(key, Entry{Action: ChangeCreated}))
	}
}

func TestManyOpenersShareOneChain(t *testing.T) {
	dir, keyDir := t.TempDir(), t.TempDir()
	var openers sync.WaitGroup
	for range 20 {
		openers.Go(func() {
			key, keyErr := identity.LoadOrCreate(keyDir)
			s, err := Open(dir)
			if err != nil || keyErr != nil {
				t.Error(err, keyErr)
				return
			}
			defer s.Close()
			if err := s.Record(key, Entry{Action: ChangeCreated, KeyID: key.ID()}); err != nil {
				t.Error(err)
			}
		})
	}
	openers.Wait()
	s, err := Open(dir)
	must(t, err)
	defer s.Close()
	var keys int
	must(t, s.read.QueryRow(`SELECT count(DISTINCT key_id) FROM audit`).Scan(&keys))
	if v, err := s.VerifyAudit(); !v.OK || v.Entries != 20 || keys != 1 {
		t.Errorf("got %+v, %v, with %d keys", v, err, keys)
	}
}

func TestANewerDatabaseCanOnlyBeLookedAt(t *testing.T) {
	s, _ := open(t)
	_, err := s.write.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`)
	must(t, err)
	if _, err := Open(s.dir); err == nil || !strings.Contains(err.Error(), "upgrade specdeck") {
		t.Errorf("got %v", err)
	}
	looking, err := OpenToLook(s.dir)
	must(t, err)
	must(t, looking.Close())
}

func TestALogKeepsItsTailAndItsOffsets(t *testing.T) {
	s, _ := open(t)
	log, err := s.CreateLog("run")
	must(t, err)
	defer log.Close()
	const width, count = 10_000, 4_000
	line := func(n int) []byte { return fmt.Appendf(nil, "%0*d", width-1, n) }
	for n := range count {
		must(t, log.Append(line(n)))
	}
	if info, err := os.Stat(s.logPath("run")); err != nil || info.Size() > MaxLogBytes+logHeaderSize {
		t.Fatalf("the log is not capped: %v, %v", info, err)
	}

	// Paging back must meet every line that is left, each under the offset that it was written at.
	next := count
	for before := int64(math.MaxInt64); ; {
		page, err := s.ReadLogBefore("run", before, 200)
		must(t, err)
		next -= len(page.Lines)
		for i, got := range page.Lines {
			if got.Offset != int64((next+i)*width) || !bytes.HasPrefix(got.Text, line(next+i)) {
				t.Fatalf("line %d is wrong, at offset %d", next+i, got.Offset)
			}
		}
		if before = page.From; before == page.Oldest {
			break
		}
	}
	page, err := s.ReadLog("run", 0, 1)
	if err != nil || next == 0 || page.From != int64(next*width) {
		t.Errorf("reading from the start gives offset %d, and paging back ended at line %d: %v", page.From, next, err)
	}
}
