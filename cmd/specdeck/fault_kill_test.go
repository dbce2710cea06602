package main_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"specdeck/core/scripted"
)

var (
	soak = flag.Bool("soak", false, "run the fault suite at full length")
	seed = flag.Uint64("seed", 1, "the seed of the fault suite's choices")
)

func shortOrLong(short, long int) int {
	if *soak {
		return long
	}
	return short
}

const (
	shelfSpec   = "openspec/specs/shelf/spec.md"
	shelfBefore = "# shelf\n\n## Purpose\n\nKeep every product where a visitor to the shop can find it.\n\n## Requirements\n\n" +
		"### Requirement: Order\nThe shelf SHALL be sorted.\n\n#### Scenario: A look\n- **WHEN** someone looks\n- **THEN** it is sorted\n"
	ownEdit = "the user's own, uncommitted\r\n"
	// lingers leaves a process that only its keeper will end.
	lingers = `sleep 600 & echo $$ $! >> "$CTL/pids"; sleep 0.03`
	// These zones are over a day apart, so a change from one to the other is a night that has passed.
	earlierDay, laterDay = "TZ=Etc/GMT+12", "TZ=Etc/GMT-14"
)

// victim is a project whose one change has every stage ahead of it, and touches two specs.
type victim struct {
	*project
	model *modelServer
	lands bool
	// overnight has the run resumed on a later date than it was killed on.
	overnight bool
}

func newVictim(t *testing.T, lands bool) *victim {
	t.Helper()
	p := newSerialProject(t)
	p.extraEnv = append(p.extraEnv, earlierDay)
	p.write(shelfSpec, shelfBefore)
	p.write("openspec/specdeck.yaml", "checks:\n  test: '"+lingers+"'\n")
	p.write("README.md", "A shop\n")
	p.git("rm", "--quiet", tasksFile)
	p.commit("Stock the shelf")
	p.write("openspec/changes/greet/specs/shelf/spec.md",
		"## ADDED Requirements\n\n### Requirement: Sign\nThe shelf SHALL have a sign.\n\n#### Scenario: A look\n- **WHEN** someone looks\n- **THEN** they see it\n")
	p.write("README.md", ownEdit)
	writeFile(t, filepath.Join(p.ctl, "pids"), "")
	return &victim{project: p, lands: lands, model: p.withModel(func(prompt string) []scripted.Step {
		steps := scripted.Developer{}.Script(prompt)
		if !strings.Contains(prompt, "Stage: apply") {
			return steps
		}
		// The base moves meanwhile, so that a landing has something to merge.
		return append([]scripted.Step{running(lingers + `; git -C "$CTL/../my shop" commit --quiet --allow-empty --only --message "Move on"`)}, steps...)
	})}
}

func (v *victim) runArgs() []string {
	args := []string{"run", "greet", "--pause", "never"}
	if v.lands {
		args = append(args, "--land")
	}
	return args
}

// moment is a share of the way through a stage. The stage "start" comes before the first.
type moment struct {
	stage string
	share float64
}

type timedEvent struct {
	Kind, Stage string
	Timestamp   time.Time
}

// stageLengths rehearses a chain, so that a kill can be aimed at any part of a stage however fast the machine is.
func stageLengths(t *testing.T, lands bool) map[string]time.Duration {
	t.Helper()
	v := newVictim(t, lands)
	lengths, stage, since := map[string]time.Duration{}, "start", time.Now()
	for _, e := range decodeAll[timedEvent](t, v.expect(0, append(v.runArgs(), "--json")...)) {
		if e.Kind == "stageStarted" || e.Kind == "completed" {
			lengths[stage], stage, since = e.Timestamp.Sub(since), e.Stage, e.Timestamp
		}
	}
	v.checkFinished()
	return lengths
}

// await reads the log itself, as a command would take longer than some stages do.
func (v *victim) await(m moment, lengths map[string]time.Duration) {
	for deadline := time.Now().Add(patience); m.stage != "start"; time.Sleep(time.Millisecond) {
		logs, _ := filepath.Glob(filepath.Join(v.stateDir(), "logs", "*.jsonl"))
		if len(logs) > 0 && strings.Contains(readFile(v.t, logs[0]), `"stage":"`+m.stage+`"`) {
			break
		}
		if time.Now().After(deadline) {
			v.t.Fatalf("gave up waiting for %s", m.stage)
		}
	}
	time.Sleep(time.Duration(m.share * float64(lengths[m.stage]))) // the moment that was drawn
}

// killRun reports false if the run was over first.
func (v *victim) killRun(m moment, lengths map[string]time.Duration) bool {
	run := v.command(binary, v.runArgs()...)
	must(v.t, run.Start())
	v.await(m, lengths)
	_ = run.Process.Kill()
	_ = run.Wait()
	v.checkNoProcessIsLeft() // before any command could have tidied up
	if v.overnight {
		v.extraEnv = append(v.extraEnv, laterDay)
	}
	s := v.status()
	equal(v.t, "live runs", len(s.Reports), 0)
	if len(s.Ended) > 0 && s.Ended[0].Outcome == "completed" {
		return false
	}
	interrupted := len(s.Ended) == 1 && s.Ended[0].Outcome == "interrupted"
	equal(v.t, "it shows as interrupted, or had not begun", interrupted || len(s.Ended) == 0 && m.stage == "start", true)
	v.checkSound()
	resume := v.command(binary, v.runArgs()...)
	if out, err := resume.CombinedOutput(); err != nil && !strings.Contains(string(out), "it was archived, and is in") {
		v.t.Fatalf("resuming: %v\n%s", err, out)
	}
	return true
}

// killServer reports false if the run was over first.
func (v *victim) killServer(m moment, lengths map[string]time.Duration) bool {
	s := v.serve()
	s.listen()("greet")
	choices := []string{"pause", "never", "worktree", map[bool]string{true: "yes"}[v.lands]}
	page := s.get(http.StatusOK, "/changes/greet/start?pause=never&worktree="+choices[3])
	s.post(http.StatusOK, "/changes/greet/start", append(choices, "shown", shownIn(v.t, page))...)
	if m.stage == "land" {
		v.ended("completed")
		s.post(http.StatusOK, "/changes/greet/start", "stage", "land", "shown", shownIn(v.t, s.get(http.StatusOK, "/changes/greet/start?stage=land")))
		time.Sleep(time.Duration(m.share * float64(lengths[m.stage]))) // the moment that was drawn
	} else {
		v.await(m, lengths)
	}
	must(v.t, syscall.Kill(s.pid, syscall.SIGKILL))
	hit := len(v.status().Reports) > 0 || m.stage == "archive"
	s.stop()
	v.ended("completed")
	if v.lands && m.stage != "land" {
		v.expect(0, "land", "greet")
	}
	contains(v.t, v.serve().get(http.StatusOK, "/"), "Recently finished")
	return hit
}

func (v *victim) checkNoProcessIsLeft() {
	const grace = 8 * time.Second
	deadline := time.Now().Add(grace)
	for word := range strings.FieldsSeq(readFile(v.t, filepath.Join(v.ctl, "pids"))) {
		for pid, _ := strconv.Atoi(word); alive(pid); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				v.t.Fatalf("process %d has outlived its run", pid)
			}
		}
	}
}

// checkSound holds at any moment.
func (v *victim) checkSound() {
	dirs, _ := filepath.Glob(filepath.Join(v.dir, "..", ".worktrees", "*", "greet"))
	for _, dir := range append(dirs, v.dir) {
		shelf, err := os.ReadFile(filepath.Join(dir, shelfSpec))
		if dir != v.dir && (err != nil || v.exists(".git/worktrees/greet/MERGE_HEAD")) {
			continue // git was making it, removing it, or merging there, which resuming undoes
		}
		_, missing := os.Stat(filepath.Join(dir, "openspec/specs/greet/spec.md"))
		filed, _ := filepath.Glob(filepath.Join(dir, "openspec/changes/archive/*-greet"))
		merged := strings.Contains(string(shelf), "Requirement: Sign")
		if merged != (missing == nil) || merged != (len(filed) == 1) || !merged && string(shelf) != shelfBefore {
			v.t.Errorf("the specs in %s are neither wholly old nor wholly new: filed %v, the new one %v, and the other:\n%s", dir, filed, missing, shelf)
		}
	}
	equal(v.t, "the user's edit", v.read("README.md"), ownEdit)
	v.expect(0, "audit", "--verify")

	// Only an answer that was on its way can have gone uncounted.
	var spent struct {
		Total struct{ Usage struct{ InputTokens int64 } }
	}
	must(v.t, json.Unmarshal([]byte(v.expect(0, "spending", "--json")), &spent))
	const oneAnswer = 120
	if lost := v.model.Served().Input - spent.Total.Usage.InputTokens; lost < 0 || lost > oneAnswer {
		v.t.Errorf("%d input tokens were served and not counted", lost)
	}
}

func (v *victim) checkFinished() {
	v.checkSound()
	v.checkNoProcessIsLeft()
	equal(v.t, "archived", v.hasFiled("greet"), true)
	equal(v.t, "the change's folder is left", v.exists("openspec/changes/greet"), false)
	equal(v.t, "archivals audited", len(v.audit("change-archived")), 1)
	v.expect(0, "validate", "--all", "--strict")
	lacks(v.t, v.git("status", "--short", "--untracked-files=all")+v.git("ls-files"), ".specdeck-")
	if v.lands {
		equal(v.t, "uncommitted", v.git("status", "--short"), " M README.md\n")
		equal(v.t, "branches", v.git("branch", "--format=%(refname:short)"), "main\n")
		equal(v.t, "the landing is audited", len(v.audit("change-landed")) > 0, true)
	}
}

func TestFaultAKillAtAnyMomentLosesNothing(t *testing.T) {
	t.Parallel()
	lengths := map[bool]map[string]time.Duration{false: stageLengths(t, false), true: stageLengths(t, true)}
	stages := []string{"land", "archive", "start", "land", "apply", "archive", "propose", "verify", "review"}
	random := rand.New(rand.NewPCG(*seed, 0))
	for round := range shortOrLong(len(stages)+3, 200) {
		m := moment{stages[round%len(stages)], random.Float64()}
		lands, target := m.stage == "land" || random.IntN(2) == 0, "run"
		if round%5 == 4 {
			target = "server"
		}
		t.Run(fmt.Sprintf("%d %s in %s", round, target, m.stage), func(t *testing.T) {
			t.Parallel()
			for range 8 {
				v := newVictim(t, lands)
				v.overnight = round%2 == 1
				hit := map[string]func(moment, map[string]time.Duration) bool{"run": v.killRun, "server": v.killServer}[target](m, lengths[lands])
				if v.checkFinished(); hit {
					return
				}
				m.share /= 2
			}
			t.Skip("the run was over before every kill")
		})
	}
}
