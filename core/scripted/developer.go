package scripted

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"specdeck/core/intent"
	"specdeck/core/stage"
)

// File is a file that the developer writes.
type File struct{ Path, Text string }

// Developer does what each stage's prompt asks, and approves what it is shown.
type Developer struct {
	// Prepared returns the files for one piece of a change's work: "propose", or a task's id.
	// Where it has none, or is nil, the developer writes plain notes in their place.
	Prepared func(change, piece string) []File
}

// Script is the developer's answer to one prompt.
func (d Developer) Script(prompt string) []Step {
	switch b := readBrief(prompt); b.stage {
	case stage.Ask:
		return interpret(b)
	case stage.Propose:
		return d.propose(b)
	case stage.Apply:
		return d.apply(b)
	case stage.Review:
		return approve(b, "I am scripted, and approve every plan.")
	case stage.Verify:
		return approve(b, "I am scripted, and confirm every task.")
	default:
		return []Step{{Say: "This is not a prompt of a stage that I know."}}
	}
}

func interpret(b brief) []Step {
	request, _ := b.quoted("request")
	var changes []string
	for _, item := range b.tasks("changes") {
		changes = append(changes, item.id)
	}
	order, err := intent.Read(request, changes)
	if err != nil {
		return []Step{{Tool: OpenSpec, Text: `{"command":"list"}`}, {Say: "I am scripted, and cannot make more of that request than to list the changes."}}
	}
	arguments, _ := json.Marshal(order)
	return []Step{{Tool: OpenSpec, Text: string(arguments)}, {Say: "That is all."}}
}

func (d Developer) files(b brief, piece string, otherwise ...File) []File {
	if d.Prepared != nil {
		if files := d.Prepared(b.change, piece); len(files) > 0 {
			return files
		}
	}
	return otherwise
}

func (d Developer) propose(b brief) []Step {
	var steps []Step
	_, planned := b.quoted(path.Join(b.dir, "tasks.md"))
	for _, file := range d.files(b, string(stage.Propose), plainPlan(b)...) {
		if _, exists := b.quoted(file.Path); !exists && (!planned || b.note == "") {
			steps = append(steps, Step{Tool: Write, Path: file.Path, Text: file.Text})
		}
	}
	proposal := path.Join(b.dir, "proposal.md")
	if text, exists := b.quoted(proposal); exists && b.note != "" {
		steps = append(steps, Step{Tool: Read, Path: proposal},
			Step{Tool: Write, Path: proposal, Text: text + "\n\n## Asked for in review\n\n" + b.note + "\n"})
	}
	return append(steps, Step{Say: "The plan is written."})
}

func plainPlan(b brief) []File {
	goal, _ := b.quoted("goal")
	goal = strings.Join(strings.Fields(cmp.Or(goal, b.change)), " ")
	return []File{
		{path.Join(b.dir, "proposal.md"), fmt.Sprintf(`## Why

The project does not do this yet, and it has been asked for: %s

## What Changes

- Add the capability %s.
`, goal, b.change)},
		{path.Join(b.dir, "specs", b.change, "spec.md"), fmt.Sprintf(`## Purpose

Say what people can expect of %[2]s, so that it can be checked after every change.

## ADDED Requirements

### Requirement: %[2]s works as asked
The project SHALL meet this request: %[1]s

#### Scenario: Ordinary use
- **WHEN** someone uses %[2]s
- **THEN** it behaves as the request describes
`, goal, b.change)},
		{path.Join(b.dir, "tasks.md"), fmt.Sprintf(`## 1. Build it

- [ ] 1.1 Describe the behaviour of %[1]s
- [ ] 1.2 Implement %[1]s
- [ ] 1.3 Test %[1]s
`, b.change)},
	}
}

func (d Developer) apply(b brief) []Step {
	var steps []Step
	notes := path.Join("notes", b.change)
	if b.note != "" {
		steps = append(steps, Step{Say: "Taking up your note.", Tool: Write, Path: path.Join(notes, "asked-"+rand.Text()[:4]+".md"), Text: b.note + "\n"})
	}
	read := map[string]bool{}
	tasks, finding := b.tasks("open tasks"), ""
	if alone := b.tasks("your task"); alone != nil {
		tasks, finding = alone, "\n  I am scripted, and did what was prepared for this task."
	}
	for _, t := range tasks {
		say := "Starting task " + t.id
		for _, file := range d.files(b, t.id, File{path.Join(notes, strings.TrimPrefix(t.id, "#")+".md"), t.text + "\n"}) {
			steps = append(steps, Step{Say: say, Tool: Write, Path: file.Path, Text: file.Text})
			say = ""
		}
		list, line := b.boxOf(t)
		if list == "" {
			continue
		}
		if !read[list] {
			read[list] = true
			steps = append(steps, Step{Tool: Read, Path: list})
		}
		steps = append(steps, Step{Tool: Edit, Path: list, Old: line, Text: strings.Replace(line, "[ ]", "[x]", 1) + finding})
	}
	return append(steps, Step{Say: "That was the last task."})
}

func approve(b brief, because string) []Step {
	var steps []Step
	for _, q := range b.quotes {
		if strings.HasPrefix(q.name, b.dir+"/") {
			steps = append(steps, Step{Tool: Read, Path: q.name})
		}
	}
	report := struct {
		Verdict  string   `json:"verdict"`
		Verified []string `json:"verified_tasks,omitempty"`
	}{Verdict: "ready"}
	for _, t := range b.tasks("tasks to verify") {
		report.Verified = append(report.Verified, t.id)
	}
	data, _ := json.Marshal(report)
	return append(steps, Step{Say: because + "\n```json\n" + string(data) + "\n```"})
}
