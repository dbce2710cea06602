package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"specdeck/core/agent"
	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/intent"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
)

const askPrefix = "ask-"

// Asked is a request in a person's own words.
type Asked struct {
	Request    string
	Name       string // if set, the request is for a new change of this name, and needs no reading
	Unattended bool   // nobody could answer a pause
}

// AskNote is what a preflight says of an ask.
type AskNote struct {
	Request string        `json:"request"`
	Order   *intent.Order `json:"reading,omitempty"` // nil where a model is yet to read it
	Then    *Preflight    `json:"then,omitempty"`    // of the change that it may create
}

// NewAskName names an ask, in the place where other runs have their change.
func NewAskName() string { return askPrefix + newID()[:6] }

func (n *AskNote) fingerprint() string {
	text := fmt.Sprintf("%q %v", n.Request, n.Order)
	if n.Then != nil {
		text += n.Then.Fingerprint()
	}
	return text
}

// Lead says in a sentence what will be done with the request.
func (n *AskNote) Lead() string {
	switch {
	case n.Order == nil && n.Then == nil:
		return "A model reads the request. It can read files, and archive a change only if that is what you ask."
	case n.Order == nil:
		return "A model reads the request. It can read files and create a change, but it edits nothing itself."
	case n.Order.Verb == intent.New:
		return "It creates the change " + n.Order.Name + ", and runs it."
	case n.Order.Verb == intent.Archive:
		return "It archives " + n.Order.Name + ", unless an open task or a finding holds that."
	}
	return "It answers as `" + n.Order.String() + "`, and changes nothing."
}

func (a Asked) check() error {
	switch length := utf8.RuneCountInString(a.Request); {
	case strings.TrimSpace(a.Request) == "":
		return fault.New(fault.Invalid, "the request is empty: say what you want, such as “Add a dark mode toggle”")
	case length > MaxNote:
		return fault.New(fault.Invalid, "the request has %d characters, and the limit is %d: put the details in a file, and name that", length, MaxNote)
	case a.Name != "":
		return openspec.CheckName(a.Name)
	}
	return nil
}

// layOutAsk works out who reads a request, and what would run if it is for a new change.
func (s Site) layOutAsk(p *Preflight) (err error) {
	asked := *p.choice.Ask
	if err := asked.check(); err != nil {
		return err
	}
	if id, is := strings.CutPrefix(p.choice.Change, askPrefix); !is || openspec.Slug(id) != id || p.lastRun.ID != "" {
		return fault.New(fault.Declined, "that request has been started already: ask afresh")
	}
	p.site, p.Change, p.Workdir = s, p.choice.Change, s.Checkout.Dir
	p.Ask = &AskNote{}
	if p.settings, err = s.Settings(standIn(p.Change, "")); err != nil {
		p.refuse(err)
		return nil
	}
	p.readSettings(Choice{Stage: stage.Ask})
	p.Entry, p.EntryReason, p.Steps = stage.Ask, "it is a request", []Step{{Stage: stage.Ask}}
	s.assignAgents(p, Choice{})
	p.Ask.Request = p.secrets.Hide(strings.TrimSpace(phrase.Plain(asked.Request)))
	agents, _, err := s.Agents()
	if err != nil {
		return nil //nolint:nilerr // assignAgents has made a refusal of it
	}
	switch reader := agents.BuiltIn(); {
	case asked.Name != "":
		p.Ask.Order = &intent.Order{Verb: intent.New, Name: asked.Name}
	case reader.Wanted():
		p.Steps[0].agent = reader
	default:
		s.readPlainly(p)
	}
	if order := p.Ask.Order; p.Steps[0].agent != nil || order != nil && order.Verb == intent.New {
		err = s.layOutSequel(p)
	}
	p.checkBudget()
	p.CanStart = len(p.Refusals) == 0
	return err
}

func (s Site) readPlainly(p *Preflight) {
	names, err := s.activeNames()
	if err != nil {
		p.refuse(err)
		return
	}
	order, err := intent.Read(p.Ask.Request, names)
	switch {
	case errors.Is(err, intent.ErrPartOfAName):
		p.refuse(err)
	case err != nil:
		p.refuse(fmt.Errorf("%w (--name), or set up the built-in agent to read it", err))
	default:
		p.Ask.Order = &order
	}
}

// layOutSequel refuses what is sure to be a new change that could not start. Of a request that is yet to be read, it warns.
func (s Site) layOutSequel(p *Preflight) (err error) {
	order, name := p.Ask.Order, p.Change
	if order != nil {
		name = order.Name
		if err := s.checkFree(name); err != nil {
			p.refuse(err)
			return nil
		}
	}
	then, err := s.Preflight(p.choice.draftOf(name))
	if err != nil {
		return err
	}
	p.Ask.Then = then
	obstacles := then.obstaclesFor(*p.choice.Ask)
	if order != nil {
		p.refuseAs(obstacles...)
		return nil
	}
	then.unname()
	p.assignReader(then)
	if names, err := s.activeNames(); err != nil || !mayBeWork(intent.Read(p.Ask.Request, names)) {
		p.Ask.Then = nil
		return err
	}
	for _, obstacle := range obstacles {
		if !slices.Contains(p.Refusals, obstacle) {
			p.warn("if it asks for a new change, that will be refused, as " + obstacle)
		}
	}
	return nil
}

// assignReader gives the built-in agent the model that it would have in propose.
func (p *Preflight) assignReader(then *Preflight) {
	step := &p.Steps[0]
	info := step.agent.Info()
	if first, listed := then.step(stage.Propose); listed && first.Server != "" {
		step.options.Model = first.options.Model
	}
	step.Agent, step.Source, step.Server, step.Model = info.ID, harness.Default, info.Server, cmp.Or(step.options.Model, info.DefaultModel)
	if _, err := step.agent.Command(agent.Invocation{}); err != nil {
		p.refuse(err)
	}
}

// unname takes the stand-in's name out of what is shown of a change that has none yet.
func (p *Preflight) unname() {
	const placeholder = "NAME"
	stand := p.Change
	texts := []*string{&p.Change, &p.Workdir}
	if w := p.Worktree; w != nil {
		texts = append(texts, &w.Path, &w.Branch)
	}
	for _, text := range texts {
		*text = strings.ReplaceAll(*text, stand, placeholder)
	}
}

func (c Choice) draftOf(name string) Choice {
	c.Change, c.Ask, c.draft = name, nil, true
	return c
}

func (s Site) checkFree(name string) error {
	if err := openspec.CheckName(name); err != nil {
		return err
	}
	_, _, err := s.Read(name)
	switch {
	case err == nil:
		return fmt.Errorf("there is already a change called %s: go on with it (%s), or give the new one another name", name, runCommand(name))
	case errors.Is(err, openspec.ErrNoChange) || errors.Is(err, plan.ErrFiled):
		return nil
	}
	return err
}

func (p *Preflight) obstaclesFor(asked Asked) []string {
	if err := p.NeedsTerminal(); err != nil && asked.Unattended && p.CanStart {
		return []string{err.Error()}
	}
	return p.Refusals
}

// NeedsTerminal is the refusal of a run that nobody is there to answer, or nil if it would not wait.
func (p *Preflight) NeedsTerminal() error {
	if why := p.WaitsTo(); why != "" {
		return fault.New(fault.Declined, "this run would %s, and there is no terminal to answer from: "+
			"add --detach and use `specdeck answer` or the browser, or add --pause never", why)
	}
	return nil
}
