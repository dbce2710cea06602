package main_test

import "testing"

// chatter prints until the test is over, as an indexer that a hook starts might.
const chatter = `(while [ -d "$CTL" ] && [ ! -e "$CTL/enough" ]; do echo indexing; echo still >&2; sleep 0.1; done) &`

func TestAJobThatAHookLeavesBehindDelaysAndFailsNothing(t *testing.T) {
	p := newProject(t)
	defer p.release("enough")
	for _, hook := range []string{"post-checkout", "commit-msg", "post-commit", "post-merge"} {
		p.script(".git/hooks/"+hook, chatter)
	}
	contains(t, p.expect(0, "run", "greet", "--land", "--pause", "never"), "landed on main")
}

func TestAServiceThatTheSetupLeavesRunningIsNamed(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `setup: 'sleep 600 &'`+"\n")
	contains(t, p.expect(0, "worktree", "add", "greet"), "running, which was ended")
	p.write(projectSet, "setup: sleep 0\n")
	lacks(t, p.finish("greet"), "which was ended")
}
