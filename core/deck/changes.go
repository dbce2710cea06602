package deck

import (
	"crypto/sha256"
	"fmt"

	"specdeck/core/fault"
	"specdeck/core/filing"
	"specdeck/core/live"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
)

// PlanArchive is Archive as far as it goes without writing.
func (d *Deck) PlanArchive(name string, options openspec.ArchiveOptions) (*openspec.ArchivePlan, error) {
	site, err := d.Of(name)
	if err != nil {
		return nil, err
	}
	options.History = site.History()
	if _, err := site.ClearForArchive(name, options); err != nil {
		return nil, err
	}
	archival, err := site.Root.PlanArchive(name, options)
	return withWarning(archival, site.VoidPass(name)), err
}

func withWarning(archival *openspec.ArchivePlan, warning string) *openspec.ArchivePlan {
	if archival != nil && warning != "" {
		archival.Warnings = append(archival.Warnings, warning)
	}
	return archival
}

// Archive merges a change into the specs and files it, on a person's word. In a worktree it commits that.
func (d *Deck) Archive(name string, options openspec.ArchiveOptions) (plan *openspec.ArchivePlan, err error) {
	err = d.file("archive", name, func(site run.Site, clerk filing.Clerk) (err error) {
		options.History = site.History()
		accepted, err := site.ClearForArchive(name, options)
		if err != nil {
			return err
		}
		var entries []store.Entry
		for _, objection := range accepted {
			entry := clerk.As
			entry.Action, entry.Change, entry.Detail = store.FindingsAccepted, name, objection
			entries = append(entries, entry)
		}
		if err := site.Store.Record(clerk.Signer, entries...); err != nil {
			return err
		}
		void := site.VoidPass(name)
		if t := site.Tree; t != nil && t.Unverified != (void != "") {
			t.Unverified = void != ""
			if err := site.Grove().Save(t); err != nil {
				return err
			}
		}
		err = site.Warden("").Vouch("", func() (err error) {
			plan, err = clerk.Archive(name, options)
			return err
		})
		if plan = withWarning(plan, void); err != nil || site.Tree == nil {
			return err
		}
		return site.Grove().Seal(site.Tree)
	})
	return plan, err
}

// Archival is a change as the form that archives it shows it: what holds the archive is read afresh.
func (c *Cockpit) Archival(name string) (ChangeDetail, error) {
	return forPage(c, live.Anything, "archival "+name, func() (ChangeDetail, error) { return c.readArchival(name) })
}

func (c *Cockpit) readArchival(name string) (a ChangeDetail, err error) {
	if a, err = c.ChangeDetail(name); err != nil {
		return a, err
	}
	if _, err := plan.Find(a.site.Root, name); err != nil {
		return a, err
	}
	a.Preview = a.site.Root.Preview(a.Change, a.site.History())
	a.VoidPass = a.site.VoidPass(name)
	a.Objections, err = a.site.ArchiveObjections(name)
	return a, err
}

// ArchiveDigest changes with what an archive would write, and with what holds it.
func (c Card) ArchiveDigest(objections []string) string {
	sum, p := sha256.New(), c.Preview
	fmt.Fprintf(sum, "%q", run.ArchiveHoldups(p))
	for _, spec := range p.Specs {
		fmt.Fprintf(sum, "%q %q %q", spec.ID, spec.Before, spec.After)
	}
	fmt.Fprintf(sum, "%q %q", objections, c.Tasks.Open().IDs())
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// ArchiveAsShown archives a change as a person was shown it, and despite no other findings than those.
func (c *Cockpit) ArchiveAsShown(name, shown string, options openspec.ArchiveOptions) (string, error) {
	a, err := c.readArchival(name)
	if err != nil {
		return "", err
	}
	switch open := len(a.Tasks.Open()); {
	case a.Leftover:
		return "", fault.New(fault.Refused, "this folder has no documents, and a change called %s is in the archive already: delete %s yourself", name, a.Change.Dir)
	case a.ArchiveDigest(a.Objections) != shown:
		return "", fault.New(fault.Refused, "what the archive would do has changed since it was shown: look again")
	case open > 0 && !options.AllowOpenTasks:
		return "", fault.New(fault.Refused, "it has %s: finish the work, or tick the box for that in the archive form", phrase.Count(open, "open task"))
	}
	archival, err := c.Archive(a.Change.Name, options)
	if err != nil {
		return "", err
	}
	return phrase.Sentence(filing.Describe(archival)), nil
}

// Reject files a change unmerged, and returns its folder in the archive.
func (d *Deck) Reject(name, reason string) (folder string, err error) {
	err = d.file("reject", name, func(site run.Site, clerk filing.Clerk) error {
		if site.Tree != nil {
			return fault.New(fault.Refused, "cannot reject %q while it has a worktree: first run %s, which keeps its work under a ref", name, phrase.Command("specdeck worktree remove %s --discard", name))
		}
		return site.Warden("").Vouch("", func() (err error) {
			folder, err = clerk.Reject(name, reason)
			return err
		})
	})
	return folder, err
}

// file acts where the change lives, while no run can have it.
func (d *Deck) file(verb, name string, act func(run.Site, filing.Clerk) error) error {
	desk, err := d.desk(verb + " a change")
	if err != nil {
		return err
	}
	lease, err := desk.HoldChange(verb, name)
	if err != nil {
		return err
	}
	defer lease.Release()
	site, err := d.Of(name)
	if err != nil {
		return err
	}
	return act(site, site.Clerk(desk.Person, asPerson(desk.Person)))
}

func asPerson(person run.Person) store.Entry {
	return store.Entry{Actor: person.Name, KeyID: person.Key.ID()}
}

func (d *Deck) recoverFiling() {
	person, err := d.Person()
	if err == nil {
		d.Recovered, err = d.Clerk(person, asPerson(person)).Recover()
	}
	if err != nil {
		d.Recovered, d.halfMerged = err.Error(), err
	}
}
