package main_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (p *project) dropSnapshots() {
	for ref := range strings.FieldsSeq(p.git("for-each-ref", "--format=%(refname)", "refs/specdeck/")) {
		p.git("update-ref", "-d", ref)
	}
	p.git("gc", "--quiet", "--prune=now")
}

func TestAChangeGoesOnWithoutItsSnapshots(t *testing.T) {
	p := newProject(t)
	p.write("scratch.txt", "mine\n")
	p.when("verify.1", "exit 3")
	p.run(1, "--pause", "never")
	p.dropSnapshots()
	const gone = "snapshots have been deleted"
	contains(t, p.expect(1, "rollback", "greet", "--to", "apply", "--yes"), gone)
	contains(t, p.serve().wordsAt("/runs/greet?tab=diff"), gone)

	p.when("verify.2", "exit 3")
	contains(t, p.expect(1, "run", "greet", "--pause", "never"), "may lack work that you have committed")
	contains(t, p.expect(0, "run", "greet", "--pause", "never"), "may lack work that you have committed")
	contains(t, p.prompt("verify.3"), "notes/greet/1.1.md", "may lack some of the work")
}

func TestAHoldWithoutItsSnapshotsCanOnlyBeKept(t *testing.T) {
	p := newProject(t)
	p.when("apply", "honest; echo '{}' > "+globalSet)
	p.run(1, "--pause", "never")
	p.dropSnapshots()
	contains(t, p.expect(1, "decide", "H1", "undo"), "snapshots have been deleted", "then keep them")
	p.expect(0, "decide", "H1", "keep")
}

func TestARunIsShownWithoutItsLogAndPrompts(t *testing.T) {
	p := newProject(t)
	p.run(0, "--stage", "review")
	must(t, os.RemoveAll(filepath.Join(p.stateDir(), "logs")))
	must(t, os.RemoveAll(filepath.Join(p.stateDir(), "evidence")))
	contains(t, p.expect(0, "logs", "greet"), "has no log", "Completed")
	s := p.serve()
	contains(t, s.do(http.StatusOK, s.request(http.MethodGet, "/runs/greet", nil)), "has no log")
	contains(t, s.wordsAt("/runs/greet?tab=prompt"), "has been deleted")
	p.run(0, "--pause", "never")
}

func TestALogThatIsDeletedUnderARunIsToldOfOnce(t *testing.T) {
	p := newProject(t)
	p.when("review", "await go; honest")
	id := p.detach("--stage", "review")
	p.until("the agent", func(r report) bool { return strings.Contains(r.Activity, "awaiting") })
	must(t, os.RemoveAll(filepath.Join(p.stateDir(), "logs")))
	follower := p.command("sh", "-c", `"$SPECDECK" logs `+id+` --follow | { read -r first; echo "$first"; : > "$CTL/go"; cat; }`)
	out, err := follower.Output()
	must(t, err)
	equal(t, "times told", strings.Count(string(out), "has no log"), 1)
}

func TestThePreflightNamesWhatARunWouldPutIntoGit(t *testing.T) {
	p := newProject(t)
	p.write("small.bin", "x")
	p.write(changesFolder+"dump.bin", "")
	must(t, os.Truncate(filepath.Join(p.dir, changesFolder, "dump.bin"), 60<<20))
	said := p.expect(0, "run", "greet", "--dry-run")
	contains(t, said, "snapshots would keep openspec/changes/dump.bin (")
	lacks(t, said, "small.bin")
	lacks(t, p.expect(0, "run", "greet", "--dry-run", "--worktree"), "snapshots")

	p.expect(0, "worktree", "add", "greet")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "commits with its work")
	p.tree("greet").write("creds.txt", "secret\n")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "commits with its work: creds.txt")
}

func TestADiscardNamesTheIgnoredFilesThatItKeeps(t *testing.T) {
	p := newProject(t)
	p.write(".gitignore", ".env\n")
	p.write(".worktreeinclude", ".env\n")
	p.write(".env", "KEY=one\n")
	p.commit("Ignore it")
	p.expect(0, "worktree", "add", "greet")
	p.tree("greet").write(".env", "KEY=two\n")
	contains(t, p.expect(0, "worktree", "remove", "greet", "--discard"), "That includes .env")
}

func TestAFinishedBranchWithoutItsWorktreeIsNotReadyToStart(t *testing.T) {
	p := newProject(t)
	p.finish("greet")
	p.git("worktree", "remove", "--force", p.tree("greet").dir)
	const remedy = "`specdeck worktree add greet`"
	contains(t, p.expect(0, "ready"), "blocked", remedy)
	contains(t, p.expect(2, "run", "greet", "--worktree", "--pause", "never"), remedy)
	lacks(t, p.expect(2, "land", "greet"), "apply comes before")
	p.expect(0, "worktree", "add", "greet")
	p.expect(0, "land", "greet")
}
