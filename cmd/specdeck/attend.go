package main

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"specdeck/core/deck"
	"specdeck/core/run"
	"specdeck/core/store"
)

// session is the terminal's side of a run in this process.
// It steers by signed requests and reads the run's log, as any other host does.
type session struct {
	*cli
	deck     *deck.Deck
	attended bool
	signals  chan os.Signal
	typing   sync.Once
}

// attend catches signals from before the run starts, so that none finds it unguarded.
func (c *cli) attend(d *deck.Deck, attended bool) *session {
	s := &session{cli: c, deck: d, attended: attended, signals: make(chan os.Signal, 4)}
	signal.Notify(s.signals, os.Interrupt, syscall.SIGTERM, syscall.SIGTSTP)
	if !signal.Ignored(syscall.SIGHUP) { // nohup asks for just that
		signal.Notify(s.signals, syscall.SIGHUP)
	}
	// A closed pipe ends the printing, and not the run.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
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
			err := s.printEvent(event)
			if event.Kind == run.Checkpoint && s.attended {
				s.askAtCheckpoint(started.ID())
			}
			return err
		})
	})
	if err := started.Perform(); err != nil {
		return err
	}
	printing.Wait()
	ended, err := s.deck.Find(started.ID())
	if err == nil && ended.Ending.Outcome != store.Completed {
		return errDidNotPass
	}
	return err
}

func (s *session) stopOnSignals(started *run.Run) {
	asked := false
	for received := range s.signals {
		request := run.Request{Kind: run.Stop, Now: true}
		switch received {
		case syscall.SIGTSTP:
			s.warn("a run is not suspended, as its agent would go on unwatched. Ctrl-C stops it")
			continue
		case syscall.SIGHUP:
			request.Note = "its terminal was closed"
		case syscall.SIGTERM:
			request.Note = "its process was sent SIGTERM"
		default:
			request.Note, request.Now = "Ctrl-C in its terminal", asked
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

const checkpointHelp = "type c to continue, `b NOTE` to send the work back, or `s REASON` to stop. The browser can answer too"

func (s *session) askAtCheckpoint(runID string) {
	s.warn(checkpointHelp)
	s.typing.Do(func() {
		signal.Ignore(syscall.SIGTTIN) // in the background, reading must fail rather than suspend the run
		go s.readAnswers(runID)
	})
}

func (s *session) readAnswers(runID string) {
	for lines := bufio.NewScanner(s.in); lines.Scan(); {
		word, note, _ := strings.Cut(strings.TrimSpace(lines.Text()), " ")
		request := run.Request{Note: note}
		switch strings.ToLower(word) {
		case "":
			continue
		case "c", "continue":
			request.Kind = run.Continue
		case "b", "back":
			request.Kind = run.SendBack
		case "s", "stop":
			request.Kind = run.Stop
		default:
			s.warn(checkpointHelp)
			continue
		}
		if _, err := s.deck.Steer(runID, request); err != nil {
			s.warn(err.Error())
		}
	}
}
