package handlers

import (
	"bytes"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"specdeck/core/spending"
	"specdeck/core/store"
	"specdeck/views"
)

func (s *Server) spends(query url.Values) ([]store.Spend, error) {
	return spending.Load(s.cockpit.Store, int(number(query, "days", 0)))
}

func (s *Server) loadSpending(query url.Values) (views.Screen, error) {
	spends, err := s.spends(query)
	return views.Spending(spending.Summarise(spends), query), err
}

func (s *Server) exportSpending(c echo.Context) error {
	var csv bytes.Buffer
	spends, err := s.spends(c.QueryParams())
	if err == nil {
		err = spending.WriteCSV(&csv, spends)
	}
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentDisposition, `attachment; filename="spending.csv"`)
	return c.Blob(http.StatusOK, "text/csv; charset=utf-8", csv.Bytes())
}
