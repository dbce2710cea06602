package run

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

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

// agentRules are what the vendors' CLIs read from a project. Claude finds its settings.local.json from a worktree.
var agentRules = []string{
	"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md", "opencode.json", "opencode.jsonc", ".mcp.json",
	".claude/settings.json", ".claude/hooks", ".claude/agents", ".codex/config.toml", ".codex/rules", ".gemini/settings.json", ".github/hooks",
}

func (s Site) warnOfIgnoredRules(p *Preflight) {
	home := s.Home().Checkout
	var uncopied []string
	for _, name := range agentRules {
		if link, _ := os.Readlink(filepath.Join(home.Dir, path.Dir(name))); link != "" { // git looks behind no link
			name = path.Dir(name)
		}
		_, missing := os.Lstat(filepath.Join(home.Dir, name))
		if missing == nil && !slices.ContainsFunc(p.Worktree.Copies, func(copied string) bool { return strings.HasPrefix(copied, path.Join(home.Prefix, name)) }) {
			uncopied = append(uncopied, name)
		}
	}
	lacking, _ := home.Ignored(slices.Compact(uncopied)...) // it is only a warning
	if len(lacking) > 0 {
		p.warn("the worktree starts without " + phrase.List(lacking, "and") + ", which git ignores: to have agents heed that there, name it in " + worktree.IncludeFile)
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
	s.warnOfIgnoredRules(p)
	left, err := s.look().leftBehind()
	if len(left) > 0 && (s.Review == nil || s.Review.To == s.Home().Checkout.Head()) {
		p.warn("the worktree starts from a commit, without your uncommitted edits to " + phrase.List(phrase.Few(left, 5), "and"))
	}
	if len(plan.TasksOf(change).ForAgents().Ticked()) > 0 && len(left) > 0 {
		p.warn("if the work of the tasks that are ticked is among those edits, commit it first")
	}
	return err
}
