package handlers

import (
	"maps"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/views"
)

func (s *Server) showWorktrees(c echo.Context) error { return s.listWorktrees(c, "", nil) }

func (s *Server) removeWorktree(c echo.Context) error {
	said, err := s.cockpit.RemoveWorktreeAsShown(idOf(c), c.FormValue("shown"), c.FormValue("discard") != "")
	return s.listWorktrees(c, said, err)
}

// backToWorktrees is for a reload of the page that a removal has left.
func backToWorktrees(c echo.Context) error {
	return c.Redirect(http.StatusSeeOther, string(views.InWorktrees))
}

func (s *Server) listWorktrees(c echo.Context, said string, problem error) error {
	page, err := s.measureWorktrees(c.QueryParams())
	if err != nil {
		return err
	}
	status := http.StatusOK
	if problem != nil {
		status, said = statusOf(problem), problem.Error()
	}
	stream := maps.Clone(c.QueryParams())
	stream.Set(viewParam, string(worktreesView))
	return s.showLive(c, status, views.Worktrees(page, said, problem != nil), stream)
}

func (s *Server) measureWorktrees(query url.Values) (views.WorktreeList, error) {
	page, err := s.cockpit.WorktreePage(views.PageAsked(query, views.CardsPerPage))
	return views.WorktreeList{WorktreePage: page, Query: query, Folder: s.cockpit.Grove().Folder()}, err
}

func (s *Server) loadWorktrees(query url.Values) (views.Screen, error) {
	roster, err := s.cockpit.WorktreeRoster()
	return views.WorktreeNews(roster, func() (views.WorktreeList, error) { return s.measureWorktrees(query) }), err
}
