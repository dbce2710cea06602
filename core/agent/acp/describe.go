package acp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"specdeck/core/agent"
	"specdeck/core/phrase"
)

// describe says what a request asks for, from whichever of its optional fields the agent has filled.
func (c *client) describe(t *toolCall) agent.Permission {
	dir := c.In.Dir
	if c.agent.Describe != nil {
		if asked, known := c.agent.Describe(dir, t.RawInput, t.edits); known {
			return asked
		}
	}
	if t.Kind == string(sdk.ToolKindExecute) || t.Kind+t.Title == "" && t.command() != "" {
		return t.toRun(dir)
	}
	if edits := t.allEdits(dir); len(edits) > 0 {
		asked := agent.ToEdit(dir, edits...)
		if len(t.edits) == 0 {
			asked.Detail += string(t.RawInput)
		}
		if t.Kind == string(sdk.ToolKindMove) && len(edits) == 1 && edits[0].From == "" {
			asked.Class = "moves of which it names only one end"
		}
		return asked
	}
	return agent.ToUse(cmp.Or(t.Title, t.Kind, "a tool"), strings.TrimSpace(t.words+"\n"+t.given()))
}

func (t *toolCall) toRun(dir string) agent.Permission {
	asked := agent.ToRun(cmp.Or(t.command(), t.given()))
	if t.command() == "" && len(t.RawInput) == 0 {
		asked.Detail = strings.TrimSpace(t.Title + "\n" + asked.Detail)
	}
	in := agent.Decode[struct {
		Cwd, Workdir, Directory string
		Env                     json.RawMessage
	}](t.RawInput)
	if env := string(in.Env); t.command() != "" && !slices.Contains([]string{"", "null", "{}", "[]"}, env) {
		asked.Detail += "\nwith the environment " + env
	}
	if cwd := cmp.Or(in.Cwd, in.Workdir, in.Directory); cwd != "" && filepath.Clean(agent.FullPath(dir, cwd)) != dir {
		asked.Title += " in " + cwd
	}
	if len(t.edits) > 0 {
		asked.Detail += "\n\n" + agent.ToEdit(dir, t.edits...).Detail
	}
	return asked
}

// given is the input and the locations as they came.
func (t *toolCall) given() string {
	lines := []string{string(t.RawInput)}
	for _, location := range t.Locations {
		lines = append(lines, location.Path)
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n")
}

// command reads a line for a shell, or a list of words, and any further arguments. It is empty for another shape.
func (t *toolCall) command() string {
	in := agent.Decode[struct{ Command, Args json.RawMessage }](t.RawInput)
	var parts []string
	for _, field := range []json.RawMessage{in.Command, in.Args} {
		var line string
		var words []string
		switch {
		case field == nil:
		case json.Unmarshal(field, &words) == nil:
			for _, word := range words {
				parts = append(parts, phrase.ShellWord(word))
			}
		case json.Unmarshal(field, &line) == nil:
			parts = append(parts, line)
		default:
			return ""
		}
		if len(parts) == 0 { // arguments without their program
			return ""
		}
	}
	return strings.Join(parts, " ")
}

// allEdits adds to the diffs each file that a change names only as a location.
func (t *toolCall) allEdits(dir string) []agent.Edit {
	kind := sdk.ToolKind(t.Kind)
	if len(t.edits) == 0 && kind != sdk.ToolKindEdit && kind != sdk.ToolKindDelete && kind != sdk.ToolKindMove {
		return nil
	}
	var diffed, located []string
	for _, edit := range t.edits {
		diffed = append(diffed, agent.FullPath(dir, edit.Path))
	}
	for _, location := range t.Locations {
		located = append(located, agent.FullPath(dir, location.Path))
	}
	edits, accounted := slices.Clone(t.edits), slices.Clone(diffed)
	if t.hunks {
		sources := t.sources(diffed, located)
		for i := range edits {
			edits[i].From = sources[diffed[i]]
			accounted = append(accounted, edits[i].From)
		}
	}
	for _, path := range without(located, accounted) {
		edits = append(edits, agent.Edit{Path: path, Unseen: true})
	}
	for i := range edits {
		edits[i].Deletes = edits[i].Deletes || kind == sdk.ToolKindDelete && edits[i].New == ""
	}
	return edits
}

// sources finds what codex moves, by its target. Only the target has a diff. The locations have the source alone, or, as in
// codex-acp 2.14, the source and then the target. A file whose diff is too large looks like such a source, but lacks the hunks.
func (t *toolCall) sources(diffed, located []string) map[string]string {
	sources, bare := map[string]string{}, without(located, diffed)
	if targets := without(diffed, located); len(targets) == len(bare) {
		for i, target := range targets {
			sources[target] = bare[i]
		}
		return sources
	}
	for i := 1; i < len(located); i++ {
		if slices.Contains(bare, located[i-1]) {
			sources[located[i]] = located[i-1]
		}
	}
	for i, hunk := range t.edits {
		text, _ := agent.Current(sources[diffed[i]])
		if hunk.Deletes || hunk.Old == "" && hunk.New != "" && text != "" || !strings.Contains(text, hunk.Old) {
			delete(sources, diffed[i])
		}
	}
	return sources
}

func without(paths, others []string) []string {
	return slices.Compact(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(others, path) }))
}
