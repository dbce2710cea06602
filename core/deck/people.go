package deck

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/identity"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

const maxLabel = 80

// Signature is how far a run's seal shows whose it is.
type Signature string

// The verdicts on a seal.
const (
	Verified        Signature = "verified"
	Unverified      Signature = "unverified"
	DoesNotCheckOut Signature = "does-not-check-out"
)

// Owner is whose a run is. It never repeats a name that the run merely claims.
type Owner struct {
	Signature Signature `json:"signature"`
	KeyID     string    `json:"signer,omitempty"`
	Person    string    `json:"person,omitempty"`
	Yours     bool      `json:"yours"`
}

func (o Owner) String() string {
	switch {
	case o.Signature == DoesNotCheckOut:
		return "signature does not check out"
	case o.Signature == Verified:
		return "signed by " + o.Person
	case o.Yours:
		return "signer not verified: your own key, until you enrol it"
	}
	return "signer not verified: key " + o.KeyID[:8] + ", not enrolled"
}

// owners returns a function that says whose a run is.
func (d *Deck) owners() (func(store.Run) Owner, error) {
	roster, err := d.Store.Roster()
	if err != nil {
		return nil, err
	}
	yours := ownKeyID()
	return func(r store.Run) Owner {
		if !sealHolds(r) {
			return Owner{Signature: DoesNotCheckOut}
		}
		owner := Owner{Signature: Unverified, KeyID: r.Seal.KeyID(), Yours: r.Seal.KeyID() == yours}
		if label, enrolled := roster.Person(owner.KeyID); enrolled {
			owner.Signature, owner.Person = Verified, label
		}
		return owner
	}, nil
}

// soundSeals spares a list that is drawn many times a second the checking of the same signatures.
var soundSeals struct {
	sync.Mutex
	digests map[[sha256.Size]byte]bool
}

func sealHolds(r store.Run) bool {
	const mostKept = 4096
	digest := sha256.Sum256(fmt.Appendf(nil, "%x %x %s", r.Seal.PublicKey, r.Seal.Signature, r.Signed()))
	soundSeals.Lock()
	defer soundSeals.Unlock()
	if soundSeals.digests == nil || len(soundSeals.digests) > mostKept {
		soundSeals.digests = map[[sha256.Size]byte]bool{}
	}
	if !soundSeals.digests[digest] {
		soundSeals.digests[digest] = r.Seal.Holds(identity.ForRun, r.Signed())
	}
	return soundSeals.digests[digest]
}

// ownKeyID is empty for someone who has no key, since looking must not make one.
func ownKeyID() string {
	if dir, err := harness.UserDir(); err == nil {
		if key, err := identity.Load(dir); err == nil {
			return key.ID()
		}
	}
	return ""
}

// UnenrolledKeys lists the keys that have signed something here and could be enrolled.
func (d *Deck) UnenrolledKeys() (store.Roster, error) {
	roster, err := d.Store.Roster()
	return slices.DeleteFunc(roster, store.Key.Enrolled), err
}

// Enrol records whose a key is, and so lets it steer any run here. ref is the key's id, or its start.
func (d *Deck) Enrol(ref, label string) (store.Key, error) {
	if err := refuseInsideRun("enrol a key"); err != nil {
		return store.Key{}, err
	}
	roster, err := d.Store.Roster()
	if err != nil {
		return store.Key{}, err
	}
	roster = slices.DeleteFunc(roster, func(k store.Key) bool { return ref == "" || !strings.HasPrefix(k.ID, strings.ToLower(ref)) })
	if len(roster) != 1 {
		return store.Key{}, fault.New(fault.Refused, "%q matches %s seen here: `specdeck enrol` lists them", ref, phrase.Count(len(roster), "key"))
	}
	person, err := d.Person()
	if err != nil {
		return store.Key{}, err
	}
	key := roster[0]
	key.Label, key.EnrolledAt = cmp.Or(phrase.Line(label, maxLabel), key.Label, key.Author), time.Now().UTC()
	return key, d.Store.EnrolKey(person.Key, store.Entry{
		Action: store.KeyEnrolled, Actor: person.Name, KeyID: person.Key.ID(), Detail: "key " + key.ID + " as " + key.Label,
	}, key)
}

// Claim enrols a key under a name, or with none as this person's own.
func (d *Deck) Claim(ref, label string) (string, error) {
	key, err := d.Enrol(ref, cmp.Or(strings.TrimSpace(label), d.Checkout.Author()))
	return "The key is enrolled as " + key.Label + ".", err
}
