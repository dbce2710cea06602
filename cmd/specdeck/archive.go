package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/filing"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

// archiveJSON is OpenSpec's shape, with findings, and for a dry run the diffs.
type archiveJSON struct {
	Archive  *archivedJSON     `json:"archive"`
	Status   []causeJSON       `json:"status,omitempty"`
	Findings openspec.Findings `json:"findings"`
	DryRun   bool              `json:"dryRun,omitempty"`
	Diffs    []diffJSON        `json:"diffs,omitempty"`
	Root     openspec.Root     `json:"root"`
}

type archivedJSON struct {
	Change       string           `json:"change"`
	ArchivedAs   string           `json:"archivedAs"`
	Path         string           `json:"path"`
	SpecsUpdated bool             `json:"specsUpdated"`
	Totals       *openspec.Totals `json:"totals,omitempty"`
	Warnings     []string         `json:"warnings,omitempty"`
}

type causeJSON struct {
	Severity string               `json:"severity"`
	Code     openspec.ArchiveCode `json:"code"`
	Message  string               `json:"message"`
	File     string               `json:"file,omitempty"`
	Line     int                  `json:"line,omitempty"`
}

type diffJSON struct {
	Spec string `json:"spec"`
	Diff string `json:"diff"`
}

func (c *cli) archiveCommand() *cobra.Command {
	var options openspec.ArchiveOptions
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "archive ID",
		Short: "Merge a change's deltas into the specs, and file it",
		Long: "Merge a change's deltas into the main specs and move it to the archive, all or nothing.\n" +
			"It never prompts. Open tasks, or a finding that means a loss, hold it with exit 1.",
		Example:           "  specdeck archive add-gift-cards --dry-run\n  specdeck archive add-gift-cards",
		ValidArgsFunction: inTurn(c.changes),
		Args:              takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withDeck(deck.Access(!dryRun), func(d *deck.Deck, _ []string) error { return c.archive(d, args[0], options, dryRun) })(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "print the diff of each spec, and write nothing")
	flags.BoolVar(&options.AllowOpenTasks, "allow-open-tasks", false, "archive although tasks are open")
	flags.BoolVar(&options.AcceptFindings, "accept-findings", false, "archive although a finding, a question or a note holds it; this is audited")
	flags.BoolVar(&options.SkipSpecs, "skip-specs", false, "file the change without merging its deltas")
	flags.BoolP("yes", "y", false, "has no effect; it is accepted out of OpenSpec habit")
	return cmd
}

func (c *cli) archive(d *deck.Deck, name string, options openspec.ArchiveOptions, dryRun bool) error {
	site, err := d.Of(name)
	if err != nil {
		return err
	}
	report := archiveJSON{DryRun: dryRun, Findings: openspec.Findings{}, Root: site.Root}
	change, err := plan.Find(site.Root, name)
	if err != nil {
		report.Status = causesOf(err)
		return errors.Join(c.result(report, func() {}), err)
	}
	act := d.Archive
	if dryRun {
		act = d.PlanArchive
	}
	archival, err := act(change.Name, options)
	if err != nil && fault.KindOf(err) != fault.Refused {
		return err
	}
	if err == nil {
		report.Archive, report.Findings = describeArchive(site.Root, archival), archival.Findings
	} else {
		report.Status = causesOf(err)
		if refusal, ok := errors.AsType[*openspec.RefusalError](err); ok {
			report.Findings = append(report.Findings, refusal.Findings...)
		}
	}
	if dryRun && !options.SkipSpecs {
		for _, spec := range site.Root.Preview(change, nil).Specs {
			report.Diffs = append(report.Diffs, diffJSON{spec.ID, spec.Diff()})
		}
	}
	return c.verdict(err == nil, report, func() { c.printArchive(change.Name, report, archival) })
}

func describeArchive(root openspec.Root, archival *openspec.ArchivePlan) *archivedJSON {
	described := &archivedJSON{
		Change: archival.Change, ArchivedAs: archival.Folder, Path: filepath.Join(root.Path, archival.Dir()),
		SpecsUpdated: len(archival.Specs) > 0, Warnings: archival.Warnings,
	}
	if len(archival.Specs)+len(archival.Unchanged) > 0 {
		described.Totals = &archival.Totals
	}
	return described
}

func causesOf(err error) []causeJSON {
	causes := []openspec.Cause{{Code: openspec.CodeOf(err), Problem: openspec.Problem{Message: err.Error()}}}
	if refusal, ok := errors.AsType[*openspec.RefusalError](err); ok {
		causes = refusal.Causes
	}
	described := make([]causeJSON, len(causes))
	for i, cause := range causes {
		described[i] = causeJSON{"error", cause.Code, cause.Message, cause.File, cause.Line}
	}
	return described
}

func (c *cli) printArchive(name string, report archiveJSON, archival *openspec.ArchivePlan) {
	for _, diff := range report.Diffs {
		c.printDiff(diff.Diff + "\n")
	}
	held := false
	for _, status := range report.Status {
		switch {
		case status.Code == openspec.CodeFindingsHold:
			held = true
		case status.File == "":
			c.printIn(bad, "  REFUSED %s\n", status.Message)
		default:
			c.printIn(bad, "  REFUSED %s\n", openspec.Problem{File: status.File, Line: status.Line, Message: status.Message})
		}
	}
	if report.Archive == nil {
		c.printFindings(report.Findings)
		c.printIn(bad, "%s is not archived, and nothing was written.\n", name)
		if held {
			c.printf("Mend what is marked HOLD, or accept the loss with --accept-findings.\n")
		}
		return
	}
	c.printFindingsAs("ACCEPTED", report.Findings)
	for _, warning := range archival.Warnings {
		c.printf("  NOTE %s\n", warning)
	}
	outcome, t := "is", archival.Totals
	if report.DryRun {
		outcome = "would be"
	}
	c.printIn(good, "%s %s %s: %d added, %d modified, %d removed, %d renamed.\n", name, outcome, filing.Describe(archival), t.Added, t.Modified, t.Removed, t.Renamed)
	if accepted := len(archival.Findings.Holding()); accepted > 0 && !report.DryRun {
		c.printf("The audit log records that you accepted %s.\n", phrase.Count(accepted, "finding"))
	}
}
