package harness

import (
	"maps"
	"path"
	"slices"

	"github.com/tailscale/hujson"

	"specdeck/core/fault"
	"specdeck/core/stage"
)

// Sheet is one harness file, opened to be edited.
// Its Values are its own, and those of a group that it inherits: a change to one of these takes the whole group over.
type Sheet struct {
	Snapshot
	Under     Settings // what counts where this file sets nothing
	Inherited Values   // the ceilings of the global file, in the sheet of a change

	own, global *jsonText
}

// Draft is what a file would be after some edits.
type Draft struct {
	Text      string
	Faults    []Fault  // why it must not be saved
	Settings  Settings // merged, as far as the faults allow
	Workbench []string // what OpenSpec Workbench would reject in it, although specdeck does not
}

// FileOf names the harness file of the change in changeDir, or the global one if that is empty.
func FileOf(changeDir string) string {
	if changeDir == "" {
		return GlobalFile
	}
	return path.Join(changeDir, changeFile)
}

// OpenSheet reads FileOf(changeDir). The file must decode, but may hold wrong values for an edit to mend.
func OpenSheet(workspace reader, changeDir string) (s Sheet, err error) {
	s.Name = FileOf(changeDir)
	if s.Text, s.own, err = readJSON(workspace, s.Name); err != nil {
		return s, err
	}
	if changeDir == "" {
		s.Under, _ = merge(workspace) // the defaults
		s.global, _ = parseJSON("")
	} else if s.Under, err = LoadGlobal(workspace); err == nil {
		_, s.global, err = readJSON(workspace, GlobalFile)
	}
	if err == nil {
		s.readValues()
	}
	return s, err
}

func readJSON(workspace reader, name string) (string, *jsonText, error) {
	text, err := readOptional(workspace, name)
	if err != nil {
		return "", nil, err
	}
	parsed, err := parseJSON(text)
	if err != nil {
		return "", nil, fault.New(fault.Invalid, "%s: %w", name, err)
	}
	return text, parsed, nil
}

// Sets reports whether the file itself has the key.
func (s Sheet) Sets(key Key) bool { return s.own.find(key.path()) != nil }

// shares reports whether the global file sets a group for this one.
func (s Sheet) shares(group Key) bool { return group != "" && s.global.find(group.path()) != nil }

func (s *Sheet) readValues() {
	values := Values{}
	s.Values, s.Inherited = values, Values{}
	for _, f := range fields() {
		values[f.key] = s.own.text(f.key.path())
		if group := f.key.Group(); group != "" {
			if s.Inherited[f.key] = s.global.text(f.key.path()); !s.Sets(group) {
				values[f.key] = s.Inherited[f.key]
			}
		}
	}
	var h file
	_ = decodeStrictly(s.Text, &h) // it has been parsed, or there is no file
	for id, entry := range h.TaskAgents {
		values[TaskKey(id)] = entry.Agent
	}
	for _, name := range stage.WithAgents() {
		for _, option := range append(Options(), AgentOption) {
			values[StepKey(name, option)] = s.own.text(StepKey(name, option).path())
		}
		if id, short := s.own.find(entryPath(name)).(hujson.Literal); short {
			values[StepKey(name, AgentOption)] = id.String()
		} else if s.own.text(dispatchPath(name)) == editorAgent {
			values[StepKey(name, AgentOption)] = editorAgent
		}
	}
}

func entryPath(name stage.Name) []string { return []string{"stepAgents", string(name)} }

func dispatchPath(name stage.Name) []string { return append(entryPath(name), "dispatch") }

// Edit works out the file with these values, and touches only the keys in which they differ from it.
func (s Sheet) Edit(values Values) Draft {
	text := s.own.clone()
	var wrong faults
	for _, f := range fields() {
		group := f.key.Group()
		if values[f.key] == s.Values[f.key] || values[group] == Inherit {
			continue
		}
		keep := 0
		if s.shares(group) {
			keep = 1 // an empty group lifts the global ceilings, where a missing one would bring them back
			if text.find(group.path()) == nil {
				text.graft(group.path(), s.global.clone().find(group.path()))
			}
		}
		f.write(text, values[f.key], keep, &wrong)
	}
	for _, group := range []Key{TimeoutKey, BudgetKey} {
		if values[group] == Inherit {
			text.remove(group.path(), 0)
		}
	}
	for _, name := range stage.WithAgents() {
		s.editEntry(text, name, values, &wrong)
	}
	for _, id := range values.Tasks() {
		// Another agent inherits none of the entry's options.
		switch path, agent := []string{taskAgentsKey, id}, values[TaskKey(id)]; agent {
		case s.Values[TaskKey(id)]:
		case "":
			text.remove(path, 0)
		default:
			text.set(path, hujson.String(agent))
		}
	}
	return s.judge(text.String(), wrong)
}

func (f field) write(text *jsonText, typed string, keep int, wrong *faults) {
	if typed == "" {
		text.remove(f.key.path(), keep)
	} else if literal, err := f.encode(typed); err != nil {
		wrong.unless(false, "%s %s", f.key, err)
	} else {
		text.set(f.key.path(), literal)
	}
}

// editEntry keeps an entry an id alone for as long as it has no options.
func (s Sheet) editEntry(text *jsonText, name stage.Name, values Values, wrong *faults) {
	edited := func(option Option) bool { return values[StepKey(name, option)] != s.Values[StepKey(name, option)] }
	id, optionEdited := values[StepKey(name, AgentOption)], slices.ContainsFunc(Options(), edited)
	_, long := text.find(entryPath(name)).(*hujson.Object)
	switch {
	case !edited(AgentOption) && !optionEdited:
	case id == "":
		text.remove(entryPath(name), 0)
	case !long && !optionEdited:
		text.set(entryPath(name), hujson.String(id))
	default:
		text.set(StepKey(name, AgentOption).path(), hujson.String(id))
		text.remove(dispatchPath(name), 0)
		for _, option := range Options() {
			if f := stepField(name, option); edited(option) {
				f.write(text, values[f.key], 0, wrong)
			}
		}
	}
}

// judge holds a text to the rules by which a run would read it.
func (s Sheet) judge(text string, wrong faults) Draft {
	d := Draft{Text: text, Settings: s.Under}
	d.Settings.Agents, d.Settings.Inactive = maps.Clone(s.Under.Agents), slices.Clone(s.Under.Inactive)
	h := &file{}
	if err := decodeStrictly(text, h); err != nil {
		wrong.unless(false, "%s: %s", s.Name, explain(err, text))
	} else {
		wrong = append(wrong, h.checkAs(s.Name)...)
		d.Settings.overlay(h, s.Name)
		d.Workbench = h.beyondWorkbench()
	}
	d.Faults = wrong.public()
	return d
}
