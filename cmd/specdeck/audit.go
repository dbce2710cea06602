package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/phrase"
	"specdeck/core/store"
)

func (c *cli) auditCommand() *cobra.Command {
	var filter store.AuditFilter
	var verify bool
	var importFrom string
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Print the audit log, or check that it is whole",
		Example: "  specdeck audit --change add-gift-cards\n  specdeck audit --verify",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.withDeck(deck.Access(importFrom != ""), func(d *deck.Deck, _ []string) error {
				switch {
				case importFrom != "" && verify:
					return fault.New(fault.Invalid, "--import checks nothing: run it and --verify one after the other")
				case filter.Limit < 0:
					return fault.New(fault.Invalid, "--last cannot be below 0")
				case importFrom != "":
					return c.importAudit(d, c.resolve(importFrom))
				case verify:
					return c.verifyAudit(d)
				}
				return c.printAudit(d, filter)
			})(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&verify, "verify", false, "check the hash chain and its signed head; exit 1 if they do not hold")
	flags.StringVar(&importFrom, "import", "", "add the entries of OpenSpec Workbench's audit.jsonl in this `file`, once each")
	flags.StringVar(&filter.Change, "change", "", "only entries of this `change`")
	flags.StringVar(&filter.RunID, "run", "", "only entries of this `run`")
	flags.IntVar(&filter.Limit, "last", 0, "only the last `N` entries")
	return cmd
}

func (c *cli) printAudit(d *deck.Deck, filter store.AuditFilter) error {
	entries, err := d.Audit(filter)
	if err != nil {
		return err
	}
	if len(entries) == 0 && !c.json {
		c.printf("The audit log has no such entries.\n")
	}
	for _, e := range slices.Backward(entries) {
		if !c.json {
			subject := phrase.Line(e.Change+" "+e.RunID+" "+string(e.Stage), maxCell)
			c.printf("%s  %-19s  %s [%s] %s\n", e.At.Local().Format(time.DateTime), e.Action, subject, e.Actor, phrase.Line(e.Detail, len(e.Detail)))
		} else if err := c.jsonLine(e); err != nil {
			return err
		}
	}
	return nil
}

func (c *cli) importAudit(d *deck.Deck, path string) error {
	c.progress.show("Importing")
	imported, err := d.ImportAudit(path)
	if err != nil {
		return err
	}
	return c.result(imported, func() {
		c.printf("Added %d to the audit log; %d were here already.\n", imported.Added, imported.Known)
		var lines []string
		for _, number := range imported.Unreadable {
			lines = append(lines, fmt.Sprint("line ", number))
		}
		if lines != nil {
			c.printf("Left out, as torn or not an entry: %s.\n", phrase.List(lines, "and"))
		}
	})
}

func (c *cli) verifyAudit(d *deck.Deck) error {
	c.progress.show("Checking the audit log")
	v, err := d.VerifyAudit()
	if err != nil {
		return err
	}
	return c.verdict(v.OK, v, func() {
		switch {
		case !v.OK:
			c.printIn(bad, "The audit log does not check out: %s.\n", v.Problem)
		case v.Entries == 0:
			c.printf("The audit log is empty.\n")
		case v.Unsigned > 0:
			c.printIn(urgent, "The audit log is whole up to entry %d, but its head, by key %s, signs it only up to entry %d. A kill can leave it so, and so can an older audit.head that is put back.\n",
				v.Entries, v.SignedBy, v.Entries-v.Unsigned)
		case v.SignerKnown:
			c.printIn(good, "The audit log is whole up to entry %d, and its head is signed by key %s.\n", v.Entries, v.SignedBy)
		default:
			c.printIn(urgent, "The audit log is whole up to entry %d, but key %s, which signed its head, is neither yours nor enrolled. If you know whose it is: specdeck enrol %[2]s --label NAME\n", v.Entries, v.SignedBy)
		}
	})
}
