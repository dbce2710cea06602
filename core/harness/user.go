package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/proc"
	"specdeck/core/usage"
)

const (
	userFile     = "config.yaml"
	maxUserBytes = 1 << 20
)

// Protocol is how specdeck talks to a user's own agent.
type Protocol string

// The protocols.
const (
	ProtocolText Protocol = "text" // the prompt on standard input, the answer on standard output
	ProtocolACP  Protocol = "acp"
)

// UserConfig holds what a repository must not decide.
type UserConfig struct {
	Path         string               `yaml:"-"`
	Agents       map[string]UserAgent `yaml:"agents"`
	WithholdEnv  []string             `yaml:"withholdEnv"`
	Prices       usage.Prices         `yaml:"prices"`
	Notify       Command              `yaml:"notify"`
	WorktreeRoot string               `yaml:"worktreeRoot"`
}

// Command is a program and its arguments. In a file it may be one line for the shell, to which further arguments are $1 and on.
type Command []string

// UnmarshalYAML accepts a list or a line.
func (c *Command) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*c = Command{proc.Shell(), "-c", node.Value, "sh"}
		return nil
	}
	return node.Decode((*[]string)(c))
}

// UserAgent is a command that the user allows runs to start.
type UserAgent struct {
	Command  []string `yaml:"command"`
	Protocol Protocol `yaml:"protocol"`
}

// UserDir is the folder of the user's settings and signing key.
func UserDir() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("find your settings folder: %w: set HOME", err)
	}
	return filepath.Join(dir, "specdeck"), nil
}

// LoadUser reads the optional config file in dir.
func LoadUser(dir string) (UserConfig, error) {
	config := UserConfig{Path: filepath.Join(dir, userFile)}
	text, err := disk.ReadText(os.DirFS(dir), userFile, maxUserBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err != nil {
		return config, fault.New(fault.Invalid, "in %s: %w", dir, err)
	}
	return parseUser(config, text)
}

func parseUser(config UserConfig, text string) (UserConfig, error) {
	if err := decodeYAML(text, &config); err != nil {
		return config, fault.New(fault.Invalid, "%s: %s. Its form is `agents: {NAME: {command: [program, argument], protocol: text}}`, `withholdEnv: [NAME]` and `prices: {MODEL: {input: 3, output: 15}}`", config.Path, explainYAML(err))
	}
	var wrong faults
	for _, name := range slices.Sorted(maps.Keys(config.Agents)) {
		config.Agents[name].check(&wrong, name)
	}
	config.checkWorktreeRoot(&wrong)
	for model, price := range config.Prices {
		wrong.unless(price.Valid(), "prices.%s needs an input and an output, and each price must be a finite number of 0 or more", model)
	}
	if len(wrong) > 0 {
		return config, fault.New(fault.Invalid, "%s: %s", config.Path, strings.Join(wrong, "; "))
	}
	return config, nil
}

// explainYAML keeps the line and drops the names of Go types.
func explainYAML(err error) string {
	mismatch, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return strings.TrimPrefix(err.Error(), "yaml: ")
	}
	first := mismatch.Errors[0]
	if before, _, unknown := strings.Cut(first, " not found in type"); unknown {
		return strings.Replace(before, "field", "the key", 1) + " is not known"
	}
	if line, _, misshapen := strings.Cut(first, ": cannot unmarshal"); misshapen {
		return line + ": the value has the wrong form"
	}
	return first
}

func (a UserAgent) check(f *faults, name string) {
	key := "agents." + name
	f.unless(IsName(name), "the agent name %q %s", name, NameRule)
	if a.Protocol != "" {
		oneOf(f, key+".protocol", a.Protocol, ProtocolText, ProtocolACP)
	}
	if len(a.Command) == 0 {
		f.unless(false, "%s has no command", key)
		return
	}
	// A relative path would be looked up in the repository, and let it choose what runs.
	program := a.Command[0]
	f.unless(filepath.IsAbs(program) || filepath.Base(program) == program,
		"%s.command starts with %q: give a full path, or the name of a program on PATH", key, program)
}
