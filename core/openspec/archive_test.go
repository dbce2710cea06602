package openspec

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"specdeck/core/fault"
)

var onTestDay = ArchiveOptions{Now: testDay}

// busyChange edits one spec, creates one and retires one.
var busyChange = files{
	"specs/edit/spec.md":               specWith("Caf\xe9"),
	"specs/old/one/spec.md":            specWith("A"),
	"changes/c/.openspec.yaml":         "schema: spec-driven\nretire_capabilities: true\n",
	"changes/c/specs/edit/spec.md":     adding("B"),
	"changes/c/specs/new/one/spec.md":  adding("A"),
	"changes/c/specs/old/one/spec.md":  removing("A"),
	"changes/other/specs/edit/spec.md": adding("C"),
}

// interrupt runs the first steps of an archive and no clean-up, as a kill would. It reports whether any were left.
func interrupt(t *testing.T, root Root, count int) bool {
	t.Helper()
	plan := must(root.PlanArchive("c", onTestDay))(t)
	w := must(root.open())(t)
	defer w.close()
	steps := w.archiveSteps(plan, w.newJournal(plan))
	for _, step := range steps[:count] {
		succeed(t, step())
	}
	return count < len(steps)
}

func TestAKilledArchiveIsAllOrNothing(t *testing.T) {
	reference := newRoot(t, busyChange)
	before := reference.snapshot(t, "")
	succeed(t, reference.archive("c", onTestDay))
	after := reference.snapshot(t, "")

	for count, unfinished := 1, true; unfinished; count++ {
		root := newRoot(t, busyChange)
		unfinished = interrupt(t, root, count)
		wantText(t, must(root.Recover())(t), fmt.Sprint(Recovery{"c", !unfinished}))
		if !unfinished {
			wantSame(t, root.snapshot(t, ""), after)
			continue
		}
		wantSame(t, root.snapshot(t, ""), before)

		interrupt(t, root, count)
		succeed(t, root.archive("c", onTestDay))
		wantSame(t, root.snapshot(t, ""), after)
	}
}

func TestRecoveryClearsHalfWrittenFiles(t *testing.T) {
	root := newRoot(t, busyChange)
	before := root.snapshot(t, "")
	root.write(t, files{".specdeck-archive.draft": `{"change":"c","spe`})
	must(root.Recover())(t)
	wantSame(t, root.snapshot(t, ""), before)

	interrupt(t, root, 3)
	root.write(t, files{"specs/edit/.specdeck-TEMP": "half", "changes/archive/.openspec-archive.lock": ""})
	must(root.Recover())(t)
	wantSame(t, root.snapshot(t, ""), before)
}

func TestRecoveryKeepsALaterEdit(t *testing.T) {
	root := newRoot(t, busyChange)
	interrupt(t, root, 4)
	root.write(t, files{"specs/edit/spec.md": "mine"})
	_, err := root.Recover()
	wantError(t, err, fault.Refused, "specs/edit/spec.md has been edited")
	wantText(t, root.snapshot(t, "specs")["edit/spec.md"], "mine")
}

func TestRecoveryFollowsNoJournalOutOfTheSpecs(t *testing.T) {
	root := newRoot(t, files{"../docs/spec.md": "", ".specdeck-archive.json": `{"change":"c","folder":"f","specs":[{"id":"../../docs","created":true}]}`})
	_, err := root.Recover()
	wantError(t, err, fault.Refused, "not a journal")
	wantSame(t, root.snapshot(t, "../docs"), files{"spec.md": ""})
}

func TestAFailedWriteIsRolledBack(t *testing.T) {
	root := newRoot(t, busyChange)
	// Both deltas lead to one file, so the second write finds it changed.
	root.write(t, files{"changes/c/specs/twin/spec.md": adding("D"), "specs/twin/": ""})
	succeed(t, os.Symlink("../edit/spec.md", root.abs("specs/twin/spec.md")))
	succeed(t, os.Chmod(root.abs("specs/old/one/spec.md"), 0o600))
	before := root.snapshot(t, "")
	wantError(t, root.archive("c", onTestDay), fault.Internal, "same file")
	wantSame(t, root.snapshot(t, ""), before)
	wantText(t, must(os.Stat(root.abs("specs/old/one/spec.md")))(t).Mode(), "-rw-------")
}

func TestArchiveRechecks(t *testing.T) {
	for want, edit := range map[string]files{
		"edited after":      {"specs/edit/spec.md": specWith("Z")},
		"was planned":       {"changes/c/specs/more/spec.md": adding("Z")},
		"open tasks: 1 of":  {"changes/c/tasks.md": "- [ ] a"},
		"already exists":    {"changes/archive/2026-03-09-c/": ""},
		"2026-03-10-c":      {"changes/archive/2026-03-10-c/": ""},
		"the OpenSpec CLI ": {"changes/archive/.openspec-archive.lock": ""},
	} {
		root := newRoot(t, busyChange)
		plan := must(root.PlanArchive("c", onTestDay))(t)
		root.write(t, edit)
		before := root.snapshot(t, "")
		wantError(t, root.Archive(plan), fault.Refused, want)
		wantSame(t, root.snapshot(t, ""), before)
	}
}

func TestConcurrentArchivesLoseNothing(t *testing.T) {
	const count = 6
	root := newRoot(t, files{"specs/desk/spec.md": specWith("A")})
	var plans []*ArchivePlan
	for i := range count {
		name := fmt.Sprint("c", i)
		root.write(t, files{"changes/" + name + "/specs/desk/spec.md": adding(name)})
		plans = append(plans, must(root.PlanArchive(name, onTestDay))(t))
	}
	var group sync.WaitGroup
	for _, plan := range plans {
		group.Go(func() {
			err := root.Archive(plan)
			for range count {
				if fault.KindOf(err) == fault.Refused {
					err = root.archive(plan.Change, onTestDay)
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantText(t, []int{must(root.Spec("desk"))(t).RequirementCount(), len(must(root.Archived())(t))}, "[7 6]")
}

func TestARefusalNamesEveryCause(t *testing.T) {
	root := newRoot(t, busyChange)
	root.write(t, files{"changes/c/tasks.md": "- [ ] a", "changes/c/.openspec.yaml": "schema: spec-driven", "changes/c/specs/zed/spec.md": renaming("A", "B")})
	_, err := root.PlanArchive("c", onTestDay)
	refused, ok := errors.AsType[*RefusalError](err)
	if !ok {
		t.Fatalf("got %v, want a refusal", err)
	}
	var codes []ArchiveCode
	for _, c := range refused.Causes {
		codes = append(codes, c.Code)
	}
	wantText(t, codes, "[archive_tasks_incomplete archive_spec_update_failed archive_spec_validation_failed]")

	before := root.snapshot(t, "specs")
	succeed(t, root.archive("c", ArchiveOptions{AllowOpenTasks: true, SkipSpecs: true}))
	wantSame(t, root.snapshot(t, "specs"), before)
}
