//go:build tools

package main_test

import (
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

func TestACommentOnADiffLineReachesTheNextPrompt(t *testing.T) {
	p := newProject(t)
	p.write("code.txt", "one\ntwo\nthree\n")
	p.when("apply.1", `honest; printf 'one\nzwei\nthree\n' > code.txt`)
	b := p.start("serve", "--port", "0").browse()
	p.detach()
	p.pausedBefore("archive")
	b.until("the count in the title", `document.title.startsWith("(1) ")`)
	b.click(`#card-greet a[href$="tab=diff"]`)

	comment := func(line, text string) {
		b.click(`.listing[id$="code_2etxt"] a[data-line="` + line + `"]`)
		b.until("the field to have the focus", `document.activeElement.id == "writing"`)
		b.do(chromedp.SendKeys(chromedp.CSS("#writing"), text))
		b.click(".comment .primary")
		b.sees(`.listing[id$="code_2etxt"]`, "Line 2 · "+text)
		b.until("the line to have the focus", `document.activeElement.dataset.line == "`+line+`"`)
	}
	comment("2", "Keep to English.")
	comment("-2", "This was right.")
	b.sees("#run-actions", "Send back (2 comments)")
	b.click(`#run-actions details[id^="back-"] summary`)
	b.click(`#run-actions button[value="back"]`)

	eventually(t, "a second apply", func() bool { return p.calls("verify") == 2 })
	contains(t, p.prompt("apply.2"), `- code.txt, line 2 ("zwei"): Keep to English.`, `- code.txt, removed line 2 ("two"): This was right.`)
}

func TestACommentKeepsItsPlaceOnAPhone(t *testing.T) {
	p := newProject(t)
	p.when("apply", "honest; i=0; while [ $i -lt 200 ]; do i=$((i+1)); echo line $i; done > code.txt")
	id := p.detach()
	p.pausedBefore("archive")
	b := p.start("serve", "--port", "0").browse()
	b.do(chromedp.EmulateViewport(390, 800))
	b.visit("/runs/" + id + "?tab=diff")
	const line = `.listing[id$="code_2etxt"] a[data-line="40"]`
	b.click(line)
	b.until("the field to have the focus", `document.activeElement.id == "writing"`)
	b.do(chromedp.SendKeys(chromedp.CSS("#writing"), "Here."))
	before := b.value("scrollY")
	b.click(".comment .primary")
	b.sees(`.listing[id$="code_2etxt"]`, "Line 40 · Here.")
	equal(t, "the scroll position", b.value("scrollY"), before)
}

func TestFollowingALinkLosesNoNotification(t *testing.T) {
	p := newProject(t)
	b := p.start("serve", "--port", "0").browse()
	const permit = `window.shown = [], window.Notification = class { static permission = "granted"; constructor(title) { shown.push(title) } }`
	b.value(`localStorage.notify = "on", ` + permit + `, askForNews(), 0`)
	b.until("the first reading", `sessionStorage.told != undefined`)
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: permit})
	must(t, err)
	b.value(`fetch = () => new Promise(() => {}), 0`) // so that only the next page can hear of it
	p.run(0, "--stage", "review")
	b.visit("/specs")
	b.until("word of the ending", `shown.includes("greet")`)
}

func TestTheBrowserNotifiesOnlySomeoneWhoAskedForIt(t *testing.T) {
	p := newProject(t)
	s := p.start("serve", "--port", "0")
	b := s.browse()
	b.click(`nav a[href="/inbox"]`)
	b.sees("#inbox", "Nothing needs you")
	// A headless browser shows none, so this stands where the system would.
	b.value(`window.shown = [], window.Notification = class {
		static permission = "granted"; static requestPermission = async () => "granted";
		constructor(title, {body}) { shown.push(title + ": " + body) } }, document.getElementById("notify").disabled = false`)
	p.run(0, "--stage", "review")
	b.click("#notify")
	b.sees("#notify", "Stop notifying me")

	id := p.detach()
	b.until("word of the checkpoint", `shown.length > 0`)
	b.click(`#inbox button[value="continue"]`)
	p.ended("completed")
	b.until("word of the ending", `shown.length > 1`)
	contains(t, b.value(`shown.join("|")`), "greet: Verify passed", "|greet: Completed: archived as")
	equal(t, "notifications of "+id, b.value("shown.length"), "2")
}

func TestADoubleClickDoesNotAllowTheNextRequest(t *testing.T) {
	p := acpProject(t, `ask_run ls; ask_run 'rm -r data'; `+tickAndEnd)
	b := p.start("serve", "--port", "0").browse()
	b.value(`window.takes = [], document.addEventListener("animationstart", (e) => takes.push(getComputedStyle(e.target).pointerEvents))`)
	p.detach("--stage", "apply")
	const allow = `#card-greet .primary[value="allow"]`
	b.until("the button to take a click", `getComputedStyle(document.querySelector('`+allow+`')).pointerEvents == "auto"`)
	b.value(`takes.length = 0`)
	b.click(allow)
	b.sees("#card-greet", "rm -r data")
	b.until("the next request to start out deaf", `takes.includes("none")`)
}
