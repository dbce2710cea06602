package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

type (
	queueEntry  struct{ ChangeName, State, Reason, RunID string }
	queueStatus struct {
		Entries  []queueEntry
		PausedBy string
		Running  bool
		PID      int
	}
)

func (p *project) queue() queueStatus {
	p.t.Helper()
	return decodeAll[queueStatus](p.t, p.expect(0, "queue", "list", "--json"))[0]
}

func (p *project) entry(change, state, reason string) (found queueEntry) {
	p.t.Helper()
	eventually(p.t, change+" to be "+state+" with "+reason, func() bool {
		return slices.ContainsFunc(p.queue().Entries, func(e queueEntry) bool {
			found = e
			return e.ChangeName == change && e.State == state && strings.Contains(e.Reason, reason)
		})
	})
	return found
}

func (p *project) endQueue() {
	out, _ := p.command(binary, "queue", "list", "--json").Output()
	for _, q := range decodeAll[queueStatus](p.t, string(out)) {
		if p.t.Failed() && len(q.Entries) > 0 {
			p.t.Logf("the queue: %+v", q)
		}
		if q.PID != 0 {
			_ = syscall.Kill(q.PID, syscall.SIGKILL)
			awaitGone(p.t, q.PID)
		}
	}
}

func TestTheQueueLandsSevenOfEightAroundADirtyCheckout(t *testing.T) {
	p := newProject(t).withCart()
	p.write("shop.txt", "open\n")
	p.addChange("needs-greet", "blocked_by: greet\n")
	p.addChange("broken", "")
	p.cartChange("add-tax", "ADDED", requirement("Tax", "add tax"))
	p.commit("Propose more")
	p.cartChange("add-coupon", "ADDED", requirement("Coupon", "take a coupon"))
	for _, name := range []string{"wave", "bow", "nod"} {
		p.addChange(name, "")
	}
	p.write(projectSet, "maxParallel: 3\nchecks: {test: 'true'}\n")
	edits := map[string]string{"shop.txt": "open\r\nhalf a thought \xff", "staged.txt": "staged\n", "new dir/é.txt": "untracked"}
	for name, text := range edits {
		p.write(name, text)
	}
	p.git("add", "staged.txt")
	p.when("apply", `
echo + >> "$CTL/places"; await go
[ "$SPECDECK_CHANGE" != needs-greet ] || cat notes/greet/1.1.md > "$CTL/built-on"
[ "$SPECDECK_CHANGE" = broken ] || honest
echo - >> "$CTL/places"`)

	p.expect(0, "queue", "needs-greet", "add-tax", "add-coupon", "broken", "greet", "wave", "bow", "nod", "--land", "--pause", "never")
	places := filepath.Join(p.ctl, "places")
	eventually(t, "three agents at once", func() bool {
		text, _ := os.ReadFile(places)
		return string(text) == "+\n+\n+\n"
	})
	p.entry("needs-greet", "queued", "it waits for greet to land")
	p.entry("nod", "queued", "maxParallel is 3")
	p.release("go")
	out := p.expect(1, "queue", "list", "--wait")

	equal(t, "landings", len(p.audit("change-landed")), 7)
	contains(t, p.entry("broken", "failed", "").Reason, "edited no file")
	lacks(t, out, "blocked")
	at, most := 0, 0
	for mark := range strings.FieldsSeq(readFile(t, places)) {
		at += map[string]int{"+": 1, "-": -1}[mark]
		most = max(most, at)
	}
	equal(t, "agents at once", most, 3)
	equal(t, "what the dependant built on", readFile(t, filepath.Join(p.ctl, "built-on")), "Write it\n")
	contains(t, p.read(cartSpec), "Requirement: Total", "Requirement: Tax", "Requirement: Coupon")
	p.expect(0, "validate", "--all", "--strict")
	for name, text := range edits {
		equal(t, name, p.read(name), text)
	}
	equal(t, "status", p.git("-c", "core.quotePath=false", "status", "--porcelain"), " M shop.txt\nA  staged.txt\n?? \"new dir/\"\n?? openspec/specdeck.yaml\n")
	equal(t, "branches", p.git("branch", "--format=%(refname:short)"), "broken\nmain\n")
	p.expect(0, "audit", "--verify")
	eventually(t, "the queue's process to end", func() bool { return !p.queue().Running })
}

func TestARunThatWaitsOnAPersonFreesItsPlace(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.addChange("later", "blocked_by: greet\n")
	p.write(projectSet, "maxParallel: 1\n")
	contains(t, p.expect(1, "queue", "--wait"), "review, apply, verify by script; archive by specdeck", "pause before the archive")
	first := p.entry("greet", "waiting", "given up its place")
	p.entry("wave", "waiting", "")
	p.expect(0, "answer", first.RunID, "continue")
	p.entry("later", "blocked", "landing greet is up to you")
	p.expect(0, "land", "greet")
	p.entry("later", "waiting", "")
}

func TestTheQueueGoesOnOnceAHandedOverChangeIsSettled(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [ ] 1.1 Write it\n- [ ] 1.2 **Human-only** Look at it\n")
	p.expect(1, "queue", "--land", "--pause", "never", "--wait")
	p.entry("greet", "blocked", "waits on you")
	p.expect(0, "queue", "pause")
	for _, again := range [][]string{{"queue", "resume"}, {"queue", "greet", "--land", "--pause", "never"}} {
		p.expect(0, again...)
		p.entry("greet", "blocked", "waits on you")
	}
	p.expect(0, "close", "greet", "1.2", "--note", "It looks right.")
	p.entry("greet", "done", "landed on main")
	contains(t, p.git("grep", "It looks right", "main"), "-greet/tasks.md")
	equal(t, "runs", len(p.audit("run-started")), 2)
}

func TestQueueingAgainReplacesTheWishAndARejectionIsNoSuccess(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "--land", "--pause", "never")
	p.expect(0, "queue", "greet", "--pause", "every")
	p.expect(0, "reject", "wave", "--reason", "not wanted")
	p.expect(1, "queue", "resume", "--wait")
	p.entry("greet", "waiting", "")
	p.entry("wave", "failed", "rejected")
}

func TestTheQueueSurvivesARestartAndCanBePaused(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.addChange("bow", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.when("apply.1", "await never")
	p.expect(0, "queue", "greet", "wave", "bow", "--land", "--pause", "never")
	p.entry("greet", "running", "")
	run := p.awaiting("never")
	p.endQueue()
	must(t, syscall.Kill(run.PID, syscall.SIGKILL))
	awaitGone(t, run.PID)
	contains(t, p.expect(0, "queue", "list"), "No process works the queue")

	p.expect(0, "queue", "pause")
	p.entry("greet", "queued", "the queue is paused")
	p.expect(0, "queue", "remove", "bow")
	equal(t, "runs while paused", len(p.audit("run-started")), 1)
	p.expect(0, "queue", "resume", "--wait")
	equal(t, "landed", fmt.Sprint(p.exists("notes/greet"), p.exists("notes/wave"), p.exists("notes/bow")), "true true false")
}

func TestTheQueueShowsACycleAndRefusesAnUnknownChange(t *testing.T) {
	p := newProject(t)
	p.addChange("hen", "blocked_by: egg\n")
	p.addChange("egg", "blocked_by: [hen, nobody]\n")
	contains(t, p.expect(2, "queue", "greet", "gret"), `no such change "gret"`)
	equal(t, "entries", len(p.queue().Entries), 0)
	p.expect(1, "queue", "hen", "egg", "greet", "--land", "--pause", "never", "--wait")
	p.entry("hen", "blocked", "lead in a circle")
	p.entry("greet", "done", "landed on main")
	p.expect(0, "queue", "pause")
	p.entry("hen", "blocked", "the queue is paused. Last known: it waits for egg to land")
	contains(t, p.expect(0, "ready"), "lead in a circle", "names nobody, which is no change here")
}

// The second starts only after the first has landed, so no merge shows that its block is the older.
func TestTheQueueHoldsTheSecondEditToARequirement(t *testing.T) {
	p := newProject(t)
	p.extraEnv = []string{"GIT_COMMITTER_DATE=2020-01-01T12:00:00Z"}
	p.withCart().extraEnv = nil
	p.cartChange("twenty", "MODIFIED", requirement("Size", "hold twenty items"))
	p.cartChange("fifty", "MODIFIED", requirement("Size", "hold fifty items"))
	written := time.Now().Add(-time.Minute)
	must(t, os.Chtimes(filepath.Join(p.dir, "openspec/changes/fifty/specs/cart/spec.md"), written, written))
	p.expect(1, "queue", "twenty", "fifty", "--land", "--pause", "never", "--wait")
	p.entry("fifty", "blocked", "waits on you")
	p.onlyItem("archive")
	contains(t, p.read(cartSpec), "twenty items")
}

func TestReadySaysWhatCollides(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total with tax"))
	p.cartChange("no-total", "REMOVED", "### Requirement: Total\n")
	p.cartChange("bigger", "MODIFIED", requirement("Size", "hold fifty items"))
	p.addChange("later", "blocked_by: bigger\n")
	for _, name := range []string{"bigger", "greet"} {
		p.expect(0, "worktree", "add", name)
		p.tree(name).write("shop.txt", name)
		p.tree(name).commit("Work")
	}
	type collision struct {
		Kind, Blocker, Capability, Requirement string
		Files                                  []string
	}
	ready := decodeAll[struct {
		Changes []struct {
			ChangeName    string
			Run           struct{ State string }
			NeedsWorktree bool
			CanJoin       []string
			BlockedFrom   []struct {
				ChangeName string
				Collisions []collision
			}
		}
	}](t, p.expect(0, "show", "readiness", "--json"))[0]
	var lines []string
	for _, change := range ready.Changes {
		lines = append(lines, fmt.Sprint(change))
	}
	equal(t, "readiness", strings.Join(lines, "\n"), `{bigger {ready} false [no-total with-tax] [{greet [{overlapping-files    [shop.txt]}]} {later [{declared-blocker bigger   []}]}]}
{greet {ready} false [no-total with-tax] [{bigger [{overlapping-files    [shop.txt]}]}]}
{no-total {ready} true [bigger greet] [{with-tax [{shared-requirement  cart Total []}]}]}
{with-tax {ready} true [bigger greet] [{no-total [{shared-requirement  cart Total []}]}]}
{later {blocked} true [] [{bigger [{declared-blocker bigger   []}]}]}`)
}

func TestABlockerIsMetOnlyOnTheBase(t *testing.T) {
	p := newProject(t)
	p.addChange("later", "blocked_by: greet\n")
	p.expect(0, "run", "later", "--worktree", "--stage", "review")
	p.run(0)
	contains(t, p.expect(2, "run", "later"), "blocked by greet")
	p.git("add", "notes", "openspec/specs", "openspec/changes/greet", "openspec/changes/archive")
	p.git("commit", "--quiet", "--message", "Greet")
	p.when("apply", `cat notes/greet/1.1.md > "$CTL/built-on"; honest`)
	contains(t, p.finish("later"), "Bringing in main, on which greet has landed")
	equal(t, "what it built on", readFile(t, filepath.Join(p.ctl, "built-on")), "Write it\n")
}

func TestAStepAwaitsAnotherChange(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.finish("wave")
	step := `{"steps": [{"step": "await-change", "before": "verify", "param": "wave", "maxWaitSeconds": %d}]}`
	p.write(changeSet, fmt.Sprintf(step, 1))
	stages, last := p.run(1, "--worktree")
	equal(t, "stages", stages, "review apply")
	contains(t, last.Reason, "wave did not land within the 1 s")

	p.write(changeSet, fmt.Sprintf(step, 600))
	p.when("verify", `cat notes/wave/1.1.md > "$CTL/built-on"; honest`)
	id := p.detach("--pause", "never")
	p.until("the wait", func(r report) bool { return r.Waiting.Kind == "await" })
	p.expect(0, "land", "wave")
	contains(t, p.expect(0, "logs", id, "--follow"), "Completed")
	equal(t, "what verify saw", readFile(t, filepath.Join(p.ctl, "built-on")), "Write it\n")
}
