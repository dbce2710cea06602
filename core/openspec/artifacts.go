package openspec

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ArtifactStatus is how far one document of a change is.
type ArtifactStatus string

// The states of an artifact.
const (
	ArtifactDone    ArtifactStatus = "done"    // a file exists
	ArtifactSkipped ArtifactStatus = "skipped" // waived by skip_specs
	ArtifactReady   ArtifactStatus = "ready"   // can be written now
	ArtifactBlocked ArtifactStatus = "blocked" // waits for another artifact
)

// ArtifactState is an artifact as it stands in one change.
type ArtifactState struct {
	Artifact
	Status ArtifactStatus
	Files  []string
}

func (a ArtifactState) settled() bool { return a.Status == ArtifactDone || a.Status == ArtifactSkipped }

func (c *Change) artifactStates() []ArtifactState {
	states := make([]ArtifactState, len(c.Schema.Artifacts))
	settled := map[string]bool{}
	for i, artifact := range c.Schema.Artifacts {
		state := ArtifactState{Artifact: artifact, Status: ArtifactReady, Files: c.matching(c.Files, artifact.Generates)}
		switch {
		case len(state.Files) > 0:
			state.Status = ArtifactDone
		case c.Meta.SkipSpecs && strings.HasPrefix(path.Clean(artifact.Generates), "specs/"):
			state.Status = ArtifactSkipped
		case slices.ContainsFunc(artifact.Requires, func(id string) bool { return !settled[id] }):
			state.Status = ArtifactBlocked
		}
		states[i], settled[artifact.ID] = state, state.settled()
	}
	return states
}

// matching returns those of files that pattern names, relative to the change's folder.
// Wildcards pass over dot files.
func (c *Change) matching(files []string, pattern string) []string {
	pattern = path.Clean(strings.ReplaceAll(pattern, `\`, "/"))
	var matches []string
	for _, file := range files {
		name := strings.TrimPrefix(file, c.Dir+"/")
		if matched, _ := doublestar.Match(pattern, name); name == pattern || matched && (hidden(pattern) || !hidden(name)) {
			matches = append(matches, file)
		}
	}
	return matches
}

// MissingDocuments lists what must be written before work can start: the artifacts that apply
// requires, and the dependency-free ones they descend from. For the built-in: proposal and tasks.
func (c *Change) MissingDocuments() []Artifact {
	ancestry := map[string]bool{}
	for _, id := range c.Schema.Apply.Requires {
		ancestry[id] = true
	}
	var missing []Artifact
	for _, state := range slices.Backward(c.Artifacts) {
		if !ancestry[state.ID] {
			continue
		}
		for _, id := range state.Requires {
			ancestry[id] = true
		}
		if !state.settled() && (len(state.Requires) == 0 || slices.Contains(c.Schema.Apply.Requires, state.ID)) {
			missing = append(missing, state.Artifact)
		}
	}
	slices.Reverse(missing)
	return missing
}

// taskArtifact is the artifact that OpenSpec takes a change's tasks from.
func (s *Schema) taskArtifact() (Artifact, bool) {
	for _, artifact := range s.Artifacts {
		if artifact.Generates == s.Apply.Tracks || s.Apply.Tracks == "" && artifact.ID == "tasks" {
			return artifact, true
		}
	}
	return Artifact{}, false
}

// CountsUsualTasks reports whether it takes tasks from the file that the built-in schema does.
func (s *Schema) CountsUsualTasks() bool { return s.TaskPattern() == tasksFile }

// TaskPattern names the files that a change's tasks are first looked for in.
func (s *Schema) TaskPattern() string {
	artifact, _ := s.taskArtifact()
	return cmp.Or(artifact.Generates, s.Apply.Tracks, tasksFile)
}

// findTaskFiles picks the files that hold the tasks. Where OpenSpec finds none, it still takes
// what apply.tracks names: otherwise a change with open work would pass for one with no tasks.
func (c *Change) findTaskFiles(files []string) []string {
	artifact, declared := c.Schema.taskArtifact()
	patterns := []string{artifact.Generates, tasksFile}
	switch {
	case c.metaUnusable && declared:
		patterns = []string{tasksFile, artifact.Generates}
	case !declared:
		patterns = []string{c.Schema.Apply.Tracks, tasksFile}
	}
	for _, pattern := range patterns {
		if matches := c.matching(files, pattern); len(matches) > 0 {
			return matches
		}
	}
	return nil
}
