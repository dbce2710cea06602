package main

import (
	"errors"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/history"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
)

// shownChange adds to OpenSpec's shape what specdeck knows besides.
type shownChange struct {
	openspec.ShownChange
	Valid      bool              `json:"valid"`
	Issues     openspec.Issues   `json:"issues,omitempty"`
	Archivable bool              `json:"archivable"`
	Refusals   []openspec.Cause  `json:"refusals,omitempty"`
	Findings   openspec.Findings `json:"findings"`
}

func (c *cli) showCommand() *cobra.Command {
	var kind openspec.ItemType
	cmd := &cobra.Command{
		Use:               "show ID",
		Short:             "Show a change with its verdicts and findings, or a spec",
		Example:           "  specdeck show add-gift-cards\n  specdeck show checkout --type spec --json",
		ValidArgsFunction: inTurn(either(c.changes, c.specs)),
		Args:              takes(1, 1),
		RunE:              c.withWorkspace(func(root openspec.Root, args []string) error { return c.show(root, args[0], kind) }),
	}
	cmd.Flags().StringVar((*string)(&kind), "type", "", "`change|spec`, where both have this id (default: the change)")
	return cmd
}

func (c *cli) show(root openspec.Root, id string, kind openspec.ItemType) error {
	if kind == openspec.ItemSpec {
		return c.showSpec(root, id)
	}
	if kind != "" && kind != openspec.ItemChange {
		return fault.New(fault.Invalid, "there is no type %q: use change or spec", kind)
	}
	change, err := plan.Find(root, id)
	if err == nil {
		return c.showChange(root, change)
	}
	if kind == "" {
		specErr := c.showSpec(root, id)
		if !errors.Is(specErr, openspec.ErrNoSpec) {
			return specErr
		}
		if !errors.Is(err, plan.ErrFiled) {
			return errors.Join(err, specErr)
		}
	}
	return err
}

func (c *cli) showChange(root openspec.Root, change *openspec.Change) error {
	shown, err := root.ShowChange(change.Name)
	if err != nil {
		return err
	}
	issues, preview := root.ValidateChange(change), root.Preview(change, history.Of(root))
	full := shownChange{shown, issues.Valid(true), issues, preview.Archivable(), preview.Refusals, preview.Findings}
	return c.result(full, func() {
		c.printIn(strong, "%s\n", shown.Title)
		if change.Summary != "" {
			c.printf("%s\n", change.Summary)
		}
		c.printf("\nTasks: %d of %d\n", change.Tasks.Done(), len(change.Tasks))
		for _, task := range plan.TasksOf(change).Open() {
			c.printf("  [ ] %s %s\n", task.ID, phrase.Line(task.Text, maxCell))
		}
		c.printf("\nDeltas: %d\n", shown.DeltaCount)
		for _, delta := range shown.Deltas {
			c.printf("  %-8s %s: %s\n", delta.Operation, delta.Spec, phrase.Line(delta.Description, maxCell))
		}
		c.printf("\nVerdicts: %s\n", verdicts(full.Valid, preview.Refusals, preview.Findings, len(change.Tasks)-change.Tasks.Done()))
		c.printFaults(issues, preview.Refusals)
		c.printFindings(preview.Findings)
		c.warnOf(change.Problems)
		if dir := deck.Elsewhere(c.cwd)[change.Name]; dir != "" {
			c.warn("that is your checkout's copy, and the work on it is in its worktree: " + phrase.Command("specdeck show %s --cwd %s", change.Name, dir))
		}
	})
}

func (c *cli) showSpec(root openspec.Root, id string) error {
	shown, err := root.ShowSpec(id)
	if err != nil {
		return err
	}
	text, err := root.ReadText(openspec.SpecPath(shown.ID))
	if err != nil {
		return err
	}
	return c.result(shown, func() {
		c.printf("%s", text)
		c.warnOf(shown.Problems)
	})
}
