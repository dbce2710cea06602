package handlers

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"specdeck/core/openspec"
	"specdeck/core/templates"
	"specdeck/views"
)

// variablesOf takes a field's last value, as a checkbox follows the hidden field that stands for it unticked.
func variablesOf(c echo.Context) map[string]string {
	values := map[string]string{}
	for field, given := range c.Request().Form {
		if name, is := strings.CutPrefix(field, views.VariablePrefix); is {
			values[name] = given[len(given)-1]
		}
	}
	return values
}

func (s *Server) showTemplate(c echo.Context) error { return s.fillTemplate(c, http.StatusOK, nil) }

func (s *Server) fillTemplate(c echo.Context, status int, problem error) error {
	t, err := templates.Find(s.cockpit.Root, idOf(c))
	if err != nil {
		return err
	}
	form := views.TemplateForm{Template: t, Name: cmp.Or(c.FormValue("name"), openspec.Slug(t.ID)), Values: variablesOf(c)}
	form.Filled, err = t.Fill(form.Name, form.Values)
	form.Refusal = cmp.Or(problem, err)
	return s.show(c, status, views.Template(form))
}

func (s *Server) useTemplate(c echo.Context) error {
	change, err := s.cockpit.NewChange(c.FormValue("name"), "", idOf(c), variablesOf(c))
	if err != nil {
		return s.fillTemplate(c, statusOf(err), err)
	}
	return c.Redirect(http.StatusSeeOther, views.ChangeURL(change.Name))
}

func (s *Server) showSaveTemplate(c echo.Context) error {
	from := c.QueryParam("from")
	return s.show(c, http.StatusOK, views.SaveTemplate(from, templates.Draft{ID: openspec.Slug(openspec.Filed(path.Base(from)).Name)}, nil))
}

func (s *Server) saveTemplate(c echo.Context) error {
	draft := templates.Draft{ID: c.FormValue("id"), Title: c.FormValue("title"), Category: c.FormValue("category"), Summary: c.FormValue("summary")}
	saved, err := s.cockpit.SaveTemplate(c.FormValue("from"), draft)
	if err != nil {
		return s.show(c, statusOf(err), views.SaveTemplate(c.FormValue("from"), draft, err))
	}
	return c.Redirect(http.StatusSeeOther, views.TemplateURL(saved.ID))
}
