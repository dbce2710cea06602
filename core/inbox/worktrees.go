package inbox

import (
	"cmp"
	"context"
	"errors"
	"os"

	"specdeck/core/fault"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// HoldChange keeps runs away from a change while a person acts on it. verb completes "cannot".
func (d Desk) HoldChange(verb, name string) (*store.Lease, error) {
	if _, err := d.Site.LiveRuns(); err != nil { // the guard looks at what a killed run left
		return nil, err
	}
	lease, err := d.Site.Store.TakeChange(name)
	if errors.Is(err, store.ErrTaken) {
		return nil, fault.New(fault.Refused, "cannot %s %q, as a run or another command is working on it: see `specdeck status`", verb, name)
	}
	return lease, err
}

// AddWorktree gives a change a worktree that is ready to work in. For one that it has, it makes up what is missing.
func (d Desk) AddWorktree(ctx context.Context, name string, wish worktree.Wish, say func(string)) (*worktree.Tree, error) {
	lease, err := d.HoldChange("make a worktree for", name)
	if err != nil {
		return nil, err
	}
	defer lease.Release()
	d.Site.Grove().FinishRemoval(name) // or the discarded commits would come back
	site, change, err := d.Site.Read(name)
	if err != nil {
		return nil, err
	}
	grove, t := site.Grove(), site.Tree
	switch {
	case t == nil:
		t, err = site.PlanWorktree(change, wish)
	case wish.Path != "" && wish.Path != t.Path || wish.Branch != "" && wish.Branch != t.Branch:
		err = fault.New(fault.Refused, "%s already has a worktree: %s", name, t.Describe())
	case wish.Base != "" && (site.Checkout.Tip(wish.Base) == "" && !t.Missing || wish.Base == t.Branch):
		err = fault.New(fault.Invalid, "the base must be a local branch other than its own, and %q is not", wish.Base)
	}
	if err != nil {
		return nil, err
	}
	t.Base = cmp.Or(wish.Base, t.Base)
	if err := grove.Make(t, "", d.Person.Key, d.entry("", "", "", "")); err != nil {
		return nil, err
	}
	if q, _ := d.Site.Store.Queue(); q.Holds(name) { // the queue itself reports one that cannot be read
		if e, _ := q.Find(name); e.BaseNamed && e.Base != t.Base {
			say("The queue has it for " + e.Base + ", and will refuse it: queue it again, for " + t.Base + ".")
		}
	}
	settings, err := site.Settings(change)
	if err := cmp.Or(err, grove.Save(t)); err != nil || !t.NeedsSetup(settings.Project) {
		return t, err
	}
	say("Running the setup (`" + settings.Project.Setup + "`).")
	said, err := grove.SetUp(ctx, t, worktree.Setup{Project: settings.Project, Owner: "setup-" + t.Name, Env: grove.Environment(*t, os.Environ()), Signer: d.Person.Key, As: d.entry("", "", "", "")})
	say(said)
	return t, err
}

// RemoveWorktree removes a change's worktree and branch, and says so.
func (d Desk) RemoveWorktree(name string, discard bool) (string, error) {
	lease, err := d.HoldChange("remove the worktree of", name)
	if err != nil {
		return "", err
	}
	defer lease.Release()
	grove := d.Site.Grove()
	t, err := grove.Find(name)
	if t == nil && grove.FinishRemoval(name) {
		return "The worktree of " + name + " is removed.", nil
	} else if t == nil {
		return "", cmp.Or(err, fault.New(fault.NotFound, "%s has no worktree: `specdeck worktree list` shows those that there are", name))
	}
	if _, filed := t.Filed(); filed && grove.Checkout.Contains(grove.Checkout.Tip(t.Base), t.Head) { // it was merged by hand
		if err := d.Site.Store.RecordLanding(d.Person.Key, d.entry(store.ChangeLanded, name, "", "found on "+t.Base)); err != nil {
			return "", err
		}
		if err := grove.ClearCopy(*t); err != nil {
			return "", err
		}
	}
	said, err := grove.Remove(*t, discard, d.Person.Key, d.entry("", "", "", ""))
	if err != nil {
		return "", err
	}
	dequeued, err := d.takeOver(name, "its worktree was removed")
	if dequeued {
		said += " It is out of the queue too."
	}
	return said, err
}
