package handlers

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"specdeck/core/fault"
	"specdeck/core/queue"
	"specdeck/core/run"
	"specdeck/core/store"
	"specdeck/views"
)

func wishOf(c echo.Context) store.Wish {
	picks := store.Picks{Pause: c.FormValue("pause"), Agent: c.FormValue("agent"), Model: modelOf(c), Land: c.FormValue("land") != ""}
	return store.Wish{Picks: picks, Base: c.FormValue("base")}
}

func (s *Server) showQueueForm(c echo.Context) error { return s.showOutlook(c, http.StatusOK, nil) }

func (s *Server) showOutlook(c echo.Context, status int, problem error) error {
	wish := wishOf(c)
	sent := c.Request().Form
	usable := wish
	if err := run.CheckModel(wish.Model); err != nil { // the form stays, as it was typed
		usable.Model, status, problem = "", statusOf(err), err
	}
	outlook, err := s.cockpit.QueueOutlook(usable, views.PageAsked(sent, views.CardsPerPage))
	if err != nil {
		return err
	}
	form := views.QueueForm{Outlook: outlook, Wish: wish, Bases: s.cockpit.Checkout.OtherBranches(), Sent: sent, Problem: problem}
	return s.show(c, status, views.StartMany(form))
}

func (s *Server) enqueue(c echo.Context) error {
	wish := wishOf(c)
	changes := c.Request().Form["change"]
	if len(changes) == 0 {
		return s.showOutlook(c, http.StatusUnprocessableEntity, fault.New(fault.Invalid, "tick at least one change"))
	}
	if _, err := s.cockpit.Enqueue(changes, wish, queue.ShownIn(c.FormValue("shown"))); err != nil {
		return s.showOutlook(c, statusOf(err), err)
	}
	return c.Redirect(http.StatusSeeOther, "/")
}

func (s *Server) pauseQueue(c echo.Context) error  { return acted(c)(s.cockpit.PauseQueue(true)) }
func (s *Server) resumeQueue(c echo.Context) error { return acted(c)(s.cockpit.PauseQueue(false)) }
func (s *Server) clearQueue(c echo.Context) error  { return acted(c)(s.cockpit.ClearQueue()) }
func (s *Server) dequeue(c echo.Context) error     { return acted(c)(s.cockpit.Dequeue(idOf(c))) }
func (s *Server) requeue(c echo.Context) error     { return acted(c)(s.cockpit.Requeue(idOf(c))) }
