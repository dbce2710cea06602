package handlers

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/deck"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/views"
)

const quickHits = 5

// loadLibrary loads the screens that show the workspace's files.
func (s *Server) loadLibrary(v view, id string, query url.Values) (views.Screen, error) {
	if _, err := s.cockpit.Overview(); errors.Is(err, openspec.ErrVacant) {
		return views.Screen{}, err
	}
	switch v {
	case changesView:
		list, err := s.cockpit.ChangeList(query.Get("q"), plan.State(query.Get("state")))
		return views.Changes(list, query), err
	case changeView:
		detail, err := s.cockpit.ChangeDetail(id)
		if err != nil {
			return views.Screen{Section: views.InChanges}, err
		}
		return views.Change(detail), nil
	case specsView:
		specs, total, err := s.cockpit.Specs(query.Get("q"))
		return views.Specs(specs, total, query), err
	case specView:
		spec, err := s.cockpit.SpecDetail(id)
		return views.Spec(spec), err
	case archiveView:
		shelf, err := s.cockpit.Shelf(query.Get("q"), query.Get("only") == "rejected", views.PageAsked(query, views.PerPage))
		return views.Archive(shelf, query), err
	case filedView:
		filed, err := s.cockpit.FiledDetail(id)
		if err != nil {
			return views.Screen{Section: views.InArchive}, err
		}
		return views.FiledChange(filed), nil
	default:
		graph, err := s.cockpit.Graph(query.Get("q") != "")
		return views.Graph(graph, query), err
	}
}

// showChange sends a link to a change that has since been archived on to the archive.
func (s *Server) showChange(c echo.Context) error {
	err := s.page(changeView)(c)
	if errors.Is(err, plan.ErrFiled) {
		return c.Redirect(http.StatusSeeOther, views.FiledURL(idOf(c)))
	}
	return err
}

func (s *Server) quickSearch(c echo.Context) error {
	found, err := s.cockpit.Search(c.QueryParam("q"), "", deck.Paging{Size: quickHits})
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.QuickResults(found, c.QueryParam("q")))
}

func (s *Server) relate(c echo.Context) error {
	return acted(c)(s.cockpit.Relate(idOf(c), plan.Relation(c.FormValue("relation")), c.FormValue("other"), c.FormValue("remove") == ""))
}
