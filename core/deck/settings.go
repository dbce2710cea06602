package deck

import (
	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/run"
	"specdeck/core/settings"
)

// Settings returns the editor of the settings files.
func (d *Deck) Settings() settings.Editor {
	editor := settings.Editor{Site: d.Site, UserDir: harness.UserDir}
	editor.Site.Person = func() (run.Person, error) {
		if err := refuseInsideRun("change the settings"); err != nil {
			return run.Person{}, err
		}
		return d.Person()
	}
	if d.Demo {
		editor.UserDir = func() (string, error) {
			return "", fault.New(fault.Refused, "the demo neither reads nor writes your own config: run `specdeck` in a project of yours to edit it")
		}
	}
	return editor
}
