package agent

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Permission is something that an agent asks leave to do.
type Permission struct {
	Title  string // what it wants, as words that follow "asks to"
	Detail string // the exact command, edit or input
	Class  string // what a leave for the whole run covers, as a plural noun
	Diff   bool   // Detail is a unified diff
}

// Answer is a person's word on a Permission.
type Answer struct {
	Allowed bool
	Note    string // for the agent, where its protocol can carry one
}

// Edit is a change to one file. Old and New are the whole file, or the part of it that changes.
type Edit struct{ Path, Old, New string }

// ToRun asks for a shell command.
func ToRun(command string) Permission {
	return Permission{Title: "run a command", Detail: command, Class: "commands"}
}

// ToUse asks for any other tool.
func ToUse(tool, input string) Permission {
	return Permission{Title: "use " + tool, Detail: input, Class: "uses of " + tool}
}

// ToEdit asks for edits. Those outside dir are a class of their own, so that leave for the project does not cover them.
func ToEdit(dir string, edits ...Edit) Permission {
	p := Permission{Class: "edits in the project", Diff: true}
	var names []string
	for _, edit := range edits {
		name := edit.Path
		if relative, err := filepath.Rel(dir, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
		if !filepath.IsLocal(name) {
			p.Class = "edits outside the project"
		}
		names = append(names, name)
		p.Detail += udiff.Unified(name, name, edit.Old, edit.New)
	}
	p.Title = "edit " + strings.Join(names, ", ")
	return p
}
