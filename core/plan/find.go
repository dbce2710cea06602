package plan

import (
	"errors"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
)

// ErrFiled marks a change that is not active because it is in the archive.
var ErrFiled = errors.New("is no longer active")

// Find reads an active change. If it is in the archive instead, the error says how it got there.
func Find(root openspec.Root, name string) (*openspec.Change, error) {
	name = AsNamed(name)
	change, err := root.Change(name)
	if !errors.Is(err, openspec.ErrNoChange) {
		return change, err
	}
	archived, _ := root.Archived() // without it, the first error still stands
	filed, found := Filed(archived, name)
	switch {
	case !found:
		return nil, err
	case !filed.Rejected:
		return nil, fault.New(fault.NotFound, "%s %w: it was archived, and is in %s", name, ErrFiled, filed.Dir())
	}
	reason := "no reason is given"
	rejections, _ := root.Rejections()
	for _, r := range rejections {
		if r.Folder == filed.Folder && r.Reason != "" {
			reason = phrase.Line(r.Reason, 400)
		}
	}
	return nil, fault.New(fault.NotFound, "%s %w: it was rejected (%s), and is in %s", name, ErrFiled, reason, filed.Dir())
}

// Filed returns the newest entry of the archive with this name.
func Filed(archived []openspec.Archived, name string) (openspec.Archived, bool) {
	name = AsNamed(name)
	if i := slices.IndexFunc(archived, func(a openspec.Archived) bool { return a.Name == name || a.Folder == name }); i >= 0 {
		return archived[i], true
	}
	return openspec.Archived{}, false
}

// AsNamed takes off the slash with which a shell completes a change's folder.
func AsNamed(typed string) string { return strings.TrimSuffix(typed, "/") }
