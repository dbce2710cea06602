package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"specdeck/core/agent"
	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// chosen is the source of what a person picked at the start.
const chosen = "your choice"

// Choice is what a person asks for at a start. An empty field follows the settings.
type Choice struct {
	Change string
	Stage  stage.Name // run this stage alone
	Pause  Pause
	Agent  string // for every stage
	Model  string
}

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

	Agents []AgentOffer `json:"-"`

	settings harness.Settings
	standing Standing
}

// Step is one stage that the run may perform.
type Step struct {
	Stage        stage.Name `json:"stage"`
	Agent        string     `json:"agentId,omitempty"`
	Source       string     `json:"source,omitempty"`
	Command      []string   `json:"command,omitempty"`
	PausesBefore bool       `json:"pausesBefore"`
	OnlyIf       string     `json:"onlyIf,omitempty"` // set for a stage that only a way back leads to

	agent   agent.Agent
	options agent.Options
}

// Preflight works out what a start would do. It writes nothing, and starts nothing but git.
func (s Site) Preflight(choice Choice) (*Preflight, error) {
	if err := choice.check(); err != nil {
		return nil, err
	}
	change, err := s.Root.Change(choice.Change)
	if err != nil {
		return nil, err
	}
	p := &Preflight{
		Change: change.Name, Workdir: s.Checkout.Dir,
		Refusals: []string{}, Warnings: []string{}, Steps: []Step{}, Ceilings: []store.CeilingNote{}, Inactive: []string{},
	}
	if err := s.checkRoom(p, change, choice); err != nil {
		return nil, err
	}
	if p.settings, err = harness.Load(s.Root, change.Dir); err != nil {
		p.refuse(err)
		return p, nil
	}
	if p.standing, err = s.Standing(change, p.settings.SkipsReview(), s.Checkout.Fingerprint); err != nil {
		return nil, err
	}
	p.readSettings(choice)
	s.chooseEntry(p, choice)
	p.layOutSteps()
	s.assignAgents(p, choice)
	s.checkDocuments(p, change)
	p.CanStart = len(p.Refusals) == 0
	return p, nil
}

func (c Choice) check() error {
	switch {
	case c.Stage != "" && !c.Stage.Known():
		return fault.New(fault.Invalid, "there is no stage %q: use %s", c.Stage, phrase.List(stage.Chain(), "or"))
	case c.Pause != "" && !slices.Contains(Pauses(), c.Pause):
		return fault.New(fault.Invalid, "there is no pause %q: use %s", c.Pause, phrase.List(Pauses(), "or"))
	case c.Model != "" && !harness.IsName(c.Model):
		return fault.New(fault.Invalid, "the model %q %s", c.Model, harness.NameRule)
	}
	return nil
}

// checkRoom looks for whatever outside the change stands in its way.
func (s Site) checkRoom(p *Preflight, change *openspec.Change, choice Choice) error {
	live, err := s.LiveRuns()
	if err != nil {
		return err
	}
	if holder, busy := s.Holder(live, change.Name); busy {
		p.refuse(describeHolder(holder, change.Name))
	}
	if obstacle := Obstacle(s.Root, change); obstacle != "" {
		p.Refusals = append(p.Refusals, obstacle)
	}
	blockers, unknown, err := plan.Blockers(s.Root, change)
	if err != nil {
		return err
	}
	// Planning ahead is harmless; building on work that is not there yet is not.
	if len(blockers) > 0 && (choice.Stage == "" || !choice.Stage.Before(stage.Apply)) {
		p.refuse(fmt.Errorf("it is blocked by %s: archive that first, or take it out of blocked_by in %s/.openspec.yaml. Until then only propose or review can run, alone",
			phrase.List(blockers, "and"), change.Dir))
	}
	if len(unknown) > 0 {
		p.Warnings = append(p.Warnings, "blocked_by names "+phrase.List(unknown, "and")+", which is no change here, so it blocks nothing")
	}
	return nil
}

// Obstacle says why a change cannot be run at all. It is empty if it can.
func Obstacle(root openspec.Root, change *openspec.Change) string {
	if len(change.Nested) > 0 {
		return "this folder only holds other changes (" + phrase.List(change.Nested, "and") + "): move them up into openspec/changes"
	}
	return harness.SetAside(root, change.Dir)
}

func describeHolder(holder store.Run, change string) error {
	if holder.Change == change {
		return fmt.Errorf("run %s is already working on it: follow or stop that run", holder.ID)
	}
	return fmt.Errorf("run %s of %s is using this checkout, and two agents must not edit the same files: wait for it, or stop it", holder.ID, holder.Change)
}

func (p *Preflight) readSettings(choice Choice) {
	pause := configuredPause(p.settings)
	p.Pause, p.PauseSource = pause.Value, pause.Source
	if choice.Stage != "" {
		p.Pause, p.PauseSource = OneStage, chosen
	} else if choice.Pause != "" {
		p.Pause, p.PauseSource = choice.Pause, chosen
	}
	p.MaxAttempts, p.AttemptsSource = p.settings.MaxAttempts.Value, p.settings.MaxAttempts.Source
	p.Ceilings = append(p.Ceilings, describeCeilings(p.settings)...)
	for _, key := range p.settings.Inactive {
		p.Inactive = append(p.Inactive, key.Value+" in "+key.Source)
	}
}

// chooseEntry lets a person name a stage, but not one that would skip a gate.
func (s Site) chooseEntry(p *Preflight, choice Choice) {
	st := p.standing
	p.Entry, p.EntryReason = st.Next, st.Why
	if choice.Stage != "" && choice.Stage != st.Next {
		p.Entry, p.EntryReason = choice.Stage, "you chose it"
	}
	unreviewed := st.Next == stage.Review && p.Entry == stage.Apply
	switch {
	case unreviewed && st.judgement(stage.Review, s.planHash(st.change)) == store.Held:
		p.refuse(errors.New("a review asked for changes to this plan: run propose to answer it, or edit the plan"))
	case unreviewed:
		p.Warnings = append(p.Warnings, "this plan has not passed a review")
	case st.Next.Before(p.Entry):
		p.refuse(fmt.Errorf("%s comes before %s, since %s", st.Next, p.Entry, st.Why))
	case p.Entry == stage.Archive && len(st.WaitsOn) > 0:
		p.refuse(describeWait(st.WaitsOn))
	}
}

func (p *Preflight) layOutSteps() {
	if p.Pause == OneStage {
		p.Steps = []Step{{Stage: p.Entry}}
		return
	}
	if p.Entry == stage.Review || p.Entry == stage.Verify {
		p.Steps = append(p.Steps, Step{Stage: mender(p.Entry), OnlyIf: "the work is sent back"})
	}
	previous := p.Entry
	for _, name := range stage.Chain() {
		if name.Before(p.Entry) || name == stage.Review && p.settings.SkipsReview() {
			continue
		}
		p.Steps = append(p.Steps, Step{Stage: name, PausesBefore: p.Pause.between(previous, name)})
		previous = name
	}
}

// checkDocuments says now what would otherwise come out after the money is spent.
func (s Site) checkDocuments(p *Preflight, change *openspec.Change) {
	for _, problem := range slices.Concat(s.Root.Config().Problems, change.Problems) {
		p.Warnings = append(p.Warnings, problem.String())
	}
	if _, archives := p.step(stage.Archive); !archives || p.Entry == stage.Propose {
		return
	}
	_, err := s.Root.PlanArchive(change.Name, openspec.ArchiveOptions{AllowOpenTasks: true, Now: time.Now()})
	switch {
	case p.Entry == stage.Archive && err != nil:
		p.refuse(err)
	case err != nil:
		p.Warnings = append(p.Warnings, "as it stands, the archive would be refused: "+err.Error())
	}
	if waits := p.standing.WaitsOn; len(waits) > 0 && p.Entry != stage.Archive {
		p.Warnings = append(p.Warnings, "the run will end before the archive, as "+describeWait(waits).Error())
	}
}

func (p *Preflight) refuse(cause error) {
	if !slices.Contains(p.Refusals, cause.Error()) {
		p.Refusals = append(p.Refusals, cause.Error())
	}
}

func (p *Preflight) step(name stage.Name) (Step, bool) {
	if i := slices.IndexFunc(p.Steps, func(s Step) bool { return s.Stage == name }); i >= 0 {
		return p.Steps[i], true
	}
	return Step{}, false
}

// Pauses reports whether the run will wait for a person on its way.
func (p *Preflight) Pauses() bool {
	return slices.ContainsFunc(p.Steps, func(s Step) bool { return s.PausesBefore })
}

// Refusal is the error of a start that the preflight turns down, or nil.
func (p *Preflight) Refusal() error {
	if p.CanStart {
		return nil
	}
	return fault.New(fault.Declined, "%s cannot start: %s", p.Change, strings.Join(p.Refusals, "; also, "))
}

// Fingerprint changes with anything that the run would do differently.
func (p *Preflight) Fingerprint() string {
	data, _ := json.Marshal([]any{p.Change, p.Steps, p.Pause, p.MaxAttempts, p.Ceilings})
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// CommandLine shows a step's command as one could type it.
func (s Step) CommandLine() string {
	words := slices.Clone(s.Command)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\$&|;<>()*?`") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Performer names who carries the step out.
func (s Step) Performer() string { return cmp.Or(s.Agent, specdeck) }
