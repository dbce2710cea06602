package handlers

import (
	"net/http"
	"strings"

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
	choice := run.Choice{
		Change: idOf(c), Stage: stage.Name(c.FormValue("stage")), Pause: run.Pause(c.FormValue("pause")), Task: c.FormValue("task"),
		Agent: c.FormValue("agent"), Model: modelOf(c),
		Worktree: c.FormValue("worktree") != "", PullOnly: c.FormValue("pull") != "", AcceptFindings: c.FormValue("accept") != "",
	}
	choice.Land = c.FormValue("land") != "" && choice.Stage == "" // the form hides that box for one stage, but still sends it
	if choice.Worktree || choice.Land {                           // likewise
		choice.Base = c.FormValue("base")
	}
	return choice
}

func modelOf(c echo.Context) string { return strings.TrimSpace(c.FormValue("model")) }

func (s *Server) showStart(c echo.Context) error { return s.showPreflight(c, http.StatusOK, nil) }

func (s *Server) showPreflight(c echo.Context, status int, problem error) (err error) {
	choice := choiceOf(c)
	if c.Request().Method == http.MethodGet && !c.QueryParams().Has("pause") { // the form has not been shown yet
		if choice, err = s.cockpit.Suggest(choice); err != nil {
			return err
		}
	}
	if err := run.CheckModel(choice.Model); err != nil {
		status = statusOf(err)
	}
	preflight, err := s.preflightOf(choice)
	if err != nil {
		return err
	}
	raise, err := s.cockpit.Settings().Raise(preflight, settings.Submission{})
	if err != nil {
		return err
	}
	return s.showStartForm(c, status, views.StartForm{Preflight: preflight, Choice: choice, Raise: raise, Problem: problem})
}

func (s *Server) showStartForm(c echo.Context, status int, form views.StartForm) error {
	form.Bases = s.cockpit.Checkout.OtherBranches()
	if form.Preflight.Worktree == nil && !form.Choice.Worktree && !form.Choice.Land { // a box that is ticked stays, to be unticked
		form.Unfit = s.cockpit.Grove().Unfit()
	}
	return s.show(c, status, views.Start(form))
}

// preflightOf overlooks a model that cannot be one, so that the form stays as it was typed, and says so itself.
func (s *Server) preflightOf(choice run.Choice) (*run.Preflight, error) {
	if run.CheckModel(choice.Model) != nil {
		choice.Model = ""
	}
	return s.cockpit.Preflight(choice)
}

// raiseBudget leads back to the preflight, with the choices that it had.
func (s *Server) raiseBudget(c echo.Context) error {
	choice := choiceOf(c)
	preflight, err := s.preflightOf(choice)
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
	return s.showStartForm(c, statusOf(err), views.StartForm{Preflight: preflight, Choice: choice, Raise: raise, Problem: err})
}

func (s *Server) startRun(c echo.Context) error {
	choice := choiceOf(c)
	_, err := s.cockpit.StartDetached(choice, c.FormValue("shown"), store.FromBrowser)
	if fault.KindOf(err) == fault.Declined {
		return s.showPreflight(c, statusOf(err), err)
	}
	if err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/#"+views.CardID(choice.Change))
}
