package main_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAQuestionIsAnsweredOnlyByItsOwnAnswer(t *testing.T) {
	p := newProject(t)
	p.write(decisions, "## Q-1: Drop the table?\n- Answer: (open)\n\nNote to self: ask first.\n\n## Q-2: Add a test?\n- Answer:\n<!-- soon -->\n\n---\n")
	items := p.inbox()
	equal(t, "open questions", len(items), 2)
	p.paste(items[1].Remedy)
	equal(t, "the one that is left", p.onlyItem("question").ID, "Q-1")
	p.expect(1, "answer", "greet", "reply", "Q-2", "--note", "Again.")
}

func TestAnAnswerThatIsAListReachesThePromptWhole(t *testing.T) {
	p := newProject(t)
	for _, notYet := range []string{"- Options: e-mail, SMS", "- [ ] e-mail\n- [ ] SMS", "\n- TODO ask the owner"} {
		p.write(decisions, "## Q-1: How to alert?\n- Answer:\n"+notYet+"\n")
		p.onlyItem("question")
	}
	p.write(decisions, "## Q-1: How to alert?\r\n- Answer: **Thus:**\r\n- E-mail: always\r\n- never by SMS\r\n- answered by: the owner\r\n"+
		"## Q-2: When?\n- Answer: At once\n- Date: in May\n## Q-3: Who?\n- Answer: All.\n- staff first\n- then: guests\n")
	p.run(0, "--stage", "review")
	contains(t, p.prompt("review.1"), "Answer: **Thus:** - E-mail: always - never by SMS\n", "Answer: At once\n", "Answer: All. - staff first - then: guests\n")
}

func TestAClosingNoteIsNotWrittenIntoAComment(t *testing.T) {
	p := newProject(t)
	p.write(tasksFile, "- [ ] 1.1 **Human-only.** Look\n  <!-- at:\n  - the totals\n  -->\n")
	p.expect(0, "close", "greet", "1.1", "--note", "They match.")
	p.gate(0, "--change", "greet")
}

func TestNamesThatOnlyEncodeTheirAccentsOtherwiseMakeNoTwins(t *testing.T) {
	const composed, decomposed = "Caf\u00e9", "Cafe\u0301"
	p := newProject(t).withCart()
	p.replace(cartSpec, "Total", decomposed)
	for operation, said := range map[string]string{"ADDED": "the encoding of accents", "MODIFIED": "with its accents encoded otherwise", "REMOVED": "with its accents encoded otherwise"} {
		name := strings.ToLower(operation)
		p.cartChange(name, operation, requirement(composed, "serve it"))
		contains(t, p.expect(1, "archive", name, "--allow-open-tasks"), said)
	}
	p.write("openspec/specs/"+decomposed+"/spec.md", p.read(cartSpec))
	p.write("openspec/changes/greet/specs/"+composed+"/spec.md", p.read(greetDelta))
	contains(t, p.expect(1, "archive", "greet", "--allow-open-tasks"), "how accents are encoded")
}

func TestLinksInADocumentLeadWhereTheyDidWhenItWasWritten(t *testing.T) {
	p := newProject(t).withCart()
	p.write(proposalFile, "## Why\n\nSee [below](#what-changes), [elsewhere](#requirement-total) and [the cart](../../specs/cart/spec.md).\n\n## What Changes\n\nA greeting.\n")
	p.expect(0, "archive", "greet", "--allow-open-tasks")
	s := p.serve()
	page := s.get(http.StatusOK, find(t, `href="(/archive/[^"]*greet)"`, s.get(http.StatusOK, "/archive")))
	contains(t, page, `id="`+find(t, `<a href="#([^"]*)">below`, page)+`">What Changes`, `<a href="#requirement-total">`)
	contains(t, s.get(http.StatusOK, find(t, `<a href="([^"]*)">the cart`, page)), "hold ten items")
	contains(t, s.get(http.StatusNotFound, "/source?file=openspec/specs/gone/spec.md"), "may have been moved")
}
