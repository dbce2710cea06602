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

func TestAHookThatRefusesThroughAFilterIsHeard(t *testing.T) {
	p := newProject(t)
	// The job speaks only once git is gone.
	p.script(".git/hooks/pre-commit", `(while kill -0 $PPID 2>/dev/null; do sleep 0.01; done; echo "a line is too long") & exit 1`)
	contains(t, p.expect(1, "run", "greet", "--worktree", "--pause", "never"), "a line is too long")
}

func TestAServiceThatTheSetupLeavesRunningIsNamed(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, `setup: 'sleep 600 &'`+"\n")
	contains(t, p.expect(0, "worktree", "add", "greet"), "running, which was ended")
	p.write(projectSet, "setup: sleep 0\n")
	lacks(t, p.finish("greet"), "which was ended")
}
