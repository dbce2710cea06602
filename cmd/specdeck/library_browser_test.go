//go:build tools

package main_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// visit waits for the new document itself, and not only for a load event.
func (b *tab) visit(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.value("(window.left = true, location.origin)") + path))
	b.until(path+" to load", `!window.left && document.readyState == "complete" && !!document.querySelector("main")`)
}

func (b *tab) press(keys string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys))
}

// shortcut sends no character after the key: press does, even where the page has prevented that.
func (b *tab) shortcut(key string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: %q, bubbles: true}))`, key))
}

func TestAConflictInTheEditorLosesNeitherText(t *testing.T) {
	p := newProject(t)
	p.write(proposalFile, "\r\n## Why\r\n\r\nVisitors get no welcome.\r\n")
	b := p.start("serve", "--port", "0").browse()
	b.visit("/changes/greet")
	b.click(`[aria-label="Task 1.2"]`)
	b.sees("#change-now", "1 of 3 tasks")
	b.until("the box", `document.querySelector('[aria-label="Task 1.2"]').ariaChecked == "true"`)

	b.click(`[aria-label="Edit proposal.md"]`)
	b.until("the caret", `document.readyState == "complete" && document.activeElement.id == "text"`)
	b.value(`document.activeElement.setSelectionRange(99, 99)`)
	b.press("Typed **here**.")
	b.sees("#preview .markdown strong", "here")
	p.write(proposalFile, p.read(proposalFile)+"Written on disk.\r\n")
	const saveKey = `document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "س", code: "KeyS", ctrlKey: true, bubbles: true}))`
	b.value(saveKey)
	b.sees("#refused", "Written on disk.")
	b.sees("#refused", "Typed **here**.")
	b.until("the script", `document.readyState == "complete"`)
	equal(t, "the key sent the form again", b.value(`(addEventListener("submit", () => window.sent = true), `+saveKey+`, !!window.sent)`), "false")
	contains(t, p.read(proposalFile), "Written on disk.")
	contains(t, b.value("decodeURIComponent(location.search)"), proposalFile) // or Back would find no editor here

	b.click("#editor .primary")
	b.sees("#documents", "Typed here.")
	equal(t, "the file", p.read(proposalFile), "\r\n## Why\r\n\r\nVisitors get no welcome.\r\nTyped **here**.")
	contains(t, p.audit("document-edited")[0].Detail, "-Written on disk.")
}

func TestSearchAndFiltersFollowTheKeys(t *testing.T) {
	p := newProject(t).withLoans()
	b := p.start("serve", "--port", "0").browse()
	b.visit("/specs")
	b.press("?")
	b.sees("#keys[open]", "Filter this page's list")
	b.press(kb.Escape)
	b.shortcut("/")
	b.press("借用")
	b.sees("#quick", "See all 4")
	equal(t, "the mark", b.value(`document.querySelector("#quick mark").innerText`), "借用")
	b.press(kb.Enter)
	b.sees("#list", "Archive 3")
	b.value(`document.querySelector("#search").select()`)
	b.press("9999")
	b.until("the whole query's results", `location.search == "?q=9999" && document.querySelector("#list mark")?.innerText == "9999"`)
	b.sees("#list", "Archive 1")
	b.click("#list .snippet")
	b.sees(".source li:target", "9999 days")

	b.press("gc")
	b.until("the list", `document.readyState == "complete" && location.pathname == "/changes"`)
	b.shortcut("f")
	b.press("long")
	b.until("the filter", `!list.innerText.includes("greet")`)
	p.addChange("long-wave", "")
	b.sees("#list", "long-wave")
	lacks(t, b.value("list.innerText"), "greet")
	equal(t, "the filter's text", b.value("document.activeElement.value"), "long")
}

func TestSingleKeysCanBeTurnedOffAndOnAgain(t *testing.T) {
	b := newProject(t).start("serve", "--port", "0").browse()
	toggle := func() {
		b.click("#show-keys")
		b.click("#single-keys")
		b.press(kb.Escape)
		b.focuses("#show-keys")
	}
	b.visit("/specs")
	toggle()
	b.visit("/changes")
	b.press("?/f")
	equal(t, "what has the focus", b.value("document.activeElement.tagName"), "BODY")
	toggle()
	b.press("f")
	b.focuses("main input[type=search]")
}

func TestARelationIsEditedInItsRow(t *testing.T) {
	p := newProject(t)
	p.addChange("wave", "")
	b := p.start("serve", "--port", "0").browse()
	b.visit("/graph")
	b.click("#card-wave_relate summary")
	b.click("#card-wave_other")
	b.press("greet" + kb.Enter)
	b.sees("#forest ul ul", "wave")
	contains(t, p.read(changesFolder+"wave/.openspec.yaml"), "follows")

	b.click("#card-greet_relate summary")
	b.click("#card-greet_other")
	b.press("wave" + kb.Enter)
	b.sees("#notices", "greet → wave → greet")
	b.click(`[aria-label="Remove: follows greet"]`)
	b.until("the rows to be level", `!document.querySelector("#forest ul ul")`)
	equal(t, "the metadata", p.read(changesFolder+"wave/.openspec.yaml"), "schema: spec-driven\n")
}

func TestATemplateIsFilledInTheBrowser(t *testing.T) {
	p := newProject(t)
	b := p.start("serve", "--port", "0").browse()
	b.visit("/templates?q=jwt")
	b.click(`.actions a[href="/templates/aspnet-jwt-bearer-auth"]`)
	b.click(`[name="set.audience"]`)
	b.press(kb.End + "-of-the-shop")
	b.sees("#filled", "api-of-the-shop")
	b.press(kb.Enter)
	b.sees("#verdicts", "✓ Valid")
	contains(t, p.read(changesFolder+"aspnet-jwt-bearer-auth/tasks.md"), "api-of-the-shop")
}

func TestMarkupStaysTextInTheBrowser(t *testing.T) {
	const markup = `<img src=x id=planted>`
	p := newProject(t)
	p.write(proposalFile, "## Why\n\n"+markup+"\n\n[a link](javascript:alert(1)) </textarea>"+markup+"\n\n## "+markup+"\n")
	p.write(tasksFile, "- [ ] 1.1 "+markup+"\n")
	p.write(changesFolder+"greet/"+markup+".md", "planted\n")
	p.write(changesFolder+"greet/specs/"+markup+"/spec.md", "## ADDED Requirements\n"+requirement(markup, markup))
	p.write("openspec/specs/"+markup+"/spec.md", strings.ReplaceAll(loans(7), "Loan period", markup))
	p.addChange(markup, "follows: [greet]\n")
	p.commit(markup)
	b := p.start("serve", "--port", "0").browse()
	for _, path := range []string{
		"/", "/changes", "/changes/greet", "/changes/" + url.PathEscape(markup), "/changes/greet/archive", "/graph", "/specs", "/specs/" + url.PathEscape(markup),
		"/search?q=planted", "/edit?file=" + proposalFile, "/source?file=" + proposalFile, "/timeline", "/timeline/greet", "/timeline/greet/versions",
	} {
		b.visit(path)
		equal(t, path+" shows the markup", b.value(fmt.Sprintf(`document.querySelector("main").textContent.includes(%q)`, markup)), "true")
		equal(t, path+" has made of it", b.value(`document.querySelectorAll('#planted, [href^="javascript"]').length`), "0")
	}
}
