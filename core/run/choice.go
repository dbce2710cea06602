package run

import (
	"slices"

	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/phrase"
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
	Task   string // run this task alone

	Worktree bool   // make one if the change has none
	Base     string // the branch that a new one starts from
	Land     bool   // land after the archive
	Queued   bool   // the queue asks for it
	PullOnly bool   // in the git stage, open the pull request and leave the merge to a person
	// AcceptFindings lets a landing through the hold that stands.
	AcceptFindings bool
	Review         *store.Scope // Change then names a new review
	Ask            *Asked       // Change then names the ask, and the rest is for the change that it may create

	draft bool // the change is yet to be created
}

func (c Choice) check() error {
	switch {
	case c.Stage != "" && !c.Stage.Known():
		return fault.New(fault.Invalid, "there is no stage %q: use %s", c.Stage, phrase.List(stage.All(), "or"))
	case c.Task != "" && c.Stage != "" && c.Stage != stage.Apply:
		return fault.New(fault.Invalid, "a task is run in apply: leave out the stage")
	case c.Land && (c.Stage != "" || c.Task != ""):
		return fault.New(fault.Invalid, "a stage or a task that is run alone leads to no landing: leave out --land")
	case c.Pause != "" && !slices.Contains(Pauses(), c.Pause):
		return fault.New(fault.Invalid, "there is no pause %q: use %s", c.Pause, phrase.List(Pauses(), "or"))
	}
	return CheckModel(c.Model)
}

// CheckModel refuses what cannot be a model's name.
func CheckModel(model string) error {
	if model != "" && !harness.IsName(model) {
		return fault.New(fault.Invalid, "the model %q %s", model, harness.NameRule)
	}
	return nil
}
