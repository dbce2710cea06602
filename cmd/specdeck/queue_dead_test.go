package main_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// outliveTheQueue leaves greet's run at work in apply, with no process to watch it.
func (p *project) outliveTheQueue(then string, changes ...string) report {
	p.write(projectSet, "maxParallel: 1\n")
	p.when("apply.1", "await go; "+then)
	p.expect(0, append([]string{"queue", "--pause", "never", "greet"}, changes...)...)
	p.entry("greet", "running", "")
	run := p.awaiting("go")
	p.endQueue()
	return run
}

func TestAnEntryFollowsItsRunWhenTheQueuesProcessIsGone(t *testing.T) {
	p := newProject(t)
	p.outliveTheQueue("honest")
	p.entry("greet", "running", "its run is at work")
	p.release("go")
	p.entry("greet", "done", "")
	lacks(t, p.expect(0, "queue", "list")+p.expect(0, "status"), "No process works the queue", "left")
	equal(t, "unfinished", p.unfinished(), "")
	p.expect(0, "queue", "clear")
	equal(t, "entries, once cleared", len(p.queue().Entries), 0)
}

func TestAChangeThatFailedBehindADeadQueueCanBeQueuedAgain(t *testing.T) {
	p := newProject(t)
	p.outliveTheQueue("exit 3")
	contains(t, p.expect(1, "queue", "greet"), "already running greet")
	p.release("go")
	p.entry("greet", "failed", "")
	p.expect(0, "queue", "greet", "--pause", "never", "--wait")
	equal(t, "runs", len(p.audit("run-started")), 2)
}

func TestStatusTellsOfAQueueThatStartsNothing(t *testing.T) {
	type brief struct {
		Left     int
		Running  bool
		PausedBy string
	}
	p := newProject(t)
	inStatus := func() brief { return decodeAll[struct{ Queue brief }](t, p.expect(0, "status", "--json"))[0].Queue }
	equal(t, "with no queue", inStatus(), brief{})
	p.addChange("wave", "")
	run := p.outliveTheQueue("honest", "wave")
	must(t, syscall.Kill(run.PID, syscall.SIGKILL))
	p.entry("greet", "queued", "it waits for the queue to be resumed")
	contains(t, p.expect(0, "status"), "The queue has 2 changes left", "No process works the queue")
	p.expect(0, "queue", "pause")
	equal(t, "paused", inStatus(), brief{Left: 2, PausedBy: "first user"})
	contains(t, p.expect(0, "status"), "first user has paused the queue")
}

func TestEntriesOfADeadQueueGiveNoOldReasonAndABareQueueSaysThatItResumes(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.addChange("bow", "")
	s := p.serve()
	p.outliveTheQueue("honest", "wave")
	p.release("go")
	p.entry("greet", "done", "")
	p.entry("wave", "queued", "it waits for the queue to be resumed")
	contains(t, s.wordsAt("/queue"), "also resumes the queue, whose process ended with 1 change left")

	p.expect(0, "reject", "bow", "--reason", "not now")
	p.when("review", "await never")
	said := p.expect(0, "queue")
	contains(t, said, "had ended, and now goes on")
	lacks(t, said, "No process works the queue")
}

// The notify command holds `queue clear` between its reading of the entries and its writing.
func TestASlowLookAtADeadQueueUndoesNothingThatHappenedMeanwhile(t *testing.T) {
	p := newProject(t)
	p.configure(readFile(t, p.userDir()+"/config.yaml") +
		`notify: 'if [ "$SPECDECK_EVENT" = interrupted ]; then echo > "$CTL/held"; while [ ! -e "$CTL/free" ]; do sleep 0.05; done; fi'` + "\n")
	first := p.outliveTheQueue("honest")
	must(t, syscall.Kill(first.PID, syscall.SIGKILL))
	awaitGone(t, first.PID)
	slow := p.command(binary, "queue", "clear")
	must(t, slow.Start())
	eventually(t, "the notify command", func() bool { _, err := os.Stat(p.ctl + "/held"); return err == nil })

	p.when("apply", "await never")
	p.expect(0, "queue", "resume")
	eventually(t, "a second run", func() bool { return len(p.audit("run-started")) == 2 })
	p.expect(0, "stop", p.awaiting("never").InstanceID, "--now", "--reason", "enough")
	p.entry("greet", "failed", "enough")
	p.release("free")
	must(t, slow.Wait())
	equal(t, "entries, as the failed one is cleared", len(p.queue().Entries), 0)
}

func TestAQueueWhoseBinaryHasGoneKeepsItsEntries(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.write(projectSet, "maxParallel: 1\n")
	p.when("apply.1", "await go; honest")
	old := filepath.Join(p.ctl, "old-specdeck")
	must(t, os.Link(binary, old))
	must(t, p.command(old, "queue", "greet", "wave", "--pause", "never").Run())
	p.awaiting("go")
	must(t, os.Remove(old))
	p.release("go")
	p.entry("wave", "queued", "to be resumed")
	contains(t, p.expect(0, "inbox"), "queue resume")
	p.expect(0, "queue", "resume", "--wait")
}
