package handlers

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"specdeck/core/disk"
	"specdeck/core/openspec"
	"specdeck/views"
)

func (s *Server) showEditor(c echo.Context) error {
	file := cmp.Or(c.QueryParam("file"), c.QueryParam("in")+"/specs/"+strings.TrimSpace(c.QueryParam("capability"))+"/spec.md")
	source, err := s.cockpit.OpenToEdit(file, nil)
	if err != nil {
		return err
	}
	return s.show(c, http.StatusOK, views.Editor(views.Draft{Source: source, Typed: cmp.Or(source.Text, source.Template()), Opened: source.Version}))
}

// saveDocument draws the editor again, with the text as it was typed, unless it has been saved.
func (s *Server) saveDocument(c echo.Context) error {
	draft := views.Draft{Typed: openspec.WithLF(c.FormValue("text")), Opened: c.FormValue("version")}
	file, save, status := c.FormValue("file"), c.FormValue("save") != "", http.StatusOK
	if save {
		draft.Problem = s.cockpit.SaveDocument(file, draft.Opened, draft.Typed)
	}
	var err error
	draft.Source, err = s.cockpit.OpenToEdit(file, &draft.Typed)
	if draft.Problem = cmp.Or(draft.Problem, err); draft.Problem != nil {
		status = statusOf(draft.Problem)
	} else if save {
		return c.Redirect(http.StatusSeeOther, views.PlaceURL(draft.Place))
	}
	if draft.Conflict = errors.Is(draft.Problem, disk.ErrChanged); draft.Conflict {
		draft.Opened = draft.Version // which has now been shown
	}
	return s.show(c, status, views.Editor(draft))
}

func (s *Server) preview(c echo.Context) error {
	text := openspec.WithLF(c.FormValue("text"))
	source, err := s.cockpit.OpenToEdit(c.FormValue("file"), &text)
	if err != nil {
		return err
	}
	return render(c, http.StatusOK, views.Preview(source, text))
}

// tick answers htmx with no notice: the box shows what came of it.
func (s *Server) tick(c echo.Context) error {
	task, _ := url.ParseQuery(c.FormValue("task")) // a task that is not named is not found
	err := s.cockpit.Tick(task.Get("file"), int(number(task, "line", 0)), task.Get("mark"), task.Get("done") == "true")
	if err == nil && fromHTMX(c) {
		return c.HTML(http.StatusOK, "")
	}
	return acted(c)("", err)
}
