package run

import (
	"errors"
	"io/fs"
	"slices"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// SettingsSite is where a change's settings are: in the user's checkout, unless that has no copy of the change.
func (s Site) SettingsSite(change string) Site {
	if _, err := s.Home().Root.Change(change); errors.Is(err, openspec.ErrNoChange) && s.Tree != nil {
		return s
	}
	return s.Home()
}

type settingsFiles struct {
	site   Site
	change *openspec.Change
}

func (f settingsFiles) ReadText(name string) (string, error) {
	if name != harness.FileOf(openspec.ChangeDir(f.change.Name)) {
		return f.shared(name)
	}
	if own := f.site.SettingsSite(f.change.Name); own.Tree != nil {
		return own.Root.ReadText(harness.FileOf(f.change.Dir))
	}
	return f.site.Home().Root.ReadText(name)
}

// shared reads a file of all changes. Where the user has switched to a branch that lacks it, the base's counts.
func (f settingsFiles) shared(name string) (string, error) {
	home, t := f.site.Home(), f.site.Tree
	text, err := home.Root.ReadText(name)
	if t == nil || !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if _, absent := t.Root.ReadText(name); absent == nil && home.Checkout.Branch() != t.Base {
		if committed, gitErr := home.Checkout.FileAt(home.Checkout.Tip(t.Base), name); gitErr == nil {
			return committed, nil
		}
	}
	return text, err
}

// Settings merges a change's settings. A worktree lacks uncommitted ones, so they come from the user's checkout.
func (s Site) Settings(change *openspec.Change) (harness.Settings, error) {
	return harness.Load(settingsFiles{s, change}, openspec.ChangeDir(change.Name))
}

// exemptions are those of the user's checkout, and those that have been granted on the branch.
func (s Site) exemptions() ([]harness.Exemption, error) {
	all, err := harness.LoadExemptions(s.Home().Root)
	if s.Tree == nil || err != nil {
		return all, err
	}
	own, err := harness.LoadExemptions(s.Root)
	if scope := s.Review; scope != nil && scope.From != "" { // the commits under review cannot excuse themselves
		before, after := s.exemptionsAt(scope.From), s.exemptionsAt(scope.To)
		brought := func(e harness.Exemption) bool { return slices.Contains(after, e) && !slices.Contains(before, e) }
		all, own = slices.DeleteFunc(all, brought), slices.DeleteFunc(own, brought)
	}
	own = slices.DeleteFunc(own, func(e harness.Exemption) bool { return slices.Contains(all, e) })
	return append(all, s.notWithdrawn(own)...), err
}

// notWithdrawn takes a branch's exemptions that the user's checkout lacks, and drops those that it had from a base that has given them up.
func (s Site) notWithdrawn(own []harness.Exemption) []harness.Exemption {
	if len(own) == 0 || s.Review != nil && !s.Review.Fixes() || !s.Tree.Exists() {
		return own
	}
	home := s.Home().Checkout
	fork, err := s.Tree.ForkWith(home.Tip(s.Tree.Base)) // not the remote's, which may be ahead of the checkout
	if err != nil {
		return own // a base that is gone has withdrawn nothing
	}
	inherited := s.exemptionsAt(fork)
	var kept []harness.Exemption
	if home.Branch() != s.Tree.Base {
		kept = s.exemptionsAt(home.Tip(s.Tree.Base))
	}
	return slices.DeleteFunc(own, func(e harness.Exemption) bool { return slices.Contains(inherited, e) && !slices.Contains(kept, e) })
}

// committedFiles takes a file that git cannot give for one that the commit lacks.
type committedFiles struct {
	checkout repo.Checkout
	commit   string
}

func (f committedFiles) ReadText(name string) (string, error) {
	if text, err := f.checkout.FileAt(f.commit, name); err == nil {
		return text, nil
	}
	return "", fs.ErrNotExist
}

func (s Site) exemptionsAt(commit string) []harness.Exemption {
	all, _ := harness.LoadExemptions(committedFiles{s.Home().Checkout, commit}) // a commit may have none
	return all
}
