package main_test

import (
	"net/http"
	"os"
	"syscall"
	"testing"
)

const (
	anHour = `{"timeout": {"maxRunSeconds": 3600}}`
	aDay   = `{"timeout": {"maxRunSeconds": 86400}}`
)

func TestTheQueueStartsNothingWithoutTheCeilingsAndChecksThatItShowed(t *testing.T) {
	for lost, lose := range map[string]func(*project){
		"the check test": func(p *project) { p.git("stash", "--quiet", "--include-untracked") },
		"timeout.maxRunSeconds": func(p *project) {
			p.git("switch", "--quiet", "--create", "lavish")
			p.write(globalSet, aDay)
		},
	} {
		t.Run(lost, func(t *testing.T) {
			p := newProject(t)
			p.write(globalSet, anHour)
			p.commit("Set a ceiling")
			p.write(projectSet, "checks: {test: 'true'}\n")
			p.expect(0, "queue", "pause")
			p.expect(0, "queue", "greet", "--pause", "never")
			lose(p)
			p.expect(1, "queue", "resume", "--wait")
			contains(t, p.expect(0, "inbox"), "queued with "+lost+", which")
			equal(t, "runs", len(p.audit("run-started")), 0)
			p.expect(0, "queue", "greet", "--pause", "never", "--wait")
		})
	}
}

func TestTheQueueFollowsAnEditToACeiling(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, anHour)
	p.expect(0, "queue", "pause")
	p.expect(0, "queue", "greet", "--pause", "never")
	p.write(globalSet, aDay)
	p.expect(0, "queue", "resume", "--wait")
}

func TestThePreflightWarnsOfSettingsThatDoNotCount(t *testing.T) {
	const own = changesFolder + "greet/harness.json"
	p := newProject(t)
	dryRun := func() string { return p.expect(0, "run", "greet", "--dry-run") }
	p.git("branch", "older")
	p.write(own, aDay)
	p.commit("Set a ceiling")
	p.expect(0, "worktree", "add", "greet")
	p.write(own, anHour)
	lacks(t, dryRun(), "does not count", "settings come from")

	p.git("restore", own)
	p.git("switch", "--quiet", "older")
	contains(t, dryRun(), "not on main and differs from it in timeout.maxRunSeconds")
	p.git("switch", "--quiet", "main")
	p.git("rm", "--quiet", own)
	contains(t, dryRun(), "checkout no longer has "+own)
	p.git("restore", "--staged", "--worktree", own)
	p.tree("greet").write(own, anHour)
	contains(t, dryRun(), "its worktree has been edited, and does not count")
}

func TestTheQueueDoesNotRestartARunWhoseCostTheBudgetHasMissed(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 2}}`)
	p.imitate("claude", claudeCalls+claudeHangs)
	p.configure(readFile(t, p.userDir()+"/config.yaml") + `notify: 'echo "$1" > "$CTL/t"; mv "$CTL/t" "$CTL/$SPECDECK_EVENT"'` + "\n")
	p.expect(0, "queue", "greet", "--pause", "never", "--agent", "claude-cli")
	p.entry("greet", "running", "")
	must(t, syscall.Kill(p.awaiting("never").PID, syscall.SIGKILL))
	contains(t, p.expect(1, "queue", "list", "--wait"), "cost is unknown")
	eventually(t, "word that the queue has given up", func() bool { _, err := os.Stat(p.ctl + "/refused"); return err == nil })
	contains(t, readFile(t, p.ctl+"/refused"), "cost is unknown")
	equal(t, "runs", len(p.audit("run-started")), 1)
}

const spendADollar = `cat > /dev/null; echo '{"type":"result","subtype":"success","total_cost_usd":1,"result":"Question for the operator: go on?"}'`

func TestAnEntryWhoseBudgetRanOutWhileItWaitedOnYouSaysSo(t *testing.T) {
	p := newProject(t)
	p.write(globalSet, `{"budget": {"maxCostUsd": 2}}`)
	p.standIn("claude", spendADollar)
	p.expect(1, "queue", "greet", "--pause", "never", "--agent", "claude-cli", "--wait")
	p.entry("greet", "blocked", "waits on you")
	p.write(globalSet, `{"budget": {"maxCostUsd": 0.5}}`)
	p.expect(0, "answer", "greet", "reply", "--note", "yes")
	p.entry("greet", "failed", "its budget is used up")
	contains(t, p.expect(0, "inbox"), "its budget is used up")
}

func TestAChangesPageCountsNoRunOfAnEarlierChangeOfItsName(t *testing.T) {
	p := newProject(t)
	p.standIn("claude", spendADollar)
	p.run(1, "--agent", "claude-cli")
	p.expect(0, "reject", "greet", "--reason", "not like this")
	p.addChange("greet", "")
	p.run(1, "--agent", "claude-cli")
	contains(t, p.serve().wordsAt("/changes/greet"), "All 1 run", "In all: $1.00")
}

func TestAReviewerThatReachesItsShareOfTheBudgetIsNamedAsTheCause(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	p.write(globalSet, `{"budget": {"maxCostUsd": 5}}`)
	p.standIn("claude", `cat > /dev/null; echo '{"type":"result","subtype":"error_max_budget_usd","is_error":true,"total_cost_usd":0.5}'`)
	contains(t, p.expect(2, "review", "--base", "main", "--thorough", "--agent", "claude-cli"), "one of 5 reviewers has used its share")
}

func TestQueueingAgainInTheInboxGoesWithoutACheckOnlyOnceThatHasBeenSaid(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {test: 'true'}\n")
	p.when("review.1", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--wait")
	p.git("stash", "--quiet", "--include-untracked")
	s := p.serve()
	s.submit(http.StatusOK, "card-greet_requeue")
	s.inboxComesToShow("queued with the check test")
	s.submit(http.StatusOK, "card-greet_requeue")
	p.entry("greet", "done", "")
}
