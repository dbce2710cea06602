package run

import (
	"maps"
	"net/url"
	"slices"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// Safeguards are the ceilings and checks that some settings name, each with its value. They are text, so that they can be kept.
type Safeguards string

func safeguardsOf(s harness.Settings) Safeguards {
	all := url.Values{}
	for _, note := range describeTimeCeilings(s.Timeout) {
		all.Set(note.Key, note.Value)
	}
	for _, c := range spendCeilings(s.Budget) {
		all.Set(c.key, formatLimit(c.limit))
	}
	for name, command := range s.Project.Checks {
		all.Set("the check "+name, command)
	}
	return Safeguards(all.Encode())
}

// Safeguards returns those that the run would have.
func (p *Preflight) Safeguards() Safeguards { return safeguardsOf(p.settings) }

// Against names those that now lacks, and those to which it gives another value.
func (s Safeguards) Against(now Safeguards) (gone, changed []string) {
	had, _ := url.ParseQuery(string(s)) // Encode wrote both
	has, _ := url.ParseQuery(string(now))
	for _, name := range slices.Sorted(maps.Keys(had)) {
		if !has.Has(name) {
			gone = append(gone, name)
		} else if has.Get(name) != had.Get(name) {
			changed = append(changed, name)
		}
	}
	return gone, changed
}

// warnOfOtherSettings speaks of settings that a person may take to count, though only those of their checkout do.
func (s Site) warnOfOtherSettings(p *Preflight) {
	t, home := s.Tree, s.Home().Checkout
	if t == nil || s.Review != nil {
		return
	}
	if t.Exists() && s.SettingsSite(t.Name).Tree == nil && s.Grove().HasOwnSettings(*t) {
		p.warn("the harness.json in its worktree has been edited, and does not count: make that edit to " + harness.FileOf(openspec.ChangeDir(t.Name)) + " in your checkout")
	}
	if home.BranchOnFile() == t.Base {
		return
	}
	base, _ := harness.Load(committedFiles{home, home.Tip(t.Base)}, openspec.ChangeDir(t.Name)) // faulty ones have nothing to miss
	if gone, changed := safeguardsOf(base).Against(p.Safeguards()); len(gone)+len(changed) > 0 {
		p.warn("settings come from your checkout, which is not on " + t.Base + " and differs from it in " + phrase.List(append(gone, changed...), "and"))
	}
}
