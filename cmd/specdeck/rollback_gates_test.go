package main_test

import "testing"

func TestUndoingARollbackHoldsAgainWhatTheGuardHadCaught(t *testing.T) {
	undo, toApply := []string{"decide", "H1", "undo"}, []string{"rollback", "greet", "--to", "apply"}
	for name, c := range map[string]struct {
		apply string
		steps [][]string
	}{
		"the undoing of the hold":    {"honest; " + editsDelta, [][]string{undo}},
		"a rollback before deciding": {"honest; " + editsDelta, [][]string{toApply, undo}},
		"a tick":                     {"honest; tick 1.4", [][]string{toApply, undo}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only** Sign it\n")
			p.when("apply.1", c.apply)
			p.run(1)
			for _, step := range c.steps {
				p.expect(0, step...)
			}
			contains(t, p.serve().wordsAt("/runs/greet/rollback?undo=1"), "holds the change again: H1")
			contains(t, p.expect(0, "rollback", "greet", "--undo"), "holds the change again: H1")
			contains(t, p.expect(2, "run", "greet", "--pause", "never"), "decide H1")
			p.expect(0, undo...)
			lacks(t, p.read(greetDelta)+p.read(tasksFile), "do nothing", "[x] 1.4")
			p.expect(0, "audit", "--verify")
		})
	}
}

func TestWhatTheGuardUndidInAWorktreeIsNoLaterEditAndComesBackOnlyHeld(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", "honest; "+editsDelta)
	p.finish("greet")
	p.expect(0, "rollback", "greet", "--to", "apply")
	lacks(t, p.expect(0, "rollback", "greet", "--undo"), "holds the change again")
	contains(t, p.expect(0, "status"), "restored to before the last rollback")
	p.expect(0, "rollback", "greet", "--undo")
	contains(t, p.expect(0, "status"), "restored to before apply")

	p.when("apply.2", editsDelta+"; exit 3")
	p.run(1)
	contains(t, p.expect(0, "rollback", "greet", "--undo"), "holds the change again: H2")
	contains(t, p.expect(2, "run", "greet", "--pause", "never"), "decide H2")
}

func TestARollbackKeepsAnswers(t *testing.T) {
	p := newProject(t)
	p.when("apply.1", asksColour)
	id := p.detach("--pause", "before-archive")
	p.until("the question", func(r report) bool { return r.Waiting.Kind == "decision" })
	p.expect(0, "answer", "greet", "reply", "--note", "No, green.")
	p.pausedBefore("archive")
	contains(t, p.expect(0, "rollback", "greet", "--to", "apply"), "Your answers stay in")
	p.expect(0, "answer", id, "continue")
	p.pausedBefore("archive")
	contains(t, p.prompt("apply.3"), "No, green.")
}

func TestARollbackNamesTheEarlierRunThatHasTheStage(t *testing.T) {
	p := newProject(t)
	p.when("verify", "exit 3")
	_, first := p.run(1)
	p.run(1)
	contains(t, p.expect(2, "rollback", "greet", "--to", "apply"), "`specdeck rollback "+first.RunID+" --to apply`")
	p.expect(0, "rollback", first.RunID, "--to", "apply")
}

func TestRepairsThatAreRolledBackNoLongerCountAsReviewed(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("apply", `echo 'echo $(($2 + $1))' > sum.sh`)
	r := p.review(0, "--base", "main", "--fix")
	p.expect(0, "rollback", r.Name, "--to", "apply")
	p.tree(r.Name).commit("Take it back")
	contains(t, p.expect(2, "land", r.Name), "comes before land")
	p.expect(0, "run", r.Name)
	p.expect(0, "land", r.Name)
	equal(t, "the repair", p.read("sum.sh"), "echo $(($2 + $1))\n")
}

func TestWhatARollbackLeavesInAReviewIsCommittedBeforeItPasses(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.when("verify.2", "honest")
	p.when("verify.3", "honest")
	p.when("verify.4", "honest")
	p.when("apply", "echo repaired > new.txt")
	r := p.review(0, "--base", "main", "--fix")
	first := p.ended("completed").InstanceID
	for _, step := range [][]string{{"--to", "apply"}, {"--undo"}} {
		p.expect(0, append([]string{"rollback", first}, step...)...)
		p.expect(0, "run", r.Name)
		equal(t, "what is uncommitted", p.tree(r.Name).git("status", "--porcelain"), "")
	}
	p.expect(0, "land", r.Name)
	equal(t, "the repair", p.read("new.txt"), "repaired\n")
}
