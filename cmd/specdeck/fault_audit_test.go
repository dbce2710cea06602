package main_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestFaultAnEditedOrRemovedAuditRowFailsTheCheck(t *testing.T) {
	p := newProject(t)
	p.run(0)
	rows, db := p.count("audit"), p.database()
	exec := func(query string, args ...any) {
		_, err := db.Exec(query, args...)
		must(t, err)
	}
	var triggers string
	must(t, db.QueryRow(`SELECT group_concat(name, ' ') FROM sqlite_master WHERE type = 'trigger' AND tbl_name = 'audit'`).Scan(&triggers))
	for name := range strings.FieldsSeq(triggers) {
		exec("DROP TRIGGER " + name)
	}
	exec(`CREATE TABLE kept AS SELECT * FROM audit`)
	some := rand.New(rand.NewPCG(*seed, 0)).Perm(rows)[:shortOrLong(2, rows)]
	for _, i := range slices.Concat(some, []int{rows - 1}) {
		for _, tamper := range []string{`UPDATE audit SET actor = 'nobody' WHERE seq = ?`, `DELETE FROM audit WHERE seq = ?`} {
			exec(tamper, i+1)
			contains(t, p.expect(1, "audit", "--verify"), "entry "+strconv.Itoa(i+1))
			exec(`INSERT OR REPLACE INTO audit SELECT * FROM kept`)
			p.expect(0, "audit", "--verify")
		}
	}
}

func TestAnImportDoesNotPassForACheck(t *testing.T) {
	p := newProject(t)
	p.write("audit.jsonl", "")
	contains(t, p.expect(2, "audit", "--verify", "--import", "audit.jsonl"), "one after the other")
}
