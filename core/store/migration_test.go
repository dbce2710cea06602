package store

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/pressly/goose/v3"

	"specdeck/migrations"
)

func TestAnOlderRunIsTiedToTheWorktreeThatItWorkedIn(t *testing.T) {
	dir := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(dir, databaseFile))
	must(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, migrations.Files)
	must(t, err)
	_, err = provider.UpTo(t.Context(), 4)
	must(t, err)
	_, err = db.Exec(`INSERT INTO worktrees (name, detail) VALUES ('greet', '{"path":"/trees/greet"}')`)
	must(t, err)
	want := map[string]TreeFate{"/trees/greet": TreeOpen, "/trees/greet/app": TreeOpen, "/shop": ""}
	for workdir := range want {
		_, err = db.Exec(`INSERT INTO runs (id, change, workdir, origin, host, pid, author, pause, started_at, public_key, signature, progress)
			VALUES (?1, 'greet', ?1, '', '', 0, '', '', 0, x'', x'', '{}')`, workdir)
		must(t, err)
	}
	must(t, db.Close())

	s, err := Open(dir)
	must(t, err)
	defer s.Close()
	for id, fate := range want {
		r, err := s.FindRun(id)
		if must(t, err); r.Worktree != fate {
			t.Errorf("the run in %s has the worktree %q, want %q", id, r.Worktree, fate)
		}
	}
}
