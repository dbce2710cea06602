// Package settings lets a person edit the settings files: what a form offers, and its save, on the record.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/harness"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Editor edits the settings of one workspace and its user.
type Editor struct {
	Site run.Site
	// UserDir finds the user's config, or says why it is out of reach.
	UserDir func() (string, error)
}

// Submission is a form as it comes back. Its zero value asks for a fresh one.
type Submission struct {
	Version string         // of the file when the form was first shown
	Was     harness.Values // the file's values then
	Typed   harness.Values // a key that is missing here was not offered
	Save    bool           // or else it only asks what the values would mean
}

// Form is the state of an edit to one file.
type Form struct {
	File    string
	Version string
	Was     harness.Values
	Values  harness.Values
	Faults  []harness.Fault
	// Unreadable is why the file cannot be edited until it is mended by hand.
	Unreadable error
	// Moved lists what changed on disk under a save that was refused for it.
	Moved []Difference
}

// Difference is one value before and after.
type Difference struct {
	Key  harness.Key `json:"key"`
	From string      `json:"from"`
	To   string      `json:"to"`
}

func (d Difference) String() string {
	return fmt.Sprintf("%s: %s → %s", d.Key, cmp.Or(d.From, "not set"), cmp.Or(d.To, "not set"))
}

func differences(from, to harness.Values) []Difference {
	both := harness.Values{}
	maps.Copy(both, from)
	maps.Copy(both, to)
	var all []Difference
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if from[key] != to[key] {
			all = append(all, Difference{key, from[key], to[key]})
		}
	}
	return all
}

// Edits lists what the form holds that is not saved.
func (f Form) Edits() []Difference { return differences(f.Was, f.Values) }

// Edited reports whether there are any.
func (f Form) Edited() bool { return len(f.Edits()) > 0 }

// newForm lays what was typed over the values that were shown.
func newForm(file harness.Snapshot, unreadable error, in Submission) Form {
	f := Form{File: file.Name, Version: in.Version, Was: in.Was, Values: harness.Values{}, Unreadable: unreadable}
	if in.Version == "" && unreadable == nil {
		f.Version, f.Was = file.Version(), file.Values
	}
	maps.Copy(f.Values, f.Was)
	for key, typed := range in.Typed {
		f.Values[key] = strings.TrimSpace(typed)
	}
	return f
}

// over returns the file's present values with the form's edits.
func (f Form) over(file harness.Snapshot) harness.Values {
	values := maps.Clone(file.Values)
	for _, edit := range f.Edits() {
		values[edit.Key] = edit.To
	}
	return values
}

// catchUp refuses a save to a file that has changed. The form then holds both sides, for the person to save again.
func (f *Form) catchUp(file harness.Snapshot, in Submission) error {
	if !in.Save || in.Version == file.Version() {
		return nil
	}
	f.Moved = differences(f.Was, file.Values)
	f.Version, f.Was, f.Values = file.Version(), file.Values, f.over(file)
	return changedOnDisk(file.Name)
}

func changedOnDisk(name string) error {
	return fault.New(fault.Refused, "%s has changed since this form was shown, so nothing was saved. Your edits are kept here: check them, and save again", name)
}

// write is one file's new text, and the means to put it there.
type write struct {
	change string
	file   harness.Snapshot
	values harness.Values
	text   string
	swap   func(text string, before func() error) error
}

// save refuses a form with faults. Otherwise it records the edit, and then makes it.
func (e Editor) save(f Form, w write) error {
	if len(f.Faults) > 0 {
		return fault.New(fault.Invalid, "nothing was saved")
	}
	edits := differences(w.file.Values, w.values)
	if len(edits) == 0 || w.text == w.file.Text {
		return nil
	}
	person, err := e.Site.Person()
	if err != nil {
		return err
	}
	record := func(action store.Action, detail string) error {
		facts := struct {
			File  string       `json:"file"`
			Edits []Difference `json:"edits"`
		}{w.file.Name, edits}
		return e.Site.Store.Record(person.Key, store.Entry{
			Action: action, Actor: person.Name, KeyID: person.Key.ID(), Change: w.change, Detail: detail, Facts: store.FactsOf(facts),
		})
	}
	lines := []string{w.file.Name}
	for _, edit := range edits {
		lines = append(lines, edit.String())
	}
	var recorded bool
	err = e.Site.Warden(w.change).Vouch("", func() error {
		return w.swap(w.text, func() error {
			err := record(store.SettingsChanged, strings.Join(lines, "\n"))
			recorded = err == nil
			return err
		})
	})
	switch {
	case err == nil:
		return nil
	case errors.Is(err, disk.ErrChanged):
		err = changedOnDisk(w.file.Name)
	default:
		err = fault.New(fault.Refused, "nothing was saved: %w. Your edits are kept here: mend that, and save again", err)
	}
	if recorded {
		return errors.Join(err, record(store.SettingsUnsaved, err.Error()))
	}
	return err
}
