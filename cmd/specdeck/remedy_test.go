package main_test

import "testing"

// paste runs the first command that a message offers, as a shell reads it.
func (p *project) paste(message string) {
	p.t.Helper()
	line := find(p.t, "`((?:specdeck|git) [^`]+)`", message)
	out, err := p.command("sh", "-c", `specdeck() { "$SPECDECK" "$@"; }; `+line).CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func TestARemedyCanBePastedWhateverAChangeIsCalled(t *testing.T) {
	const name = "it's a $plan (v2)"
	p := newProject(t)
	p.write(tasksFile, "- [x] 1.1 Write it\n- [ ] 1.2 **Human-only.** Look at it\n")
	p.moveChange("greet", name)
	p.when("verify", `report '{"verdict":"ready","verified_tasks":["1.1"],"findings":[]}'`)
	p.expect(1, "run", name, "--pause", "never")
	p.paste(p.onlyItem("tasks").Remedy)
	contains(t, p.read(changesFolder+name+"/tasks.md"), "[x] 1.2")
}

func TestARemedyCanBePastedWhateverABranchIsCalled(t *testing.T) {
	const branch = "feat(shop)/greet"
	p := newProject(t)
	p.expect(0, "worktree", "add", "greet", "--branch", branch)
	tree := p.tree("greet")
	tree.git("switch", "--quiet", "--create", "experiment")
	tree.paste(p.expect(2, "run", "greet"))
	equal(t, "the branch", tree.git("branch", "--show-current"), branch+"\n")
}
