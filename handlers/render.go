package handlers

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/views"
)

func render(c echo.Context, status int, component templ.Component) error {
	var html bytes.Buffer
	if err := component.Render(c.Request().Context(), &html); err != nil {
		return fmt.Errorf("render the page: %w", err)
	}
	return c.HTMLBlob(status, html.Bytes())
}

// show renders a screen in which only the frame is live.
func (s *Server) show(c echo.Context, status int, screen views.Screen) error {
	return s.showLive(c, status, screen, url.Values{viewParam: {string(frameView)}, sectionParam: {string(screen.Section)}})
}

func (s *Server) showLive(c echo.Context, status int, screen views.Screen, stream url.Values) error {
	// An error page must be drawn even when the workspace cannot be read, so what is known of the frame will do.
	overview, _ := s.cockpit.Overview()
	return render(c, status, views.Page(views.Frame{Overview: overview, Stream: "/events?" + stream.Encode(), Posted: c.Request().Method == http.MethodPost}, screen))
}

func (s *Server) showError(err error, c echo.Context) {
	if c.Request().Context().Err() != nil {
		return // the browser has left
	}
	status, cause := statusOf(err), fault.Advise(err).Error()
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		status, cause = routing.Code, fmt.Sprint(routing.Message)
		if status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
			status, cause = http.StatusNotFound, "there is no page at this address"
		}
	}
	if status == http.StatusInternalServerError {
		slog.Error("a request failed", "path", c.Request().URL.Path, "cause", err)
	}
	switch form := c.Request().PostForm; {
	case c.Response().Committed:
	case fromHTMX(c):
		_ = complain(c, status, cause)
	case errors.Is(err, openspec.ErrVacant):
		_ = s.show(c, http.StatusOK, views.Welcome(s.cockpit.Root.Path))
	default:
		_ = s.show(c, status, views.Failure(titleOf(status), cause, form.Get("reason")+form.Get("note")))
	}
}

// complain answers htmx with a notice, which must not take the place of the form or the preview that asked.
func complain(c echo.Context, status int, cause string) error {
	header := c.Response().Header()
	header.Set("HX-Retarget", "#notices")
	header.Set("HX-Reselect", ".notice")
	header.Set("HX-Reswap", "innerHTML")
	return render(c, status, views.Notice(cause, true))
}

func statusOf(err error) int {
	switch fault.KindOf(err) {
	case fault.Invalid:
		return http.StatusUnprocessableEntity
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Refused, fault.Declined:
		return http.StatusConflict
	default:
		return http.StatusInternalServerError
	}
}

func titleOf(status int) string {
	switch status {
	case http.StatusNotFound:
		return "Not found"
	case http.StatusInternalServerError:
		return "Something went wrong"
	default:
		return "That was not done"
	}
}

func fromHTMX(c echo.Context) bool { return c.Request().Header.Get("HX-Request") == "true" }

// localAddress can only lead to this server, whatever the path holds.
func localAddress(target string, query url.Values) string {
	return (&url.URL{Path: path.Clean("/" + target), RawQuery: query.Encode()}).String()
}

// idOf returns the route's id, which Echo leaves escaped when the address has an unusual escape in it.
func idOf(c echo.Context) string {
	id := cmp.Or(c.Param("id"), c.Param("*"))
	if unescaped, err := url.PathUnescape(id); err == nil && c.Request().URL.RawPath != "" {
		return unescaped
	}
	return id
}
