package handlers

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/run"
	"specdeck/views"
)

func (s *Server) stopRun(c echo.Context) error {
	request := run.Request{Kind: run.Stop, Note: c.FormValue("reason"), Now: c.FormValue("now") != ""}
	if !request.Now { // the form sends its choice of task with either button
		request.AfterTask = c.FormValue("after")
	}
	return s.steer(c, request)
}

func (s *Server) answerRun(c echo.Context) error {
	return s.steer(c, run.Request{
		Kind: run.RequestKind(c.FormValue("answer")), Note: c.FormValue("note"),
		ForRun: c.FormValue("for") == "run", Question: int(number(c.Request().Form, "question", 0)),
	})
}

// steer answers htmx with a notice, and sends a plain form back to its page.
func (s *Server) steer(c echo.Context, request run.Request) error {
	receipt, err := s.cockpit.Steer(idOf(c), request)
	if err != nil {
		return err
	}
	if fromHTMX(c) {
		return render(c, http.StatusOK, views.Notice("The run accepted that. "+receipt.Reply, false))
	}
	from, err := url.Parse(c.Request().Referer())
	if err != nil {
		from = &url.URL{}
	}
	return c.Redirect(http.StatusSeeOther, localAddress(from.Path, from.Query()))
}
