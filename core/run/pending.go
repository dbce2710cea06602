package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

const (
	pendingInterval  = 250 * time.Millisecond
	waitsOnChecks    = "checks"
	waitsOnSettings  = "settings"
	waitsOnQuestion  = "question"
	waitsOnExemption = "exemption"
)

// errAsked ends a stage whose agent has put a question to a person.
var errAsked = errors.New("the agent has a question")

// Decision is a person's word on a hold or a finding.
type Decision string

// The decisions, in pairs: on what the guard caught, on a check that is already red, and on a finding.
const (
	Keep    Decision = "keep"
	Undo    Decision = store.Undone
	Accept  Decision = "accept"
	Recheck Decision = "recheck"
	Exempt  Decision = "exempt"
	Refuse  Decision = "refuse"
)

// Pending is what a person must settle before any agent works on a change again.
type Pending struct {
	Holds     []store.Hold
	Questions []plan.Question
	Pleas     []store.Finding
}

// Pending reads what stands open for a change.
func (s Site) Pending(change *openspec.Change, settings harness.Settings) (p Pending, err error) {
	holds, err := s.Store.ChangeHolds(change.Name)
	if err != nil {
		return p, err
	}
	p.Holds = slices.DeleteFunc(holds, func(h store.Hold) bool { return h.Decision != "" })
	questions, err := plan.QuestionsOf(s.Root, change)
	if p.Questions = plan.Unanswered(questions); err != nil {
		return p, err
	}
	open, err := s.OpenFindings(change.Name, stage.Verify)
	p.Pleas = slices.DeleteFunc(open, func(f store.Finding) bool { return f.Plea == "" || settings.ReviewersExempt.Value && !f.Denied() })
	return p, err
}

// HasBeenSettled reports whether a run ended on a hold, a question or a request for an exemption, and its change has none left.
func (s Site) HasBeenSettled(r store.Run) bool {
	if !slices.Contains([]string{waitsOnGuard, waitsOnQuestion, waitsOnExemption}, r.Ending.WaitsOn) {
		return false
	}
	s, change, err := s.Read(r.Change)
	if err != nil {
		return false
	}
	p, err := s.Pending(change, harness.Settings{})
	return err == nil && p.AtStart().Count() == 0
}

// Count is the number of things to settle.
func (p Pending) Count() int { return len(p.Holds) + len(p.Questions) + len(p.Pleas) }

// AtStart leaves out red checks, which a new run tries again.
func (p Pending) AtStart() Pending {
	p.Holds = slices.DeleteFunc(slices.Clone(p.Holds), func(h store.Hold) bool { return h.Kind == store.AlreadyRed })
	return p
}

// Matter is one thing to settle.
type Matter struct {
	Kind    string `json:"kind"`
	ID      string `json:"id,omitempty"`
	Summary string `json:"summary"`
	Remedy  string `json:"remedy"`
}

func (m Matter) String() string {
	return strings.TrimSuffix(m.Summary[:1]+phrase.Sentence(m.Summary)[1:]+" "+phrase.Sentence(m.Remedy), ".")
}

// HoldMatter describes a hold.
func HoldMatter(h store.Hold) Matter {
	if h.Kind == store.AlreadyRed {
		return Matter{waitsOnChecks, h.Ref(), h.Summary, fmt.Sprintf("`specdeck logs %s` names its log. Mend it and run `specdeck decide %s recheck`, or leave it to the agent with `specdeck decide %[2]s accept`", h.RunID, h.Ref())}
	}
	remedy := "decide with `specdeck decide %s keep`, or `undo`"
	if !h.Undoable() {
		remedy = "no snapshot can undo that: mend it yourself if need be, and then `specdeck decide %s keep`"
	}
	return Matter{waitsOnGuard, h.Ref(), "the guard holds it, as " + h.Summary, fmt.Sprintf(remedy, h.Ref())}
}

// Matters describes each, with the command that settles it.
func (p Pending) Matters(change string) (all []Matter) {
	for _, h := range p.Holds {
		all = append(all, HoldMatter(h))
	}
	for _, q := range p.Questions {
		all = append(all, Matter{waitsOnQuestion, q.ID, "an agent asks: " + q.Text, "answer with " + phrase.Command("specdeck answer %s reply %s --note TEXT", change, q.ID)})
	}
	for _, f := range p.Pleas {
		all = append(all, Matter{waitsOnExemption, f.Ref(), describePlea(f),
			fmt.Sprintf("decide with `specdeck decide %s exempt --note WHY`, or `refuse`", f.Ref())})
	}
	return all
}

func describePlea(f store.Finding) string {
	if f.Denied() {
		return fmt.Sprintf("an agent asks again to exempt %s (%s), though %s. It says: %s", f.Ref(), f.Title, strings.TrimSuffix(f.Ruling, "."), f.Plea)
	}
	return fmt.Sprintf("an agent asks to exempt %s (%s): %s", f.Ref(), f.Title, f.Plea)
}

func (r *Run) pending() ([]Matter, error) {
	change, err := r.readChange()
	if err != nil {
		return nil, err
	}
	p, err := r.site.Pending(change, r.preflight.settings)
	p.Holds = slices.DeleteFunc(p.Holds, func(h store.Hold) bool { return h.Kind == store.AlreadyRed && h.RunID != r.ID() })
	return p.Matters(change.Name), err
}

// settle lets no stage begin while something is pending. A run that pauses waits for it, and any other hands over.
func (r *Run) settle(ctx context.Context, next turn) (turn, error) {
	next, err := r.awaitChanges(ctx, next)
	if err == nil {
		err = r.readyWorktree(ctx, next.stage)
	}
	if err != nil {
		return next, err
	}
	for {
		if next.stage == stage.Apply && r.preflight.Task == "" {
			if err := r.baseline(ctx); err != nil {
				return next, err
			}
		}
		matters, err := r.pending()
		if err != nil || len(matters) == 0 {
			return next, err
		}
		var lines []string
		for _, m := range matters {
			lines = append(lines, m.String())
		}
		if r.preflight.Pause == PauseNever || r.preflight.Pause == OneStage {
			return next, handOver(matters[0].Kind, strings.Join(lines, ".\n")+". Then start it again")
		}
		if err := r.awaitDecision(ctx, next.stage, matters[0].Summary, phrase.Sentence(strings.Join(lines, ".\n"))); err != nil {
			return next, err
		}
		clear(r.attempts)
		if next, err = r.reconsider(next); err != nil {
			return next, err
		}
	}
}

// awaitDecision watches the files and the database, so an answer counts from the Inbox, a command or an editor.
func (r *Run) awaitDecision(ctx context.Context, next stage.Name, summary, said string) error {
	wait := &store.Decision{Number: r.nextQuestion(), Since: time.Now().UTC(), Summary: phrase.Clip(summary, MaxNote)}
	r.update(func(p *store.Progress) {
		p.Decision = wait
		setActivity(p, specdeck, phrase.Sentence(summary))
		r.stopBetweenStages(next)
	})
	defer r.update(func(p *store.Progress) { p.Decision = nil })
	if err := r.save(); err != nil {
		return err
	}
	r.log(Event{Kind: DecisionWait, Stage: next, Message: "Waiting for you. " + said})
	r.announce(phrase.Sentence(summary))
	for tick := time.Tick(pendingInterval); ; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
			// An editor may be half-way through a save.
			if matters, err := r.pending(); err == nil && len(matters) == 0 {
				return nil
			}
		}
	}
}

// passOnQuestions writes an agent's questions into the change's decisions.md, and returns errAsked if it had any.
func (a *attempt) passOnQuestions(message string) error {
	questions := gate.QuestionsIn(message)
	if len(questions) == 0 || a.site.Review != nil || a.errand != nil { // neither has a decisions.md
		return nil
	}
	a.books.Lock()
	defer a.books.Unlock()
	for _, text := range questions {
		a.asked++
		q := plan.Question{ID: fmt.Sprintf("Q-%s-%d", a.ID(), a.asked), Text: text}
		if err := a.site.Store.Record(a.person.Key, a.entry(store.QuestionAsked, a.turn.stage, q.ID+" from "+a.step.Agent+": "+text)); err != nil {
			return err
		}
		if err := a.site.Warden(a.change.Name).Vouch(a.ID(), func() error { return plan.Ask(a.site.Root, a.change.Dir, q) }); err != nil {
			return err
		}
	}
	return errAsked
}
