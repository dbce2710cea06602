// Package views renders specdeck's pages. All view logic is here, and nothing else is.
package views

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"

	"github.com/a-h/templ"

	"specdeck/core/deck"
)

// Section is an entry of the navigation.
type Section string

// The sections.
const (
	InPipeline  Section = "/"
	InInbox     Section = "/inbox"
	InRuns      Section = "/runs"
	InWorktrees Section = "/worktrees"
	InChanges   Section = "/changes"
	InSpecs     Section = "/specs"
	InArchive   Section = "/archive"
	InGraph     Section = "/graph"
	InSearch    Section = "/search"
	InTemplates Section = "/templates"
	InTimeline  Section = "/timeline"
	InSpending  Section = "/spending"
	InAudit     Section = "/audit"
	InSettings  Section = "/settings"
)

// Screen is one page's content, and the parts of it that the stream keeps current.
type Screen struct {
	Title   string
	Section Section
	Body    templ.Component
	Regions []Region
}

// Frame is what surrounds every screen.
type Frame struct {
	deck.Overview
	Stream string // the address of this page's event stream
	Posted bool   // it answers a form, so a reload would send that again
}

// Region is an element that the stream replaces whenever it has changed.
type Region struct {
	ID      string
	Element templ.Component
	// Layout, if set, is compared in place of the content, since regions inside this one cover the rest.
	Layout string
}

// Digest changes whenever a region must be sent again.
type Digest [sha256.Size]byte

// Update writes the region as an htmx swap, unless it still has the digest that was last sent. It returns its digest.
func (r Region) Update(ctx context.Context, update *bytes.Buffer, sent Digest) (digest Digest, _ error) {
	if digest = sha256.Sum256([]byte(r.Layout)); r.Layout != "" && digest == sent {
		return digest, nil
	}
	start := update.Len()
	if err := swap(r.ID, "outerMorph", r.Element).Render(ctx, update); err != nil {
		return Digest{}, fmt.Errorf("render #%s: %w", r.ID, err)
	}
	if r.Layout == "" {
		digest = digestOf(update.Bytes()[start:])
	}
	if digest == sent {
		update.Truncate(start)
	}
	return digest, nil
}

// digestOf leaves out ages. They run on in the browser, so they are no reason to send anything.
func digestOf(html []byte) Digest {
	sum := sha256.New()
	for len(html) > 0 {
		before, age, _ := bytes.Cut(html, []byte("data-age>"))
		sum.Write(before)
		_, html, _ = bytes.Cut(age, []byte("<"))
	}
	return Digest(sum.Sum(nil))
}

// FrameRegions lists the live parts of the frame. problem is why the screen itself cannot be kept current.
func FrameRegions(overview deck.Overview, section Section, problem error) []Region {
	return []Region{{ID: "brand", Element: brand(overview)}, {ID: "nav", Element: nav(overview, section)}, {ID: "problem", Element: streamProblem(problem)}}
}

// CardID makes an element id of a change's name, which may hold any character.
func CardID(change string) string {
	id := []byte("card-")
	for _, b := range []byte(change) {
		if b == '-' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' {
			id = append(id, b)
		} else {
			id = fmt.Appendf(id, "_%02x", b)
		}
	}
	return string(id)
}

// ChangeURL is the address of a change's page.
func ChangeURL(name string) string { return "/changes/" + url.PathEscape(name) }

// StartURL is the address of a change's preflight.
func StartURL(name string) string { return ChangeURL(name) + "/start" }

func taskStartURL(change, task string) string {
	return StartURL(change) + "?task=" + url.QueryEscape(task)
}

func runURL(id string) string { return "/runs/" + url.PathEscape(id) }

// withParam returns a query string in which one parameter is set, or removed if value is empty.
func withParam(query url.Values, name, value string) string {
	changed := url.Values{}
	for key := range query {
		if given := query.Get(key); given != "" && key != name {
			changed.Set(key, given)
		}
	}
	if value != "" {
		changed.Set(name, value)
	}
	return "?" + changed.Encode()
}
