package deck

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// shortestKeyRef keeps a slip of the finger from naming a key.
const shortestKeyRef = 4

// Keys lists those that have signed a run or a request here and could be enrolled, and with all the enrolled ones too.
func (d *Deck) Keys(all bool) (store.Roster, error) {
	roster, err := d.Store.Roster()
	return slices.DeleteFunc(roster, func(k store.Key) bool { return k.Enrolled() && !all }), err
}

// Enrol records whose a key is, and so lets it steer any run here. ref is the key's id, or its start.
func (d *Deck) Enrol(ref, label string) (store.Key, error) {
	return d.editKey(ref, "enrol a key", func(key *store.Key) (store.Entry, error) {
		said := "key " + key.ID
		if key.Enrolled() {
			said += ", so far " + key.Label + "'s,"
		}
		key.Label, key.EnrolledAt = cmp.Or(phrase.Line(label, maxLabel), key.Label, key.Author), time.Now().UTC()
		return store.Entry{Action: store.KeyEnrolled, Detail: said + " as " + key.Label}, nil
	})
}

// Revoke takes an enrolment back. The key can still steer the runs that it has started.
func (d *Deck) Revoke(ref string) (store.Key, error) {
	return d.editKey(ref, "revoke a key", func(key *store.Key) (store.Entry, error) {
		if !key.Enrolled() {
			return store.Entry{}, fault.New(fault.Refused, "key %s is not enrolled: `specdeck enrol --all` shows which are", key.ID)
		}
		entry := store.Entry{Action: store.KeyRevoked, Detail: "key " + key.ID + ", which was " + key.Label + "'s"}
		key.Label, key.EnrolledAt = "", time.Time{}
		return entry, nil
	})
}

func (d *Deck) editKey(ref, act string, edit func(*store.Key) (store.Entry, error)) (store.Key, error) {
	if err := refuseInsideRun(act); err != nil {
		return store.Key{}, err
	}
	key, err := d.findKey(ref)
	if err != nil {
		return key, err
	}
	person, err := d.Person()
	if err != nil {
		return key, err
	}
	entry, err := edit(&key)
	if err != nil {
		return key, err
	}
	entry.Actor, entry.KeyID = person.Name, person.Key.ID()
	return key, d.Store.EnrolKey(person.Key, entry, key)
}

func (d *Deck) findKey(ref string) (store.Key, error) {
	if len(ref) < shortestKeyRef {
		return store.Key{}, fault.New(fault.Invalid, "%q is too short: give at least the first %d characters of a key's id", ref, shortestKeyRef)
	}
	noteErr := d.Store.NoteLastSigner()
	roster, err := d.Store.Roster()
	if err := cmp.Or(noteErr, err); err != nil {
		return store.Key{}, err
	}
	roster = slices.DeleteFunc(roster, func(k store.Key) bool { return !strings.HasPrefix(k.ID, strings.ToLower(ref)) })
	if len(roster) != 1 {
		return store.Key{}, fault.New(fault.Refused, "%q matches %s seen here: `specdeck enrol --all` lists them", ref, phrase.Count(len(roster), "key"))
	}
	return roster[0], nil
}

// Claim enrols a key under a name, or with none as this person's own.
func (d *Deck) Claim(ref, label string) (string, error) {
	key, err := d.Enrol(ref, cmp.Or(strings.TrimSpace(label), d.Checkout.Author()))
	return "The key is enrolled as " + key.Label + ".", err
}
