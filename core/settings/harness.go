package settings

import (
	"slices"

	"specdeck/core/agent/registry"
	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/stage"
)

// HarnessForm edits the global harness file, or that of one change.
type HarnessForm struct {
	Form
	Change    string
	Under     harness.Settings // what counts where this file sets nothing
	Inherited harness.Values   // the ceilings of the global file, in the form of a change
	Groups    map[harness.Key]Group
	Stages    []Stage
	Tasks     plan.Tasks
	Agents    []Detection
	Outlook   run.Outlook
	Inactive  []harness.Setting[string]
	Workbench []string // why OpenSpec Workbench would reject the file
}

// Group is a set of ceilings that a change either inherits or replaces whole.
type Group struct {
	Own    bool   // the file has it
	Source string // the file that sets it, with the form's edits
}

// Harness returns the form of a change, or of all if change is empty, and saves it if it is asked to.
// An error that comes with a form is why that was not saved.
func (e Editor) Harness(change string, in Submission) (*HarnessForm, error) {
	f := &HarnessForm{}
	var dir string
	if change != "" {
		found, err := e.turnTo(change)
		if err != nil {
			return nil, err
		}
		f.Change, dir, f.Tasks = found.Name, found.Dir, plan.TasksOf(found)
	}
	site, agents, configErr := e.agents()
	f.Agents = detect(agents)
	sheet, err := harness.OpenSheet(site.Root, dir)
	if f.Form = newForm(sheet.Snapshot, err, in); err != nil {
		return f, refuseUnreadable(err, in)
	}
	f.Under, f.Inherited = sheet.Under, sheet.Inherited
	stale := f.catchUp(sheet.Snapshot, in)
	for _, name := range stage.WithAgents() {
		f.Stages = append(f.Stages, f.chooseStage(name, agents, site.Checkout.Dir, in))
	}
	values := f.over(sheet.Snapshot)
	for _, s := range f.Stages {
		s.nameAgent(values)
	}
	for key, inherited := range f.Inherited {
		if values[key.Group()] == harness.Inherit {
			values[key] = inherited // for the record, as the edit removes the whole group
		}
	}
	draft := sheet.Edit(values)
	f.describe(site, sheet, draft)
	if configErr != nil {
		f.Outlook.Refusals = slices.Insert(f.Outlook.Refusals, 0, configErr.Error())
	}
	if stale != nil || !in.Save {
		return f, stale
	}
	return f, e.save(f.Form, e.workspaceWrite(f.Change, sheet.Snapshot, values, draft.Text))
}

// turnTo moves the editor to where a change's settings are, and reads the change there.
func (e *Editor) turnTo(change string) (*openspec.Change, error) {
	site, err := e.Site.Of(change)
	if err != nil {
		return nil, err
	}
	if e.Site = site.SettingsSite(change); e.Site.Tree != nil && e.Site.Review == nil {
		return e.Site.Change(change) // it may be archived on its branch
	}
	return plan.Find(e.Site.Root, change)
}

func (e Editor) workspaceWrite(change string, file harness.Snapshot, values harness.Values, text string) write {
	swap := func(text string, before func() error) error {
		return e.Site.Deliberately(func() error { return e.Site.Root.Swap(file.Name, file.Text, text, before) })
	}
	return write{change: change, file: file, values: values, text: text, swap: swap}
}

func refuseUnreadable(err error, in Submission) error {
	if in.Save {
		return err
	}
	return nil
}

// agents reads the registry once for a whole form. While the user's config is broken, it has the built-in agents.
func (e Editor) agents() (run.Site, registry.Registry, error) {
	site := e.Site
	agents, user, err := site.Agents()
	if err != nil {
		agents, user = registry.New(agents.BuiltIn(), nil, user.Path), harness.UserConfig{Path: user.Path}
	}
	site.Agents = func() (registry.Registry, harness.UserConfig, error) { return agents, user, nil }
	return site, agents, err
}

func (f *HarnessForm) describe(site run.Site, sheet harness.Sheet, draft harness.Draft) {
	f.Faults, f.Inactive, f.Workbench = draft.Faults, draft.Settings.Inactive, draft.Workbench
	for _, s := range f.Stages {
		f.Faults = append(f.Faults, s.faults(f.Form)...)
	}
	f.Outlook = site.Outlook(draft.Settings)
	budget := draft.Settings.Budget
	if budget.Value.MaxContextShare != nil {
		f.Inactive = append(f.Inactive, harness.Setting[string]{Value: "budget.maxContextShare", Source: budget.Source})
	}
	if budget.Value.MaxCost != nil {
		f.Inactive = append(f.Inactive, harness.Setting[string]{Value: "budget.maxCost", Source: budget.Source})
	}
	f.Groups = map[harness.Key]Group{
		harness.TimeoutKey: {sheet.Sets(harness.TimeoutKey), draft.Settings.Timeout.Source},
		harness.BudgetKey:  {sheet.Sets(harness.BudgetKey), draft.Settings.Budget.Source},
	}
}
