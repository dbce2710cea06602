package handlers

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/labstack/echo/v4"

	"specdeck/core/fault"
	"specdeck/core/search"
	"specdeck/core/store"
	"specdeck/views"
)

// view names a live screen. A page and its stream load it from the same parameters.
type view string

const (
	pipelineView  view = "pipeline"
	inboxView     view = "inbox"
	changeView    view = "change"
	changesView   view = "changes"
	specsView     view = "specs"
	specView      view = "spec"
	archiveView   view = "archive"
	filedView     view = "filed"
	graphView     view = "graph"
	searchView    view = "search"
	sourceView    view = "source"
	templatesView view = "templates"
	compareView   view = "compare"
	timelineView  view = "timeline"
	versionsView  view = "versions"
	runsView      view = "runs"
	runView       view = "run"
	auditView     view = "audit"
	spendingView  view = "spending"
	worktreesView view = "worktrees"
	frameView     view = "frame"

	viewParam    = "view"
	idParam      = "id"
	sectionParam = "section"

	rowsPerPage   = 50
	eventsPerPage = 200
)

func (s *Server) page(v view) echo.HandlerFunc {
	return func(c echo.Context) error {
		screen, err := s.load(v, idOf(c), c.QueryParams())
		if err != nil {
			return err
		}
		stream := maps.Clone(c.QueryParams())
		stream.Set(viewParam, string(v))
		stream.Set(idParam, idOf(c))
		return s.showLive(c, http.StatusOK, screen, stream)
	}
}

func (s *Server) load(v view, id string, query url.Values) (views.Screen, error) {
	switch v {
	case pipelineView:
		board, err := s.cockpit.Board(query.Get("q"))
		return views.Pipeline(board, query), err
	case changesView, changeView, specsView, specView, archiveView, filedView, graphView:
		return s.loadLibrary(v, id, query)
	case searchView:
		found, err := s.cockpit.Search(query.Get("q"), search.Kind(query.Get("in")), views.PageAsked(query, views.HitsPerPage))
		return views.Search(found, query), err
	case sourceView:
		source, err := s.cockpit.Source(query.Get("file"))
		return views.Source(source), err
	case templatesView:
		all, err := s.cockpit.Templates()
		return views.Templates(all, query), err
	case compareView:
		comparison, err := s.cockpit.Compare([2]string{id, query.Get("with")})
		return views.Compare(comparison), err
	case inboxView:
		inbox, err := s.cockpit.Inbox()
		return views.Inbox(inbox, query), err
	case runsView:
		return s.loadRuns(query)
	case runView:
		return s.loadRun(id, query)
	case auditView:
		return s.loadAudit(query)
	case spendingView:
		return s.loadSpending(query)
	case timelineView:
		return s.loadTimeline(id, query)
	case versionsView:
		return s.loadVersions(id, query)
	case worktreesView:
		return s.loadWorktrees(query)
	case frameView:
		return views.Screen{Section: views.Section(query.Get(sectionParam))}, nil
	}
	return views.Screen{}, fault.New(fault.NotFound, "there is no view %q", v)
}

func (s *Server) loadRuns(query url.Values) (views.Screen, error) {
	runs, err := s.cockpit.Runs(store.RunFilter{
		Change: query.Get("change"), Outcome: store.Outcome(query.Get("outcome")), Text: query.Get("q"), Page: pageOf(query),
	})
	paging := views.Paging{Query: query}
	if len(runs) > rowsPerPage {
		runs, paging.Older = runs[:rowsPerPage], runs[rowsPerPage-1].Seq
	}
	return views.Runs(runs, paging), err
}

func (s *Server) loadAudit(query url.Values) (views.Screen, error) {
	entries, err := s.cockpit.Audit(store.AuditFilter{
		Change: query.Get("change"), RunID: query.Get("run"), Action: store.Action(query.Get("action")), Text: query.Get("q"), Page: pageOf(query),
	})
	paging := views.Paging{Query: query}
	if len(entries) > rowsPerPage {
		entries, paging.Older = entries[:rowsPerPage], entries[rowsPerPage-1].Seq
	}
	return views.Audit(entries, paging), err
}

// pageOf asks for one row more than is shown, to learn whether there is a further page.
func pageOf(query url.Values) store.Page {
	return store.Page{Before: number(query, "before", 0), Limit: rowsPerPage + 1}
}

func number(query url.Values, name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(query.Get(name), 10, 64); err == nil {
		return n
	}
	return otherwise
}
