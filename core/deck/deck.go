// Package deck holds the operations that the browser and the command line both call. It wires; it has no rules.
package deck

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"specdeck/core/agent"
	"specdeck/core/agent/registry"
	"specdeck/core/agent/text"
	"specdeck/core/demo"
	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/identity"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/repo"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Access says whether opening a deck may create its state.
type Access bool

// The kinds of access.
const (
	Look   Access = false // creates nothing
	Create Access = true
)

// Deck is one workspace with its state.
type Deck struct {
	run.Site
	Demo bool
}

// Open finds the workspace at or above dir.
func Open(dir string, access Access) (*Deck, error) {
	root, err := openspec.Find(dir)
	if err != nil {
		return nil, err
	}
	checkout, err := repo.Open(root.Project)
	if err != nil {
		return nil, err
	}
	open := store.OpenEmpty
	if access == Create || store.Exists(checkout.StateDir()) {
		open = store.Open
	}
	state, err := open(checkout.StateDir())
	if err != nil {
		return nil, err
	}
	d := &Deck{Demo: demo.Is(checkout)}
	author := sync.OnceValue(checkout.Author)
	d.Site = run.Site{
		Root: root, Checkout: checkout, Store: state, Agents: d.agents,
		Person: func() (run.Person, error) { return loadPerson(author()) },
	}
	return d, nil
}

// Close releases the state.
func (d *Deck) Close() error { return d.Store.Close() }

func loadPerson(name string) (run.Person, error) {
	dir, err := harness.UserDir()
	if err != nil {
		return run.Person{}, err
	}
	key, err := identity.LoadOrCreate(dir)
	host, _ := os.Hostname()
	return run.Person{Key: key, Name: phrase.Line(name, maxLabel), Host: host}, err
}

func (d *Deck) agents() (registry.Registry, error) {
	if d.Demo {
		self, err := os.Executable()
		if err != nil {
			return registry.Registry{}, fmt.Errorf("find the specdeck binary: %w", err)
		}
		scripted := text.Agent{ID: demo.AgentID, Title: "The demo's scripted agent", Argv: []string{self, demo.AgentCommand}}
		return registry.Only(scripted, "as the demo never starts a real agent"), nil
	}
	dir, err := harness.UserDir()
	if err != nil {
		return registry.Registry{}, err
	}
	config, err := harness.LoadUser(dir)
	if err != nil {
		return registry.Registry{}, err
	}
	var own []agent.Agent
	for _, name := range slices.Sorted(maps.Keys(config.Agents)) {
		own = append(own, text.Agent{ID: name, Title: "Your command", Argv: config.Agents[name].Command, Source: config.Path})
	}
	return registry.New(own, config.Path), nil
}

// NewChange makes an empty change whose goal the propose stage turns into documents.
func (d *Deck) NewChange(name, goal string) (*openspec.Change, error) {
	goal = strings.TrimSpace(phrase.Plain(goal))
	if utf8.RuneCountInString(goal) > run.MaxNote {
		return nil, fault.New(fault.Invalid, "a goal may have %d characters: shorten it, and put the rest in proposal.md", run.MaxNote)
	}
	person, err := d.Person()
	if err != nil {
		return nil, err
	}
	change, err := d.Root.NewChange(strings.TrimSpace(name), goal, time.Now())
	if err != nil {
		return nil, err
	}
	return change, d.Store.Record(person.Key, store.Entry{
		Action: store.ChangeCreated, Actor: person.Name, KeyID: person.Key.ID(), Change: change.Name, Detail: goal,
	})
}
