package harness

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"specdeck/core/fault"
)

const (
	// ProjectFile holds the settings that Workbench does not have.
	ProjectFile = "openspec/specdeck.yaml"

	// DefaultCommitPrefix has the form of Conventional Commits, which many projects' hooks insist on.
	DefaultCommitPrefix = "chore(" + changeMark + "):"

	changeMark = "{change}"
	week       = 7 * 24 * 60 * 60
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
	CheckOrder   []string          `yaml:"-"` // their names, as the file has them
	CheckSeconds int               `yaml:"checkSeconds"`
	Review       ReviewDepth       `yaml:"review"`
	// Setup is a shell command that makes a new worktree ready to work in.
	Setup        string `yaml:"setup"`
	SetupSeconds int    `yaml:"setupSeconds"`
	MaxParallel  int    `yaml:"maxParallel"`
	// CommitPrefix starts the subject of each commit in a worktree.
	CommitPrefix string `yaml:"commitPrefix"`
	// PullSeconds is how long the git stage waits for a pull request's checks.
	PullSeconds int `yaml:"pullSeconds"`
}

// SubjectOf returns the subject of a commit for a change.
func (p Project) SubjectOf(change, what string) string {
	return strings.ReplaceAll(cmp.Or(p.CommitPrefix, DefaultCommitPrefix), changeMark, change) + " " + what
}

// number is a key of ProjectFile that takes a whole number from 1 up.
type number struct {
	key            Key
	value          *int
	standard, most int
}

func (p *Project) numbers() []number {
	return []number{
		{CheckSecondsKey, &p.CheckSeconds, 600, week}, {SetupSecondsKey, &p.SetupSeconds, 600, week},
		{MaxParallelKey, &p.MaxParallel, 3, 100}, {PullSecondsKey, &p.PullSeconds, 1800, week},
	}
}

// DefaultOf returns what one of ProjectFile's numbers is where it is not set.
func DefaultOf(key Key) int {
	all := new(Project).numbers()
	return all[slices.IndexFunc(all, func(n number) bool { return n.key == key })].standard
}

// LoadProject reads the optional file.
func LoadProject(workspace reader) (Project, error) {
	text, err := readOptional(workspace, ProjectFile)
	if err != nil {
		return Project{}, err
	}
	if misnamed := strings.TrimSuffix(ProjectFile, "aml") + "ml"; text == "" {
		if other, _ := workspace.ReadText(misnamed); other != "" { // where that cannot be read, none is there
			return Project{}, fault.New(fault.Invalid, "%s is not read, so its checks would not run: rename it to %s", misnamed, ProjectFile)
		}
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
	var p Project
	for _, n := range p.numbers() {
		*n.value = n.standard
	}
	if err := decodeYAML(text, &p); err != nil {
		return p, fault.New(fault.Invalid, "%s: %s. Its form is `checks: {test: make test}`, `review: simple`, `setup: npm ci` and `maxParallel: 3`", ProjectFile, explainYAML(err))
	}
	p.Review = cmp.Or(ReviewDepth(strings.ToLower(string(p.Review))), Simple)
	var wrong faults
	oneOf(&wrong, "review", p.Review, Simple, Thorough)
	for _, n := range p.numbers() {
		wrong.unless(*n.value > 0 && *n.value <= n.most, "%s must be from 1 to %d", n.key, n.most)
	}
	p.Setup, p.CommitPrefix = strings.TrimSpace(p.Setup), strings.Join(strings.Fields(p.CommitPrefix), " ")
	wrong.unless(!strings.ContainsFunc(p.CommitPrefix, unicode.IsControl), "%s may hold no control character", CommitPrefixKey)
	checks := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.Checks)) {
		_, twice := checks[strings.ToLower(name)]
		wrong.unless(!twice, "the check %s is named twice", name)
		wrong.unless(name != "" && !strings.ContainsAny(name, ",()`\n"), "the name of the check %q may not be empty, or hold a comma, a bracket or a backtick", name)
		wrong.unless(p.Checks[name] != "" || !strings.Contains(name, ":"), "the check %q has no command: put a space after its colon", name)
		checks[strings.ToLower(name)] = strings.TrimSpace(p.Checks[name])
	}
	p.CheckOrder = checkOrder(text, checks)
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
	for {
		var more yaml.Node
		switch err := decoder.Decode(&more); {
		case errors.Is(err, io.EOF):
			return refuseTags(text)
		case err != nil:
			return err
		case len(more.Content[0].Content) > 0:
			return fmt.Errorf("line %d: a second document begins, which would not be read: take out the `---`", more.Line)
		}
	}
}

// checkOrder puts last those that a YAML merge brings in.
func checkOrder(text string, checks map[string]string) []string {
	var file struct{ Checks yaml.Node }
	_ = yaml.Unmarshal([]byte(text), &file) // it has been decoded
	var written []string
	for pair := range slices.Chunk(file.Checks.Content, 2) {
		written = append(written, strings.ToLower(pair[0].Value))
	}
	place := func(name string) uint { return uint(slices.Index(written, name)) } // -1 becomes the largest
	return slices.SortedFunc(maps.Keys(checks), func(a, b string) int { return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b)) })
}
