package main_test

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestStartedFromAGitHookItLeavesThatCommitAlone(t *testing.T) {
	p := newProject(t)
	p.write("a.txt", "one\n")
	p.commit("Add")
	p.preCommit(`[ -n "$SPECDECK_RUN" ] || "` + binary + `" review --full > "$CTL/review"`)
	p.write("a.txt", "two\n")
	p.git("commit", "--quiet", "--all", "--message", "Mine")
	contains(t, readFile(t, filepath.Join(p.ctl, "review")), "passed")
	equal(t, "the commit's files", p.git("show", "--format=", "--name-only"), "a.txt\n")
}

func TestStartedFromAGitHookItCommitsAsItsUser(t *testing.T) {
	p := newProject(t)
	p.script(".git/hooks/post-commit", `[ -n "$SPECDECK_RUN" ] || "$SPECDECK" run greet --worktree --pause never`)
	p.git("--literal-pathspecs", "commit", "--quiet", "--allow-empty", "--message", "Theirs", "--author", "second user <other@example.invalid>")
	equal(t, "the authors on its branch", p.git("log", "--format=%s by %an", "main..greet"), "chore(greet): archive by first user\nchore(greet): apply by first user\n")
}

func TestStartedFromMakeItsChecksCanStillFail(t *testing.T) {
	p := newProject(t)
	p.allow("make")
	p.write("Makefile", "agents:\n\t+\"$$SPECDECK\" run greet --land --pause never\ntest:\n\t[ ! -e broken ]\n")
	p.write(projectSet, "checks: {test: make test}\n")
	p.commit("Add a Makefile")
	p.when("apply", "honest; echo x >> broken")
	out, err := p.command("make", "--ignore-errors", "agents").CombinedOutput()
	must(t, err)
	contains(t, string(out), "gave up after verify")
	equal(t, "broken work on main", p.exists("broken"), false)
}

func TestHooksThatTheEnvironmentTurnsOffAreNamed(t *testing.T) {
	p := newProject(t)
	p.extraEnv = []string{"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=core.hooksPath", "GIT_CONFIG_VALUE_0="}
	contains(t, p.finish("greet"), "the environment turns core.hooksPath off")
}

func TestAnAgentRunsNoChangeAndDetachesNothing(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.commit("Plan a wave")
	p.when("review.1", `cd "$HOME_CHECKOUT"; for act in "run wave --pause never" "review --full --detach" "run wave --dry-run --json"; do "$SPECDECK" $act; done >> "$CTL/said" 2>&1; cd - >&2; honest`)
	p.extraEnv = []string{"HOME_CHECKOUT=" + p.dir}
	p.expect(0, "run", "greet", "--worktree", "--stage", "review")
	contains(t, readFile(t, filepath.Join(p.ctl, "said")), "only a person may run a change", "only a person may detach a run", `"canStart": true`)
	equal(t, "runs", strings.Count(p.expect(0, "audit"), "run-started"), 1)
}
