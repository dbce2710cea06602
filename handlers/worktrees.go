package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"specdeck/views"
)

func (s *Server) showWorktrees(c echo.Context) error { return s.listWorktrees(c, "", nil) }

func (s *Server) removeWorktree(c echo.Context) error {
	said, err := s.cockpit.RemoveWorktree(idOf(c), c.FormValue("discard") != "")
	return s.listWorktrees(c, said, err)
}

func (s *Server) listWorktrees(c echo.Context, said string, problem error) error {
	page, err := s.cockpit.WorktreePage(views.PageAsked(c.QueryParams(), views.CardsPerPage))
	if err != nil {
		return err
	}
	status := http.StatusOK
	if problem != nil {
		status, said = statusOf(problem), problem.Error()
	}
	return s.show(c, status, views.Worktrees(page, c.QueryParams(), s.cockpit.Grove().Folder(), said, problem != nil))
}
