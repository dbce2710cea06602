package deck

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"specdeck/core/fault"
	"specdeck/core/filing"
	"specdeck/core/history"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
)

// NewChange makes an empty change whose goal the propose stage turns into documents.
func (d *Deck) NewChange(name, goal string) (*openspec.Change, error) {
	name, goal = strings.TrimSpace(name), strings.TrimSpace(phrase.Plain(goal))
	if utf8.RuneCountInString(goal) > run.MaxNote {
		return nil, fault.New(fault.Invalid, "a goal may have %d characters: shorten it, and put the rest in proposal.md", run.MaxNote)
	}
	if err := openspec.CheckName(name); err != nil {
		return nil, err
	}
	if _, err := d.Root.Change(name); err == nil {
		return nil, fault.New(fault.Refused, "there is already a change called %s: choose another name", name)
	}
	person, err := d.Person()
	if err != nil {
		return nil, err
	}
	entry := store.Entry{Action: store.ChangeCreated, Actor: person.Name, KeyID: person.Key.ID(), Change: name, Detail: goal}
	if err := d.Store.Record(person.Key, entry); err != nil {
		return nil, err
	}
	return d.Root.NewChange(name, goal, time.Now())
}

// Archive merges a change into the specs and files it, on a person's word.
func (d *Deck) Archive(name string, options openspec.ArchiveOptions) (plan *openspec.ArchivePlan, err error) {
	err = d.file("archive", name, func(clerk filing.Clerk) (err error) {
		if err := d.ClearForArchive(clerk, name, options.AcceptFindings); err != nil {
			return err
		}
		return d.Warden("").Vouch("", func() (err error) {
			plan, err = clerk.Archive(name, options)
			return err
		})
	})
	return plan, err
}

// FindingsDigest changes with what holds an archive.
func FindingsDigest(p openspec.Preview) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", run.ArchiveHoldups(p))))
}

// AcceptFindings archives a change despite the findings that a person was shown, and despite no other.
func (c *Cockpit) AcceptFindings(name, shown string) (string, error) {
	change, err := plan.Find(c.Root, name)
	if err != nil {
		return "", err
	}
	past := history.Of(c.Root)
	if FindingsDigest(c.Root.Preview(change, past)) != shown {
		return "", fault.New(fault.Refused, "what holds the archive has changed since it was shown: look again")
	}
	archival, err := c.Archive(change.Name, openspec.ArchiveOptions{AcceptFindings: true, History: past})
	if err != nil {
		return "", err
	}
	return phrase.Sentence(filing.Describe(archival)), nil
}

// Reject files a change unmerged, and returns its folder in the archive.
func (d *Deck) Reject(name, reason string) (folder string, err error) {
	err = d.file("reject", name, func(clerk filing.Clerk) error {
		return d.Warden("").Vouch("", func() (err error) {
			folder, err = clerk.Reject(name, reason)
			return err
		})
	})
	return folder, err
}

// file acts while no run can have the change.
func (d *Deck) file(verb, name string, act func(filing.Clerk) error) error {
	if err := refuseInsideRun(verb + " a change"); err != nil {
		return err
	}
	if _, err := d.LiveRuns(); err != nil { // the guard looks at what a killed run left
		return err
	}
	lease, err := d.Store.TakeChange(name)
	if errors.Is(err, store.ErrTaken) {
		return fault.New(fault.Refused, "cannot %s %q, as a run or another command is working on it: see `specdeck status`", verb, name)
	}
	if err != nil {
		return err
	}
	defer lease.Release()
	clerk, err := d.clerk()
	if err != nil {
		return err
	}
	return act(clerk)
}

func (d *Deck) clerk() (filing.Clerk, error) {
	person, err := d.Person()
	if err != nil {
		return filing.Clerk{}, err
	}
	return d.Clerk(person, store.Entry{Actor: person.Name, KeyID: person.Key.ID()}), nil
}

func (d *Deck) recoverFiling() {
	clerk, err := d.clerk()
	if err == nil {
		d.Recovered, err = clerk.Recover()
	}
	if err != nil {
		d.Recovered, d.halfMerged = err.Error(), err
	}
}
