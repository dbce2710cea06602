package plan

import (
	"path"
	"slices"
	"strings"

	"specdeck/core/openspec"
)

// State is how far an active change's tasks are.
type State string

// The states.
const (
	Draft       State = "draft"
	InProgress  State = "in-progress"
	Implemented State = "implemented"
)

// States lists them in order.
func States() []State { return []State{Draft, InProgress, Implemented} }

// StateOf derives it.
func StateOf(change *openspec.Change) State {
	switch change.Tasks.Done() {
	case 0:
		return Draft
	case len(change.Tasks):
		return Implemented
	}
	return InProgress
}

// Leftover is a folder among the active changes that has no documents, and is not a change that waits to be written up.
type Leftover struct {
	*openspec.Change
	Filed *openspec.Archived // the change of its name in the archive
}

// Blank reports whether a folder has neither a document nor a goal.
func Blank(change *openspec.Change) bool {
	return !change.HasDocument() && change.Meta.Goal == ""
}

// LeftoverOf reports whether a folder is one.
func LeftoverOf(change *openspec.Change, archived []openspec.Archived) (Leftover, bool) {
	l := Leftover{Change: change}
	if !Blank(change) {
		return l, false
	}
	// `new` writes the metadata, may be given no goal, and may take a name again.
	if filed, found := Filed(archived, change.Name); found && (filed.Date == "" || change.Meta.Created < filed.Date) {
		l.Filed = &filed
	}
	return l, l.Filed != nil || !slices.Contains(change.Files, path.Join(change.Dir, openspec.MetadataFile))
}

// LeftBehind reports whether a folder is a leftover of a change in the archive, whose name it must not take.
func LeftBehind(change *openspec.Change, archived []openspec.Archived) bool {
	leftover, is := LeftoverOf(change, archived)
	return is && leftover.Filed != nil
}

// Clearable reports whether its change is in the archive, and it holds nothing but the settings and status that
// specdeck and OpenSpec Workbench write.
func (l Leftover) Clearable() bool {
	return l.Filed != nil && l.Plain() && !slices.ContainsFunc(l.Files, func(name string) bool {
		return !slices.Contains([]string{"harness.json", "status.json"}, strings.TrimPrefix(name, l.Dir+"/"))
	})
}
