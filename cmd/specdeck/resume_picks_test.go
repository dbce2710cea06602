package main_test

import (
	"net/http"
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
	p.run(1, "--stage", "review", "--agent", "claude-cli", "--model", "opus")
	equal(t, "the start form", p.serve().suggested(""), ",,")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet`")
}

func TestResumingInATerminalNamesTheFlagsThatAreLeftOut(t *testing.T) {
	p := newProject(t)
	p.failWithPicks()
	const all = "--pause never --agent claude-cli --model haiku"
	contains(t, p.expect(0, "inbox"), "`specdeck run greet "+all+"`")
	p.run(1, "--stage", "review", "--agent", "claude-cli")
	contains(t, p.expect(0, "inbox"), "`specdeck run greet "+all+"`")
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
