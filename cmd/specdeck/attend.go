package main

import (
	"context"
	"os"
	"sync"
	"sync/atomic"

	"specdeck/core/deck"
	"specdeck/core/run"
	"specdeck/core/store"
)

// session is the terminal's side of a run in this process.
// It steers by signed requests and reads the run's log, as any other host does.
type session struct {
	*cli
	deck          *deck.Deck
	attended      bool
	reportFollows bool // and says how to go on
	detached      bool // it has no terminal, so a signal is the system's
	signals       chan os.Signal
	reading       atomic.Bool
	shown         atomic.Pointer[run.Event] // the last question printed, which alone a typed line can answer
}

// attend catches signals from before the run starts, so that none finds it unguarded.
func (c *cli) attend(d *deck.Deck, attended bool) *session {
	s := &session{cli: c, deck: d, attended: attended, signals: make(chan os.Signal, 4)}
	catchSignals(s.signals)
	return s
}

// watch performs the run, prints it as it goes, and returns its exit.
func (s *session) watch(started *run.Run) error {
	go s.stopOnSignals(started)
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	var printing sync.WaitGroup
	printing.Go(func() {
		_, _ = s.deck.Replay(ctx, started.ID(), true, func(event run.Event) error {
			if event.Question != 0 && s.attended {
				return s.ask(event)
			}
			return s.printEvent(event)
		})
	})
	if err := started.Perform(); err != nil {
		return err
	}
	printing.Wait()
	ended, err := s.deck.Find(started.ID())
	if ended.Sequel() != "" {
		ended, err = s.deck.Find(ended.Sequel())
	}
	switch {
	case started.Declined():
		return errDeclined
	case err == nil && ended.Ending.Outcome != store.Completed:
		s.offerWayOn(ended.Change)
		return errDidNotPass
	}
	return err
}

func (s *session) offerWayOn(change string) {
	if s.json || s.reportFollows {
		return
	}
	if command := s.deck.WayOn(change); command != "" {
		s.printf("To go on, once you have seen to that: %s\n", command)
	}
}

func (s *session) stopOnSignals(started *run.Run) {
	asked := false
	for received := range s.signals {
		request := run.Request{Kind: run.Stop, Now: true}
		switch {
		case suspends(received):
			s.warn("a run is not suspended, as its agent would go on unwatched. Ctrl-C stops it")
			continue
		case received == os.Interrupt:
			request.Note, request.Now = "Ctrl-C in its terminal", asked
		case s.detached:
			started.Interrupt(causeOf(received))
			continue
		default:
			request.Note = causeOf(received)
		}
		asked = true
		receipt, err := s.deck.Steer(started.ID(), request)
		if err != nil {
			started.Abort(request.Note)
		} else if !request.Now {
			s.warn(receipt.Reply + " Ctrl-C again stops now.")
		}
	}
}
