package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/agent"
	"specdeck/core/filing"
	"specdeck/core/intent"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Office is the operations of the command line and the browser that an ask uses, each with its own guards.
type Office interface {
	NewChange(name, goal, template string, values map[string]string) (*openspec.Change, error)
	Archive(name string, options openspec.ArchiveOptions) (*openspec.ArchivePlan, error)
	Preflight(Choice) (*Preflight, error)
}

// errand carries out what a request is read to mean. Its ending comes from what it did, and not from what a model says.
type errand struct {
	*attempt
	ctx     context.Context
	request string
	changes []string
	plain   intent.Order // the request as specdeck itself reads it,
	doubt   error        // or why it cannot

	answered bool
	deeds    []string
	refusal  error // which ends the ask
	slip     error // the model's last order, if that failed
}

func (a *attempt) interpret(ctx context.Context) (verdict, error) {
	changes, err := a.site.activeNames()
	if err != nil {
		return verdict{}, err
	}
	e := &errand{attempt: a, ctx: ctx, request: a.preflight.Ask.Request, changes: changes}
	a.errand = e
	e.plain, e.doubt = intent.Read(e.request, changes)
	if order := a.preflight.Ask.Order; order != nil {
		_, _ = e.Carry(*order) // it keeps its error
		return e.conclude(nil)
	}
	_, err = a.ask(ctx, briefExtra{})
	return e.conclude(err)
}

// conclude takes the error with which the model's part ended, if any.
func (e *errand) conclude(cut error) (verdict, error) {
	const remedy = "reword the request, choose another model, or name the new change yourself (--name)"
	done := strings.Join(e.deeds, "; ")
	switch failure := cmp.Or(e.refusal, cut, e.slip); {
	case e.sequel.Load() != nil:
		return verdict{summary: done}, nil
	case failure != nil && done != "":
		return verdict{}, fmt.Errorf("%s. Then: %w", done, failure)
	case failure != nil:
		return verdict{}, failure
	case done != "":
		return verdict{summary: done}, nil
	case intent.Demands(e.request):
		return verdict{}, errors.New("the model did not do what was asked, whatever it said, and nothing has changed: " + remedy)
	case e.answered || errors.Is(e.doubt, intent.ErrQuestion) || e.calls[len(e.calls)-1].tools > 0:
		return verdict{summary: "it answered, and changed nothing"}, nil
	}
	return verdict{}, errors.New("the model called no tool, so nothing was done: " + remedy)
}

func (e *errand) prompt() (string, error) {
	const most = 200
	return brief{Stage: stage.Ask, Goal: e.request, Changes: phrase.Few(e.changes, most), Tag: newTag()}.render("ask.txt")
}

func (*errand) Verbs() []intent.Verb { return intent.All() }

func (e *errand) Carry(order intent.Order) (said string, err error) {
	switch order.Verb {
	case intent.New:
		err = e.create(order.Name)
	case intent.Archive:
		said, err = e.file(order.Name)
	default:
		said, err = engine{site: e.site}.Carry(order)
		// A model may be shown a document on its way to an answer.
		if err == nil && (order.Verb != intent.Show || e.preflight.Ask.Order != nil) {
			e.answered = true
			e.log(Event{Kind: Answered, Stage: stage.Ask, Message: e.preflight.secrets.Hide(said)})
		}
	}
	if e.slip = err; errors.Is(err, agent.ErrSettled) {
		e.slip = nil
	}
	return said, err
}

// refuse ends the ask: a model must not look for a way round a guard.
func (e *errand) refuse(cause error) error {
	e.refusal = cause
	return agent.ErrSettled
}

// allows keeps a model, or a text that it has read, from doing what the request does not ask for.
func (e *errand) allows(order intent.Order) error {
	named := e.plain == order || slices.Contains(intent.ToArchive(e.request, e.changes), order.Name)
	switch {
	case e.preflight.Ask.Order != nil:
	case order.Verb == intent.Archive && (e.plain.Verb != intent.Archive || !named):
		return fmt.Errorf("the request does not ask to archive %s, so it stays: to have that done, ask “archive %[1]s”", order.Name)
	case order.Verb == intent.New && !mayBeWork(e.plain, e.doubt):
		return errors.New("the request asks for no new change, so none is made: to have one, say what to do, or give it a name (--name)")
	}
	return context.Cause(e.ctx)
}

// mayBeWork takes what a plain reading made of a request.
func mayBeWork(plain intent.Order, doubt error) bool {
	return plain.Verb == intent.New || doubt != nil && !errors.Is(doubt, intent.ErrQuestion)
}

// declare says what it is about to do, on the record.
func (e *errand) declare(plan string) error {
	e.log(Event{Kind: Answered, Stage: stage.Ask, Message: plan})
	return e.site.Store.Record(e.person.Key, e.entry(store.AskDecided, stage.Ask, plan))
}

func (e *errand) file(name string) (string, error) {
	if err := e.allows(intent.Order{Verb: intent.Archive, Name: name}); err != nil {
		return "", err
	}
	if _, _, err := e.site.Read(name); err != nil {
		return "", err
	}
	if err := e.declare("It will archive " + name + "."); err != nil {
		return "", e.refuse(err)
	}
	archival, err := e.site.Office.Archive(name, openspec.ArchiveOptions{})
	if err != nil {
		return "", e.refuse(err)
	}
	said := filing.Describe(archival)
	e.deeds = append(e.deeds, said)
	e.log(Event{Kind: Answered, Stage: stage.Ask, Message: strings.Join(slices.Insert(archival.Warnings, 0, phrase.Sentence(said)), "\n")})
	if e.doubt == nil { // it asked for just this one
		return said, agent.ErrSettled
	}
	return said, nil
}

// create makes the change only if its run can start, and starts that run before the ask ends.
func (e *errand) create(name string) error {
	if slug := openspec.Slug(name); slug != "" {
		name = slug
	}
	if err := cmp.Or(e.allows(intent.Order{Verb: intent.New, Name: name}), e.site.checkFree(name)); err != nil {
		return err
	}
	choice := e.preflight.choice.draftOf(name)
	draft, err := e.site.Office.Preflight(choice)
	if err != nil {
		return e.refuse(err)
	}
	if obstacles := draft.obstaclesFor(*e.preflight.choice.Ask); len(obstacles) > 0 {
		e.declined = true
		return e.refuse(fmt.Errorf("%s was not created, as it could not start: %s", name, strings.Join(obstacles, "; ")))
	}
	if err := e.declare(draft.intention()); err != nil {
		return e.refuse(err)
	}
	if _, err := e.site.Office.NewChange(name, e.request, "", nil); err != nil {
		return e.refuse(err)
	}
	e.deeds = append(e.deeds, "it created "+name)
	e.update(func(p *store.Progress) { p.Ask = &store.Ask{Request: e.request, Change: name} })
	choice.draft = false
	next, err := e.start(choice)
	if err != nil {
		return e.refuse(fmt.Errorf("%w. Once that is mended: `%s`", err, choice.Command()))
	}
	e.sequel.Store(next)
	e.deeds[len(e.deeds)-1] += ", and started run " + next.ID()
	e.update(func(p *store.Progress) { p.Ask = &store.Ask{Request: e.request, Change: name, Sequel: next.ID()} })
	return agent.ErrSettled
}

func (e *errand) start(choice Choice) (*Run, error) {
	p, err := e.site.Office.Preflight(choice)
	if err != nil {
		return nil, err
	}
	return e.site.Start(p, e.record.Origin)
}

func (p *Preflight) intention() string {
	place := "your checkout"
	if p.Worktree != nil {
		place = "a worktree of its own"
	}
	said := []string{fmt.Sprintf("It will create the change %s, and run it in %s: %s.", p.Change, place, p.Outline()), "It will " + p.Pause.Describe() + "."}
	for _, command := range p.Commands() {
		said = append(said, phrase.Sentence(command))
	}
	return strings.Join(append(said, "Ceilings: "+p.CeilingsInBrief()+"."), " ")
}
