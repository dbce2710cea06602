//go:build tools

package main_test

import (
	"fmt"
	"testing"
)

// backAsInSafari does to the open page what WebKit does to one that it has kept for Back.
const backAsInSafari = `(() => {
	window.kept = true;
	dispatchEvent(new PageTransitionEvent("pagehide", {persisted: true}));
	dispatchEvent(new PageTransitionEvent("pageshow", {persisted: true}));
	for (const form of document.querySelectorAll("form[autocomplete=off]")) form.reset();
})()`

func TestAPageThatWasKeptForBackLosesNoTextAndNoChoice(t *testing.T) {
	p := newProject(t)
	b := p.start("serve", "--port", "0").browse()
	const redrawn = `!window.kept && document.readyState == "complete" && `

	b.visit("/changes/greet/start")
	b.click(`[name="land"]`)
	b.value(backAsInSafari)
	b.until("the choice", redrawn+`document.querySelector('[name="land"]').checked`)

	b.visit("/edit?file=" + proposalFile)
	b.press("Typed. ")
	b.value(backAsInSafari)
	b.until("the text", redrawn+`document.querySelector("#editor[data-unsaved] textarea")?.value.startsWith("Typed. ")`)

	p.write(proposalFile, "Written on disk.\n")
	b.click("#editor .primary")
	b.sees("#refused", "Written on disk.")
	b.click("#text")
	b.press("More.")
	b.value(backAsInSafari)
	equal(t, "the refusal is kept, and not asked for again", b.value(`[window.kept, redrawing]`), "true,false")
	contains(t, b.value(`editor.elements.text.value`), "Typed. ", "More.")
}

func TestAPageThatWasKeptForBackHasTheLatestDraft(t *testing.T) {
	p := newProject(t)
	p.write(decisions, "## Q-1: Which port?\n- Answer: (open)\n")
	b := p.start("serve", "--port", "0").browse()
	b.visit("/inbox")
	const field = `document.querySelector("[data-drafts] textarea")`
	b.click("[data-drafts] textarea")
	b.press("The old")
	b.value(`sessionStorage.setItem("draft " + ` + field + `.id, "The old one")`)
	b.value(backAsInSafari)
	equal(t, "the answer", b.value(field+".value"), "The old one")
}

func TestAnUpdateAboveMovesNoReaderWhereTheBrowserDoesNotAnchor(t *testing.T) {
	p := newProject(t)
	for i := range 14 {
		p.addChange(fmt.Sprintf("wave-%02d", i), "")
	}
	b := p.start("serve", "--port", "0").browse()
	b.value(`document.documentElement.style.overflowAnchor = "none"`)
	const card = `document.getElementById("card-wave-08")`
	b.value(card + `.scrollIntoView()`)
	top := b.value(`Math.round(` + card + `.getBoundingClientRect().top)`)
	equal(t, "it has scrolled", b.value(`scrollY > 0`), "true")
	p.when("review", "await end")
	p.detach()
	b.sees("#card-greet", "awaiting end")
	b.until("the card to be where it was", `Math.abs(`+card+`.getBoundingClientRect().top - `+top+`) < 3`)
}

func TestACopyOfADiffHasItsEmptyLinesAndNoNumbers(t *testing.T) {
	p := newProject(t)
	p.when("apply", `honest; printf 'one\n\ntwo\n' > code.txt`)
	p.detach()
	b := p.start("serve", "--port", "0").browse()
	b.visit("/runs/" + p.pausedBefore("archive").InstanceID + "?tab=diff")
	equal(t, "the selection", b.value(`(() => {
		const rows = document.querySelectorAll('.listing[id$="code_2etxt"] .added pre');
		getSelection().setBaseAndExtent(rows[0], 0, rows[2], 1);
		return JSON.stringify(getSelection().toString()) })()`), `"one\n\ntwo"`)
}

func TestAPageThatWasKeptForBackHasWhatWasSentInVain(t *testing.T) {
	b := newProject(t).start("serve", "--port", "0").browse()
	b.visit("/changes/greet/reject")
	const field = `document.querySelector("[data-drafts] textarea")`
	b.click("[data-drafts] textarea")
	b.press("Not needed")
	b.value(field + `.form.dispatchEvent(new Event("submit", {bubbles: true}))`) // which sends nothing
	b.value(backAsInSafari)
	equal(t, "the reason", b.value(field+".value"), "Not needed")
}
