package settings

import (
	"os"
	"slices"

	"specdeck/core/harness"
)

// UserForm edits the user's own config.
type UserForm struct {
	Form
	Config harness.UserConfig
	Agents []Detection
	Keys   []string // the names of provider keys in this server's environment
}

// User returns the form of the user's config, and saves it if it is asked to.
// An error that comes with a form is why that was not saved.
func (e Editor) User(in Submission) (*UserForm, error) {
	_, agents, _ := e.agents() // opening the file finds the same fault
	f := &UserForm{Agents: detect(agents)}
	for _, a := range f.Agents {
		for _, name := range a.KeyVariables {
			if os.Getenv(name) != "" && !slices.Contains(f.Keys, name) {
				f.Keys = append(f.Keys, name)
			}
		}
	}
	var sheet harness.UserSheet
	dir, err := e.UserDir()
	if err == nil {
		sheet, err = harness.OpenUserSheet(dir)
	}
	if f.Form = newForm(sheet.Snapshot, err, in); err != nil {
		return f, refuseUnreadable(err, in)
	}
	f.Config = sheet.Config
	stale := f.catchUp(sheet.Snapshot, in)
	values := f.over(sheet.Snapshot)
	var text string
	if text, f.Faults = sheet.Edit(values); stale != nil || !in.Save {
		f.Faults = slices.DeleteFunc(f.Faults, f.notTypedYet)
		return f, stale
	}
	return f, e.save(f.Form, write{file: sheet.Snapshot, values: values, text: text, swap: sheet.Swap})
}

// notTypedYet spares a person who is filling in a new price the complaints about the fields ahead.
func (f *UserForm) notTypedYet(fault harness.Fault) bool {
	return slices.ContainsFunc(harness.Rates(), func(rate harness.Rate) bool {
		key := harness.PriceKey("", rate)
		return fault.Of(key) && f.Values[key] == ""
	})
}
