package handlers

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/history"
	"specdeck/views"
)

const timelineView view = "timeline"

func (s *Server) loadTimeline(id string, query url.Values) (views.Screen, error) {
	if id == "" {
		timeline, err := s.cockpit.Timeline(query.Get("days"), query.Get("until"))
		if err != nil {
			return views.Screen{Section: views.InTimeline}, err
		}
		return views.Timeline(timeline, query), nil
	}
	timeline, err := s.cockpit.ChangeTimeline(id)
	if err != nil {
		return views.Screen{Section: views.InTimeline}, err
	}
	return views.ChangeTimeline(timeline, query), nil
}

func (s *Server) showVersions(c echo.Context) error {
	versions, err := s.cockpit.Versions(idOf(c), c.QueryParam("from"), c.QueryParam("to"))
	if err != nil {
		return err
	}
	if versions.Record.Gap == history.Reading {
		c.Response().Header().Set("Refresh", "1") // this page has no stream of its own
		return s.show(c, http.StatusOK, views.VersionsToCome(versions.Subject))
	}
	return s.show(c, http.StatusOK, views.Versions(versions, c.QueryParams()))
}
