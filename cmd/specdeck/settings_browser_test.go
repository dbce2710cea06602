//go:build tools

package main_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

func TestARaiseKeepsAChoiceThatThePreflightHasNotCaughtUpWith(t *testing.T) {
	p := newProject(t)
	p.overspend()
	b := p.start("serve", "--port", "0").browse()
	b.click(`#card-greet a[href$="/start"]`)
	b.click("#start .fields [name=land]")
	b.until("the offer to have it", `!!document.querySelector("#raise-offer [name=land]")`)
	b.value(`document.querySelector("#start .fields [name=land]").click(), document.querySelector("#raise-offer button").click(), ""`)
	b.until("the preflight to allow a start", `location.search != "" && !document.querySelector("#raise-offer") && !!document.querySelector("#preflight")`)
	equal(t, "Land", b.value(`String(document.querySelector("#start .fields [name=land]").checked)`), "false")
}

func TestTheSettingsFollowTheChosenAgentAndABudgetIsRaised(t *testing.T) {
	field := func(key string) string { return "[name='" + key + "']" }
	p := newProject(t)
	p.overspend()
	b := p.start("serve", "--port", "0").browse()
	b.click(`#card-greet a[href$="/start"]`)
	b.click("#raise-offer button")
	b.until("the preflight to allow a start", `!document.querySelector("#raise-offer") && !document.querySelector("#preflight button.primary").disabled`)

	b.click(`#preflight a[href^="/settings?"]`)
	b.until("htmx", `!!document.querySelector("#settings[data-htmx-powered]")`)
	b.do(chromedp.SendKeys(chromedp.CSS(field("stepAgents.apply.agent")), "s"))
	b.until("the options to go", fmt.Sprintf(`!document.querySelector(%q)`, field("stepAgents.apply.model")))
	b.sees("#budget", "no usage is reported by script")

	// The answer to one field arrives while the next is being typed in.
	b.do(chromedp.SendKeys(chromedp.CSS(field("maxStageAttempts")), "two\t6"))
	b.sees("#chain", `This is "two": type a whole number`)
	b.do(chromedp.KeyEvent("00"))
	equal(t, "the field in hand", b.value(`document.activeElement.name + " " + document.activeElement.value`), "timeout.maxRunSeconds 600")

	b.value(fmt.Sprintf(`document.querySelector(%q).select()`, field("maxStageAttempts")))
	b.do(chromedp.SendKeys(chromedp.CSS(field("maxStageAttempts")), "2"))
	b.click("#save")
	b.sees("#save-state", "Saved")
	b.focuses("#save")
	contains(t, p.read(changeSet), `"apply": "script"`, `"maxStageAttempts": 2`, `"maxRunSeconds": 600`, `"maxCostUsd": 11`)
}
