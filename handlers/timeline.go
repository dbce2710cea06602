package handlers

import (
	"net/url"

	"specdeck/views"
)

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

func (s *Server) loadVersions(id string, query url.Values) (views.Screen, error) {
	versions, err := s.cockpit.Versions(id, query.Get("from"), query.Get("to"))
	if err != nil {
		return views.Screen{Section: views.InTimeline}, err
	}
	return views.Versions(versions, query), nil
}
