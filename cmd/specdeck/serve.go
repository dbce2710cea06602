package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"specdeck/core/deck"
	"specdeck/core/openspec"
	"specdeck/core/store"
	"specdeck/handlers"
)

// mostCores bounds the server's share of a big machine: each core costs it memory, and the agents need the rest.
const mostCores = 2

// keepSmall trades speed for memory in a process that stays open all day, and mostly idles.
func keepSmall() {
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), mostCores))
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(15)
	}
}

type serveOptions struct {
	port   int
	noOpen bool
}

func (o *serveOptions) addTo(cmd *cobra.Command) {
	cmd.Flags().IntVar(&o.port, "port", handlers.DefaultPort, "listen on this loopback port; 0 picks any")
	cmd.Flags().BoolVar(&o.noOpen, "no-open", false, "print the link without opening a browser")
}

func (c *cli) serveCommand() *cobra.Command {
	var options serveOptions
	cmd := &cobra.Command{
		Use:               "serve [DIR]",
		Short:             "Show the workspace in the browser",
		Long:              "Serve the workspace on loopback, and print a link that signs one browser in.\nIf this workspace already has a server, print a link to that one. Ending the server ends no run.",
		Example:           "  specdeck serve ~/src/shop --no-open",
		ValidArgsFunction: folders,
		Args:              takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				c.cwd = c.resolve(args[0])
			}
			return c.serve(cmd, options)
		},
	}
	options.addTo(cmd)
	return cmd
}

// resolve takes a relative path as relative to --cwd.
func (c *cli) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.cwd, path)
}

func (c *cli) serve(cmd *cobra.Command, options serveOptions) error {
	d, err := deck.OpenToServe(c.cwd, deck.Create)
	if err != nil {
		return err
	}
	defer d.Close()
	c.warn(d.Recovered)
	claim, err := d.Store.ClaimServer(d.Checkout.Dir)
	if errors.Is(err, store.ErrTaken) {
		return c.reopen(d, !options.noOpen)
	}
	if err != nil {
		return err
	}
	defer claim.Release()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	keepSmall()
	cockpit, err := d.Watch(ctx)
	if err != nil {
		return err
	}
	server, err := handlers.Listen(cockpit, options.port, !cmd.Flags().Changed("port"))
	if err != nil {
		return err
	}
	if err := d.NoteServer(server.Port()); err != nil {
		return err
	}
	if err := c.printLink(d, server.Port()); err != nil {
		return err
	}
	if err := d.ReviveQueue(); err != nil {
		c.warn(err.Error())
	}
	if !options.noOpen {
		go openBrowser(d, server.Port())
	}
	return server.Serve(ctx)
}

func (c *cli) printLink(d *deck.Deck, port int) error {
	c.progress.hide()
	token, err := d.Store.NewLink()
	if err != nil {
		return err
	}
	link := struct {
		URL       string `json:"url"`
		Workspace string `json:"workspace"`
	}{handlers.Link(port, token), d.Checkout.Dir}
	if c.json {
		return c.jsonLine(link)
	}
	c.printf("specdeck is showing %s\n%s\n", link.Workspace, link.URL)
	if _, err := openspec.Find(d.Checkout.Dir); err != nil {
		c.printf("This folder has no OpenSpec workspace. The page offers to start one.\n")
	}
	if d.Demo {
		c.printf("To try the terminal too, run specdeck in that folder, or give it to --cwd.\n")
	}
	return nil
}

// openBrowser uses a link of its own, so that the printed one stays good. With no browser, that one is enough.
func openBrowser(d *deck.Deck, port int) {
	if token, err := d.Store.NewLink(); err == nil {
		browser.Stdout, browser.Stderr = nil, nil
		_ = browser.OpenURL(handlers.Link(port, token))
	}
}
