package main_test

import (
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestNoProcessOutlivesItsStage(t *testing.T) {
	const spawn = `echo $$ > "$CTL/pid.agent"; sleep 600 & echo $! > "$CTL/pid.child"; escape orphan; `
	for name, c := range map[string]struct {
		script, outcome string
		end             func(*project, report)
	}{
		"it succeeds": {"await end; honest", "completed", func(p *project, _ report) { p.release("end") }},
		"it fails":    {"await end; exit 1", "failed", func(p *project, _ report) { p.release("end") }},
		"it is stopped, and will not listen": {"trap '' INT TERM; await end", "cancelled", func(p *project, r report) {
			p.expect(0, "stop", r.InstanceID, "--now", "--reason", "test")
		}},
		"the run is killed": {"await end", "interrupted", func(p *project, r report) {
			must(p.t, syscall.Kill(r.PID, syscall.SIGKILL))
			awaitGone(p.t, p.pid("orphan"))
			awaitGone(p.t, p.pid("agent"))
		}},
		"the run is killed, and someone notices at once": {"trap '' INT TERM; await end", "interrupted", func(p *project, r report) {
			must(p.t, syscall.Kill(r.PID, syscall.SIGKILL))
			p.ended("interrupted")
			awaitGone(p.t, p.pid("orphan"))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.when("review", spawn+c.script)
			p.detach("--stage", "review")
			r := p.awaiting("end")
			equal(t, "the orphan lives at first", alive(p.pid("orphan")), true)
			c.end(p, r)
			p.ended(c.outcome)
			for _, name := range []string{"agent", "child", "orphan"} {
				equal(t, name+" is alive", alive(p.pid(name)), false)
			}
		})
	}
}

func TestAnAgentIsEndedEvenIfItsKeeperIsKilledWithTheRun(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", `echo $PPID > "$CTL/pid.keeper"; echo $$ > "$CTL/pid.agent"; tick 1.1; await never`)
	p.detach()
	r := p.awaiting("never")
	must(t, syscall.Kill(p.pid("keeper"), syscall.SIGSTOP))
	must(t, syscall.Kill(r.PID, syscall.SIGKILL))
	_ = syscall.Kill(p.pid("keeper"), syscall.SIGKILL)

	contains(t, p.ended("interrupted").Reason, "vanished during apply")
	equal(t, "the agent is alive", alive(p.pid("agent")), false)
	equal(t, "interruptions audited", len(p.audit("run-interrupted")), 1)
	stages, _ := p.run(0)
	equal(t, "resumed", stages, "apply verify archive")
	p.expect(0, "audit", "--verify")
}

func TestAKeeperThatCrashesFailsTheStageAndLeavesNoAgent(t *testing.T) {
	p := newProject(t)
	p.when("review", `echo $$ > "$CTL/pid.agent"; kill -QUIT $PPID; await never`)
	_, last := p.run(1)
	contains(t, last.Reason, "the keeper of")
	equal(t, "the agent is alive", alive(p.pid("agent")), false)
}

func TestABusyDatabaseCostsNoneOfAnAgentsOutput(t *testing.T) {
	p := newProject(t)
	p.when("review", `await locked; report '{"verdict":"ready"}'; sleep 0.3; echo "Wait."; sleep 0.3
		report '{"verdict":"changes-needed"}'; echo $$ > "$CTL/pid.agent"`)
	p.detach("--stage", "review")
	p.awaiting("locked")
	writer, err := p.database().Begin()
	must(t, err)
	_, err = writer.Exec(`UPDATE keys SET host = host`)
	must(t, err)
	p.release("locked")
	awaitGone(t, p.pid("agent"))
	time.Sleep(2 * time.Second) // the fault being tested: a writer that stays on well after the agent has gone
	must(t, writer.Rollback())
	contains(t, p.ended("failed").Reason, "review did not pass")
}

func TestAnUnfinishedLineShows(t *testing.T) {
	p := newProject(t)
	p.when("review", `printf 'Thinking...'; while :; do sleep 1; done`)
	p.detach()
	p.until("the start of the line", func(r report) bool { return r.Activity == "Thinking..." })
}

func TestAnAgentsOutputCannotDriveTheTerminal(t *testing.T) {
	p := newProject(t)
	p.when("review", `printf '\033[2J\033]0;title\007red\377\r\n'; printf '%070000d\n' 0; honest`)
	out := p.expect(0, "run", "greet", "--stage", "review")
	contains(t, out, "  | red\uFFFD\n", "0…\n")
	lacks(t, out, "\x1b", "\r", "title", strings.Repeat("0", 20000))
}
