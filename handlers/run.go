package handlers

import (
	"context"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/repo"
	"specdeck/core/store"
	"specdeck/views"
)

const (
	// linesUnasked is how much of the newest diff is open before anyone asks for a file.
	linesUnasked = 300
	logShown     = 128 << 10
)

func tabOf(query url.Values) views.Tab { return views.Tab(query.Get("tab")) }

func atEndOfLog(query url.Values) bool {
	return tabOf(query) == views.ActivityTab && !query.Has("from") && !query.Has("before")
}

// lazily loads a tab only when it is drawn, which the stream never does.
func lazily(load func() (templ.Component, error)) views.Region {
	return views.Region{Element: templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		content, err := load()
		if err != nil {
			return err
		}
		return content.Render(ctx, w)
	})}
}

func (s *Server) loadRun(id string, query url.Values) (views.Screen, error) {
	r, err := s.cockpit.RunDetail(id)
	if err != nil {
		return views.Screen{Section: views.InRuns}, err
	}
	evidence, err := s.cockpit.Evidence(r.RunInfo)
	if err != nil {
		return views.Screen{Section: views.InRuns}, err
	}
	reading := views.Reading{Run: r, Comments: evidence.Comments}
	var content views.Region
	switch tabOf(query) {
	case views.ActivityTab:
		content = lazily(func() (templ.Component, error) { return s.activity(r.ID, query) })
	case views.DiffTab:
		content = lazily(func() (templ.Component, error) { return s.diffs(reading, evidence.Diffs, query) })
	case views.PlanTab:
		content = lazily(func() (templ.Component, error) { return s.plan(reading, query) })
	case views.PromptTab:
		content = lazily(func() (templ.Component, error) { return s.prompts(r, query), nil })
	case views.ChecksTab:
		content = s.checks(r, evidence.Checks, query)
	case views.FindingsTab:
		content = views.Findings(r, evidence.Findings)
	default:
		err = fault.New(fault.NotFound, "a run has no tab %q", tabOf(query))
	}
	return views.Run(r, evidence, tabOf(query), content), err
}

func (s *Server) activity(runID string, query url.Values) (templ.Component, error) {
	read, at := s.cockpit.ActivityBefore, number(query, "before", math.MaxInt64)
	if query.Has("from") {
		read, at = s.cockpit.ActivityFrom, number(query, "from", 0)
	}
	activity, err := read(runID, at, eventsPerPage)
	return views.Activity(runID, activity, atEndOfLog(query)), err
}

func asksFor(query url.Values, l views.Listing) bool {
	return query.Get("file") == l.Path && number(query, "attempt", 0) == l.Attempt && !query.Has("closed")
}

func (s *Server) diffs(r views.Reading, diffs []deck.StageDiff, query url.Values) (templ.Component, error) {
	room := linesUnasked
	open := map[string]views.Listing{}
	for _, d := range slices.Backward(diffs) {
		for _, f := range d.Files {
			l := views.Listing{FileChange: f, Attempt: d.ID, Open: true, Writing: query.Get("line")}
			const aroundAFile = 20
			if f.OnlyMoved() && !asksFor(query, l) {
				continue
			}
			if room -= f.Added + f.Removed + aroundAFile; !asksFor(query, l) && (query.Has("file") || room < 0) {
				continue
			}
			var err error
			if l.Lines, err = s.cockpit.FileDiff(d.Before, d.After, f); err != nil {
				return nil, err
			}
			open[l.ElementID()] = l
		}
	}
	return views.Diffs(r, diffs, func(d deck.StageDiff, f repo.FileChange) views.Listing {
		l := views.Listing{FileChange: f, Attempt: d.ID}
		if opened, is := open[l.ElementID()]; is {
			return opened
		}
		return l
	}), nil
}

func (s *Server) plan(r views.Reading, query url.Values) (templ.Component, error) {
	documents, err := s.cockpit.Plan(r.Run.Change)
	var listings []views.Listing
	for _, document := range documents {
		l := views.Listing{FileChange: repo.FileChange{Path: document.Path}, Writing: query.Get("line")}
		l.Open = !query.Has("file") || asksFor(query, l)
		for line := range strings.Lines(document.Text) {
			l.Lines = append(l.Lines, repo.Line{New: len(l.Lines) + 1, Text: strings.TrimRight(line, "\r\n")})
		}
		listings = append(listings, l)
	}
	return views.Plan(r, listings), err
}

// prompts opens the attempt that is asked for, or else the latest.
func (s *Server) prompts(r deck.RunDetail, query url.Values) templ.Component {
	var open store.Attempt
	for _, a := range r.Attempts {
		if a.Agent != "" && a.ID == number(query, "attempt", a.ID) {
			open = a
		}
	}
	return views.Prompts(r, open, s.cockpit.Store.Prompts(open))
}

// checks opens the log that is asked for, or else that of the latest failure.
func (s *Server) checks(r deck.RunDetail, checks []store.Check, query url.Values) views.Region {
	for _, c := range slices.Backward(checks) {
		if c.ID == number(query, "check", 0) || !query.Has("check") && c.Failure != "" {
			return views.Checks(r, checks, c.ID, s.cockpit.CheckLog(c, logShown))
		}
	}
	return views.Checks(r, checks, 0, "")
}

// comment adds or removes one, and leads back to its file. A line below zero is a removed one.
func (s *Server) comment(c echo.Context) (err error) {
	form := c.Request().Form
	if line := int(number(form, "line", 0)); form.Has("remove") {
		err = s.cockpit.Store.RemoveComment(idOf(c), number(form, "remove", 0))
	} else {
		err = s.cockpit.Comment(idOf(c), store.Comment{File: form.Get("file"), Line: max(line, -line), Removed: line < 0, Code: form.Get("code"), Text: form.Get("note")})
	}
	if err != nil {
		return err
	}
	l := views.Listing{FileChange: repo.FileChange{Path: form.Get("file")}, Attempt: number(form, "attempt", 0)}
	return c.Redirect(http.StatusSeeOther, l.URL(idOf(c), nil)+"#"+l.LineID(url.QueryEscape(form.Get("line"))))
}
