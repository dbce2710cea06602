package main_test

import (
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	greetDelta = "openspec/changes/greet/specs/greet/spec.md"
	loansSpec  = "openspec/specs/loans/spec.md"
)

func loanRequirement(days int) string {
	return fmt.Sprintf("### Requirement: Loan period\nThe desk SHALL lend for %d days.\n\n#### Scenario: A loan\n- **WHEN** a member borrows\n- **THEN** a due date is set\n", days)
}

func loans(days int) string {
	return "# loans Specification\n\n## Purpose\nLend tools to members for a known time, so that others can plan.\n\n## Requirements\n\n" + loanRequirement(days)
}

func (p *project) commit(message string) {
	p.git("add", "--all")
	p.git("commit", "--quiet", "--message", message)
}

func (p *project) finishTasks(change string) {
	p.write("openspec/changes/"+change+"/tasks.md", "- [x] 1.1 Do it\n")
}

// files gives every file of the workspace with its content, for comparing two moments.
func (p *project) files() string {
	const folder = "openspec"
	var all strings.Builder
	root := os.DirFS(filepath.Join(p.dir, folder))
	must(p.t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			fmt.Fprintf(&all, "== %s\n%s", name, p.read(filepath.Join(folder, name)))
		}
		return err
	}))
	return all.String()
}

func TestArchiveShowsItsDiffAndWantsTasksDone(t *testing.T) {
	p := newProject(t)
	before := p.files()
	contains(t, p.expect(1, "archive", "greet"), "open tasks: 3 of 3", "--allow-open-tasks")
	contains(t, p.expect(1, "archive", "greet", "--json"), `"archive": null`, `"code": "archive_tasks_incomplete"`)
	contains(t, p.expect(1, "archive", "greet", "--dry-run"), "+The shop SHALL greet a visitor.", "open tasks")
	contains(t, p.expect(0, "archive", "greet", "--dry-run", "--allow-open-tasks"), "+### Requirement: Greeting", "would be archived")
	equal(t, "files", p.files(), before)

	contains(t, p.expect(0, "archive", "greet", "--allow-open-tasks", "--json"), `"specsUpdated": true`, `"added": 1`, `"archivedAs"`)
	contains(t, p.audit("change-archived")[0].Detail, "open tasks were allowed")
	contains(t, p.expect(2, "archive", "greet"), "it was archived")
	contains(t, p.expect(0, "show", "greet"), "The shop SHALL greet a visitor.")
}

func TestAFindingHoldsAChainUntilItIsAcceptedOnTheRecord(t *testing.T) {
	p := newProject(t)
	p.write(greetDelta, p.read(greetDelta)+"\n## Limits\n\nNever greet twice.\n")
	contains(t, p.expect(0, "validate", "--format", "text"), "greet: valid; ARCHIVE HELD by 1 finding", "Never greet twice.")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "The run will end before the archive")

	stages, last := p.run(1)
	equal(t, "stages", stages, "review apply verify")
	equal(t, "waits on", last.WaitsOn, "archive")
	contains(t, p.expect(2, "run", "greet"), "--accept-findings")
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/"), "Archive held")
	contains(t, s.get(http.StatusOK, "/changes/greet"), "✓ Valid", "Archive held by 1 finding", "specs/greet/spec.md:")

	contains(t, p.expect(1, "archive", "greet"), "HOLD", "--accept-findings")
	equal(t, "acceptances", len(p.audit("findings-accepted")), 0)
	p.expect(0, "archive", "greet", "--accept-findings")
	accepted := p.audit("findings-accepted")
	equal(t, "who accepted", accepted[0].Actor, "first user")
	contains(t, p.expect(0, "audit", "--json"), "Never greet twice.")
}

func TestProposeMustMendWhatWouldStopTheArchive(t *testing.T) {
	p := newProject(t)
	p.write(loansSpec, loans(7))
	must(t, os.Remove(filepath.Join(p.dir, tasksFile)))
	const delta = "openspec/changes/greet/specs/loans/spec.md"
	p.write(delta, "## MODIFIED Requirements\n"+strings.Replace(loanRequirement(9), "Loan period", "Loan periods", 1))
	contains(t, p.expect(0, "show", "greet"), "valid; CANNOT BE ARCHIVED", `"Loan period"`)
	p.when("propose.2", `sed s/periods/period/ `+delta+` > "$CTL/d"; mv "$CTL/d" `+delta)
	stages, _ := p.run(0)
	equal(t, "stages", stages, "propose propose review apply verify archive")
	contains(t, p.read(loansSpec), "9 days")
}

func TestARejectedChangeNeverLandsAndIsNotReopened(t *testing.T) {
	p := newProject(t)
	p.addChange("pop-ups", "")
	p.addChange("more-pop-ups", "blocked_by: pop-ups\n")
	p.commit("Propose pop-ups")
	contains(t, p.expect(2, "reject", "pop-ups"), "needs a reason")
	p.expect(0, "reject", "pop-ups", "--reason", "Visitors hate them.")

	today := time.Now().Format(time.DateOnly)
	contains(t, p.read("openspec/changes/archive/"+today+"-pop-ups/decision.md"), "Visitors hate them.", today, "first user")
	equal(t, "a spec was merged", p.exists("openspec/specs/pop-ups"), false)
	equal(t, "audited", p.audit("change-rejected")[0].Detail, "Visitors hate them.")
	contains(t, p.expect(0, "list", "--archived"), "REJECTED")
	contains(t, p.expect(2, "show", "pop-ups"), "it was rejected (Visitors hate them.)")
	contains(t, p.expect(2, "run", "more-pop-ups"), "was rejected and will never land")
	contains(t, p.serve().get(http.StatusOK, "/"), "was rejected and will never land")
	p.expect(0, "validate", "--base", "HEAD") // its open tasks are nobody's debt
	p.run(0, "--stage", "propose")
	contains(t, p.prompt("propose.1"), "pop-ups: Visitors hate them.")
}

func TestOnlyAPersonFilesAChangeAndNotUnderARun(t *testing.T) {
	p := newProject(t)
	p.addChange("other", "")
	p.when("review", `"$SPECDECK" archive other --allow-open-tasks; "$SPECDECK" reject other --reason no; await end`)
	id := p.detach()
	p.awaiting("end")
	contains(t, p.expect(0, "logs", id), "only a person may archive", "only a person may reject")
	contains(t, p.expect(1, "archive", "greet", "--allow-open-tasks"), "is working on it")
	contains(t, p.expect(1, "reject", "greet", "--reason", "no"), "is working on it")
}

func TestArchivesAtOnceDoNotInterleave(t *testing.T) {
	p := newProject(t)
	p.write(loansSpec, loans(7))
	const count = 8
	for i := range count {
		p.finishTasks(fmt.Sprint("c", i))
		p.write(fmt.Sprint("openspec/changes/c", i, "/specs/loans/spec.md"), "## ADDED Requirements\n"+strings.Replace(loanRequirement(7), "period", fmt.Sprint("rule ", i), 1))
	}
	var archivers sync.WaitGroup
	for i := range count {
		archivers.Go(func() {
			if out, err := p.command(binary, "archive", fmt.Sprint("c", i)).CombinedOutput(); err != nil {
				t.Errorf("c%d: %v\n%s", i, err, out)
			}
		})
	}
	archivers.Wait()
	equal(t, "requirements", strings.Count(p.read(loansSpec), "### Requirement:"), count+1)
}

func TestAKilledArchiveIsUndoneByTheNextCommand(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	for i := range 300 {
		p.write(fmt.Sprintf("openspec/changes/greet/specs/part-%03d/spec.md", i), p.read(greetDelta))
	}
	before := p.files()
	for halfway := false; !halfway; {
		archive := p.command(binary, "archive", "greet")
		must(t, archive.Start())
		for deadline := time.Now().Add(patience); !p.exists("openspec/specs/part-001/spec.md") && time.Now().Before(deadline); {
			runtime.Gosched()
		}
		_ = archive.Process.Kill()
		_ = archive.Wait()
		if halfway = p.exists("openspec/changes/greet"); !halfway { // it won the race, so set the scene again
			p.expect(0, "list")
			filed, _ := filepath.Glob(filepath.Join(p.dir, "openspec/changes/archive/*-greet"))
			must(t, os.Rename(filed[0], filepath.Join(p.dir, "openspec/changes/greet")))
			must(t, os.RemoveAll(filepath.Join(p.dir, "openspec/specs")))
		}
	}
	equal(t, "the kill left specs half merged", p.exists("openspec/specs/part-001/spec.md"), true)
	contains(t, p.expect(0, "list", "--specs"), "was interrupted, and is undone", "No specs yet")
	equal(t, "files", p.files(), before)
	equal(t, "audited", len(p.audit("filing-undone")), 1)
	p.expect(0, "archive", "greet")
}

func TestAJournalFromAnotherCloneIsNotFollowed(t *testing.T) {
	p := newProject(t)
	p.finishTasks("greet")
	p.write(loansSpec, loans(7))
	p.write("openspec/.specdeck-archive.json", fmt.Sprintf(`{"change": "x", "folder": "y", "specs": [{"id": "loans", "created": true, "after": %q}]}`,
		base64.StdEncoding.EncodeToString([]byte(loans(7)))))
	for _, command := range []string{"list", "validate", "archive greet"} {
		contains(t, p.expect(2, strings.Fields(command)...), "interrupted in another clone")
	}
	equal(t, "the spec", p.read(loansSpec), loans(7))
}

func TestSkippingSpecsStillShowsWhatHolds(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [x] 1.1 Done\n- [WIP] 1.2 Half done\n")
	contains(t, p.expect(1, "archive", "greet/", "--skip-specs", "--yes"), "HOLD", "Half done")
	contains(t, p.expect(0, "archive", "greet", "--skip-specs", "--accept-findings"), "ACCEPTED", "no spec to update")
}
