package handlers

import (
	"cmp"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/deck"
	"specdeck/core/rollback"
	"specdeck/core/stage"
	"specdeck/views"
)

func rollbackOf(c echo.Context) deck.Rollback {
	return deck.Rollback{Run: idOf(c), To: stage.Name(c.FormValue("to")), Undo: c.FormValue("undo") != ""}
}

func (s *Server) showRollback(c echo.Context) error { return s.previewRollback(c, nil) }

// previewRollback starts out with apply, or else the run's first stage.
func (s *Server) previewRollback(c echo.Context, problem error) error {
	want := rollbackOf(c)
	worked, err := s.cockpit.RunToRollBack(want.Run)
	if err != nil {
		return err
	}
	r, err := s.cockpit.RunDetail(worked.ID)
	if err != nil {
		return err
	}
	if want.To == "" && !want.Undo {
		for _, name := range rollback.Stages(r.Attempts) {
			if want.To == "" || name == stage.Apply {
				want.To = name
			}
		}
	}
	plan, err := s.cockpit.PreviewRollback(want)
	status := http.StatusOK
	if problem = cmp.Or(problem, err); problem != nil {
		status = statusOf(problem)
	}
	return s.show(c, status, views.Rollback(r, want, plan, problem))
}

func (s *Server) rollBack(c echo.Context) error {
	want := rollbackOf(c)
	if _, err := s.cockpit.RollBack(want, c.FormValue("shown"), c.FormValue("overwrite") != ""); err != nil {
		return s.previewRollback(c, err)
	}
	return c.Redirect(http.StatusSeeOther, localAddress(c.Request().URL.Path, url.Values{"to": {string(want.To)}}))
}
