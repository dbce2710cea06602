package run

import (
	"cmp"
	"slices"
	"strings"

	"specdeck/core/harness"
	"specdeck/core/phrase"
)

// Outline names the stages and who performs them, in one line.
func (p *Preflight) Outline() string {
	steps := slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool { return s.OnlyIf != "" })
	var parts, names []string
	for i, step := range steps {
		if names = append(names, string(step.Stage)); i+1 == len(steps) || steps[i+1].withModel() != step.withModel() {
			parts, names = append(parts, strings.Join(names, ", ")+" by "+step.withModel()), nil
		}
	}
	return strings.Join(parts, "; ")
}

// CeilingsInBrief lists the ceilings that are set, and marks any that cannot act.
func (p *Preflight) CeilingsInBrief() string {
	var all []string
	for _, c := range p.Ceilings {
		if all = append(all, c.Key+" "+c.Value); !c.Acts {
			all[len(all)-1] += " (cannot act)"
		}
	}
	return cmp.Or(phrase.List(all, "and"), "none")
}

// Commands says, a sentence each, what the run starts or pushes beside its agents.
func (p *Preflight) Commands() (all []string) {
	if p.Worktree != nil && p.Worktree.Setup != "" {
		all = append(all, "the setup runs `"+p.Worktree.Setup+"`")
	}
	for _, c := range p.listed() {
		all = append(all, "the check "+c.Name+" runs `"+c.Command+"`")
	}
	if p.Pull != nil && p.Pull.Blocked == "" {
		all = append(all, "the git stage "+p.Pull.Describe())
	}
	return all
}

// Reviewers says who judges the work in a thorough review.
func (p *Preflight) Reviewers() string {
	if p.IsReview() {
		return "five reviewers side by side"
	}
	return "one reviewer for the tasks, then five side by side (" + harness.ProjectFile + ")"
}
