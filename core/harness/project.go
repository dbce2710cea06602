package harness

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"specdeck/core/fault"
)

const (
	// ProjectFile holds the settings that Workbench does not have.
	ProjectFile = "openspec/specdeck.yaml"

	// DefaultCheckSeconds is how long a check may take where that is not set.
	DefaultCheckSeconds = 600
	maxCheckSeconds     = 7 * 24 * 60 * 60
)

// ReviewDepth is how many reviewers judge the quality of the work.
type ReviewDepth string

// The depths.
const (
	Simple   ReviewDepth = "simple"
	Thorough ReviewDepth = "thorough"
)

// Project is the content of ProjectFile.
type Project struct {
	// Checks are shell commands by name. One without a command is the project's obvious one.
	Checks       map[string]string `yaml:"checks"`
	CheckSeconds int               `yaml:"checkSeconds"`
	Review       ReviewDepth       `yaml:"review"`

	Setup       yaml.Node `yaml:"setup"`
	MaxParallel yaml.Node `yaml:"maxParallel"`
}

func readProject(workspace reader) (Project, error) {
	text, err := readOptional(workspace, ProjectFile)
	if err != nil {
		return Project{}, err
	}
	return parseProject(text)
}

func readOptional(workspace reader, name string) (string, error) {
	text, err := workspace.ReadText(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fault.New(fault.Invalid, "%w", err)
	}
	return text, nil
}

func parseProject(text string) (Project, error) {
	p := Project{CheckSeconds: DefaultCheckSeconds, Review: Simple}
	if err := decodeYAML(text, &p); err != nil {
		return p, fault.New(fault.Invalid, "%s: %s. Its form is `checks: {test: make test}`, `checkSeconds: 600` and `review: simple`", ProjectFile, explainYAML(err))
	}
	p.Review = cmp.Or(ReviewDepth(strings.ToLower(string(p.Review))), Simple)
	var wrong faults
	oneOf(&wrong, "review", p.Review, Simple, Thorough)
	wrong.unless(p.CheckSeconds > 0 && p.CheckSeconds <= maxCheckSeconds, "checkSeconds must be from 1 to %d", maxCheckSeconds)
	checks := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Checks)) {
		_, twice := checks[strings.ToLower(name)]
		wrong.unless(!twice, "the check %s is named twice", name)
		wrong.unless(name != "" && !strings.ContainsAny(name, ",()`\n"), "the name of the check %q may not be empty, or hold a comma, a bracket or a backtick", name)
		checks[strings.ToLower(name)] = strings.TrimSpace(p.Checks[name])
	}
	if p.Checks = checks; len(wrong) > 0 {
		return p, fault.New(fault.Invalid, "%s: %s", ProjectFile, strings.Join(wrong, "; "))
	}
	return p, nil
}

func decodeYAML(text string, target any) error {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(target); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func setKeys(nodes map[string]yaml.Node) []string {
	maps.DeleteFunc(nodes, func(_ string, node yaml.Node) bool { return node.IsZero() })
	return slices.Sorted(maps.Keys(nodes))
}

// InactiveKeys lists the keys that are set, and that specdeck does not act on.
func (p Project) InactiveKeys() []string {
	return setKeys(map[string]yaml.Node{"setup": p.Setup, "maxParallel": p.MaxParallel})
}
