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
