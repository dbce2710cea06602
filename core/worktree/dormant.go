package worktree

import (
	"path/filepath"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

// Dormant says what to do where a branch still holds the work of a change that has no worktree here. Otherwise it is empty.
// A start that makes a worktree goes on from such a branch by itself, unless the change is archived there.
func (g Grove) Dormant(name string, makesOne bool) string {
	records, _ := g.Store.Worktrees() // Plan reports a record that cannot be read
	if record, found := g.dormantAmong(records, name); found && (!makesOne || record.SealedAs != "") {
		return g.wayToWake(record)
	}
	return ""
}

// Shelved is Dormant for every change that no start can take up.
func (g Grove) Shelved() map[string]string {
	records, _ := g.Store.Worktrees() // Plan reports a record that cannot be read
	all := g.foreignAmong(records)
	for _, r := range records {
		if r.SealedAs != "" && !exists(r.Path) && g.Checkout.Tip(r.Branch) != "" {
			all[r.Name] = g.wayToWake(r)
		}
	}
	return all
}

func (g Grove) wayToWake(r store.Worktree) string {
	if err := g.tree(r).foreign(); err != nil {
		return err.Error()
	}
	return "its worktree was removed, and the branch " + r.Branch + " still holds its work: " + phrase.Command("specdeck worktree add %s", r.Name) + " checks that out again"
}

// dormantAmong finds the record of a change whose branch still holds its work, as after its folder was removed by hand.
func (g Grove) dormantAmong(records []store.Worktree, name string) (store.Worktree, bool) {
	if i := slices.IndexFunc(records, func(r store.Worktree) bool { return r.Name == name && g.Checkout.Tip(r.Branch) != "" }); i >= 0 {
		return records[i], true
	}
	return store.Worktree{}, false
}

// Foreigners says of each change whose worktree is another repository's, why it cannot start here.
func (g Grove) Foreigners() map[string]string {
	records, _ := g.Store.Worktrees() // Plan reports a record that cannot be read
	return g.foreignAmong(records)
}

func (g Grove) foreignAmong(records []store.Worktree) map[string]string {
	reasons := map[string]string{}
	for _, record := range records {
		if err := g.tree(record).foreign(); err != nil {
			reasons[record.Name] = err.Error()
		}
	}
	return reasons
}

func (t Tree) foreign() error {
	if !t.Checkout.Foreign() {
		return nil
	}
	return fault.New(fault.Declined, "its worktree, %s, belongs to the repository that this one is a copy of: go on with it there, or delete %s to part from it",
		t.Path, filepath.Join(t.Checkout.CommonDir, "worktrees", t.Checkout.Name()))
}
