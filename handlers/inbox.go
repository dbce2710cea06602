package handlers

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"specdeck/core/run"
	"specdeck/views"
)

// newsSpan is longer than a browser lets a hidden tab sleep between two looks.
const newsSpan = 10 * time.Minute

// news serves a hidden tab, which has no stream, with its title's count and its notifications.
func (s *Server) news(c echo.Context) error {
	inbox, err := s.cockpit.Inbox()
	if err != nil {
		return err
	}
	news, err := s.cockpit.News(time.Now().Add(-newsSpan))
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, struct {
		Inbox int                 `json:"inbox"`
		News  map[string]run.News `json:"news"`
	}{inbox.Count(), news})
}

func (s *Server) showHold(c echo.Context) error {
	hold, patch, err := s.cockpit.HoldDiff(idOf(c))
	if err != nil {
		return err
	}
	return s.show(c, http.StatusOK, views.Hold(hold, patch))
}

func (s *Server) dismiss(c echo.Context) error { return acted(c)(s.cockpit.Dismiss(idOf(c))) }

func (s *Server) decide(c echo.Context) error {
	return acted(c)(s.cockpit.Decide(idOf(c), run.Decision(c.FormValue("decision")), c.FormValue("note"), c.FormValue("overwrite") != ""))
}

func (s *Server) reply(c echo.Context) error {
	return acted(c)(s.cockpit.Reply(idOf(c), c.FormValue("question"), c.FormValue("note")))
}

func (s *Server) closeTask(c echo.Context) error {
	return acted(c)(s.cockpit.CloseTask(idOf(c), c.FormValue("task"), c.FormValue("wording"), c.FormValue("note")))
}

func (s *Server) enrol(c echo.Context) error {
	return acted(c)(s.cockpit.Claim(idOf(c), c.FormValue("label")))
}
