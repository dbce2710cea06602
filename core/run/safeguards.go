package run

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"slices"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// Safeguards are the ceilings, checks and gates that some settings name, each with its value. They are text, so that they can be kept.
type Safeguards string

// actsKey lists each spending ceiling with each stage in which it can act.
const actsKey = "acts"

// awaitsKey lists the changes that are waited for.
const awaitsKey = "awaits"

func actsIn(c spendCeiling, step Step) string { return c.key + " in " + string(step.Stage) }

func safeguardsOf(s harness.Settings, all url.Values) Safeguards {
	for _, note := range describeTimeCeilings(s.Timeout) {
		all.Set(note.Key, note.Value)
	}
	for _, c := range spendCeilings(s.Budget) {
		all.Set(c.key, formatLimit(c.limit))
	}
	if opensGitStage(s) { // without which it would land here, past the forge's checks
		all.Set("the git stage", "")
		if s.Allowlist.RequirePushApproval {
			all.Set("requirePushApproval", "")
		}
	}
	for name, command := range s.Project.Checks {
		all.Set("the check "+name, command)
	}
	return Safeguards(all.Encode())
}

// Safeguards returns those that the run would have.
func (p *Preflight) Safeguards() Safeguards {
	var acts []string
	p.eachSpendCeiling(func(c spendCeiling, step Step) {
		if can, _ := step.heeds(c, p.prices); can {
			acts = append(acts, actsIn(c, step))
		}
	})
	return safeguardsOf(p.settings, url.Values{actsKey: acts, awaitsKey: p.awaited})
}

// Blinded says why a ceiling or a wait cannot act where it could when it was shown. It is empty if there is none.
func (p *Preflight) Blinded(shown Safeguards) (why string) {
	had, _ := url.ParseQuery(string(shown)) // Encode wrote it
	if i := slices.IndexFunc(p.unknown, func(id string) bool { return slices.Contains(had[awaitsKey], id) }); i >= 0 {
		return "a wait for " + p.unknown[i] + ", which has gone"
	}
	p.eachSpendCeiling(func(c spendCeiling, step Step) {
		if can, cause := step.heeds(c, p.prices); !can && slices.Contains(had[actsKey], actsIn(c, step)) {
			why = cmp.Or(why, c.key+", which can no longer act in "+string(step.Stage)+", as "+cause)
		}
	})
	return why
}

func (p *Preflight) eachSpendCeiling(visit func(spendCeiling, Step)) {
	for _, step := range p.Steps {
		for _, c := range p.spendCeilings {
			if step.agent != nil {
				visit(c, step)
			}
		}
	}
}

// Against names those that now lacks, and those to which it gives another value.
func (s Safeguards) Against(now Safeguards) (gone, changed []string) {
	had, _ := url.ParseQuery(string(s)) // Encode wrote both
	has, _ := url.ParseQuery(string(now))
	had.Del(actsKey)
	had.Del(awaitsKey)
	for _, name := range slices.Sorted(maps.Keys(had)) {
		if !has.Has(name) {
			gone = append(gone, name)
		} else if has.Get(name) != had.Get(name) {
			changed = append(changed, name)
		}
	}
	return gone, changed
}

func (s Safeguards) without(names []string) Safeguards {
	all, _ := url.ParseQuery(string(s)) // Encode wrote it
	for _, name := range names {
		all.Del(name)
	}
	return Safeguards(all.Encode())
}

// warnOfOtherSettings speaks of settings that a person may take to count, though only those of their checkout do.
func (s Site) warnOfOtherSettings(p *Preflight) {
	t, home := s.Tree, s.Home().Checkout
	if t == nil || s.Review != nil {
		return
	}
	settings, atHome := harness.FileOf(openspec.ChangeDir(t.Name)), s.SettingsSite(t.Name).Tree == nil
	if t.Exists() && atHome && s.Grove().HasOwnSettings(*t) {
		p.warn("the harness.json in its worktree has been edited, and does not count: make that edit to " + settings + " in your checkout")
	}
	if _, err := s.Home().Root.ReadText(settings); t.Exists() && atHome && errors.Is(err, fs.ErrNotExist) && !t.Lacks(settings) && !s.Grove().HasOwnSettings(*t) {
		p.warn("your checkout no longer has " + settings + ", as after a stash, and the one in its worktree does not count")
	}
	if t.Left != nil && !atHome && !t.Lacks(settings) {
		p.warn("your checkout no longer has the change, so its harness.json is that of its worktree, without any edit that you made since it moved there")
	}
	if home.BranchOnFile() == t.Base {
		return
	}
	base, _ := harness.Load(committedFiles{home, home.Tip(t.Base)}, openspec.ChangeDir(t.Name)) // faulty ones have nothing to miss
	if gone, changed := safeguardsOf(base, url.Values{}).Against(p.Safeguards()); len(gone)+len(changed) > 0 {
		p.warn("settings come from your checkout, which is not on " + t.Base + " and differs from it in " + phrase.List(append(gone, changed...), "and"))
	}
}
