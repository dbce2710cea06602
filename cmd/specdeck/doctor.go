package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
	"specdeck/core/run"
)

func (c *cli) doctorCommand() *cobra.Command {
	var change string
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Say what would stop a run here, with the remedy",
		Long:    "Check the settings, the agents, git and the database. No agent is started, so logins are not checked.\nExit 1 if something would stop a run. A run that is at work is no such thing.",
		Example: "  specdeck doctor\n  specdeck doctor --change add-gift-cards",
		Args:    takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			c.progress.show("Examining")
			diagnosis, err := d.Diagnose(change)
			if err != nil {
				return err
			}
			return c.verdict(diagnosis.Healthy(), diagnosis, func() {
				for _, symptom := range diagnosis.Symptoms {
					c.printIn(unless(symptom.Severity != run.StopsARun, bad), "[%s] %s\n", symptom.Severity, phrase.Sentence(symptom.Statement))
					c.printf("  Remedy: %s\n", phrase.Sentence(symptom.Remedy))
				}
				if verdict := diagnosis.Change; verdict != nil && verdict.CanStart {
					c.printf("%s can start.\n", verdict.Name)
				} else if verdict != nil {
					c.printf("%s cannot start now: %s\n", verdict.Name, verdict.Reason)
				}
				if diagnosis.Healthy() {
					c.printIn(good, "Nothing stops a run in %s.\n", diagnosis.WorkspaceRoot)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&change, "change", "", "also say whether this `change` could start")
	return cmd
}
