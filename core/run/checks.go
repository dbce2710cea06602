package run

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// outputQuoted is how much of the end of a failed check's output goes back to the agent.
const outputQuoted = 4 << 10

// listChecks says which commands the run may start as checks. It can start no other.
func (s Site) listChecks(p *Preflight, change *openspec.Change) {
	project, dir := p.settings.Project, s.Checkout.Dir
	if s.Tree != nil && !s.Tree.Exists() {
		dir = s.Home().Checkout.Dir
	}
	p.catalogue, p.Review, p.CheckSeconds = gate.CatalogueOf(project, dir), project.Review, project.CheckSeconds
	_, applies := p.step(stage.Apply)
	_, verifies := p.step(stage.Verify)
	if s.Review != nil && s.Review.Thorough {
		p.Review = harness.Thorough
	}
	if s.Review != nil && s.Review.From != "" {
		changed, _ := s.Home().Checkout.Changed(s.Review.From, s.Review.To) // the review's own diff meets any error again
		if slices.Contains(changed, path.Join(s.Checkout.Prefix, harness.ProjectFile)) {
			p.warn("the range edits " + harness.ProjectFile + ", and the checks are those of your checkout: see that none has been weakened")
		}
		warnOfRulesInRange(p, s.Checkout, changed)
	}
	if p.Task != "" || !applies && !verifies && !p.Entry.Delivers() {
		return
	}
	var unknown []string
	p.Checks, unknown = p.catalogue.Required(project, plan.TasksOf(change))
	if p.Entry.Delivers() {
		p.Checks, p.Review = p.listed(), ""
	}
	if _, proposes := p.step(stage.Propose); proposes {
		p.SpareChecks = slices.DeleteFunc(slices.Clone(p.catalogue), func(c gate.Check) bool { return slices.Contains(gate.Titles(p.Checks), c.Name) })
	}
	if lacking := gate.WithoutCommand(p.Checks); lacking != "" && !p.Entry.Before(stage.Verify) {
		p.refuseAs(lacking)
	} else if lacking != "" {
		p.warn("the run will end before verify, as " + lacking)
	}
	if p.Entry != stage.Propose {
		p.refuseAs(unknown...)
	}
	if len(p.Checks) == 0 && len(p.catalogue) > 0 && verifies {
		c := p.catalogue[0]
		p.warn(fmt.Sprintf("no check is set, so only an agent will judge the work. To have specdeck judge it too, put `checks: {%s: %q}` in %s", c.Name, c.Command, harness.ProjectFile))
	}
	for _, c := range p.Checks {
		if c.WatchesNothing(s.Home().Checkout) {
			p.warn("check(" + c.Title() + ") watches no file so far: see to its spelling, and that git does not ignore it")
		}
	}
	if _, err := s.exemptions(); err != nil {
		p.refuse(err)
	}
}

// requiredChecks reads the markers afresh, and takes their commands from what the preflight listed.
func (p *Preflight) requiredChecks(change *openspec.Change) (checks []gate.Check, unknown []string) {
	return gate.Catalogue(slices.Concat(p.listed(), p.SpareChecks)).Required(p.settings.Project, plan.TasksOf(change))
}

func (p *Preflight) listed() (commands []gate.Check) {
	for _, c := range p.Checks {
		if c.Tasks = nil; !c.BuiltIn() {
			commands = append(commands, c)
		}
	}
	return commands
}

// checkGate makes every check, so that one attempt can mend them all. It also returns the names of those that passed.
func (a *attempt) checkGate(ctx context.Context) (j gate.Judgement, passes []string, err error) {
	checks, unknown := a.preflight.requiredChecks(a.change)
	if lacking := cmp.Or(strings.Join(unknown, "; "), gate.WithoutCommand(checks)); lacking != "" {
		return j, nil, handOver(waitsOnSettings, "the work cannot be verified, as in this run "+lacking+". Then start it again")
	}
	a.warnOfEditedGates(a.turn.stage, a.change)
	litter := a.watchLitter(checks)
	defer func() { a.warnOfOutput(litter()) }() // also at a stop
	for _, c := range checks {
		outcome, err := a.makeCheck(ctx, c, a.change, a.row, a.base)
		if err != nil {
			return j, nil, err
		}
		if outcome.Failure == "" {
			passes = append(passes, c.Title())
			continue
		}
		objection := fmt.Sprintf("the check %s failed: %s", describeCheck(c), outcome.Failure)
		room := min(outputQuoted, maxEventText/(2*len(checks)))
		if tail := strings.TrimSpace(strings.ToValidUTF8(outcome.Output[max(len(outcome.Output)-room, 0):], "")); tail != "" {
			objection += ". Its output ends:\n" + tail
		}
		j.Object(c.Title(), objection)
		j.Reopen = append(j.Reopen, c.Tasks.ForAgents().Ticked()...)
	}
	if len(checks) > 0 {
		a.change, err = a.readChange() // a check may format the documents
	}
	return j, passes, err
}

func (r *Run) warnOfEditedGates(during stage.Name, change *openspec.Change) {
	if now, err := r.site.Settings(change); err == nil && gatesOf(now.Project) != gatesOf(r.preflight.settings.Project) {
		r.warn(during, "the checks or the review in "+harness.ProjectFile+" have been edited, and this run keeps those that its preflight listed. For the new ones, stop it and start it again")
	}
}

func (r *Run) watchLitter(checks []gate.Check) func() []string {
	if t := r.site.Tree; t != nil && t.Branch != "" && slices.ContainsFunc(checks, func(c gate.Check) bool { return c.Command != "" }) {
		return t.WatchLitter()
	}
	return func() []string { return nil }
}

func describeCheck(c gate.Check) string {
	if c.BuiltIn() {
		return c.Title()
	}
	return c.Title() + " (`" + c.Command + "`)"
}

func (r *Run) makeCheck(ctx context.Context, c gate.Check, change *openspec.Change, during store.Attempt, base repo.Snapshot) (gate.Outcome, error) {
	r.update(func(p *store.Progress) { setActivity(p, specdeck, "Running the check "+describeCheck(c)) })
	row := store.Check{RunID: r.ID(), AttemptID: during.ID, Name: c.Title(), Command: c.Command, StartedAt: time.Now()}
	outcome, err := gate.Trial{
		Root: r.site.Root, Checkout: r.site.Checkout, Change: change, Base: base,
		RunID: r.ID(), Env: r.environment(during.Stage), Secrets: r.preflight.secrets, Limit: time.Duration(r.preflight.CheckSeconds) * time.Second,
	}.Make(ctx, c)
	row.Failure, row.EndedAt = outcome.Failure, time.Now()
	if err != nil {
		row.Failure = "it did not finish"
	}
	opening, result := "The check ", " passed in "+phrase.Span(row.EndedAt.Sub(row.StartedAt))
	if during.ID == 0 {
		opening = "Before apply, the check "
	}
	if err != nil {
		result = " did not finish"
	} else if row.Failure != "" {
		result = " failed: " + row.Failure
	}
	said := opening + describeCheck(c) + result
	if err := r.site.Store.RecordCheck(r.person.Key, r.entry(store.CheckRan, during.Stage, said), &row, outcome.Output); err != nil {
		return outcome, err
	}
	event := Event{Kind: CheckRan, Stage: during.Stage, Check: row.Name, Failure: row.Failure, Message: said + "."}
	if row.Failure != "" {
		event.Message += " Its log: " + r.site.Store.CheckLogPath(row)
	}
	r.log(event)
	return outcome, err
}
