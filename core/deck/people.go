package deck

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"

	"specdeck/core/harness"
	"specdeck/core/identity"
	"specdeck/core/phrase"
	"specdeck/core/run"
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

// person is whoever holds the user's key. Once that is enrolled, its label counts, and not the name that git gives.
func (d *Deck) person(name string) (run.Person, error) {
	dir, err := harness.UserDir()
	if err != nil {
		return run.Person{}, err
	}
	key, err := identity.LoadOrCreate(dir)
	if err != nil {
		return run.Person{}, err
	}
	roster, err := d.Store.Roster()
	if label, enrolled := roster.Person(key.ID()); enrolled {
		name = label
	}
	host, _ := os.Hostname()
	return run.Person{Key: key, Name: phrase.Line(name, maxLabel), Host: host}, err
}
