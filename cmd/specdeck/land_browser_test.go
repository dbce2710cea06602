//go:build tools

package main_test

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestReadyChangesAreStartedAndLandedInTheBrowser(t *testing.T) {
	p := newProject(t).withCart()
	p.cartChange("with-tax", "MODIFIED", requirement("Total", "show a total <b>with tax</b>"))
	p.cartChange("in-euros", "MODIFIED", requirement("Total", "show a total in euros"))
	b := p.start("serve", "--port", "0").browse()
	b.click(`#card-with-tax a[href*="compare"]`)
	b.sees(".sides", "show a total <b>with tax</b>")
	b.click(`nav a[href="/"]`)

	b.click(`a[href="/queue"]`)
	b.click(`input[name="change"][value="greet"]`)
	b.value(`(s => (s.value = "never", s.dispatchEvent(new Event("input", {bubbles: true}))))(document.querySelector('[name="pause"]'))`)
	b.sees("#preflight", "Never pause")
	b.click("#preflight .primary")
	b.sees("#queue", "2 done")
	b.sees("#card-greet", "Ready to review")
	b.sees("#card-in-euros", "Ready to land")

	p.write("openspec/changes/with-tax/design.md", "A later thought.\n")
	b.sees("#card-with-tax", "was edited after the change moved to its worktree")
	p.git("clean", "--force", "--quiet", "openspec/changes/with-tax/design.md")
	for _, name := range []string{"with-tax", "in-euros"} {
		b.click(`#card-` + name + ` a[href$="stage=land"]`)
		b.sees("#preflight", "fast-forwards main")
		b.click("#preflight .primary")
		b.sees("#card-with-tax", "Landed")
	}
	b.sees("#card-in-euros", "Landing held")
	b.until("the count in the title", `document.title.startsWith("(1) ")`)

	b.click(`nav a[href="/worktrees"]`)
	b.sees("#card-in-euros", "3 unmerged commits")
	b.click("#card-in-euros summary")
	b.click("#card-in-euros .danger")
	b.sees("main", "Its work is kept as refs/specdeck/discarded/in-euros-")
	b.sees("#trees", "No change has a worktree")
	p.when("apply", "await go; honest")
	p.detach("--worktree", "--pause", "never")
	b.sees("#card-greet", "A run is at work")
	p.release("go")
	b.sees("#card-greet", "unmerged commits")
	b.sees("#card-greet", "Discard")
}

func TestARangeIsReviewedInTheBrowser(t *testing.T) {
	p := newProject(t)
	plantFault(p)
	b := p.start("serve", "--port", "0").browse()
	b.click(`a[href="/review"]`)
	b.sees("#preflight", "the whole codebase at feature")
	b.value(`document.querySelector('[name="what"]').value = "range"`)
	b.do(chromedp.SendKeys(chromedp.CSS(`[name="base"]`), "main\t"))
	b.sees("#preflight", "main..feature")
	b.click("#preflight .primary")
	b.sees(".tabbed", "It subtracts")
	b.click(`nav a[href="/"]`)
	b.sees("#group-finished", "Review of main..feature")
}
