package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"specdeck/core/fault"
	"specdeck/core/run"
	"specdeck/core/settings"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/views"
)

func (s *Server) showNewChange(c echo.Context) error {
	return s.show(c, http.StatusOK, views.NewChange("", "", nil))
}

func (s *Server) createChange(c echo.Context) error {
	name, goal := c.FormValue("name"), c.FormValue("goal")
	change, err := s.cockpit.NewChange(name, goal, "", nil)
	if err != nil {
		return s.show(c, statusOf(err), views.NewChange(name, goal, err))
	}
	return c.Redirect(http.StatusSeeOther, views.StartURL(change.Name))
}

func choiceOf(c echo.Context) run.Choice {
	return run.Choice{
		Change: idOf(c), Stage: stage.Name(c.FormValue("stage")), Pause: run.Pause(c.FormValue("pause")), Task: c.FormValue("task"),
		Agent: c.FormValue("agent"), Model: c.FormValue("model"),
		Worktree: c.FormValue("worktree") != "", PullOnly: c.FormValue("pull") != "", AcceptFindings: c.FormValue("accept") != "",
	}
}

func (s *Server) showStart(c echo.Context) error { return s.showPreflight(c, http.StatusOK, nil) }

func (s *Server) showPreflight(c echo.Context, status int, problem error) (err error) {
	choice := choiceOf(c)
	if c.Request().Method == http.MethodGet && !c.QueryParams().Has("pause") { // the form has not been shown yet
		if choice, err = s.cockpit.Suggest(choice); err != nil {
			return err
		}
	}
	preflight, err := s.cockpit.Preflight(choice)
	if err != nil {
		return err
	}
	raise, err := s.cockpit.Settings().Raise(preflight, settings.Submission{})
	if err != nil {
		return err
	}
	return s.show(c, status, views.Start(preflight, choice, raise, problem))
}

// raiseBudget leads back to the preflight, with the choices that it had.
func (s *Server) raiseBudget(c echo.Context) error {
	choice := choiceOf(c)
	preflight, err := s.cockpit.Preflight(choice)
	if err != nil {
		return err
	}
	raise, err := s.cockpit.Settings().Raise(preflight, submissionOf(c))
	switch {
	case err == nil:
		return c.Redirect(http.StatusSeeOther, views.StartURL(preflight.Change)+"?"+views.ChoiceFields(choice).Encode())
	case raise == nil && !preflight.CanStart:
		return err
	}
	return s.show(c, statusOf(err), views.Start(preflight, choice, raise, err))
}

func (s *Server) startRun(c echo.Context) error {
	_, err := s.cockpit.StartDetached(choiceOf(c), c.FormValue("shown"), store.FromBrowser)
	if fault.KindOf(err) == fault.Declined {
		return s.showPreflight(c, statusOf(err), err)
	}
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/")
}
