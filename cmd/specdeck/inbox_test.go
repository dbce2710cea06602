package main_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// submit sends one form of the Inbox as a browser without JavaScript would, with further fields as name, value.
func (s *server) submit(status int, id string, fields ...string) string {
	s.t.Helper()
	f := s.form("/inbox", id)
	if f.action == "" {
		s.t.Fatalf("the Inbox has no form %s in: %s", id, f.text)
	}
	for i := 0; i < len(fields); i += 2 {
		f.values.Set(fields[i], fields[i+1])
	}
	return s.do(status, s.request(http.MethodPost, f.action, f.values))
}

func (s *server) inboxCounts(n string) {
	s.t.Helper()
	equal(s.t, "the count in the title", find(s.t, `<title>(?:\((\d+)\) )?Runs`, s.get(http.StatusOK, "/runs")), n)
}

func TestTheInboxTakesEachAnswerInPlace(t *testing.T) {
	p := pleadingProject(t)
	p.write(tasksFile, p.read(tasksFile)+othersTasks)
	p.write(projectSet, guardsTheFile)
	p.write("broken.txt", "")
	p.when("review.1", `echo 'Question for the operator: In <b>Welsh</b>?'`)
	p.when("apply.1", `honest; rm broken.txt; tick 1.4`)
	s := p.serve()
	contains(t, s.get(http.StatusOK, "/inbox"), "Nothing needs you", "Can wait", "Look at it")
	handed := func(waitsOn, count, shown string) {
		t.Helper()
		_, last := p.run(1)
		equal(t, "waits on", last.WaitsOn, waitsOn)
		eventually(t, "the Inbox to show "+shown, func() bool { return strings.Contains(s.get(http.StatusOK, "/inbox"), shown) })
		s.inboxCounts(count)
	}
	firstForm := func(action string) string {
		t.Helper()
		return find(t, `<form id="([^"]*)"[^>]*action="/changes/greet/`+action+`"`, s.get(http.StatusOK, "/inbox"))
	}

	handed("question", "1", "In &lt;b&gt;Welsh&lt;/b&gt;?")
	s.submit(http.StatusOK, firstForm("answers"), "note", "Yes.")
	handed("checks", "1", "already red")
	s.submit(http.StatusOK, "accept-H1", "decision", "accept")
	handed("guard", "1", "task 1.4 was ticked")
	contains(t, s.get(http.StatusOK, "/decisions/H2"), "+- [x] 1.4")
	s.submit(http.StatusOK, "undo-H2", "decision", "undo")
	handed("exemption", "1", "The table has ten rows.")
	s.submit(http.StatusOK, "exempt-F1-form", "decision", "exempt", "note", "Fine.")
	handed("tasks", "2", "Waits on you")
	contains(t, s.get(http.StatusOK, "/changes/greet/start?task=1.5"), "you chose task 1.5 alone")
	first := firstForm("tasks")
	contains(t, s.submit(http.StatusConflict, first, "note", "Typed words", "wording", "1.4 Another"), "Typed words")
	s.submit(http.StatusOK, first, "note", "Seen.")
	eventually(t, "the closed task to go", func() bool { return firstForm("tasks") != first })
	s.submit(http.StatusOK, firstForm("tasks"), "note", "Measured.")

	stages, _ := p.run(0)
	equal(t, "stages", stages, "archive")
	s.inboxCounts("")
	contains(t, p.prompt("review.2"), "Answer: Yes.")
}

func TestTheInboxEnrolsAKeyAndAcceptsAHeldArchive(t *testing.T) {
	p := newProject(t)
	p.write(delta, p.read(delta)+"\n## Notes\n\nThis would be dropped.\n")
	second := p.as("second user")
	second.configure(readFile(t, p.userDir()+"/config.yaml"))
	_, last := second.run(1)
	equal(t, "waits on", last.WaitsOn, "archive")
	s := p.serve()
	s.inboxCounts("2")

	s.submit(http.StatusOK, "enrol-"+p.inbox()[1].ID)
	contains(t, p.expect(0, "status"), "signed by first user")
	contains(t, s.submit(http.StatusConflict, "card-greet_accept", "shown", "other findings"), "look again")
	s.submit(http.StatusOK, "card-greet_accept")
	equal(t, "it is archived", p.archived(), true)
	equal(t, "findings accepted", len(p.audit("findings-accepted")), 1)
}

func TestTheRunPageShowsTheEvidence(t *testing.T) {
	p := pleadingProject(t)
	p.write(projectSet, guardsTheFile)
	p.when("apply.1", `honest; echo '<script>x</script>' > broken.txt`)
	p.when("apply.2", `rm broken.txt`)
	p.when("apply.3", `echo more > work.txt`)
	_, last := p.run(1)
	s := p.serve()
	tab := func(query string) string { return s.get(http.StatusOK, "/runs/"+last.RunID+"?tab="+query) }

	contains(t, tab("diff"), "Diff (6)", "apply · script, attempt 2", "&lt;script&gt;x")
	one := tab("diff&attempt=2&file=notes/greet/1.2.md")
	contains(t, one, "Wire it")
	lacks(t, one, "&lt;script&gt;x")
	contains(t, tab("checks"), "before apply", "It exited with code 3", "FAIL: the greeting is rude")
	contains(t, tab("findings"), "Findings (1)", "It scans the table", "code.txt:2", "scan the table")
	contains(t, tab("prompt&attempt=2"), "Your job: implement the change")
	contains(t, tab("plan"), "Visitors get no welcome.")
	s.get(http.StatusNotFound, "/runs/"+last.RunID+"?tab=none")
}

func TestACommentOnThePlanGoesBackWithoutJavaScript(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	id := p.detach("--pause", "every")
	p.pausedBefore("apply")
	const proposal = "openspec/changes/greet/proposal.md"
	comment := func(text string) string {
		return s.post(http.StatusOK, "/runs/"+id+"/comments", "file", proposal, "line", "3", "code", "Visitors get no welcome.", "note", text)
	}
	contains(t, s.get(http.StatusOK, "/runs/"+id+"?tab=plan&line=3&file="+url.QueryEscape(proposal)), "Add comment")
	page := comment("Never mind.")
	s.post(http.StatusOK, "/runs/"+id+"/comments", "file", proposal, "remove", find(t, `name="remove" value="(\d+)"`, page))
	contains(t, comment("Say who says so."), "Line 3</strong> · Say who says so.", "Send back (1 comment)")

	p.expect(0, "stop", id, "--reason", "Lunch")
	p.ended("cancelled")
	contains(t, p.expect(0, "queue", "greet", "--pause", "every"), "1 unsent comment")
	p.startsRun(2)
	id = p.pausedBefore("apply").InstanceID
	p.expect(0, "answer", id, "back")
	p.pausedBefore("review")
	contains(t, p.prompt("propose.1"), proposal+`, line 3 ("Visitors get no welcome."): Say who says so.`)
	lacks(t, p.prompt("propose.1"), "Never mind.")
	lacks(t, s.get(http.StatusOK, "/"), "1 comment")
}

func TestTheRollbackButtonCarriesOutOnlyWhatItShowed(t *testing.T) {
	p := appliedProject(t, rewrites)
	_, last := p.run(0, "--stage", "apply")
	s, address := p.serve(), "/runs/"+last.RunID+"/rollback"
	shown := shownIn(t, s.get(http.StatusOK, address))
	p.write("kept.txt", "mine, later\n")
	page := s.post(http.StatusConflict, address, "to", "apply", "shown", shown, "overwrite", "on")
	contains(t, page, "changed since the preview", "Holds a later edit")

	contains(t, s.post(http.StatusOK, address, "to", "apply", "shown", shownIn(t, page), "overwrite", "on"), "Undo the last rollback")
	equal(t, "the file", p.read("kept.txt"), "uncommitted\n")
	s.post(http.StatusOK, address, "undo", "1", "shown", shownIn(t, s.get(http.StatusOK, address+"?undo=1")))
	equal(t, "the file", p.read("kept.txt"), "mine, later\n")
}
