package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/phrase"
)

func (c *cli) doctorCommand() *cobra.Command {
	var change string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what would stop a run here, with the remedy",
		Long:  "Check the settings, the agents and git. No agent is started, so logins are not checked.\nExit 1 if something would stop a run. A run that is at work is no such thing.",
		Args:  takes(0, 0),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, _ []string) error {
			diagnosis, err := d.Diagnose(change)
			if err != nil {
				return err
			}
			return c.verdict(diagnosis.Healthy(), diagnosis, func() {
				for _, symptom := range diagnosis.Symptoms {
					c.printf("[%s] %s\n  Remedy: %s\n", symptom.Severity, phrase.Sentence(symptom.Statement), phrase.Sentence(symptom.Remedy))
				}
				if verdict := diagnosis.Change; verdict != nil && verdict.CanStart {
					c.printf("%s can start.\n", verdict.Name)
				} else if verdict != nil {
					c.printf("%s cannot start now: %s\n", verdict.Name, verdict.Reason)
				}
				if diagnosis.Healthy() {
					c.printf("Nothing needs mending in %s.\n", diagnosis.WorkspaceRoot)
				}
			})
		}),
	}
	cmd.Flags().StringVar(&change, "change", "", "also say whether this `change` could start")
	return cmd
}
