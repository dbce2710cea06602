package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/gate"
	"specdeck/core/harness"
	"specdeck/core/model"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
	"specdeck/core/usage"
)

// Preflight says what a run will do, before it does anything.
type Preflight struct {
	Change         string              `json:"changeName"`
	Workdir        string              `json:"workingDirectory"`
	CanStart       bool                `json:"canStart"`
	Refusals       []string            `json:"refusals"`
	Warnings       []string            `json:"warnings"`
	Entry          stage.Name          `json:"entry,omitempty"`
	EntryReason    string              `json:"entryReason,omitempty"`
	Steps          []Step              `json:"stages"`
	Pause          Pause               `json:"pause,omitempty"`
	PauseSource    string              `json:"pauseSource,omitempty"`
	MaxAttempts    int                 `json:"maxStageAttempts,omitempty"`
	AttemptsSource string              `json:"maxStageAttemptsSource,omitempty"`
	Ceilings       []store.CeilingNote `json:"ceilings"`
	Inactive       []string            `json:"inactive"`
	Withheld       []string            `json:"withheldEnv,omitempty"` // variables that agents do not inherit
	Task           string              `json:"task,omitempty"`
	Checks         []gate.Check        `json:"checks,omitempty"`
	SpareChecks    []gate.Check        `json:"checksIfAsked,omitempty"` // those that a task which propose writes may ask for
	CheckSeconds   int                 `json:"checkSeconds,omitempty"`
	Review         harness.ReviewDepth `json:"review,omitempty"`
	Notify         []string            `json:"-"`              // it may hold a secret address
	Spent          usage.Usage         `json:"spent,omitzero"` // by earlier runs of the change
	Worktree       *WorktreeNote       `json:"worktree,omitempty"`
	Pull           *PullNote           `json:"pullRequest,omitempty"`
	Awaits         []string            `json:"awaits,omitempty"`
	Blockers       []string            `json:"blockedBy,omitempty"`
	Ask            *AskNote            `json:"ask,omitempty"`

	Agents    []AgentOffer `json:"-"`
	Doubts    []string     `json:"-"` // those of its warnings that are of work which would be delivered unverified
	InInbox   bool         `json:"-"` // one of its refusals is for a person to settle there
	Unsettled bool         `json:"-"` // something of it waits there, if only a red check, which refuses no start

	site          Site // where it will work
	choice        Choice
	accepts       string   // the offer of the hitch that it lets through
	worksOn       string   // the branch of the user's checkout, or the commit that is to be delivered
	pastDeletion  bool     // the change's folder is gone from the base, and it goes on all the same
	lasting       []string // the warnings that its run keeps showing
	reopens       *store.Hitch
	awaited       []string // the changes that it waits for
	unknown       []string // the ids that it would wait for, if they were changes
	lastRun       store.Run
	entersAfter   stage.Name // the stage of an earlier run whose checkpoint this one begins at
	settings      harness.Settings
	neverPauses   bool // also true of one stage alone, where that is the choice or the setting
	spendCeilings []spendCeiling
	prices        usage.Prices
	catalogue     gate.Catalogue
	secrets       model.Secrets
}

// Preflight works out what a start would do. It starts nothing but git, and writes only what a killed run left unrecorded.
func (s Site) Preflight(choice Choice) (*Preflight, error) {
	if err := choice.check(); err != nil {
		return nil, err
	}
	if choice.Task != "" {
		choice.Stage = stage.Apply
	}
	if _, err := s.LiveRuns(); err != nil { // what a killed run left is put right first
		return nil, err
	}
	p := &Preflight{choice: choice, Refusals: []string{}, Warnings: []string{}, Steps: []Step{}, Ceilings: []store.CeilingNote{}, Inactive: []string{}}
	var err error
	if p.lastRun, err = s.Store.LatestRun(plan.AsNamed(choice.Change)); err != nil {
		return nil, err
	}
	if choice.Ask != nil {
		if err := s.layOutAsk(p); err != nil {
			return nil, err
		}
		return p, nil
	}
	return s.layOutChain(p)
}

func (s Site) layOutChain(p *Preflight) (*Preflight, error) {
	if _, err := s.look().orphans(); err != nil { // before the change is read, as that may move it back from the archive
		return nil, err
	}
	choice := p.choice
	s, change, err := s.locate(p)
	if err != nil {
		return nil, err
	}
	p.Change, p.Workdir = change.Name, s.Checkout.Dir
	if p.settings, err = s.Settings(change); err != nil {
		p.refuse(err)
		return p, nil
	}
	if s.Tree == nil {
		if dormant := s.Grove().Dormant(change.Name, choice.Worktree); dormant != "" { // the files here say nothing of its work
			p.refuseAs(dormant)
			return p, nil
		}
	}
	s.project = &p.settings.Project
	if p.site, err = s.chooseWorktree(p, change); err != nil {
		return nil, err
	}
	p.Workdir = p.site.Checkout.Dir
	if err := p.site.checkRoom(p, change); err != nil {
		return nil, err
	}
	p.readSettings(choice)
	if s.Tree != nil && s.Tree.Missing {
		return p, nil
	}
	standing, err := s.enter(p, change)
	if err != nil {
		return nil, err
	}
	if t := p.site.Tree; t == nil {
		p.worksOn = s.Checkout.Branch()
	} else if p.Entry.Delivers() {
		p.worksOn = t.Head
	}
	p.Spent = store.TotalUsage(standing.Attempts)
	p.layOutSteps(standing.Attempts)
	p.site.layOutDelivery(p)
	p.warnOfNoBrief(change)
	p.weighDeletion()
	p.repeatUnreadWarnings()
	p.site.warnOfPull(p)
	p.site.warnOfRewrite(p)
	p.chooseTask(plan.TasksOf(change), choice)
	p.site.assignAgents(p, choice)
	p.checkBudget()
	p.warnOfUnpriced(standing.Attempts)
	s.listChecks(p, change)
	p.site.warnOfOtherSettings(p)
	p.site.warnOfUncommitted(p)
	s.checkStore(p)
	s.warnOfOtherBranch(p)
	if err := cmp.Or(s.warnOfDroppedPicks(p), s.warnOfQueue(p), s.warnOfState(p), s.checkPending(p, change)); err != nil {
		return nil, err
	}
	s.checkDocuments(p, change, standing)
	p.CanStart = len(p.Refusals) == 0
	return p, nil
}

// enter chooses the first stage.
func (s Site) enter(p *Preflight, change *openspec.Change) (Standing, error) {
	files := s.Checkout.Fingerprint
	if t := p.site.Tree; t != nil && !t.Exists() {
		files = func() (repo.Tree, error) { return "", nil } // no verdict holds for a worktree that is yet to be made
	}
	standing, err := s.Standing(change, p.settings.SkipsReview(), files)
	switch {
	case err != nil:
	case p.choice.draft:
		p.Entry, p.EntryReason = stage.Propose, "it is new"
	case standing.Next == stage.Land:
		p.chooseDelivery(standing)
	default:
		p.chooseEntry(standing, p.choice)
	}
	return standing, err
}

func (p *Preflight) readSettings(choice Choice) {
	pause := configuredPause(p.settings)
	p.Pause, p.PauseSource = pause.Value, pause.Source
	p.neverPauses = cmp.Or(choice.Pause, pause.Value) == PauseNever
	if choice.Stage != "" {
		p.Pause, p.PauseSource = OneStage, chosen
	} else if choice.Pause != "" {
		p.Pause, p.PauseSource = choice.Pause, chosen
	}
	if scope := p.site.Review; scope != nil && choice.Stage == "" {
		p.neverPauses, p.Pause, p.PauseSource = true, OneStage, "as a review does"
		if scope.Fixes() {
			p.Pause = PauseNever
		}
	}
	if choice.Land && p.Pause == OneStage {
		p.refuse(fmt.Errorf("autonomyLevel in %s lets it run one stage, which leads to no landing: choose where to pause", p.PauseSource))
	}
	p.MaxAttempts, p.AttemptsSource = p.settings.MaxAttempts.Value, p.settings.MaxAttempts.Source
	p.Ceilings = append(p.Ceilings, describeTimeCeilings(p.settings.Timeout)...)
	p.spendCeilings = spendCeilings(p.settings.Budget)
	if lifted := p.settings.Lifted; len(lifted) > 0 {
		p.warn("it goes without " + phrase.List(lifted, "and") + " of " + harness.GlobalFile + ", as a budget or timeout in its own harness.json replaces the whole of that one")
	}
	for _, key := range p.settings.Inactive {
		p.Inactive = append(p.Inactive, key.Value+" in "+key.Source)
	}
}

// chooseEntry lets a person name a stage, but not one that would skip a gate.
func (p *Preflight) chooseEntry(st Standing, choice Choice) {
	p.Entry, p.EntryReason = st.Next, st.Why
	if choice.Stage != "" && choice.Stage != st.Next {
		p.Entry, p.EntryReason = choice.Stage, "you chose it"
	}
	switch {
	case p.IsReview() && (p.Entry == stage.Propose || p.Entry == stage.Review):
		p.refuse(fmt.Errorf("a review of code has no plan, and so no %s stage: choose apply or verify", p.Entry))
	case st.Skips(p.Entry):
		p.refuse(fmt.Errorf("%s comes before %s, since %s", st.Next, p.Entry, st.Why))
	case st.Next == stage.Review && p.Entry == stage.Apply:
		p.warn("this plan has not passed a review")
	}
}

// Skips reports whether a start at a stage would pass by work that must come first.
func (st Standing) Skips(entry stage.Name) bool {
	switch {
	case st.answering && entry == gateOf(st.Next): // a person may have mended the work themselves, and the gate is shown what was asked for
		return false
	case st.Next == stage.Review && entry == stage.Apply:
		return st.Attempts.last(stage.Review, store.Passed, store.Held) == store.Held
	}
	return st.Next.Before(entry)
}

func (p *Preflight) refuse(cause error) { p.refuseAs(cause.Error()) }

func (p *Preflight) refuseAs(reasons ...string) {
	for _, reason := range reasons {
		if !slices.Contains(p.Refusals, reason) {
			p.Refusals = append(p.Refusals, reason)
		}
	}
}

// warnLastingly is for what must be known afterwards too, where the queue starts a run and nobody reads its preflight.
func (p *Preflight) warnLastingly(warning string) {
	if p.warn(warning); p.choice.Queued {
		p.lasting = append(p.lasting, phrase.Sentence(warning))
	}
}

func (p *Preflight) warn(warning string) {
	if !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

func (p *Preflight) step(name stage.Name) (Step, bool) {
	if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Stage == name }); i >= 0 {
		return p.Steps[i], true
	}
	return Step{}, false
}

// IsReview reports whether the run has no change behind it.
func (p *Preflight) IsReview() bool { return p.site.Review != nil }

// IsDraft reports whether the change is yet to be created.
func (p *Preflight) IsDraft() bool { return p.choice.draft }

// Delivers reports whether the run is to push or land.
func (p *Preflight) Delivers() bool {
	return p.choice.Land || p.choice.Stage.Delivers() || slices.ContainsFunc(p.Steps, func(s Step) bool { return s.Stage.Delivers() })
}

// WaitsTo says why the run will wait for a person on its way, or is empty if it will not.
func (p *Preflight) WaitsTo() string {
	if slices.ContainsFunc(p.Steps, func(s Step) bool { return s.PausesBefore }) {
		return p.Pause.Describe()
	}
	if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Asks }); i >= 0 {
		return "pause whenever " + p.Steps[i].Agent + " asks for permission"
	}
	return ""
}

// Refusal is the error of a start that the preflight turns down, or nil.
func (p *Preflight) Refusal() error {
	if p.CanStart {
		return nil
	}
	what := p.Change
	if p.Ask != nil {
		what = "the request"
	}
	return fault.New(fault.Declined, "%s cannot start: %s", what, strings.Join(p.Refusals, "\n  "))
}

// Fingerprint changes with anything that the run would do differently, and with each run, so that no form starts two.
func (p *Preflight) Fingerprint() string {
	data, _ := json.Marshal([]any{p.Change, p.Steps, p.Pause, p.MaxAttempts, p.Ceilings, p.Task, p.Checks, p.SpareChecks, p.Review, p.Worktree, p.Pull, p.Awaits, p.choice.Review, p.accepts, p.worksOn, p.lastRun.ID})
	if p.Ask != nil {
		data = fmt.Append(data, p.Ask.fingerprint())
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}
