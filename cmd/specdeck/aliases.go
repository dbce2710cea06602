package main

import (
	"slices"
	"strings"
)

// workbenchNames are OpenSpec Workbench's verb-noun names for commands that specdeck has.
// needsID keeps `run change` alone meaning the change called "change".
var workbenchNames = map[[2]string]struct {
	command string
	needsID bool
}{
	{"validate", "changes"}:   {command: "validate"},
	{"diagnose", "workspace"}: {command: "doctor"},
	{"show", "status"}:        {command: "status"},
	{"show", "lease"}:         {command: "lease"},
	{"show", "changes"}:       {command: "list"},
	{"show", "readiness"}:     {command: "ready"},
	{"show", "worktrees"}:     {command: "worktree list"},
	{"create", "worktree"}:    {command: "worktree add"},
	{"move", "worktree"}:      {command: "worktree move"},
	{"delete", "worktree"}:    {command: "worktree remove"},
	{"confirm", "key"}:        {command: "enrol"},
	{"open", "workbench"}:     {command: "serve"},
	{"run", "change"}:         {command: "run", needsID: true},
	{"stop", "run"}:           {command: "stop", needsID: true},
}

// withoutAliases puts a command's own name in place of Workbench's. `show status --type spec` is left alone.
func withoutAliases(args []string) []string {
	at := 0
	for at < len(args) && strings.HasPrefix(args[at], "-") {
		if args[at] == "--cwd" || args[at] == "--format" {
			at++
		}
		at++
	}
	if at+2 > len(args) || slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--type") }) {
		return args
	}
	alias, known := workbenchNames[[2]string(args[at:at+2])]
	rest := args[at+2:]
	if !known || alias.needsID && (len(rest) == 0 || strings.HasPrefix(rest[0], "-")) {
		return args
	}
	return slices.Concat(args[:at], strings.Fields(alias.command), rest)
}
