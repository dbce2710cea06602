package main

import (
	"bufio"
	"strings"

	"specdeck/core/run"
)

func helpWith(question run.Event) string {
	choices := "c to continue, `b NOTE` to send the work back"
	switch question.Kind {
	case run.PermissionRequest:
		choices = "a to allow it once, r to allow all " + question.Class + " for this run, d to deny it"
	case run.LimitWait:
		choices = "c to try now"
	default:
	}
	return "type " + choices + ", or `s REASON` to stop. The browser can answer too"
}

// ask prints a question, which nothing that was typed before it may answer.
func (s *session) ask(question run.Event) error {
	if inForeground(s.in) {
		_ = dropTyped(s.in.Fd()) // it fails where the terminal has gone
	}
	err := s.printEvent(question)
	s.shown.Store(&question)
	s.warn(helpWith(question))
	if !s.reading.Swap(true) {
		readWithoutSuspending()
		go s.readAnswers()
	}
	return err
}

// readAnswers reads on after a Ctrl-D, until the terminal has gone or the run is in the background.
func (s *session) readAnswers() {
	defer s.reading.Store(false)
	for s.cli.attended() {
		lines := bufio.NewScanner(s.in)
		for lines.Scan() {
			s.answer(strings.TrimSpace(lines.Text()))
		}
		if lines.Err() != nil {
			return
		}
		s.warn(helpWith(*s.shown.Load()))
	}
}

func (s *session) answer(line string) {
	question := *s.shown.Load()
	request, understood := typedRequest(line)
	if request.Question = question.Question; understood {
		if _, err := s.deck.Steer(question.RunID, request); err != nil {
			s.warn(err.Error())
		}
	} else if line != "" {
		s.warn(helpWith(question))
	}
}

// typedRequest takes leave only from a word that stands alone: "a different file, please" allows nothing.
func typedRequest(line string) (request run.Request, understood bool) {
	word, note, _ := strings.Cut(line, " ")
	request.Note = note
	switch strings.ToLower(word) {
	case "c", "continue":
		request.Kind = run.Continue
	case "b", "back":
		request.Kind = run.SendBack
	case "a", "allow":
		request.Kind = run.Allow
	case "r":
		request.Kind, request.ForRun = run.Allow, true
	case "d", "deny":
		request.Kind = run.Deny
	case "s", "stop":
		request.Kind = run.Stop
	default:
		return request, false
	}
	return request, request.Kind != run.Allow || note == ""
}
