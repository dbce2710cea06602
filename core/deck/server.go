package deck

import (
	"os"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/store"
)

// NoteServer records that this process serves the workspace.
func (d *Deck) NoteServer(port int) error {
	dir, _ := harness.UserDir() // one who has none can still look
	return d.Store.SaveServer(d.Checkout.Dir, store.Server{Port: port, UserDir: dir})
}

// FindServer returns the port of the workspace's server, and a warning if that acts as somebody else.
func (d *Deck) FindServer() (port int, warning string, err error) {
	server, err := d.Store.Server(d.Checkout.Dir)
	if err != nil {
		return 0, "", err
	}
	if server.Port == 0 {
		return 0, "", fault.New(fault.Refused, "no server is showing %s: start one with `specdeck`", d.Checkout.Dir)
	}
	dir, _ := harness.UserDir()
	own, _ := os.Stat(dir)
	theirs, _ := os.Stat(server.UserDir)
	if dir != server.UserDir && !os.SameFile(own, theirs) {
		warning = "That server uses the key and the agents in " + server.UserDir + ", so what you do on its pages is done in their owner's name. To act as yourself, end it and start your own."
	}
	return server.Port, warning, nil
}
