package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"specdeck/core/deck"
	"specdeck/core/run"
	"specdeck/core/store"
)

type runOptions struct {
	choice          run.Choice
	detach, dryRun  bool
	detachedFrom    store.Origin
	expect, encoded string
	envFile         string
}

// addTo adds the flags of every command that starts a run.
func (o *runOptions) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.detach, "detach", false, "start in the background; with --json, print only an event with the run's id")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the preflight, and start nothing")
}

// addChainTo adds the choices of a run that has the whole chain ahead of it.
func (o *runOptions) addChainTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.choice.Pause), "pause", "", "wait for you: `every|before-archive|never` (default: as the settings say)")
	flags.StringVar(&o.choice.Agent, "agent", "", "use this `agent` for every stage")
	flags.StringVar(&o.choice.Model, "model", "", "ask the agent for this `model`")
	flags.BoolVar(&o.choice.Worktree, "worktree", false, "give the change a worktree and branch of its own, if it has none")
	flags.StringVar(&o.choice.Base, "base", "", "start that worktree from this `branch` (default: the one checked out)")
	flags.BoolVar(&o.choice.Land, "land", false, "work in a worktree, and land the change once it is archived")
}

func (c *cli) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run ID",
		Short: "Take a change through propose, review, apply, verify and archive",
		Long: "Run a change, entering at the first stage that has work.\n" +
			"One Ctrl-C stops at the next sound point; a second stops now.\n" +
			"Exit 0: completed. 1: failed or cancelled. 2: declined to start.",
		Example:           "  specdeck run add-gift-cards --dry-run\n  specdeck run add-gift-cards --worktree --pause never\n  specdeck run add-gift-cards --stage review --agent claude-cli --model opus",
		ValidArgsFunction: inTurn(c.changes),
		Args:              takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.choice.Change = args[0]
			if o.detachedFrom != "" {
				return c.runAsDetached(o)
			}
			return c.withDeck(deck.Access(!o.dryRun), func(d *deck.Deck, _ []string) error { return c.run(d, o) })(cmd, args)
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&o.choice.Stage), "stage", "", "run this `stage` alone")
	flags.StringVar(&o.choice.Task, "task", "", "run this `task` alone, with the agent that it is delegated to")
	o.addChainTo(cmd)
	o.addTo(cmd)
	for name, value := range map[string]*string{deck.DetachedFlag: (*string)(&o.detachedFrom), deck.ExpectFlag: &o.expect, deck.ChoiceFlag: &o.encoded, deck.EnvFileFlag: &o.envFile} {
		flags.StringVar(value, name, "", "")
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

func (c *cli) run(d *deck.Deck, o runOptions) error {
	preflight, err := c.preflight(d, o)
	if err != nil {
		return err
	}
	return c.runAfter(preflight, d, o)
}

func (c *cli) preflight(d *deck.Deck, o runOptions) (*run.Preflight, error) {
	c.progress.show("Working out what the run would do")
	if o.dryRun { // which an agent may ask for too
		return d.Site.Preflight(o.choice)
	}
	return d.Preflight(o.choice)
}

func (c *cli) runAfter(preflight *run.Preflight, d *deck.Deck, o runOptions) error {
	if o.dryRun {
		return errors.Join(c.result(preflight, func() { c.printPreflight(preflight) }), preflight.Refusal())
	}
	if err := preflight.Refusal(); err != nil {
		return err
	}
	if err := preflight.NeedsTerminal(); err != nil && !c.attended() && !o.detach {
		return err
	}
	if !c.json {
		c.printPreflight(preflight)
	}
	if o.detach {
		return c.detach(d, o.choice, preflight)
	}
	c.progress.show("Starting")
	session := c.attend(d, c.attended())
	session.reportFollows = o.choice.Review != nil
	started, err := d.Start(preflight, store.FromTerminal)
	if err != nil {
		return err
	}
	return session.watch(started)
}

func (c *cli) attended() bool { return term.IsTerminal(int(c.in.Fd())) }

func (c *cli) detach(d *deck.Deck, choice run.Choice, preflight *run.Preflight) error {
	id, err := d.StartDetached(choice, preflight.Fingerprint(), store.FromTerminal)
	if err != nil {
		return err
	}
	if c.json {
		return c.jsonLine(run.Event{Kind: run.Started, RunID: id, Timestamp: time.Now().UTC(), Stage: preflight.Entry, Warnings: preflight.Warnings})
	}
	c.printf("Started run %s. Follow it: specdeck logs %[1]s --follow\n", id)
	return nil
}

// runAsDetached is the far end of deck.StartDetached. After the handshake nobody reads its output.
func (c *cli) runAsDetached(o runOptions) error {
	outliveReader()
	if err := json.Unmarshal([]byte(o.encoded), &o.choice); err != nil {
		return c.jsonLine(deck.Handshake{Error: "specdeck has been replaced by another version: start its server again"})
	}
	d, err := deck.Open(c.cwd, deck.Create)
	if err != nil {
		return c.jsonLine(deck.Handshake{Error: err.Error()})
	}
	defer d.Close()
	d.EnvFile = cmp.Or(o.envFile, d.EnvFile)
	session := c.attend(d, false)
	session.detached = true
	started, err := d.StartAsShown(o.choice, o.expect, o.detachedFrom)
	if err != nil {
		return c.jsonLine(deck.Handshake{Error: err.Error()})
	}
	_ = c.jsonLine(deck.Handshake{RunID: started.ID()}) // the run goes on even if its starter has gone
	go session.stopOnSignals(started)
	return started.Perform()
}
