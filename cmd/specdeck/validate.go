package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"specdeck/core/fault"
	"specdeck/core/gate"
	"specdeck/core/history"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

func (c *cli) validateCommand() *cobra.Command {
	var all, strict bool
	var changes []string
	var base string
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check every change strictly, as a merge gate; with --all, specs too",
		Long: "The merge gate for CI: validate every active change strictly, and print JSON.\n" +
			"With --all, check changes and specs as OpenSpec does, and print text.\n" +
			"Exit 0: passed. 1: did not pass. 2: could not check.",
		Example: "  specdeck validate --base origin/main\n  specdeck validate --change add-gift-cards --format text\n  specdeck validate --all --strict",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fault.New(fault.Invalid, "validate checks the whole workspace: for one item, use %s", phrase.Command("specdeck show %s", args[0]))
			}
			return nil
		},
		RunE: c.withWorkspace(func(root openspec.Root, _ []string) error {
			debug.SetGCPercent(400) // it ends in milliseconds, a fifth of which went to collecting garbage
			c.progress.show("Validating")
			switch {
			case all && (len(changes) > 0 || base != ""):
				return fault.New(fault.Invalid, "--change and --base belong to the merge gate: leave out --all")
			case all:
				return c.validateAll(root, strict)
			}
			c.json = c.json || c.format == ""
			return c.mergeGate(root, changes, base)
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&changes, "change", nil, "also fail if this `change` has open or unrecorded tasks; may be repeated")
	flags.StringVar(&base, "base", "", "also fail if a change archived since this `ref` has open or unrecorded tasks")
	flags.BoolVar(&all, "all", false, "check changes and specs, in OpenSpec's shape")
	flags.BoolVar(&strict, "strict", false, "with --all, let a warning fail an item; the merge gate always does")
	return cmd
}

// validateAll asks git nothing: a blame of every delta would take many times as long as all the rest.
func (c *cli) validateAll(root openspec.Root, strict bool) error {
	validation, err := root.ValidateAll(strict)
	if err != nil {
		return err
	}
	return c.verdict(validation.Valid(), validation, func() {
		for _, item := range validation.Items {
			verdict := validity(item.Valid)
			if item.Type == openspec.ItemChange {
				verdict = verdicts(item.Valid, item.Refusals, item.Findings, item.OpenTasks)
			}
			c.printIn(unless(item.Valid, bad), "%s %s: %s\n", item.Type, item.ID, verdict)
			c.warnOf(item.Problems)
			c.printFaults(item.Issues, item.Refusals)
			c.printFindings(item.Findings.Holding())
		}
		c.printIn(toneOf(validation.Valid()), "%d of %d are valid.\n", validation.Summary.Totals.Passed, validation.Summary.Totals.Items)
	})
}

func (c *cli) mergeGate(root openspec.Root, changes []string, base string) error {
	past := history.Of(root)
	options := gate.MergeOptions{Changes: changes, History: past}
	if base != "" {
		options.Earlier = func() ([]string, error) { return past.ArchivedAt(base) }
	}
	result, err := gate.CheckMerge(root, options)
	if err != nil {
		return err
	}
	err = c.verdict(result.OK, result, func() { c.printMergeResult(result) })
	if result.ArchiveCheckFailed != "" {
		return fault.New(fault.Invalid, "could not check what was archived since %s: %s", base, result.ArchiveCheckFailed)
	}
	return err
}

func (c *cli) printMergeResult(result gate.MergeResult) {
	unfinished := func(u gate.Unfinished) {
		for _, item := range u.OpenItems {
			c.printf("  OPEN %s\n", item)
		}
		for _, item := range u.UnrecordedItems {
			c.printf("  UNRECORDED %s: write under it what was done\n", item)
		}
	}
	for _, r := range result.Results {
		verdict := verdicts(r.WellWritten, r.Refusals, r.Findings, r.OpenTasks)
		if r.Error != "" {
			verdict = "TURNED DOWN: " + r.Error
		} else if r.WellWritten && !r.Valid {
			verdict = "UNFINISHED"
		}
		c.printIn(unless(r.Valid, bad), "%s: %s\n", r.ID, verdict)
		c.warnOf(r.Problems)
		unfinished(r.Unfinished)
		c.printFaults(r.Issues, r.Refusals)
		c.printFindings(r.Findings.Holding())
	}
	for _, r := range result.Archived {
		c.printIn(bad, "%s: ARCHIVED UNFINISHED %s\n", r.Folder, r.Error)
		unfinished(r.Unfinished)
	}
	if result.OK {
		c.printIn(good, "The merge gate passes.\n")
	} else {
		c.printIn(bad, "The merge gate does not pass.\n")
	}
}
