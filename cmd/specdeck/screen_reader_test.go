//go:build tools

package main_test

import (
	"testing"

	"github.com/chromedp/chromedp"
)

// Between these two, the page's scripts take all updates for one.
const (
	holdUpdates   = `window.deaf = true, addEventListener("htmx:sse:after:message", (e) => deaf && e.stopPropagation(), true)`
	tellOfUpdates = `deaf = false, document.dispatchEvent(new Event("htmx:sse:after:message"))`
)

func (b *tab) hears(words string) {
	b.t.Helper()
	b.until("the announcement "+words, `announcer.textContent.includes("`+words+`")`)
}

func (b *tab) focuses(selector string) {
	b.t.Helper()
	b.until("the focus on "+selector, `document.activeElement.matches('`+selector+`')`)
}

func TestAScreenReaderFollowsARunFromItsStartToItsEnd(t *testing.T) {
	p := newProject(t)
	p.when("review", "await review; honest")
	p.when("verify", "await verify; honest")
	b := p.start("serve", "--port", "0").browse()
	b.visit("/changes/greet/start")
	equal(t, "live regions in the form", b.value(`document.querySelectorAll("#start [aria-live]").length`), "0")
	p.write(globalSet, "{")
	b.click(`[name="worktree"]`)
	b.hears("It cannot start")
	p.write(globalSet, "{}")
	b.click(`[name="worktree"]`)
	b.hears("It can start")

	b.click("#preflight .primary")
	b.focuses("#card-greet")
	b.until("what is no news", `!!announced`)
	p.release("review")
	p.release("verify")
	b.hears("greet: ")
	b.hears("archive")

	b.visit("/inbox")
	b.until("what is no news", `!!announced`)
	equal(t, "an old wait", b.value(`announcer.textContent.length`), "0")
	b.click("button[value=continue]")
	b.hears("greet: Completed")
	b.focuses("h1")
}

func TestAnAnsweredCardLeavesTheFocusAtTheTopOfTheNext(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.commit("Plan another")
	p.when("apply", "await end")
	for _, change := range []string{"greet", "wave"} {
		p.expect(0, "run", change, "--worktree", "--pause", "every", "--detach")
	}
	b := p.start("serve", "--port", "0").browse()
	b.visit("/inbox")
	b.until("both checkpoints", `document.querySelectorAll("button[value=continue]").length == 2`)
	b.value(`document.querySelector("#card-greet button[value=continue]").focus()`)
	b.press("\r")
	b.focuses("#card-wave")
}

func TestARefusedSaveLeadsToTheWrongValue(t *testing.T) {
	p := newProject(t)
	b := p.start("serve", "--port", "0").browse()
	b.visit("/settings")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=maxStageAttempts]"), "77.7"))
	b.click("#save")
	b.sees("#refusal", "Nothing was saved")
	b.focuses("[name=maxStageAttempts]")
}

func TestAnEndingIsAnnouncedWhereAnotherRunKeepsTheCounts(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	p.when("review", "await end; honest")
	start := func(change string) { p.expect(0, "run", change, "--stage", "review", "--detach") }
	start("greet")
	b := p.start("serve", "--port", "0").browse()
	b.visit("/specs")
	b.until("what is no news", `!!announced`)
	counts := b.value(`nav.textContent`)
	b.value(holdUpdates)

	p.release("end")
	p.ended("completed")
	b.until("no live run", `!nav.querySelector(".live")`)
	p.when("review", "await never")
	start("wave")
	b.until("the live run", `!!nav.querySelector(".live")`)
	equal(t, "the counts", b.value(`nav.textContent`), counts)
	b.value(tellOfUpdates)
	b.hears("greet: ")
}

func TestARunThatStartsAndEndsWithinOneUpdateIsAnnounced(t *testing.T) {
	p := newProject(t)
	b := p.start("serve", "--port", "0").browse()
	b.visit("/specs")
	b.until("what is no news", `!!announced`)
	b.value(holdUpdates)
	p.run(0)
	b.until("the archive's count", `!nav.querySelector(".live") && !!nav.querySelector('[data-key="a"] .count')`)
	b.value(tellOfUpdates)
	b.hears("greet: Completed")
}
