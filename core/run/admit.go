package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"specdeck/core/identity"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// sender is who a request is from, as far as its signature shows.
type sender struct {
	name  string
	keyID string // empty if the signature does not hold
}

// doorkeeper decides whether a request is genuine, fresh, new, and from someone who may steer this run.
type doorkeeper struct {
	store *store.Store
	run   store.Run
	seen  map[string]bool
}

// admit returns a refusal for the sender to read, or an error if it could not tell.
func (d *doorkeeper) admit(row store.Request, now time.Time) (request Request, from sender, refusal, err error) {
	from = sender{name: "an unknown sender"}
	if !row.Seal.Holds(identity.ForRequest, row.Payload) || json.Unmarshal(row.Payload, &request) != nil {
		return request, from, errors.New("its signature does not check out: it was altered after it was signed"), nil
	}
	from, allowed, err := d.identify(row.Seal, request)
	if err != nil {
		return request, from, nil, err
	}
	if request.InsideRun {
		from.name = "an agent of " + from.name
	}
	replayed := d.seen[request.ID]
	d.seen[request.ID] = true
	switch age := now.Sub(request.SentAt).Abs(); {
	case request.RunID != d.run.ID:
		refusal = errors.New("it was signed for another run, and replayed here")
	case replayed:
		refusal = errors.New("it is a replay of a request that this run has already seen")
	case age > Freshness:
		refusal = fmt.Errorf("it is stale: its time is %s from this run's clock, and %d s is the limit. Send it again", phrase.Span(age), Freshness/time.Second)
	case !allowed:
		refusal = fmt.Errorf("its key did not start this run, and is not enrolled. If it is yours, run `specdeck enrol %s`", from.keyID)
	default:
		refusal = request.checkForm()
	}
	return request, from, refusal, nil
}

func (d *doorkeeper) identify(seal identity.Seal, request Request) (from sender, allowed bool, err error) {
	from = sender{keyID: seal.KeyID()}
	roster, err := d.store.Roster()
	if err != nil {
		return from, false, err
	}
	if from.name, allowed = roster.Person(from.keyID); allowed {
		return from, true, nil
	}
	if from.keyID == d.run.Seal.KeyID() {
		from.name = d.run.Author
		return from, true, nil
	}
	const nameLimit = 80
	author := phrase.Line(request.Author, nameLimit)
	from.name = author + " (not verified)"
	return from, false, d.store.NoteKey(seal, author, phrase.Line(request.Host, nameLimit))
}
