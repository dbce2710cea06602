package run

import (
	"cmp"
	"context"
	"errors"
	"time"

	"specdeck/core/phrase"
	"specdeck/core/store"
)

const listenInterval = 80 * time.Millisecond

// listen is the one loop through which everything from outside reaches the run.
func (r *Run) listen(ctx context.Context) {
	ticker := time.NewTicker(listenInterval)
	defer ticker.Stop()
	for stirred := r.stirred; ; {
		select {
		case <-ctx.Done():
			return
		case <-stirred: // the first news since a tick is saved at once, and a flood waits for the next
			stirred = nil
			time.Sleep(time.Millisecond) // an event and the activity that it sets come one after the other
			if err := r.save(); err != nil {
				r.cancel(err)
			}
		case <-ticker.C:
			stirred = r.stirred
			r.noticeTicks()
			// A run that can no longer be seen or stopped must not go on spending.
			if err := cmp.Or(r.site.Store.Intact(), r.takeRequests(), r.save()); err != nil {
				r.cancel(err)
			}
		}
	}
}

func (r *Run) takeRequests() error {
	rows, err := r.site.Store.PendingRequests(r.ID())
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := r.take(row); err != nil {
			return err
		}
	}
	return nil
}

// take audits and answers one request, and only then acts on it.
func (r *Run) take(row store.Request) error {
	request, from, refusal, err := r.door.admit(row, time.Now())
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	next := r.progress
	var d decision
	if refusal == nil {
		d, refusal = r.decide(request, from, &next)
	}
	row.State = store.Accepted
	kind := Steered
	if refusal != nil {
		next, row.State, kind = r.progress, store.Refused, Rebuffed
		d = decision{action: store.RequestRefused, reply: refusal.Error(), detail: refusal.Error(), said: "Refused a request from " + from.name + ": " + refusal.Error()}
	}
	row.Reply = d.reply
	entry := r.entry(d.action, next.Stage, d.detail)
	entry.Actor, entry.KeyID = from.name, from.keyID
	if settled, err := r.site.Store.SettleRequest(r.person.Key, entry, row, store.Consequence{Progress: &next, SentBack: d.sentBack, Note: d.note}); !settled {
		return err
	}
	r.progress = next
	r.lease.Rest(next.AtRest())
	r.log(Event{Kind: kind, Stage: next.Stage, By: from.name, Message: d.said})
	switch {
	case refusal != nil:
	case request.Kind != Stop:
		select {
		case <-r.answers: // nobody took it, as its question was withdrawn
		default:
		}
		r.answers <- request
	case d.atOnce:
		r.stopNow()
	}
	return nil
}

// decision is what follows from a genuine request.
type decision struct {
	action   store.Action
	detail   string // for the audit log
	reply    string // for the sender
	said     string // for the run's log
	atOnce   bool
	sentBack *store.Attempt
	note     *store.Note
}

func (r *Run) decide(request Request, from sender, next *store.Progress) (decision, error) {
	if request.Kind == Stop {
		return r.decideStop(request, from, next)
	}
	switch open := next.Question(); {
	case open == 0:
		return decision{}, errors.New("it is not waiting at a checkpoint or for a permission; it is in " + string(next.Stage))
	case open != request.Question:
		return decision{}, errors.New("that has been answered, and the run now waits at a later one: look at it first")
	case next.Permission != nil:
		return decidePermission(request, from, next)
	case next.Decision != nil:
		return decision{}, errors.New("it waits for a decision, as " + next.Decision.Summary + ": see `specdeck inbox`")
	case next.Await != nil:
		return decision{}, errors.New("it needs no answer: it is " + next.Await.Summary)
	case next.Checkpoint != nil:
		return decideCheckpoint(request, from, next)
	}
	return decideLimit(request, from, next)
}

func decideCheckpoint(request Request, from sender, next *store.Progress) (decision, error) {
	if request.Kind != Continue && request.Kind != SendBack {
		return decision{}, errors.New("it waits at a checkpoint: answer continue or back")
	}
	open := next.Checkpoint
	if request.Kind == SendBack && open.BackTo == "" {
		return decision{}, errors.New("it is archived, and waits only for leave to push: answer continue, or stop it")
	}
	if request.Kind == Continue && request.Note != "" && !open.Next.UsesAgent() {
		return decision{}, errors.New("no agent would read that note, as " + string(open.Next) + " comes next: send the work back with it, or continue without it")
	}
	next.Checkpoint = nil
	d := decision{action: store.CheckpointAnswer, detail: "continue", reply: "It goes on."}
	switch to := request.backTo(*open); {
	case request.Kind == SendBack:
		request.Note = request.noteWithComments()
		d.detail, d.reply = "go back to "+string(to), "It goes back to "+string(to)+"."
		d.sentBack = &store.Attempt{Stage: to, StartedAt: time.Now(), Detail: request.Note}
		if request.ToPlan && !open.MayPropose {
			d.reply = "It ends, as " + unlisted(to) + "."
		}
	case request.Note != "":
		d.note = &store.Note{Stage: open.Next, At: time.Now(), Text: request.Note}
	case len(request.Comments) > 0 && !open.Next.UsesAgent():
		unsent := phrase.Count(len(request.Comments), "unsent comment")
		d.detail, d.reply, request.Note = "continue without "+unsent, "It goes on without "+unsent+", which no agent will read.", request.noteWithComments()
	}
	if request.Note != "" {
		d.detail += ": " + request.Note
	}
	d.said = from.name + " said to " + d.detail
	return d, nil
}

// nextQuestion numbers something that the run will wait at, so that an answer cannot pass a later one.
func (r *Run) nextQuestion() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.questions++
	return r.questions
}

// await returns the answer to a question, and drops any to one that was withdrawn as it was answered.
func (r *Run) await(ctx context.Context, question int) (Request, error) {
	for {
		select {
		case <-ctx.Done():
			return Request{}, context.Cause(ctx)
		case answer := <-r.answers:
			if answer.Question == question {
				return answer, nil
			}
		}
	}
}
