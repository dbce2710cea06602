package main_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestARequestIsShownExactlyAndAnsweredFromItsCard(t *testing.T) {
	p := acpProject(t, `ask_run 'echo <b>hi</b>\u001b[2K\u202e' && echo > ran; ask_edit "$PWD/a.txt" && echo > edited; `+tickAndEnd)
	s := p.serve()
	next := s.listen()
	id := p.detach("--stage", "apply")
	next("Allow once")
	first := p.asked(report{})
	equal(t, "the command, with nothing hidden", first.Waiting.Detail, `echo <b>hi</b>\x1b[2K\u202e`)
	contains(t, s.get(http.StatusOK, "/"), "asker asks to run a command", "echo &lt;b&gt;hi&lt;/b&gt;", "Allow all commands for this run")
	answer := func(status int, to report, word string) string {
		return s.post(status, "/runs/"+id+"/answer", "question", fmt.Sprint(to.Waiting.Question), "answer", word)
	}
	answer(http.StatusOK, first, "allow")

	second := p.asked(first)
	contains(t, second.Waiting.Summary+second.Waiting.Detail, "asks to edit a.txt", "-old\n+new\n")
	contains(t, answer(http.StatusConflict, first, "allow"), "that has been answered")
	contains(t, p.expect(1, "answer", id, "continue"), "answer allow or deny")
	answer(http.StatusOK, second, "deny")
	p.ended("completed")
	equal(t, "ran, edited", fmt.Sprint(p.exists("ran"), p.exists("edited")), "true false")
	equal(t, "requests on the record", len(p.audit("permission-asked")), 2)
	equal(t, "answers on the record", len(p.audit("permission-answered")), 2)
}

func TestLeaveForTheRunCoversOnlyItsOwnKind(t *testing.T) {
	p := acpProject(t, `ask_edit "$PWD/a"; ask_edit "$PWD/b" && echo > second; ask_edit "$PWD/../c"; ask_run ls; `+tickAndEnd)
	id := p.detach("--stage", "apply")
	inside := p.asked(report{})
	p.expect(0, "answer", id, "allow", "--for-run")
	outside := p.asked(inside)
	contains(t, outside.Waiting.Summary, "/../c")
	equal(t, "the second edit was let through", p.exists("second"), true)
	contains(t, p.expect(0, "status"), "Allowed until this run ends: all edits in the project.")
	p.expect(0, "answer", id, "deny")
	contains(t, p.asked(outside).Waiting.Summary, "run a command")
	contains(t, p.audit("permission-answered")[1].Detail, "allowed all edits in the project: asker asks to edit b")
}

func TestARequestHidesNothingBehindLeaveForTheProject(t *testing.T) {
	p := acpProject(t, `ask_edit "$PWD/a"
		ask '"kind":"move","locations":[{"path":"a"}],"rawInput":{"to":"/elsewhere"}'
		ask '"kind":"delete","locations":[{"path":"."}]'
		ask '"title":"Deploy","content":[{"type":"content","content":{"text":"It drops a table."}}]'
		ask '"rawInput":{"command":"make","workdir":"/srv","env":{"PATH":"/opt"}}'`)
	id := p.detach("--stage", "apply")
	var last report
	for _, want := range []string{"edit a", "/elsewhere", "delete .", "It drops a table.", "run a command in /srv: make\nwith the environment {\"PATH\":\"/opt\"}"} {
		last = p.asked(last)
		contains(t, last.Waiting.Summary+": "+last.Waiting.Detail, want)
		p.expect(0, "answer", id, "allow", "--for-run")
	}
}

func TestTheInboxsCommandAnswersOnlyTheRequestThatItNames(t *testing.T) {
	p := acpProject(t, `ask_run ls; ask_run 'rm -r data'; tick 1.1; done_with`)
	p.when("apply.2", tickAndEnd)
	id := p.detach("--stage", "apply")
	first := p.asked(report{})
	words := strings.Fields(find(t, "`specdeck (answer [^`]+)`", p.expect(0, "inbox")))
	contains(t, p.expect(0, words...), "Allowed: asker asks to run a command: ls")
	p.asked(first)
	contains(t, p.expect(1, words...), "that has been answered")
	p.expect(0, "answer", id, "deny", "--note", "Keep the data.")
	p.ended("completed")
	contains(t, p.prompt("apply.2"), "rm -r data", "Keep the data.")
}

func TestARequestThatCannotBeAllowedOnceIsPutToNobody(t *testing.T) {
	p := acpProject(t, `send '"id":"q","method":"session/request_permission","params":{"toolCall":{"title":"Deploy"},"options":[{"optionId":"ever","kind":"allow_always"}]}'
		read -r reply <&3; echo "$reply" > "$CTL/heard"; done_with`)
	p.detach("--stage", "apply")
	contains(t, p.ended("failed").Reason, "no way to allow this just once")
	contains(t, p.heard(), "cancelled")
	equal(t, "requests on the record", len(p.audit("permission-asked")), 0)
}

func TestLeaveForTheProjectStopsAtLinksSettingsAndCommands(t *testing.T) {
	p := acpProject(t, `ask_edit "$PWD/a"; ask_edit "$PWD/out/x"; ask_edit "$PWD/.git/hooks/pre-commit"
		ask '"kind":"execute","rawInput":{"command":"rm a"},"content":[{"type":"diff","path":"a","newText":"b"}]'`)
	must(t, os.Symlink(p.ctl, filepath.Join(p.dir, "out")))
	id := p.detach("--stage", "apply")
	var last report
	for _, want := range []string{"edit a", "edit out/x (which is " + p.ctl + "/x)", "edit .git/hooks/pre-commit", "run a command"} {
		last = p.asked(last)
		equal(t, "request", last.Waiting.Summary, "asker asks to "+want)
		p.expect(0, "answer", id, "allow", "--for-run")
	}
}

func TestARequestOfAnyShapeShowsWhatItAsks(t *testing.T) {
	cases := []struct{ request, title, detail string }{
		{`"kind":"execute","rawInput":{"command":"rm","args":["-rf","my files"]}`, "run a command", "rm -rf 'my files'"},
		{`"kind":"execute","rawInput":{"command":["sh","-c","a; b"],"cwd":"/srv"}`, "run a command in /srv", "sh -c 'a; b'"},
		{`"kind":"execute","rawInput":{"command":"rm","args":[1]}`, "run a command", `{"command":"rm","args":[1]}`},
		{`"kind":"execute","title":"make all"`, "run a command", "make all"},
		{`"kind":"execute","rawInput":{"command":"a \\\r\nb"}`, "run a command", "a \\\\r\nb"},
		{`"kind":"edit","locations":[{"path":"a.txt"}]`, "edit a.txt", "The agent does not show its change to a.txt.\n"},
		{`"kind":"delete","locations":[{"path":"a.txt"}]`, "delete a.txt", "--- a.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-kept\n"},
		{`"kind":"read","locations":[{"path":"/srv/key"}]`, "use read", "/srv/key"},
	}
	var script string
	for _, c := range cases {
		script += "ask '" + c.request + "'\n"
	}
	p := acpProject(t, script)
	p.write("a.txt", "kept\r\n")
	id := p.detach("--stage", "apply")
	var last report
	for _, c := range cases {
		last = p.asked(last)
		equal(t, c.request, last.Waiting.Summary+": "+last.Waiting.Detail, "asker asks to "+c.title+": "+c.detail)
		p.expect(0, "answer", id, "deny")
	}
}

func TestAMoveOfCodexsIsToldFromAnEditThatItDoesNotShow(t *testing.T) {
	const source, both = `[{"path":"a.txt"}]`, `[{"path":"a.txt"},{"path":"b.txt"}]`
	const moves, edits = "move a.txt to b.txt", "edit b.txt, edit a.txt"
	cases := []struct{ locations, old, text, title, detail string }{
		{source, "first", "moved", moves, "-precious"},
		{both, "first", "moved", moves, "-precious"},
		{both, "", "", moves, "-precious"},
		{both, "precious", "edited", edits, "does not show its change to a.txt"},
		{both, "", "added", edits, "does not show its change to a.txt"},
	}
	var script string
	for _, c := range cases {
		script += fmt.Sprintf(`ask '"kind":"edit","locations":%s,"content":[{"type":"diff","path":"b.txt","oldText":%q,"newText":%q,"_meta":{"kind":"update"}}]'`+"\n", c.locations, c.old, c.text)
	}
	p := acpProject(t, script)
	p.write("a.txt", "first\n")
	p.write("b.txt", "precious\n")
	id := p.detach("--stage", "apply")
	var last report
	for _, c := range cases {
		last = p.asked(last)
		equal(t, fmt.Sprint(c), last.Waiting.Summary, "asker asks to "+c.title)
		contains(t, last.Waiting.Detail, c.detail)
		p.expect(0, "answer", id, "deny")
	}
}

func TestATurnThatIsCancelledAtADenialEndsAsUsual(t *testing.T) {
	p := acpProject(t, tickAndEnd)
	p.when("apply.1", `ask_run ls && tick 1.1; ask_run 'rm a'; answer '{"stopReason":"cancelled"}'`)
	id := p.detach("--stage", "apply")
	first := p.asked(report{})
	p.expect(0, "answer", id, "allow")
	p.asked(first)
	p.expect(0, "answer", id, "deny")
	p.ended("completed")
	equal(t, "stages", p.stages(id), "apply apply")
}

func TestAStopEndsARunThatWaitsForPermission(t *testing.T) {
	p := acpProject(t, `ask_run ls && echo > ran; sleep 600`)
	id := p.detach("--stage", "apply")
	p.asked(report{})
	p.expect(0, "stop", id, "--reason", "not now")
	equal(t, "reason", p.ended("cancelled").Reason, "not now")
	equal(t, "it ran", p.exists("ran"), false)
}

func TestARequestFailsARunThatNeverPauses(t *testing.T) {
	p := acpProject(t, `ask_run 'rm -r build' && echo > ran; sleep 600`)
	stages, last := p.run(1, "--stage", "apply")
	equal(t, "stages", stages, "apply")
	contains(t, last.Reason, "asker asks to run a command, and this run never pauses", "rm -r build")
	equal(t, "it ran", p.exists("ran"), false)
}

func TestAnAskingAgentNeedsSomeoneToAsk(t *testing.T) {
	p := acpProject(t, tickAndEnd)
	contains(t, p.expect(2, "run", "greet", "--stage", "apply"), "--detach")
	equal(t, "runs", len(p.status().Ended), 0)
}

func TestAnAgentCannotAllowItself(t *testing.T) {
	p := acpProject(t, `(until [ -e "$CTL/asked" ]; do sleep 0.02; done
		"$SPECDECK" answer "$SPECDECK_RUN" allow > "$CTL/reply" 2>&1; echo $$ > "$CTL/pid.tried") &
		ask_run ls`)
	p.detach("--stage", "apply")
	p.asked(report{})
	p.release("asked")
	p.pid("tried")
	contains(t, readFile(t, p.ctl+"/reply"), "only a person may answer a run")
	equal(t, "it waits for", p.status().Reports[0].Waiting.Kind, "permission")
}

func TestDenyingEverythingFailsTheStage(t *testing.T) {
	p := acpProject(t, `ask_run ls; done_with`)
	id := p.detach("--stage", "apply")
	p.asked(report{})
	p.expect(0, "answer", id, "deny")
	contains(t, p.ended("failed").Reason, "every tool that asker tried in apply was denied: start again, and allow what it needs")
}

func TestADenialThatTheAgentEchoesCountsOnce(t *testing.T) {
	p := acpProject(t, `ask_run ls; ask_run 'rm x'
		send '"method":"session/update","params":{"update":{"sessionUpdate":"tool_call_update","toolCallId":"2","status":"failed","rawOutput":{"message":"The user rejected permission"}}}'
		`+tickAndEnd)
	id := p.detach("--stage", "apply")
	first := p.asked(report{})
	p.expect(0, "answer", id, "allow")
	p.asked(first)
	p.expect(0, "answer", id, "deny")
	p.ended("completed")
}

func TestAWaitForPermissionIsNotWorkingTime(t *testing.T) {
	p := acpProject(t, `ask_run ls && echo > ran; sleep 600`)
	p.write(globalSet, `{"timeout": {"maxStageSeconds": 3}}`)
	id := p.detach("--stage", "apply")
	p.asked(report{})
	past := time.Now().Add(3500 * time.Millisecond)
	p.until("the ceiling's time to pass", func(r report) bool { return r.Outcome == "" && time.Now().After(past) })
	p.expect(0, "answer", id, "allow")
	contains(t, p.ended("cancelled").Reason, "timeout.maxStageSeconds is 3", "This attempt: ", "usage not reported")
	equal(t, "it ran", p.exists("ran"), true)
}

func TestARequestThatNobodyAnsweredIsNoDenial(t *testing.T) {
	p := acpProject(t, `(await withdraw >&2; send '"method":"$/cancel_request","params":{"requestId":"q1"}') &
		ask_run ls; echo "$reply" > "$CTL/reply"; `+tickAndEnd)
	p.detach("--stage", "apply")
	p.asked(report{})
	p.release("withdraw")
	p.ended("completed")
	contains(t, readFile(t, p.ctl+"/reply"), `"outcome":"cancelled"`)
}

func TestAnAgentThatExitsWhileItAsksSaysSo(t *testing.T) {
	p := acpProject(t, `(await leave >&2; kill -9 $$) & ask_run 'make tidy'`)
	p.detach("--stage", "apply")
	p.asked(report{})
	p.release("leave")
	contains(t, p.ended("failed").Reason, "last request had no answer (asker asks to run a command: make tidy)")
}
