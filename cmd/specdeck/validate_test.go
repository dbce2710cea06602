package main_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type gateResult struct {
	OK      bool
	Results []struct {
		ID                      string
		Valid                   bool
		FailedItems, TotalItems int
	}
	Archived []struct {
		ID                         string
		OpenItems, UnrecordedItems []string
	}
}

func (p *project) gate(code int, args ...string) gateResult {
	p.t.Helper()
	return decodeAll[gateResult](p.t, p.expect(code, append([]string{"validate"}, args...)...))[0]
}

func TestOneBrokenChangeHidesNoOther(t *testing.T) {
	p := newProject(t)
	equal(t, "a sound workspace", p.gate(0).OK, true)
	for _, name := range []string{"a-huge", "b-garbage", "c-vague"} {
		p.addChange(name, "")
	}
	p.write("openspec/changes/a-huge/specs/a-huge/spec.md", strings.Repeat("x", 9<<20))
	p.write("openspec/changes/b-garbage/specs/b-garbage/spec.md", "\x00\xff\xfe")
	p.write("openspec/changes/c-vague/specs/c-vague/spec.md", strings.Replace(p.read(greetDelta), "SHALL", "might", 1))

	equal(t, "results", fmt.Sprint(p.gate(1).Results), "[{a-huge false 1 1} {b-garbage false 1 1} {c-vague false 1 1} {greet true 0 1}]")
	contains(t, p.expect(1, "validate", "--format", "text"), "a-huge/spec.md", "limit", "c-vague/spec.md:7")
	contains(t, p.expect(1, "validate", "--all"), "change c-vague: valid")
	contains(t, p.expect(1, "validate", "--all", "--strict"), "change c-vague: NOT VALID")
}

func TestTheGateWantsANamedChangesTasksClosed(t *testing.T) {
	p := newProject(t)
	for tasks, want := range map[string]string{
		"- [ ] 1.1 Open\n":                                                            `"openItems"`,
		"- [x] 1.1 Done\n- [WIP] 1.2 Half done\n":                                     `"openItems"`,
		"- [x] 1.1 Done\r- [ ] 1.2 Behind an old line ending\r":                       `"openItems"`,
		"- [x] 1.1 **Human-only.** Look\n":                                            `"unrecordedItems"`,
		"- [x] 1.1 **Human-only.** Look\n  It looks right.\n":                         "",
		"- [ ] 1.1 **Human-only.** Look\n  **Deferred:** to June.\n":                  "",
		"- [ ] 1.1 Open\r\n  - [x] Part\r\n  > - **WAIVED\u00a0BY me:** no need.\r\n": "",
		"- [ ] 1.1 Open\n  - [x] Part\n    **Waived by me:** no need.\n":              `"openItems"`,
		"- [ ] 1.1 Open\n  Write `**Deferred:**` here to put it off.\n":               `"openItems"`,
		"- [ ] 1.1 Open\n  <!--\n  **Deferred:** to June.\n  -->\n":                   `"openItems"`,
		"- [ ] 1.1 Open\n  ```\n  **Deferred:** to June.\n  ```\n":                    `"openItems"`,
		"- [x] 1.1 Look\n  **Human-only.**\n  <!-- what was seen -->\n  - [x] Part\n": `"unrecordedItems"`,
		"- [x] 1.1 **Human-only.** Look\n  ```\n  ok\n  ```\n":                        "",
	} {
		p.write(tasksFile, tasks)
		p.gate(0)
		if want == "" {
			p.gate(0, "--change", "greet")
		} else {
			contains(t, p.expect(1, "validate", "--change", "greet"), want, `"ok": false`)
		}
	}
	p.expect(2, "validate", "--change", "nothing")
	for _, flag := range []string{"--change", "--base"} {
		contains(t, p.expect(2, "validate", flag, ""), flag+" is empty")
	}
	p.expect(0, "reject", "greet", "--reason", "Not now")
	p.gate(0, "--base", "HEAD")
	contains(t, p.expect(1, "validate", "--change", "greet/"), "it was rejected")
}

func TestTheGateChecksEveryChangeThatIsNamed(t *testing.T) {
	p := newProject(t)
	p.addChange("done", "")
	p.finishTasks("done")
	contains(t, p.expect(0, "validate", "--change", "done"), `"openTasks": 3`)
	contains(t, p.expect(0, "validate", "--all"), "greet: valid; can be archived after 3 open tasks")
	p.gate(1, "--change", "greet", "--change", "done")
	p.write("openspec/changes/done/decision.md", "# Decision: rejected\n")
	contains(t, p.expect(1, "validate", "--change", "done"), "should not be merged")
}

func TestTheGateDoesNotPassWhatItCannotSee(t *testing.T) {
	p := newProject(t)
	link := filepath.Join(p.dir, "openspec/changes/linked")
	must(t, os.Symlink("../config.yaml", link))
	p.gate(0)
	must(t, os.Remove(link))
	must(t, os.Symlink("greet", link))
	contains(t, p.expect(2, "validate"), "openspec/changes/linked is a symbolic link")
	must(t, os.Remove(link))

	p.git("sparse-checkout", "set", "openspec/specs")
	contains(t, p.expect(2, "validate"), "a sparse checkout leaves out openspec/changes/greet", "git sparse-checkout add openspec")
	p.git("sparse-checkout", "add", "openspec")
	p.gate(0)
}

func TestTheGateFailsAChangeArchivedSinceTheBaseWithOpenTasks(t *testing.T) {
	p := newProject(t)
	p.write("openspec/changes/archive/2025-01-01-old/tasks.md", "- [ ] Long forgotten\n")
	p.addChange("done", "")
	p.finishTasks("done")
	p.commit("The base")
	p.git("switch", "--quiet", "--create", "feature")
	p.expect(0, "archive", "done")
	p.gate(0, "--base", "main")
	p.expect(0, "archive", "greet", "--allow-open-tasks")
	p.commit("Archive early")

	equal(t, "archived", fmt.Sprint(p.gate(1, "--base", "main").Archived), "[{greet [1.1 Write it 1.2 Wire it 1.3 Test it] []}]")
	p.gate(0, "--base", "HEAD")
	p.gate(0, "--change", "done")
	p.gate(1, "--change", "greet", "--base", "HEAD")
	for _, base := range []string{"no-such-branch", "--all"} {
		contains(t, p.expect(2, "validate", "--base="+base), `"archiveCheckFailed"`, "git knows no commit")
	}
}

func TestInitMakesAWorkspaceAndOverwritesNothing(t *testing.T) {
	p := emptyProject(t)
	contains(t, p.expect(2, "list"), "specdeck init")
	p.expect(0, "init")
	p.write("openspec/config.yaml", "schema: spec-driven # mine\r\n")
	contains(t, p.expect(0, "init"), "has a workspace already")
	equal(t, "config", p.read("openspec/config.yaml"), "schema: spec-driven # mine\r\n")
	p.write("openspec/config.yaml", "schema: [")
	contains(t, p.expect(0, "new", "first"), "openspec/config.yaml")
	contains(t, p.expect(1, "new", "first"), "already")
	contains(t, p.expect(0, "list"), "first")
}

func TestInitInsideAWorkspaceSaysWhatItHides(t *testing.T) {
	p := newProject(t)
	lacks(t, p.expect(0, "init"), "no longer see")
	p.write("src/main.go", "")
	contains(t, p.expect(0, "init", "--cwd", "src"), p.dir+" has a workspace too")
}
