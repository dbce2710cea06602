package run

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"specdeck/core/fault"
	"specdeck/core/identity"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
)

// RequestKind is what a person tells a run.
type RequestKind string

// The kinds of request.
const (
	Stop     RequestKind = "stop"
	Continue RequestKind = "continue"
	SendBack RequestKind = "back"
	Allow    RequestKind = "allow"
	Deny     RequestKind = "deny"
)

const (
	// Freshness is how far a request's time may be from the run's clock.
	Freshness = 60 * time.Second
	// MaxNote is the length, in characters, of the longest reason or note.
	MaxNote = 4000

	replyInterval = 15 * time.Millisecond
	replyPatience = 5 * time.Second
)

// Request is the signed payload. Send fills in ID, RunID and the fields from Comments on.
type Request struct {
	ID        string          `json:"id"`
	RunID     string          `json:"runId"`
	Kind      RequestKind     `json:"kind"`
	Note      string          `json:"note,omitempty"` // a stop's reason, or words for the agent
	AfterTask string          `json:"afterTask,omitempty"`
	ToPlan    bool            `json:"toPlan,omitempty"` // send it back to propose, from wherever it is
	Now       bool            `json:"now,omitempty"`
	ForRun    bool            `json:"forRun,omitempty"`   // allow all of its class for the rest of the run
	Question  int             `json:"question,omitempty"` // the one answered; 0 means the one open at sending
	Comments  []store.Comment `json:"comments,omitempty"`
	SentAt    time.Time       `json:"sentAt"`
	Author    string          `json:"author"`
	Host      string          `json:"host"`
	InsideRun bool            `json:"insideRun,omitempty"` // an agent sent it, with its user's key
}

// Receipt is a run's acceptance of a request.
type Receipt struct {
	MessageID string `json:"messageId"`
	To        string `json:"to"`
	AfterTask string `json:"afterTask,omitempty"`
	Reply     string `json:"reply"`
}

// Send signs a request, leaves it for the run, and waits to hear whether the run accepts it.
func (s Site) Send(ref string, request Request) (Receipt, error) {
	request.Note = strings.TrimSpace(phrase.Plain(request.Note))
	r, err := s.Find(ref)
	if r.Sequel() != "" {
		r, err = s.Find(r.Sequel())
	}
	if err == nil && (request.Kind == SendBack || request.Kind == Continue) {
		request.Comments, err = s.Store.Comments(r.ID)
	}
	if err := request.checkForm(); err != nil {
		return Receipt{}, err
	}
	if fault.KindOf(err) == fault.NotFound {
		return Receipt{}, fault.New(fault.Refused, "%w", err)
	}
	if err != nil {
		return Receipt{}, err
	}
	if !r.Live() {
		return Receipt{}, fault.New(fault.Refused, "run %s has already ended (%s)", r.ID, r.Ending.Outcome)
	}
	if request.Question == 0 && request.Kind != Stop {
		request.Question = r.Progress.Question()
	}
	if _, _, err := s.awaitedTask(r, request.AfterTask); err != nil {
		return Receipt{}, err
	}
	person, err := s.Person()
	if err != nil {
		return Receipt{}, err
	}
	request.ID, request.RunID, request.SentAt = rand.Text(), r.ID, time.Now()
	request.Author, request.Host = person.Name, person.Host
	request.InsideRun = os.Getenv(RunVariable) != "" && r.PID != os.Getpid()
	payload, err := json.Marshal(request)
	if err != nil {
		return Receipt{}, fmt.Errorf("encode the request: %w", err)
	}
	seq, err := s.Store.PostRequest(r.ID, payload, person.Key.Seal(identity.ForRequest, payload))
	if err != nil {
		return Receipt{}, err
	}
	reply, err := s.awaitReply(person, r, seq)
	if err != nil && r.Progress.Ask != nil {
		if ended, _ := s.Find(r.ID); ended.Sequel() != "" { // it handed over as the request was on its way
			return s.Send(ended.Sequel(), request)
		}
	}
	return Receipt{MessageID: request.ID, To: r.ID, AfterTask: request.AfterTask, Reply: reply}, err
}

// checkForm is applied by the sender, and again by the run, which trusts no sender.
func (r Request) checkForm() error {
	switch {
	case !slices.Contains([]RequestKind{Stop, Continue, SendBack, Allow, Deny}, r.Kind):
		return fault.New(fault.Invalid, "a run cannot be told %q: a checkpoint takes %s or %s, and a permission request %s or %s", r.Kind, Continue, SendBack, Allow, Deny)
	case r.ForRun && r.Kind != Allow:
		return fault.New(fault.Invalid, "only %s can hold for the whole run", Allow)
	case r.ToPlan && r.Kind != SendBack:
		return fault.New(fault.Invalid, "only %s can lead to propose", SendBack)
	case r.Kind == Stop && r.Note == "":
		return fault.New(fault.Invalid, "a stop needs a reason: say why (--reason), for whoever finds this run later")
	case r.Kind == SendBack && r.Note == "" && len(r.Comments) == 0:
		return fault.New(fault.Invalid, "sending work back needs a note: say what the agent should change")
	case r.Now && r.AfterTask != "":
		return fault.New(fault.Invalid, "a stop is either now or after a task: choose one")
	case utf8.RuneCountInString(r.Note) > MaxNote:
		return fault.New(fault.Invalid, "a reason or note may have %d characters: shorten it", MaxNote)
	}
	return nil
}

// noteWithComments is what the agent is told.
func (r Request) noteWithComments() string {
	lines := []string{r.Note}
	for _, c := range r.Comments {
		line := "line"
		if c.Removed {
			line = "removed line"
		}
		lines = append(lines, fmt.Sprintf("- %s, %s %d (%q): %s", c.File, line, c.Line, c.Code, strings.ReplaceAll(c.Text, "\n", "\n  ")))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// awaitedTask finds the task that a stop is to wait for, and the list that it is in. With no id it returns the zero task.
func (s Site) awaitedTask(r store.Run, id string) (plan.Task, plan.Tasks, error) {
	if id == "" {
		return plan.Task{}, nil, nil
	}
	s, err := s.At(r.Change, r.Workdir)
	if err != nil {
		return plan.Task{}, nil, err
	}
	change, err := s.Root.Change(r.Change)
	if err != nil {
		return plan.Task{}, nil, err
	}
	tasks := plan.TasksOf(change)
	task, found := tasks.Find(id)
	if !found {
		hint := "stop without naming one"
		if open := tasks.ForAgents().Open(); len(open) > 0 {
			hint = "its open tasks are " + phrase.List(open.IDs(), "and")
		}
		return task, nil, fault.New(fault.Refused, "%s has no task %q: %s", r.Change, id, hint)
	}
	return task, tasks, nil
}

// awaitReply withdraws a request that gets no answer, so that it cannot take effect after its sender has given up.
func (s Site) awaitReply(sender Person, r store.Run, seq int64) (string, error) {
	for deadline := time.Now().Add(replyPatience); ; time.Sleep(replyInterval) {
		alive, err := s.Store.Alive(r.ID)
		if err != nil {
			return "", err
		}
		row, err := s.Store.FindRequest(seq)
		switch {
		case err != nil:
			return "", err
		case row.State == store.Accepted:
			return row.Reply, nil
		case row.State != store.Pending:
			return "", fault.New(fault.Refused, "run %s did not take the request: %s", r.ID, row.Reply)
		case !alive:
			row.Reply = "it ended first"
		case time.Now().After(deadline):
			row.Reply = fmt.Sprintf("it gave no answer in %s. If its process (%d) is suspended, resume it and try again", phrase.Span(replyPatience), r.PID)
		default:
			continue
		}
		row.State = store.Withdrawn
		entry := store.Entry{Action: store.RequestWithdrawn, Actor: sender.Name, KeyID: sender.Key.ID(), RunID: r.ID, Change: r.Change, Detail: row.Reply}
		if _, err := s.Store.SettleRequest(sender.Key, entry, row, store.Consequence{}); err != nil {
			return "", err
		}
	}
}
