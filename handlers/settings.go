package handlers

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/harness"
	"specdeck/core/settings"
	"specdeck/views"
)

// submissionOf reads a form whose fields are named by their keys. A GET gives the zero value.
func submissionOf(c echo.Context) settings.Submission {
	form := c.Request().PostForm
	was, _ := url.ParseQuery(form.Get(views.WasField))
	in := settings.Submission{Version: form.Get(views.VersionField), Save: form.Has(views.SaveField), Was: valuesOf(was), Typed: valuesOf(form)}
	for _, name := range []harness.Key{views.WasField, views.VersionField, views.SaveField} {
		delete(in.Typed, name)
	}
	return in
}

func valuesOf(form url.Values) harness.Values {
	values := harness.Values{}
	for name := range form {
		values[harness.Key(name)] = form.Get(name)
	}
	return values
}

func (s *Server) editHarness(c echo.Context) error {
	form, problem := s.cockpit.Settings().Harness(c.QueryParam("change"), submissionOf(c))
	if form == nil {
		return problem
	}
	return s.answerEdit(c, form.Form, problem, func(page views.SettingsPage) views.Screen { return views.HarnessSettings(form, page) })
}

func (s *Server) editUserConfig(c echo.Context) error {
	form, problem := s.cockpit.Settings().User(submissionOf(c))
	return s.answerEdit(c, form.Form, problem, func(page views.SettingsPage) views.Screen { return views.UserSettings(form, page) })
}

func (s *Server) editProject(c echo.Context) error {
	form, problem := s.cockpit.Settings().Project(submissionOf(c))
	return s.answerEdit(c, form.Form, problem, func(page views.SettingsPage) views.Screen { return views.ProjectSettings(form, page) })
}

// answerEdit leads from a save to a fresh form, and otherwise draws the form again with what was typed.
func (s *Server) answerEdit(c echo.Context, form settings.Form, problem error, screen func(views.SettingsPage) views.Screen) error {
	query := url.Values{}
	if change := c.QueryParam("change"); change != "" {
		query.Set("change", change)
	}
	saved := c.QueryParams().Has(views.SavedParam)
	if submissionOf(c).Save && problem == nil {
		if form.Edited() {
			query.Set(views.SavedParam, "1")
		}
		return c.Redirect(http.StatusSeeOther, localAddress(c.Path(), query))
	}
	changes, _ := s.cockpit.Root.ChangeNames() // the frame reports a workspace that cannot be listed
	return s.show(c, statusOr(problem), screen(views.SettingsPage{Address: localAddress(c.Path(), query), Changes: changes, Saved: saved, Problem: problem}))
}

// statusOr is the status of a form that is shown again, with or without a problem.
func statusOr(problem error) int {
	if problem == nil {
		return http.StatusOK
	}
	return statusOf(problem)
}
