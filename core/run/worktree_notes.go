package run

import (
	"cmp"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/worktree"
)

// warnOfNoSetup names what the user's checkout has, and git does not give a new worktree.
func (s Site) warnOfNoSetup(p *Preflight, t worktree.Tree) {
	if s.Home().Checkout.HasSubmodules() {
		p.warn("the worktree starts without the submodules: to have them, put `setup: git submodule update --init` in " + harness.ProjectFile)
	}
	if lack := s.Grove().HooksLacked(t, p.Worktree.Copies); lack != "" && t.Branch != "" {
		p.warn(lack)
	}
	if stray := s.Grove().StrayCode(t); stray != "" {
		p.warn(stray)
	}
}

func (s Site) warnOfOvertakenReview(p *Preflight, t worktree.Tree) {
	if s.Review == nil || !s.Review.Fixes() || t.Reviewed {
		return
	}
	home := s.Home().Checkout
	if tip := home.Tip(t.Base); tip != "" && !home.Contains(cmp.Or(t.Head, s.Review.To), tip) {
		p.warn(t.Base + " has commits that this review lacks, and that may have mended what it finds: to save paying twice, review " + t.Base + " as it is now")
	}
}

func (s Site) warnOfUnlandedRepairs(p *Preflight, t worktree.Tree) {
	if !p.choice.Land && !p.choice.Stage.Delivers() || t.Branch == "" {
		return
	}
	trees, _ := s.Grove().List() // the landing meets any error again
	for _, other := range trees {
		if other.Base != t.Branch {
			continue
		}
		if scope, _ := s.Store.Review(other.Name); scope != nil {
			p.warn(other.Name + " repairs its branch, which would land without those repairs: land that review first, or remove its worktree")
		}
	}
}

func (s Site) describeWorktree(p *Preflight, t *worktree.Tree, change *openspec.Change) (err error) {
	note := &WorktreeNote{Path: t.Path, Branch: t.Branch, Base: t.Base, New: t.Head == "", Setup: p.settings.Project.Setup}
	if p.Worktree = note; note.Setup == "" && note.New {
		note.Suggested = worktree.SuggestSetup(s.Home().Checkout.Dir)
	}
	if p.choice.Stage.Delivers() && t.Exists() {
		note.Files, _ = t.Touched() // its fault has been named
	}
	s.warnOfOvertakenReview(p, *t)
	s.warnOfUnlandedRepairs(p, *t)
	if !note.New {
		if t.Exists() && !p.choice.Stage.Delivers() {
			s.warnOfIgnoredRules(p, *t)
		}
		edited, err := s.Grove().EditedCopy(*t)
		if len(edited) > 0 {
			p.warn(t.DescribeEdits(edited))
		}
		return err
	}
	if note.Copies, err = s.Grove().Included(); err != nil {
		p.refuse(err)
	}
	if note.Setup == "" {
		s.warnOfNoSetup(p, *t)
	} else if repoints := s.Grove().RepointsPython(note.Setup); repoints != "" {
		p.warn(repoints)
	}
	s.warnOfIgnoredRules(p, *t)
	left, err := s.look().leftBehind()
	if len(left) > 0 && (s.Review == nil || s.Review.To == s.Home().Checkout.Head()) {
		p.warn("the worktree starts from a commit, without your uncommitted edits to " + phrase.List(phrase.Few(left, 5), "and"))
	}
	if len(plan.TasksOf(change).ForAgents().Ticked()) > 0 && len(left) > 0 {
		p.warn("if the work of the tasks that are ticked is among those edits, commit it first")
	}
	return err
}
