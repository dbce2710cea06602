package main

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// invocation finds specdeck's part of an example, up to a pipe, a redirection or a bracket outside quotes.
var invocation = regexp.MustCompile(`specdeck((?:"[^"]*"|[^"|>)])*)`)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	for pending := []*cobra.Command{(&cli{}).root()}; len(pending) > 0; pending = append(pending[1:], pending[0].Commands()...) {
		cmd, shown := pending[0], false
		for example := range strings.Lines(cmd.Example) {
			found, err := parseExample(example)
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(example), err)
			}
			shown = shown || err == nil && found.CommandPath() == cmd.CommandPath()
		}
		if !shown {
			t.Errorf("`%s --help` has no example of itself", cmd.CommandPath())
		}
		if cmd.Parent() == cmd.Root() && cmd.GroupID == "" {
			t.Errorf("%s is in no group", cmd.Name())
		}
	}
}

func TestTheManualsTableHasEveryCommandAndOnlyFlagsThatExist(t *testing.T) {
	page, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Command |")
	table, _, _ = strings.Cut(table, "\n\n")
	root, listed := (&cli{}).root(), map[*cobra.Command]bool{}
	for row := range strings.Lines(table) {
		uses, _, _ := strings.Cut(row, " | ")
		for _, use := range regexp.MustCompile("`(\\w[^`]*)`").FindAllStringSubmatch(uses, -1) {
			words := strings.Fields(use[1])
			top, _, err := root.Find(words[:1])
			if listed[top] = true; err != nil && use[1] != "specdeck" {
				t.Errorf("%s: %v", use[1], err)
			}
			cmd, _, _ := root.Find(strings.Fields(strings.Split(use[1], `\|`)[0]))
			for _, flag := range regexp.MustCompile(`--([a-z-]+)`).FindAllStringSubmatch(use[1], -1) {
				if cmd.Flag(flag[1]) == nil {
					t.Errorf("%s has no %s", cmd.CommandPath(), flag[0])
				}
			}
		}
	}
	for _, cmd := range root.Commands() {
		if !listed[cmd] && cmd.IsAvailableCommand() {
			t.Errorf("the table lacks %s", cmd.Name())
		}
	}
}

func TestAWrongExampleDoesNotParse(t *testing.T) {
	for _, example := range []string{"specdeck runn a", "specdeck run", "specdeck run a --paws never", "specdeck spending --days many", "specdeck rollback a"} {
		if _, err := parseExample(example); err == nil {
			t.Errorf("%s was accepted", example)
		}
	}
}

func parseExample(example string) (*cobra.Command, error) {
	match := invocation.FindStringSubmatch(example)
	if match == nil {
		return nil, errors.New("it does not run specdeck")
	}
	split, err := exec.Command("sh", "-c", `printf '%s\0' specdeck `+match[1]).Output()
	if err != nil {
		return nil, err
	}
	cmd, rest, err := (&cli{}).root().Find(strings.Split(strings.TrimSuffix(string(split), "\x00"), "\x00")[1:])
	if err == nil {
		err = cmd.ParseFlags(rest)
	}
	if err != nil {
		return nil, err
	}
	return cmd, errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups())
}
