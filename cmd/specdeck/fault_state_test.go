package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFaultADamagedDatabaseIsLeftAloneAndItsRemedyWorks(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--stage", "review", "--worktree")
	database := filepath.Join(p.stateDir(), "state.db")
	whole := readFile(t, database)
	for _, damaged := range []string{"", "this is no database", whole[:4096] + strings.Repeat("?", len(whole)-4096), whole[:len(whole)/2]} {
		writeFile(t, database, damaged)
		for _, args := range []string{"status", "doctor", "audit --verify", "run greet --pause never", "serve --no-open --port 0"} {
			contains(t, p.expect(2, strings.Fields(args)...), "The database is damaged", "move state.db* and audit.head")
		}
		contains(t, p.expect(0, "list"), "greet")
		equal(t, "the file is as it was", readFile(t, database) == damaged, true)
	}
	writeFile(t, database, whole)
	var page int
	must(t, p.database().QueryRow(`SELECT rootpage FROM sqlite_schema WHERE name = 'findings'`).Scan(&page))
	writeFile(t, database, whole[:(page-1)*4096]+strings.Repeat("?", 4096)+whole[page*4096:])
	contains(t, p.expect(2, "doctor"), "The database is damaged")

	aside, _ := filepath.Glob(database + "*")
	for _, file := range append(aside, filepath.Join(p.stateDir(), "audit.head")) {
		must(t, os.Remove(file))
	}
	p.run(0, "--land")
	equal(t, "landed", p.hasFiled("greet"), true)
	p.expect(0, "audit", "--verify")
}

func TestFaultANewerDatabaseStartsNothing(t *testing.T) {
	p := newProject(t)
	p.expect(0, "run", "greet", "--stage", "review")
	_, err := p.database().Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	must(t, err)
	for _, args := range []string{"run greet --pause never", "new wave", "serve --no-open --port 0"} {
		contains(t, p.expect(2, strings.Fields(args)...), "a newer specdeck has written", "upgrade")
	}
	equal(t, "runs shown", len(p.status().Ended), 1)
}

func TestFaultAWorkspaceThatGoesFromUnderTheServer(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	next := s.listen()
	next("greet")
	workspace, aside := filepath.Join(p.dir, "openspec"), filepath.Join(p.ctl, "aside")
	must(t, os.Rename(workspace, aside))
	next("Move it back")
	contains(t, s.post(http.StatusNotFound, "/changes", "name", "wave", "goal", "typed with care"), "is gone", "typed with care")
	equal(t, "a second workspace was begun", p.exists("openspec"), false)
	must(t, os.Rename(aside, workspace))
	next("greet")

	p.when("review", `echo $$ > "$CTL/pid.agent"; await never`)
	p.detach()
	run := p.awaiting("never")
	must(t, os.Rename(p.dir, aside))
	awaitGone(t, p.pid("agent"))
	awaitGone(t, run.PID)
	contains(t, s.get(http.StatusInternalServerError, "/runs"), "deleted, moved or replaced")
	s.post(http.StatusInternalServerError, "/init")
	equal(t, "the folder was made again", p.exists("."), false)
	must(t, os.Rename(aside, p.dir))
	contains(t, s.get(http.StatusOK, "/"), "Interrupted")
	lacks(t, p.expect(0, "logs", "greet"), "was amended")
	crashes := filepath.Join(p.stateDir(), "crashes.log") // the run had nowhere else to say why it ended
	contains(t, readFile(t, crashes), "move it back")
	writeFile(t, crashes, "")
}
