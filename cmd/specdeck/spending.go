package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/spending"
)

func (c *cli) spendingCommand() *cobra.Command {
	var days uint16
	var asCSV bool
	cmd := &cobra.Command{
		Use:     "spending",
		Short:   "Add up what agents have used, by day, change, stage and agent",
		Example: "  specdeck spending --days 7\n  specdeck spending --csv > spending.csv",
		Args:    takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			if asCSV && c.json {
				return fault.New(fault.Invalid, "it prints CSV or JSON: leave out one of them")
			}
			spends, err := new(spending.Ledger).Load(d.Store, int(days))
			if err != nil {
				return err
			}
			if asCSV {
				return spending.WriteCSV(c.out, spends)
			}
			report := spending.Summarise(spends)
			return c.result(report, func() { c.printSpending(report) })
		}),
	}
	cmd.Flags().Uint16Var(&days, "days", 0, "only the last `N` days, today included (default: all)")
	cmd.Flags().BoolVar(&asCSV, "csv", false, "print one CSV row for each attempt at a stage")
	return cmd
}

func (c *cli) printSpending(report spending.Report) {
	if report.Total.Attempts == 0 {
		c.printf("No agent has run in that time.\n")
		return
	}
	section := func(heading string, groups []spending.Group) {
		rows := [][]string{{heading, "ATTEMPTS", "USAGE"}}
		for _, group := range groups {
			rows = append(rows, []string{group.Key, strconv.Itoa(group.Attempts), group.Usage.String()})
		}
		c.headedTable(rows)
		c.printf("\n")
	}
	section("DAY", report.ByDay)
	section("CHANGE", report.ByChange)
	section("STAGE", report.ByStage)
	section("AGENT", report.ByAgent)
	c.printf("In all: %s, in %s; %d reported nothing.\n", report.Total.Usage, phrase.Count(report.Total.Attempts, "attempt"), report.Total.Unreported)
}
