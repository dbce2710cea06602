package main_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"
)

func TestAnEmptyFlagStartsNothing(t *testing.T) {
	p := newProject(t)
	for _, flag := range []string{"--stage", "--task", "--base", "--agent", "--cwd"} {
		contains(t, p.expect(2, "run", "greet", "--pause", "never", flag, ""), flag+" is empty")
	}
	equal(t, "runs", len(p.status().Ended), 0)
}

func TestADetachedRunKeepsNoDescriptorOfItsStarter(t *testing.T) {
	p := newProject(t)
	p.when("review", "await never")
	read, write, err := os.Pipe()
	must(t, err)
	defer read.Close()
	start := p.command(binary, "run", "greet", "--detach")
	start.ExtraFiles = []*os.File{write}
	must(t, start.Run())
	must(t, write.Close())
	must(t, read.SetReadDeadline(time.Now().Add(patience)))
	_, err = io.ReadAll(read)
	must(t, err)
	equal(t, "live runs", len(p.status().Reports), 1)
}

func TestAClosedPipeStopsNoWork(t *testing.T) {
	p := newProject(t)
	read, write, err := os.Pipe()
	must(t, err)
	must(t, read.Close())
	defer write.Close()
	unread := func(args ...string) {
		cmd := p.command(binary, args...)
		cmd.Stdout = write
		must(t, cmd.Run())
	}
	before := p.read(tasksFile)
	unread("run", "greet", "--stage", "apply")
	contains(t, p.read(tasksFile), "- [x] 1.1")
	unread("rollback", "greet", "--to", "apply", "--yes")
	equal(t, "the tasks", p.read(tasksFile), before)
}

func TestAChangesNameIsNotTakenForTheStartOfARunsID(t *testing.T) {
	p := newProject(t)
	start := p.detach("--pause", "every")[:4]
	contains(t, p.expect(0, "logs", start), "of greet")
	contains(t, p.expect(0, "logs", "greet/"), "of greet")
	p.addChange(start, "")
	contains(t, p.expect(1, "stop", start, "--reason", "the wrong one"), "has had no run")
}

func TestAWaitForTheQueueRemembersAFailureThatIsCleared(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.when("review", `if [ "$SPECDECK_CHANGE" = greet ]; then exit 3; fi; await go; honest`)
	p.expect(0, "queue", "greet", "wave", "--pause", "never")
	p.entry("greet", "failed", "")
	script := `{ "$SPECDECK" queue list --wait; echo "exit $?"; } | { read -r first; "$SPECDECK" queue clear; : > "$CTL/go"; cat; }`
	out, err := p.command("sh", "-c", script).Output()
	must(t, err)
	contains(t, string(out), "are cleared", "exit 1")
}

func TestTheQueueTakesNoAgentThatIsUnknown(t *testing.T) {
	p := newProject(t)
	contains(t, p.expect(2, "queue", "greet", "--agent", "nope"), "nope")
	contains(t, p.expect(0, "queue", "list"), "The queue is empty")
}

func TestAMistypedFlagNamesTheNearest(t *testing.T) {
	p := newProject(t)
	contains(t, p.expect(2, "run", "greet", "--worktre"), "The nearest is --worktree")
	contains(t, p.expect(2, "status", "--jsno"), "The nearest is --json")
	equal(t, "a guess at a flag that is like none", strings.Contains(p.expect(2, "status", "--colourful"), "nearest"), false)
}
