package run

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/store"
	"specdeck/core/worktree"
)

// WorktreeNote is what a preflight says of the worktree that the run works in.
type WorktreeNote struct {
	Path   string   `json:"path"`
	Branch string   `json:"branch,omitempty"`
	Base   string   `json:"base,omitempty"`
	New    bool     `json:"new"`
	Copies []string `json:"copies,omitempty"` // ignored files that a new one is given
	Setup  string   `json:"setup,omitempty"`
	Files  []string `json:"-"` // outside openspec/, that a landing or a push takes along
	// Suggested is a setup command, where none is set.
	Suggested *worktree.Suggestion `json:"suggestedSetup,omitempty"`
}

// WorksIn says what becomes of the work in the run's worktree.
func (p *Preflight) WorksIn() string {
	n, what := p.Worktree, "its worktree"
	if n.New {
		what = "a new worktree"
	}
	if n.Branch == "" {
		return what + ", which is removed after the verdict"
	}
	if what += ", on the branch " + n.Branch + " from " + n.Base; p.Entry.Delivers() {
		return what
	}
	return what + "; specdeck commits there after each stage"
}

// PlanWorktree works out a new worktree for a change in the user's checkout.
func (s Site) PlanWorktree(change *openspec.Change, wish worktree.Wish) (*worktree.Tree, error) {
	settings, err := s.Settings(change)
	if err != nil {
		return nil, err
	}
	wish.Named = settings.Allowlist.BranchFor(s.Grove().BranchOf(change.Name))
	t, err := s.Grove().Plan(change.Name, wish)
	if err != nil {
		return nil, err
	}
	if gone := s.look().lookout.GoneFrom(t.Base, change.Name); gone != "" {
		return nil, fault.New(fault.Declined, "%s", gone)
	}
	if file := change.Schema.File(); s.isOnlyHere(file, t.Base) {
		return nil, fault.New(fault.Declined, "its schema, %s, is not committed on %s, so a worktree would lack it: commit that first", file, t.Base)
	}
	if here, err := s.appliedHere(change.Name); err != nil || !here {
		return t, err
	}
	if !s.Checkout.Contains(s.Checkout.Tip(t.Base), "HEAD") && len(plan.TasksOf(change).ForAgents().Ticked()) > 0 {
		return nil, fault.New(fault.Declined, "agents have worked on it in your checkout, and a worktree from %s would have its ticks without your checkout's commits: leave out --base, or go on in your checkout", t.Base)
	}
	left, err := s.look().leftBehind()
	if len(left) > 0 {
		return nil, fault.New(fault.Declined, "agents have worked on it in your checkout, and a worktree would lack what is uncommitted there (%s): commit that first, or go on in your checkout", phrase.List(phrase.Few(left, 3), "and"))
	}
	return t, err
}

// isOnlyHere reports whether the checkout has a file, committed or not, that a branch lacks. Git sees none behind a link or in a submodule.
func (s Site) isOnlyHere(file, branch string) bool {
	if _, err := s.Root.ReadText(file); err != nil {
		return false
	}
	has := func(commit string) bool {
		_, err := s.Checkout.FileAt(commit, file)
		return err == nil
	}
	left, _ := s.look().leftBehind() // the preflight meets any error again
	return !has(s.Checkout.Tip(branch)) && (has("HEAD") || slices.Contains(left, path.Join(s.Checkout.Prefix, file)))
}

func (s Site) appliedHere(change string) (bool, error) {
	attempts, err := s.Store.ChangeAttempts(change)
	runs, runsErr := s.Store.Runs(store.RunFilter{Change: change})
	return Record(slices.DeleteFunc(attempts, func(a store.Attempt) bool {
		return !slices.ContainsFunc(runs, func(r store.Run) bool { return r.ID == a.RunID && r.Workdir == s.Checkout.Dir })
	})).applied(), cmp.Or(err, runsErr)
}

// AdvisesWorktree reports whether a start of the whole chain is best made in a new worktree.
func (s Site) AdvisesWorktree(choice Choice) bool {
	site, change, err := s.Read(choice.Change)
	if choice.Ask != nil {
		site, change, err = s, standIn(choice.Change, ""), nil
	}
	if err != nil || site.Tree != nil || choice.Stage != "" || choice.Task != "" {
		return false
	}
	_, err = site.PlanWorktree(change, worktree.Wish{})
	begun, recordErr := site.appliedHere(change.Name)
	return err == nil && recordErr == nil && !begun
}

// leftBehind lists what is uncommitted in the user's checkout, outside the changes' own folders and the settings.
func (s Site) leftBehind() (paths []string, err error) {
	home := s.Home().Checkout
	edits, err := home.ToLook().Edits()
	for _, e := range edits {
		if !worktree.StaysHome(home, e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths, err
}

// chooseWorktree returns the site that the run will work in.
func (s Site) chooseWorktree(p *Preflight, change *openspec.Change) (Site, error) {
	t, choice := s.Tree, p.choice
	switch {
	case t == nil && choice.Stage.Delivers():
		p.refuse(errors.New("it has no worktree, so there is no branch to land: in your own checkout, you commit the work yourself"))
		return s, nil
	case t == nil && !choice.Worktree && !choice.Land && choice.Base == "":
		if repointed := s.Grove().RepointedPython(); repointed != "" {
			p.warn(repointed)
		}
		return s, nil
	case t == nil:
		planned, err := s.PlanWorktree(change, worktree.Wish{Base: choice.Base})
		if err != nil {
			p.refuse(err)
			return s, nil
		}
		if s, err = s.In(planned); err != nil {
			return s, err
		}
		t = planned
	case choice.Base != "" && choice.Base != t.Base:
		p.refuse(fmt.Errorf("its worktree lands on %s: leave out --base, or change that with %s", t.Base, phrase.Command("specdeck worktree add %s --base %s", t.Name, choice.Base)))
	case t.Head != "" && (s.Review == nil || s.Review.Fixes()):
		if err := t.Fault(); err != nil {
			p.refuse(err)
		} else if err := s.Grove().Unfit(); err != nil {
			p.refuse(err)
		}
	}
	return s, s.describeWorktree(p, t, change)
}
