package main_test

import (
	"net/http"
	"strings"
	"testing"
)

const startPage = "/changes/greet/start"

// failWithPicks has a chain fail under a stand-in for claude, where the settings name the script.
func (p *project) failWithPicks() {
	p.standIn("claude", "cat > /dev/null; exit 3")
	p.write(globalSet, `{"stepAgents": {"propose": "script", "review": "script", "apply": "script", "verify": "script"}}`)
	p.run(1, "--pause", "never", "--agent", "claude-cli", "--model", "haiku")
}

func (s *server) suggested(query string) string {
	s.t.Helper()
	f := s.form(startPage+query, "start")
	return f.values.Get("pause") + "," + f.values.Get("agent") + "," + f.values.Get("model")
}

func (s *server) inboxPage() string {
	s.t.Helper()
	return s.do(http.StatusOK, s.request(http.MethodGet, "/inbox", nil))
}

func TestResumingInTheBrowserOffersWhatTheChainWasStartedWith(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	equal(t, "before any run", s.suggested(""), ",,")
	p.failWithPicks()
	equal(t, "after a failure", s.suggested(""), "never,claude-cli,haiku")
	equal(t, "for one stage", s.suggested("?stage=propose"), ",claude-cli,haiku")
	equal(t, "for a task, which has its own agent", s.suggested("?task=1.1"), ",,")
	equal(t, "with another agent", s.suggested("?agent=script"), "never,script,")
	equal(t, "once they are taken back", s.suggested("?pause=&agent="), ",,")

	f := s.form(startPage, "start")
	lacks(t, f.text, "last started with")
	p.standIn("claude", `echo "$@" > "$CTL/resumed"; cat > /dev/null; exit 3`)
	s.do(http.StatusOK, s.request(http.MethodPost, f.action, f.values))
	eventually(t, "the second run to fail", func() bool { return len(p.status().Ended) == 2 })
	contains(t, readFile(t, p.ctl+"/resumed"), "--model haiku")

	p.run(0, "--stage", "review", "--agent", "script")
	equal(t, "past a stage that ran alone", s.suggested(""), "never,claude-cli,haiku")
	p.when("apply", "exit 3")
	p.run(1, "--pause", "never")
	equal(t, "after a chain that followed the settings", s.suggested(""), "never,,")
}

func TestWhatWasPickedForOneStageIsNotOfferedForAll(t *testing.T) {
	p := newProject(t)
	p.standIn("claude", "cat > /dev/null; exit 3")
	p.run(1, "--stage", "apply", "--pause", "never", "--agent", "claude-cli", "--model", "opus")
	s := p.serve()
	equal(t, "the start form", s.suggested(""), ",,")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --stage apply --pause never --agent claude-cli --model opus`")
	contains(t, s.inboxPage(), "Resume apply…", "start?agent=claude-cli&amp;model=opus&amp;pause=never&amp;stage=apply")

	p.when("review", `report '{"verdict": "changes-needed", "findings": [{"severity": "high", "title": "Too vague"}]}'`)
	contains(t, p.expect(1, "run", "greet", "--stage", "review", "--agent", "script"), "seen to that: specdeck run greet\n")
}

func TestATaskThatRanAloneIsResumedWithItsAgent(t *testing.T) {
	p := newProject(t)
	p.when("apply", "exit 3")
	contains(t, p.expect(1, "run", "greet", "--task", "1.2", "--agent", "script"), "specdeck run greet --task 1.2 --agent script\n")
	s := p.serve()
	contains(t, s.inboxPage(), "Resume task 1.2…", "start?agent=script&amp;")
	equal(t, "the chain's form", s.form(startPage, "start").values.Get("task"), "")
}

func TestAHeldLandingIsMendedWithThePicksOfItsChain(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--pause", "never", "--agent", "script")
	p.write("notes/greet/1.1.md", "mine\n")
	p.commit("Get there first")
	const mend = "`specdeck run greet --pause never --agent script`"
	contains(t, p.expect(1, "land", "greet"), mend)
	contains(t, p.expect(0, "inbox"), mend)
	equal(t, "the start form", p.serve().suggested(""), "never,script,")

	p.tree("greet").git("merge", "--quiet", "--no-edit", "--strategy-option=ours", "main")
	contains(t, p.expect(0, "inbox"), "has since been settled", "go on with `specdeck land greet`")
}

func TestAChangeThatWasHandedOverStaysInTheInboxUntilItGoesOn(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, p.read(tasksFile)+"- [ ] 1.4 **Human-only** Look at it\n")
	const again = "specdeck run greet --pause never --agent script --land"
	contains(t, p.expect(1, "run", "greet", "--land", "--pause", "never", "--agent", "script"), again)
	p.expect(0, "close", "greet", "1.4", "--note", "It looks well.")
	contains(t, p.expect(0, "inbox"), "has since been settled", again)
	p.expect(0, strings.Fields(again)[1:]...)
	contains(t, p.expect(0, "inbox"), "Nothing needs you")
}

func TestAResumeOnAnotherBranchSaysWhereTheWorkIs(t *testing.T) {
	p := newProject(t)
	p.git("switch", "--quiet", "--create", "feat")
	p.when("verify", "exit 3")
	p.run(1, "--pause", "never")
	p.commit("So far")
	p.git("switch", "--quiet", "--create", "further")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "worked on feat")
	p.git("switch", "--quiet", "main")
	contains(t, p.expect(0, "run", "greet", "--dry-run"), "worked on feat", "`git switch feat`")
}

func TestAChangeThatTheQueueRefusedIsOfferedItsPicks(t *testing.T) {
	p := newProject(t)
	p.expect(0, "queue", "pause")
	p.git("branch", "release")
	p.expect(0, "queue", "greet", "--pause", "never", "--agent", "script", "--land", "--base", "release")
	p.write(changeSet, "{")
	p.expect(1, "queue", "resume", "--wait")
	p.write(changeSet, "{}")
	s := p.serve()
	equal(t, "the start form", s.suggested(""), "never,script,")
	equal(t, "a landing on another base", s.form(startPage, "start").values.Has("land"), false)
	contains(t, s.wordsAt(startPage), "queued for release")
}

func TestQueueingAgainInATerminalKeepsTheChecks(t *testing.T) {
	p := newProject(t)
	p.write(projectSet, "checks: {test: 'true'}\n")
	p.when("review.1", "exit 3")
	p.expect(1, "queue", "greet", "--pause", "never", "--land", "--wait")
	p.git("stash", "--quiet", "--include-untracked")
	contains(t, p.expect(1, "queue", "again", "greet", "--wait"), "no longer has")
	p.git("stash", "pop", "--quiet")
	p.expect(0, "queue", "again", "greet", "--wait")
	contains(t, p.expect(2, "queue", "again", "greet"), "no failed entry")
}

func TestARefusedArchiveCommitKeepsTheGitStage(t *testing.T) {
	p := newProject(t)
	p.write(changeSet, `{"reviewGate": {"mode": "agent-sufficient"}, "gitStageAllowlist": {"remotes": ["origin"], "branches": ["*"]}}`)
	p.commit("Plan")
	p.git("remote", "add", "origin", t.TempDir())
	p.beforeGit("*commit*archive*", "exit 1")
	p.run(1, "--worktree", "--pause", "never")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --stage git`")
}

func TestResumingInATerminalNamesTheFlagsThatAreLeftOut(t *testing.T) {
	p := newProject(t)
	p.failWithPicks()
	const all = "--pause never --agent claude-cli --model haiku"
	contains(t, p.expect(0, "inbox"), "`specdeck run greet "+all+"`")
	p.run(1, "--stage", "review", "--agent", "claude-cli")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --stage review --pause never --agent claude-cli`")
	dryRun := func(flags ...string) string {
		return p.expect(0, append([]string{"run", "greet/", "--dry-run"}, flags...)...)
	}
	contains(t, dryRun(), "last started with `"+all+"`")
	contains(t, dryRun("--pause", "every", "--agent", "claude-cli"), "last started with `--model haiku`")
	lacks(t, dryRun("--pause", "never", "--agent", "claude-cli", "--model", "haiku"), "last started with")
	lacks(t, dryRun("--pause", "every", "--agent", "script"), "last started with")

	p.write(globalSet, `{"stepAgents": {"review": {"agent": "claude-cli", "model": "haiku"}}}`)
	lacks(t, dryRun("--stage", "review"), "last started with")
}

func TestAChainThatWasToLandIsOfferedThatAgain(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	equal(t, "before any run", s.form(startPage, "start").values.Has("land"), false)
	p.standIn("claude", "cat > /dev/null; exit 3")
	p.run(1, "--pause", "never", "--agent", "claude-cli", "--land")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet --pause never --agent claude-cli --land`")
	dryRun := []string{"run", "greet", "--dry-run", "--pause", "never", "--agent", "script"}
	contains(t, p.expect(0, dryRun...), "last started with `--land`")
	lacks(t, p.expect(0, append(dryRun, "--land")...), "last started with")
	lacks(t, p.expect(0, "run", "greet", "--dry-run", "--agent", "script", "--stage", "review"), "--land")
	lacks(t, s.form(startPage+"?pause=never&agent=script&land=yes&stage=review", "start").text, "fast-forwards")
	equal(t, "once it is unticked", s.form(startPage+"?pause=never", "start").values.Has("land"), false)

	f := s.form(startPage+"?agent=script", "start")
	s.do(http.StatusOK, s.request(http.MethodPost, f.action, f.values))
	eventually(t, "the second run to end", func() bool { return len(p.status().Ended) == 2 })
	contains(t, p.git("ls-tree", "-r", "--name-only", "HEAD"), "-greet/proposal.md")
}

func TestTheWishToLandGoesWithTheWorktree(t *testing.T) {
	p := newProject(t)
	p.git("branch", "release")
	p.when("verify", "exit 3")
	p.run(1, "--pause", "never", "--land", "--base", "release")
	p.expect(0, "worktree", "remove", "greet", "--discard")
	s := p.serve()
	equal(t, "the rest", s.suggested(""), "never,,")
	equal(t, "the landing", s.form(startPage, "start").values.Has("land"), false)
	lacks(t, p.expect(0, "inbox"), "--land")
}

func TestThePreflightNamesAModelThatNoCommandShows(t *testing.T) {
	p := newProject(t)
	p.configure("agents:\n  asker: {command: [sh], protocol: acp}\n")
	contains(t, p.expect(0, "run", "greet", "--agent", "asker", "--model", "big", "--dry-run"), "asker with big (your choice)")
	contains(t, p.serve().wordsAt(startPage+"?agent=asker&model=big"), "asker with big")
}

func TestAModelThatCannotBeOneStaysInItsFormAndStartsNothing(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	for page, id := range map[string]string{startPage: "start", "/queue": "start-many"} {
		f := s.form(page, id)
		f.values.Set("model", "--yolo")
		again := s.readForm(s.do(http.StatusUnprocessableEntity, s.request(http.MethodPost, f.action, f.values)), id)
		contains(t, again.text, `The model "--yolo"`)
		equal(t, "what was typed", again.values.Get("model"), "--yolo")
	}
	contains(t, p.expect(0, "queue", "list"), "The queue is empty")
	equal(t, "runs", len(p.status().Reports)+len(p.status().Ended), 0)
}

func TestTheQueuesFormPassesItsModelOn(t *testing.T) {
	p := newProject(t)
	p.standIn("claude", `echo "$@" > "$CTL/called"; cat > /dev/null; exit 3`)
	s := p.serve()
	f := s.form("/queue?agent=claude-cli&model=+haiku+", "start-many")
	contains(t, f.text, "verify by claude-cli with haiku; archive by specdeck")
	s.do(http.StatusOK, s.request(http.MethodPost, f.action, f.values))
	p.expect(1, "queue", "list", "--wait")
	contains(t, readFile(t, p.ctl+"/called"), "--model haiku")
}

func TestANewChangeGetsNoPicksFromAnEarlierOneOfItsName(t *testing.T) {
	p := newProject(t)
	p.failWithPicks()
	p.expect(0, "reject", "greet", "--reason", "not like this")
	p.addChange("greet", "")
	equal(t, "the start form", p.serve().suggested(""), ",,")
	lacks(t, p.expect(0, "run", "greet", "--dry-run"), "last started with")
}

func TestThePicksOfAChainThatCompletedAreNotOfferedAgain(t *testing.T) {
	p := newProject(t)
	p.run(0, "--worktree", "--pause", "never", "--agent", "script")
	equal(t, "the start form", p.serve().suggested(""), ",,")
}
