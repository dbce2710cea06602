package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

const pointer = "store: plans\n"

// moveToStore leaves the project with a pointer, and returns the store, which is a repository of its own.
func (p *project) moveToStore() *project {
	p.t.Helper()
	data, err := filepath.EvalSymlinks(p.t.TempDir())
	must(p.t, err)
	p.extraEnv = append(p.extraEnv, "XDG_DATA_HOME="+data)
	plans := p.at(filepath.Join(data, "plans"))
	plans.write(".openspec-store/store.yaml", "id: plans\n")
	writeFile(p.t, filepath.Join(data, "openspec/stores/registry.yaml"), "stores: {plans: {backend: {local_path: '"+plans.dir+"'}}}\n")
	must(p.t, os.Rename(filepath.Join(p.dir, "openspec"), filepath.Join(plans.dir, "openspec")))
	plans.git("init", "--quiet")
	plans.commit("Plan")
	p.write("openspec/config.yaml", pointer)
	p.commit("Point at the store")
	return plans
}

func TestAPointerThatIsPassedOverStopsARun(t *testing.T) {
	p := newProject(t)
	p.moveToStore()
	p.addChange("greet", "")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "cannot start", `the store "plans", which is passed over`)
	contains(t, p.expect(0, "list"), "passed over")
	contains(t, p.expect(1, "doctor", "--json"), "store-passed-over")
}

func TestSettingsBesideAPointerAreNamed(t *testing.T) {
	p := newProject(t)
	p.moveToStore()
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "go without")
	p.write(projectSet, "checks: {test: 'false'}\n")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "go without this project's "+projectSet, "can undo no agent's edit")
}

func TestAChangeInAStoreIsWorkedOnFromOnePlaceAtATime(t *testing.T) {
	p := newProject(t)
	plans := p.moveToStore()
	other := p.at(p.dir + " api")
	other.write("openspec/config.yaml", pointer)
	p.when("review", `await end; report '{"verdict": "ready"}'`)
	p.detach("--stage", "review")
	p.awaiting("end")
	contains(t, other.expect(2, "run", "greet", "--stage", "review"), "another project with this store")
	contains(t, plans.expect(1, "reject", "greet", "--reason", "No"), "is working on it")
	p.release("end")
	p.ended("completed")
	plans.expect(0, "reject", "greet", "--reason", "No")
}

func TestTheGuardWatchesThePointerAndOffersNoUndoInTheStore(t *testing.T) {
	p := newProject(t)
	plans := p.moveToStore()
	p.allow("mkdir")
	for _, edit := range []string{`echo 'schema: spec-driven' > openspec/config.yaml`, `mkdir -p openspec/changes/greet; echo x > "$TASKS"`} {
		p.when("apply", edit)
		contains(t, p.expect(1, "run", "greet", "--stage", "apply"), "pointer to the store plans was edited")
		p.expect(0, "decide", find(t, `decide (\w+) keep`, p.expect(0, "inbox")), "undo")
		contains(t, p.expect(0, "list"), "0 of 3 tasks")
	}

	p.when("review", `echo '# Mine' >> '`+plans.dir+`/openspec/config.yaml'; report '{"verdict": "ready"}'`)
	contains(t, p.expect(1, "run", "greet", "--stage", "review"), "No snapshot can undo that")
}

func TestARollbackRestoresTheCodeAndSaysThatTheStoreStays(t *testing.T) {
	p := newProject(t)
	plans := p.moveToStore()
	p.when("apply", `echo hello > greeting.txt; TASKS='`+plans.dir+`'/$TASKS; tick 1.1; tick 1.2; tick 1.3; echo Done.`)
	p.expect(0, "run", "greet", "--stage", "apply")
	contains(t, p.git("status", "--short"), "greeting.txt")
	contains(t, p.expect(0, "rollback", "greet", "--to", "apply"), "No snapshot holds the store in "+plans.dir)
	equal(t, "the code", p.git("status", "--short"), "")
	contains(t, p.expect(0, "list"), "3 of 3 tasks")
}

func TestProjectsThatShareAStoreArchiveInTurn(t *testing.T) {
	p := newProject(t)
	plans := p.moveToStore()
	var archives sync.WaitGroup
	var projects []*project
	for i := range 6 {
		plans.addChange(fmt.Sprint("change-", i), "")
		plans.finishTasks(fmt.Sprint("change-", i))
		projects = append(projects, p.at(fmt.Sprint(p.dir, i)))
		projects[i].write("openspec/config.yaml", pointer)
	}
	for i, from := range projects {
		archives.Go(func() {
			if out, err := from.command(binary, "archive", fmt.Sprint("change-", i)).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	archives.Wait()
}

func TestTheStartFormOffersNoWorktreeInAStore(t *testing.T) {
	p := newProject(t)
	p.moveToStore()
	page := p.serve().get(200, "/changes/greet/start")
	contains(t, page, "It works in your own checkout. This workspace is in a store")
	lacks(t, page, "In a worktree of its own", "Land it if it passes")
}
