package main

import (
	"fmt"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/run"
	"specdeck/core/worktree"
)

// printPreflight leaves the refusals to the command's error.
func (c *cli) printPreflight(p *run.Preflight) {
	if p.Entry == "" {
		return
	}
	if p.Ask != nil {
		c.printAsk(p)
		return
	}
	c.printf("%s, in %s\nEnters at %s: %s.\n\n", p.Change, p.Workdir, p.Entry, p.EntryReason)
	c.printSteps(p)
	c.printf("\n")
	c.table(factRows(p))
	for _, warning := range p.Warnings {
		c.printIn(urgent, "Note: %s\n", phrase.Sentence(warning))
	}
	c.printf("\n")
}

func (c *cli) printAsk(p *run.Preflight) {
	if p.Ask.Order == nil && p.Steps[0].Agent == "" {
		return // it could not be read
	}
	c.printf("%s\n", p.Ask.Lead())
	if p.Ask.Order == nil {
		c.printSteps(p)
	}
	for _, warning := range p.Warnings {
		c.printIn(urgent, "Note: %s\n", phrase.Sentence(warning))
	}
	c.printf("\n")
	if then := p.Ask.Then; then != nil && then.CanStart {
		if p.Ask.Order == nil {
			c.printf("If it asks for a new change: ")
		}
		c.printPreflight(then)
	}
}

func (c *cli) printSteps(p *run.Preflight) {
	previous := ""
	for _, step := range p.Steps {
		if step.PausesBefore {
			c.printf("  (waits for you)\n")
		}
		c.printf("  %-8s %s", step.Stage, step.Named())
		if step.Source != "" {
			c.printf(" (%s)", step.Source)
		}
		if step.Stage.Delivers() {
			c.printf(", which %s", p.Describe(step))
		}
		if step.Asks {
			c.printf(", which asks you for what its own rules do not allow")
		}
		if step.OnlyIf != "" {
			c.printf(", only if %s", step.OnlyIf)
		}
		c.printf("\n")
		if command := step.CommandLine(); command != "" && command != previous {
			c.printf("           $ %s\n", command)
			previous = command
		} else if calls := step.Calls(); calls != "" && calls != previous {
			c.printf("           %s\n", calls)
			previous = calls
		}
	}
}

func factRows(p *run.Preflight) [][]string {
	rows := worktreeRows(p)
	if !p.Entry.Delivers() {
		rows = append(rows, []string{"Pause", p.Pause.Describe() + " (" + p.PauseSource + ")"},
			[]string{"Attempts", fmt.Sprintf("%d for each stage (%s)", p.MaxAttempts, p.AttemptsSource)})
	}
	for _, check := range p.Checks {
		rows = append(rows, []string{"Check", describeCheck(check)})
	}
	for _, check := range p.SpareChecks {
		rows = append(rows, []string{"Check", describeCheck(check) + ", only if a task asks for it"})
	}
	if p.Review == harness.Thorough {
		rows = append(rows, []string{"Review", "thorough: " + p.Reviewers()})
	}
	for _, ceiling := range p.Ceilings {
		rows = append(rows, []string{"Ceiling", fmt.Sprintf("%s %s (%s) %s", ceiling.Key, ceiling.Value, ceiling.Source, ceiling.Effect)})
	}
	if len(p.Ceilings) == 0 && !p.Entry.Delivers() {
		rows = append(rows, []string{"Ceilings", "none"})
	}
	if p.Spent.Reported() {
		rows = append(rows, []string{"Spent", p.Spent.String() + " on this change so far"})
	}
	if len(p.Inactive) > 0 {
		rows = append(rows, []string{"Inactive", phrase.List(p.Inactive, "and")})
	}
	if len(p.Withheld) > 0 {
		rows = append(rows, []string{"Withheld", phrase.List(p.Withheld, "and")})
	}
	return rows
}

func worktreeRows(p *run.Preflight) (rows [][]string) {
	for _, wait := range p.Awaits {
		rows = append(rows, []string{"Awaits", wait})
	}
	w := p.Worktree
	if w == nil {
		return rows
	}
	rows = append(rows, []string{"Works in", p.WorksIn()})
	if len(w.Files) > 0 {
		rows = append(rows, []string{"Changes", phrase.List(phrase.Few(w.Files, 5), "and")})
	}
	if len(w.Copies) > 0 {
		rows = append(rows, []string{"Copies", phrase.List(phrase.Few(w.Copies, 5), "and") + " (" + worktree.IncludeFile + "), never committed"})
	}
	if w.Setup != "" {
		rows = append(rows, []string{"Setup", "$ " + w.Setup + " (" + harness.ProjectFile + ")"})
	} else if w.Suggested != nil {
		rows = append(rows, []string{"Setup", fmt.Sprintf("none. Going by %s, put `setup: %s` in %s", w.Suggested.Lockfile, w.Suggested.Command, harness.ProjectFile)})
	}
	return rows
}

func describeCheck(check gate.Check) string {
	switch {
	case check.BuiltIn():
		return check.Title() + " (" + check.Source + ")"
	case check.Command == "":
		return check.Name + ": no command is known"
	}
	return check.Name + ": $ " + check.Command + " (" + check.Source + ")"
}
