package handlers

import (
	"cmp"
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
	request := run.Request{
		Kind: run.RequestKind(c.FormValue("answer")), Note: c.FormValue("note"),
		ForRun: c.FormValue("for") == "run", Question: int(number(c.Request().Form, "question", 0)),
	}
	if c.FormValue("to-propose") != "" { // a button has only one name
		request.Kind, request.ToPlan = run.SendBack, true
	}
	return s.steer(c, request)
}

func (s *Server) steer(c echo.Context, request run.Request) error {
	receipt, err := s.cockpit.Steer(idOf(c), request)
	return acted(c)("The run accepted that. "+receipt.Reply, err)
}

// acted answers htmx with a notice, and sends a plain form on to the page that it names, or else back to its own.
func acted(c echo.Context) func(said string, err error) error {
	return func(said string, err error) error {
		switch {
		case err != nil:
			return err
		case fromHTMX(c):
			return render(c, http.StatusOK, views.Notice(said, false))
		}
		next, err := url.Parse(cmp.Or(c.FormValue("then"), c.Request().Referer()))
		if err != nil {
			next = &url.URL{}
		}
		return c.Redirect(http.StatusSeeOther, localAddress(next.Path, next.Query()))
	}
}
