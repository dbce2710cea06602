//go:build tools

package main_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
)

// tab is a headless Chromium that has followed a server's link.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func (s *server) browse() *tab {
	s.t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		s.t.Fatalf("%v: install Chromium, or name its binary in CHROMIUM", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WindowSize(1440, 900),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 3*patience)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	s.t.Cleanup(func() {
		closeTab()
		closeBrowser()
		giveUp()
	})
	b := &tab{t: s.t, ctx: ctx}
	b.do(chromedp.Navigate(s.link))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

// catchMiss swallows the next click unless it hits the selector. A page that has been left has no mark, and counts as hit.
const catchMiss = `window.aim?.abort(), window.aim = new AbortController(), window.missed = true,
	addEventListener("click", (event) => {
		window.missed = event.defaultPrevented || !event.target.closest(%q);
		if (window.missed) event.preventDefault(), event.stopImmediatePropagation();
	}, {capture: true, once: true, signal: window.aim.signal})`

// click tries again after a miss, as a live update can move the target from under the pointer.
func (b *tab) click(selector string) {
	b.t.Helper()
	eventually(b.t, "a click to hit "+selector, func() bool {
		b.until(selector+" to appear", fmt.Sprintf(`document.readyState == "complete" && !!document.querySelector(%q) && (%s, true)`, selector, fmt.Sprintf(catchMiss, selector)))
		b.do(chromedp.Click(chromedp.CSS(selector)))
		missed, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`window.missed === true`))
		return !missed
	})
}

func (b *tab) value(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return text
}

// until tolerates errors, as the page may be in the middle of a navigation.
func (b *tab) until(what, condition string) {
	b.t.Helper()
	eventually(b.t, what, func() bool {
		met, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
		return met
	})
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(selector+" to show "+strconv.Quote(text), fmt.Sprintf(`document.querySelector(%q).innerText.includes(%q)`, selector, text))
}
