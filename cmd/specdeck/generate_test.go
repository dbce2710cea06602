package main_test

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"specdeck/core/identity"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const (
	generatorSeed     = 9
	requirementsEach  = 8
	generatedLifetime = 500 * 24 * time.Hour
)

// size says how much of everything a generated workspace has.
type size struct {
	changes, specs, archived, commits int
	runsEach                          int // a run has 8 attempts and 42 audit entries
}

func (s size) times(n int) size {
	return size{s.changes * n, s.specs * n, s.archived * n, s.commits * n, s.runsEach}
}

func activeName(i int) string { return fmt.Sprintf("change-%04d", i) }
func filedName(i int) string  { return fmt.Sprintf("done-%04d", i) }
func specName(i int) string   { return fmt.Sprintf("part-%04d", i) }

// generator makes the same workspace every time, but for its dates, which end yesterday.
type generator struct {
	size
	tb     testing.TB
	random *rand.Rand
	start  time.Time

	stream    bytes.Buffer // for git fast-import
	committed int
	days      map[[2]int]int // what each requirement of each spec now says
	lives     []generatedLife
}

type generatedLife struct {
	name            string
	proposed, filed time.Time
}

// generate fills an empty folder with a repository and its state. The key in keyDir signs the runs and the audit log.
func generate(tb testing.TB, dir, keyDir string, s size) {
	tb.Helper()
	g := &generator{
		size: s, tb: tb, random: rand.New(rand.NewPCG(generatorSeed, 0)),
		start: time.Now().Add(-generatedLifetime - 24*time.Hour), days: map[[2]int]int{},
	}
	g.writeHistory()
	for _, args := range [][]string{{"init", "--quiet", "--initial-branch=main"}, {"fast-import", "--quiet"}, {"reset", "--quiet", "--hard"}} {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + keyDir, "GIT_CONFIG_NOSYSTEM=1"}
		if args[0] == "fast-import" {
			cmd.Stdin = &g.stream
		}
		if out, err := cmd.CombinedOutput(); err != nil {
			tb.Fatalf("git %v: %v\n%s", args, err, out)
		}
	}
	g.writeState(dir, keyDir)
}

func (g *generator) check(err error) {
	if g.tb.Helper(); err != nil {
		g.tb.Fatal(err)
	}
}

func (g *generator) now() time.Time {
	return g.start.Add(generatedLifetime / time.Duration(g.commits) * time.Duration(g.committed))
}

func (g *generator) commit(message string) {
	g.committed++
	fmt.Fprintf(&g.stream, "commit refs/heads/main\ncommitter Generator <generator@example.invalid> %d +0000\ndata %d\n%s\n", g.now().Unix(), len(message), message)
}

func (g *generator) put(name, text string) {
	fmt.Fprintf(&g.stream, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
}

func (g *generator) prose(words int) string {
	vocabulary := strings.Fields("the a member desk tool loan returns borrows late fee shelf notice when after each every with without renews holds queue damaged deposit branch")
	all := make([]string, words)
	for i := range all {
		all[i] = vocabulary[g.random.IntN(len(vocabulary))]
	}
	return strings.Join(all, " ") + "."
}

func generatedRequirement(rule, days int) string {
	return strings.Replace(loanRequirement(days), "period", fmt.Sprint("rule ", rule), 1) + "\n"
}

func generatedTasks(ticked int) string {
	text := "## 1. Work\n\n"
	for i := range 12 {
		text += fmt.Sprintf("- [%s] 1.%d Do step %[2]d\n", map[bool]string{true: "x", false: " "}[i < ticked], i+1)
	}
	return text
}

func (g *generator) putSpec(spec int) {
	text := "# " + specName(spec) + " Specification\n\n## Purpose\nLend tools to members for a known time, so that others can plan.\n\n## Requirements\n\n"
	for rule := range requirementsEach {
		text += generatedRequirement(rule, 7+g.days[[2]int{spec, rule}])
	}
	g.put("openspec/specs/"+specName(spec)+"/spec.md", text)
}

// propose commits a change that modifies one requirement in each of up to three specs, and returns which.
func (g *generator) propose(name, metadata string) map[int]int {
	dir, rules := "openspec/changes/"+name, map[int]int{}
	g.commit("Propose " + name)
	g.put(dir+"/.openspec.yaml", "schema: spec-driven\ncreated: "+g.now().Format(time.DateOnly)+"\n"+metadata)
	g.put(dir+"/proposal.md", "## Why\n\nFor "+name+", "+g.prose(25)+"\n\n## What Changes\n\n- "+g.prose(150)+"\n")
	g.put(dir+"/design.md", "## Context\n\n"+g.prose(300)+"\n")
	g.put(dir+"/tasks.md", generatedTasks(0))
	for range 3 {
		rules[g.random.IntN(g.specs)] = g.random.IntN(requirementsEach)
	}
	for _, spec := range slices.Sorted(maps.Keys(rules)) {
		g.put(dir+"/specs/"+specName(spec)+"/spec.md", "## MODIFIED Requirements\n\n"+generatedRequirement(rules[spec], 8+g.days[[2]int{spec, rules[spec]}]))
	}
	g.lives = append(g.lives, generatedLife{name: name, proposed: g.now()})
	return rules
}

// writeHistory proposes, does and archives one change after another, and then proposes the active ones.
func (g *generator) writeHistory() {
	g.commit("Write the specs")
	g.put("openspec/config.yaml", "schema: spec-driven\n")
	for spec := range g.specs {
		g.putSpec(spec)
	}
	for i := range g.archived {
		name, metadata := filedName(i), ""
		if i%4 == 3 {
			metadata = "follows: [" + filedName(i-1-g.random.IntN(3)) + "]\n"
		}
		rules := g.propose(name, metadata)
		g.commit("Do " + name)
		g.put("openspec/changes/"+name+"/tasks.md", generatedTasks(12))
		for g.committed+1 < (g.commits-g.changes)*(i+1)/g.archived {
			g.commit("Work on the code")
			g.put(fmt.Sprintf("src/file-%d.txt", g.random.IntN(g.specs)), g.prose(50))
		}
		g.commit("Archive " + name)
		fmt.Fprintf(&g.stream, "R openspec/changes/%s openspec/changes/archive/%s-%[1]s\n", name, g.now().Format(time.DateOnly))
		for _, spec := range slices.Sorted(maps.Keys(rules)) {
			g.days[[2]int{spec, rules[spec]}]++
			g.putSpec(spec)
		}
		g.lives[i].filed = g.now()
	}
	for i := range g.changes {
		metadata := ""
		if i%4 == 3 {
			metadata = "blocked_by: [" + activeName(g.random.IntN(i)) + "]\n"
		}
		g.propose(activeName(i), metadata)
	}
}

// writeState inserts in bulk. The store itself writes the first and the last audit entry, and so signs the head.
func (g *generator) writeState(dir, keyDir string) {
	key, err := identity.LoadOrCreate(keyDir)
	g.check(err)
	stateDir := filepath.Join(dir, ".git", "specdeck")
	state, err := store.Open(stateDir)
	g.check(err)
	defer state.Close()
	bookend := []store.Entry{{Action: store.SettingsChanged, Actor: "Generator"}}
	g.check(state.Record(key, bookend...))
	last := bookend[0]

	db, err := sql.Open("sqlite", "file:"+filepath.Join(stateDir, "state.db")+"?_pragma=synchronous(OFF)&_pragma=cache_size(-400000)")
	g.check(err)
	defer db.Close()
	tx, err := db.Begin()
	g.check(err)
	for _, life := range g.lives {
		var entries []store.Entry
		for n := range g.runsEach {
			r := store.Run{
				ID: fmt.Sprintf("%012x", g.random.Uint64()>>16), Change: life.name, StartedIn: dir, Origin: store.FromTerminal,
				Author: "Generator", Pause: "never", StartedAt: life.proposed.Add(time.Duration(n) * time.Minute),
			}
			r.Seal = key.Seal(identity.ForRun, r.Signed())
			entries = append(entries, g.insertRun(tx, r)...)
			if life.filed.IsZero() && n == g.runsEach-1 { // the one that its card leads to
				log, err := state.CreateLog(r.ID)
				g.check(err)
				g.check(log.Close())
			}
		}
		if !life.filed.IsZero() {
			entries = append(entries, store.Entry{At: life.filed, Action: store.ChangeArchived, Actor: "Generator", Change: life.name})
		}
		last = g.insertAudit(tx, last, entries)
	}
	g.check(tx.Commit())
	g.check(state.Record(key, store.Entry{Action: store.SettingsChanged, Actor: "Generator"}))
}

// insertAudit chains entries on to the last, and returns the new last.
func (g *generator) insertAudit(tx *sql.Tx, last store.Entry, entries []store.Entry) store.Entry {
	var rows []string
	for _, e := range entries {
		e.Seq = last.Seq + 1
		fields := []string{string(e.Action), e.Actor, "", e.RunID, e.Change, string(e.Stage), e.Detail, "", last.Hash}
		hashed := fmt.Appendf(nil, "%d %d", e.Seq, e.At.UnixMilli())
		for _, field := range fields {
			hashed = fmt.Appendf(hashed, " %d:%s", len(field), field)
		}
		e.Hash = fmt.Sprintf("%x", sha256.Sum256(hashed))
		rows, last = append(rows, fmt.Sprintf("(%d, %d, '%s', '%s')", e.Seq, e.At.UnixMilli(), strings.Join(fields, "', '"), e.Hash)), e
	}
	if rows != nil {
		_, err := tx.Exec(`INSERT INTO audit (seq, at, action, actor, key_id, run_id, change, stage, detail, facts, previous, hash) VALUES ` + strings.Join(rows, ", "))
		g.check(err)
	}
	return last
}

// insertRun adds a run that tried to apply eight times, and returns its audit entries.
func (g *generator) insertRun(tx *sql.Tx, r store.Run) (entries []store.Entry) {
	at := r.StartedAt
	audit := func(action store.Action, detail string) {
		at = at.Add(time.Second)
		entries = append(entries, store.Entry{At: at, Action: action, Actor: r.Author, RunID: r.ID, Change: r.Change, Stage: stage.Apply, Detail: detail})
	}
	audit(store.RunStarted, "from a terminal")
	var attempts []string
	for n := range 8 {
		attempts = append(attempts, fmt.Sprintf(`(?1, 'apply', %d, 'script', %d, %[2]d + 5000, 'cut', '{"inputTokens":%d,"outputTokens":%d,"costUsd":%.2f}')`,
			n+1, at.UnixMilli(), g.random.IntN(90000), g.random.IntN(9000), g.random.Float64()))
		audit(store.StageStarted, "script")
		for _, check := range []string{"lint", "build", "test"} {
			audit(store.CheckRan, check+" passed")
		}
		audit(store.StageEnded, g.prose(8))
	}
	audit(store.RunCancelled, "enough for today")
	_, err := tx.Exec(`INSERT INTO runs (id, change, workdir, origin, host, pid, author, pause, started_at, public_key, signature, progress, outcome, reason, ended_by, ended_at)
		VALUES (?, ?, ?, ?, '', 0, ?5, ?, ?, ?, ?, '{"stage":"apply"}', 'cancelled', 'enough for today', ?5, ?)`,
		r.ID, r.Change, r.StartedIn, r.Origin, r.Author, r.Pause, r.StartedAt.UnixMilli(), r.Seal.PublicKey, r.Seal.Signature, at.UnixMilli())
	g.check(err)
	_, err = tx.Exec(`INSERT INTO attempts (run_id, stage, number, agent, started_at, ended_at, result, usage) VALUES `+strings.Join(attempts, ", "), r.ID)
	g.check(err)
	return entries
}
