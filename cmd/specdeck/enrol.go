package main

import (
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/fault"
	"specdeck/core/store"
)

func (c *cli) enrolCommand() *cobra.Command {
	var label string
	var all, revoke bool
	cmd := &cobra.Command{
		Use:               "enrol [KEY]",
		Short:             "Say whose a signing key is, and let it steer any run here",
		Long:              "Without KEY, list the keys that have signed a run or a request here and are not enrolled.\nKEY is a key's id, or the start of it.",
		Example:           "  specdeck enrol --all\n  specdeck enrol 9c41d2 --label \"Build server\"\n  specdeck enrol 9c41d2 --revoke",
		ValidArgsFunction: inTurn(func([]string) []candidate { return c.keys(revoke) }),
		Args:              takes(0, 1),
		RunE: c.withDeck(deck.Look, func(d *deck.Deck, args []string) error {
			switch {
			case len(args) == 0 && (revoke || label != ""):
				return fault.New(fault.Invalid, "name the key: `specdeck enrol --all` lists them")
			case len(args) == 0:
				return c.listKeys(d, all)
			case all || revoke && label != "":
				return fault.New(fault.Invalid, "a key takes either --label or --revoke, and not --all")
			case revoke:
				key, err := d.Revoke(args[0])
				return c.reportKey(key, err, "Key "+key.ID+" is no longer enrolled.")
			}
			key, err := d.Enrol(args[0], label)
			return c.reportKey(key, err, "Enrolled "+key.ID+" as "+key.Label+".")
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&label, "label", "", "the person's `name` (default: the name that the key's holder gave)")
	flags.BoolVar(&all, "all", false, "list the enrolled keys too")
	flags.BoolVar(&revoke, "revoke", false, "take the key's enrolment back")
	return cmd
}

func (c *cli) reportKey(key store.Key, err error, said string) error {
	if err != nil {
		return err
	}
	return c.result(key, func() { c.printf("%s\n", said) })
}

func (c *cli) listKeys(d *deck.Deck, all bool) error {
	keys, err := d.Keys(all)
	if err != nil {
		return err
	}
	none, heads := "No key waits to be enrolled.", []string{"KEY", "CLAIMS TO BE", "SEEN"}
	if all {
		none, heads = "No key has been seen here.", append(heads, "ENROLLED AS")
	}
	return c.result(append(store.Roster{}, keys...), func() {
		var rows [][]string
		for _, key := range keys {
			rows = append(rows, []string{key.ID, key.Author + " on " + key.Host, ago(key.SeenAt), key.Label}[:len(heads)])
		}
		c.tableOr(rows, none, heads...)
	})
}
