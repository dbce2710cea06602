// Package harness reads and edits the settings files, and merges them, remembering where each value came from.
package harness

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/stage"
)

const (
	// GlobalFile holds the settings of every change.
	GlobalFile = "openspec/agent-harness.json"
	// Default is the source of a value that no file sets.
	Default = "default"

	changeFile      = "harness.json"
	defaultAttempts = 3
	agentSufficient = "agent-sufficient"
)

// Setting is a value and the file that set it.
type Setting[T any] struct {
	Value  T
	Source string
}

// IsSet reports whether a file set the value.
func (s Setting[T]) IsSet() bool { return s.Source != Default }

// Settings is what the two harness files say about one change.
type Settings struct {
	Agents      map[stage.Name]Setting[Entry]
	Autonomy    Setting[Autonomy]
	Confirm     Setting[bool]
	MaxAttempts Setting[int]
	SkipStages  Setting[[]stage.Name]
	Timeout     Setting[Timeout]
	Budget      Setting[Budget]
	TaskAgents  Setting[map[string]Entry]
	// ReviewersExempt is reviewGate.mode agent-sufficient.
	ReviewersExempt Setting[bool]
	Allowlist       *Allowlist
	Steps           []Step
	Project         Project
	Inactive        []Setting[string] // valid keys that specdeck does not act on
	Lifted          []Key             // the ceilings of the global file that the change's own has done away with
}

// SkipsReview reports whether the plan goes to apply unreviewed.
func (s Settings) SkipsReview() bool { return slices.Contains(s.SkipStages.Value, stage.Review) }

type reader interface {
	ReadText(name string) (string, error)
}

// Load merges the global file with that of the change in changeDir. Both are optional.
func Load(workspace reader, changeDir string) (Settings, error) {
	return merge(workspace, GlobalFile, FileOf(changeDir))
}

// LoadGlobal gives the settings of a change that has none of its own.
func LoadGlobal(workspace reader) (Settings, error) { return merge(workspace, GlobalFile) }

func merge(workspace reader, files ...string) (Settings, error) {
	s := Settings{
		Agents:      map[stage.Name]Setting[Entry]{},
		Autonomy:    Setting[Autonomy]{Source: Default},
		Confirm:     Setting[bool]{Value: true, Source: Default},
		MaxAttempts: Setting[int]{Value: defaultAttempts, Source: Default},
		SkipStages:  Setting[[]stage.Name]{Source: Default},
		Timeout:     Setting[Timeout]{Source: Default},
		Budget:      Setting[Budget]{Source: Default},

		ReviewersExempt: Setting[bool]{Source: Default},
	}
	for _, name := range files {
		h, err := read(workspace, name)
		if err != nil {
			return s, err
		}
		s.overlay(h, name)
	}
	var err error
	s.Project, err = LoadProject(workspace)
	return s, err
}

func read(workspace reader, name string) (*file, error) {
	h := &file{}
	text, err := workspace.ReadText(name)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	if err != nil {
		return nil, fault.New(fault.Invalid, "%w", err)
	}
	if err := decodeStrictly(text, h); err != nil {
		return nil, fault.New(fault.Invalid, "%s: %s", name, explain(err, text))
	}
	if wrong := h.checkAs(name); len(wrong) > 0 {
		return nil, fault.New(fault.Invalid, "%s: %s", name, strings.Join(wrong, "; "))
	}
	return h, nil
}

func (s *Settings) overlay(h *file, source string) {
	replace(&s.Autonomy, h.AutonomyLevel, source)
	replace(&s.MaxAttempts, h.MaxStageAttempts, source)
	replace(&s.SkipStages, h.SkipStages, source)
	below := s.ceilings()
	replace(&s.Timeout, h.Timeout, source)
	replace(&s.Budget, h.Budget, source)
	kept := s.ceilings()
	s.Lifted = slices.DeleteFunc(below, func(key Key) bool { return slices.Contains(kept, key) })
	replace(&s.Confirm, h.confirm(), source)
	if h.TaskAgents != nil {
		replace(&s.TaskAgents, &h.TaskAgents, source)
	}
	s.Allowlist, s.Steps = h.GitStageAllowlist, h.Steps // only the change's file, which comes last, may have them
	if h.ReviewGate != nil {
		replace(&s.ReviewersExempt, new(h.ReviewGate.Mode == agentSufficient), source)
	}
	for _, name := range stage.WithAgents() {
		if entry, ok := h.StepAgents[name]; ok {
			s.Agents[name] = inherit(Setting[Entry]{Value: entry, Source: source}, s.Agents[name])
		}
	}
	for _, key := range h.inactiveKeys() {
		s.Inactive = append(s.Inactive, Setting[string]{Value: key, Source: source})
	}
}

// ceilings names those that are set.
func (s *Settings) ceilings() (keys []Key) {
	t, b := s.Timeout.Value, s.Budget.Value
	for key, set := range map[Key]bool{
		RunSecondsKey: t.MaxRunSeconds != nil, StageSecondsKey: t.MaxStageSeconds != nil,
		CostKey: b.MaxCostUSD != nil, StageCostKey: b.MaxStageCostUSD != nil,
		TokensKey: b.MaxTokens != nil, StageTokensKey: b.MaxStageTokens != nil,
	} {
		if set {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func replace[T any](setting *Setting[T], value *T, source string) {
	if value != nil {
		*setting = Setting[T]{Value: *value, Source: source}
	}
}

// inherit fills an entry's gaps from the one below it, unless that is for another agent.
func inherit(over, under Setting[Entry]) Setting[Entry] {
	if over.Value.Agent != under.Value.Agent {
		return over
	}
	merged := over.Value
	merged.Model = cmp.Or(merged.Model, under.Value.Model)
	merged.Effort = cmp.Or(merged.Effort, under.Value.Effort)
	merged.CustomAgent = cmp.Or(merged.CustomAgent, under.Value.CustomAgent)
	merged.Budget = cmp.Or(merged.Budget, under.Value.Budget)
	if merged != over.Value {
		over.Source += " over " + under.Source
	}
	return Setting[Entry]{Value: merged, Source: over.Source}
}

func (h *file) inactiveKeys() []string {
	var keys []string
	note := func(set bool, key string) {
		if set {
			keys = append(keys, key)
		}
	}
	for _, name := range retiredStages {
		_, set := h.StepAgents[name]
		note(set, "stepAgents."+string(name))
	}
	note(h.Hints != nil, "hints")
	note(h.Supervisor != nil, "supervisor")
	note(h.AllowAgentMessages != nil, "allowAgentMessages")
	note(h.Branches != nil, "branches")
	note(h.Archive != nil, "archive")
	return keys
}
