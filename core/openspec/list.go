package openspec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ChangeStatus is a change's progress by its tasks.
type ChangeStatus string

// The states of a listed change.
const (
	StatusNoTasks    ChangeStatus = "no-tasks"
	StatusInProgress ChangeStatus = "in-progress"
	StatusComplete   ChangeStatus = "complete"
)

// Status is the change's progress by its tasks.
func (c *Change) Status() ChangeStatus {
	switch {
	case len(c.Tasks) == 0:
		return StatusNoTasks
	case c.Tasks.Done() == len(c.Tasks):
		return StatusComplete
	}
	return StatusInProgress
}

// Listing marshals as `openspec list --json`.
type Listing struct {
	Changes  []ListedChange `json:"changes"` // newest first
	Warnings []ListWarning  `json:"warnings,omitempty"`
	Root     Root           `json:"root"`
}

// ListedChange is one row of a Listing.
type ListedChange struct {
	Name           string       `json:"name"`
	CompletedTasks int          `json:"completedTasks"`
	TotalTasks     int          `json:"totalTasks"`
	LastModified   Timestamp    `json:"lastModified"`
	Status         ChangeStatus `json:"status"`
	Nested         []string     `json:"nested,omitempty"`
	Problems       []Problem    `json:"problems,omitempty"` // not in OpenSpec's output
	Findings       Findings     `json:"findings,omitempty"` // about tasks; not in OpenSpec's output
}

// ListWarning names a wrapper folder.
type ListWarning struct {
	Code    string   `json:"code"`
	Name    string   `json:"name"`
	Nested  []string `json:"nested"`
	Message string   `json:"message"`
}

// Timestamp is a time that marshals in UTC with milliseconds.
type Timestamp struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Timestamp) MarshalJSON() ([]byte, error) {
	return []byte(t.UTC().Round(time.Millisecond).Format(`"2006-01-02T15:04:05.000Z"`)), nil
}

// List counts the tasks of every active change.
func (r Root) List() (Listing, error) {
	return within(r, func(w *workspace) (Listing, error) {
		names, err := w.changeNames()
		listing := Listing{Changes: []ListedChange{}, Root: r}
		for _, name := range names {
			c := w.describe(w.readChange(name, changesDir+"/"+name))
			listing.Changes = append(listing.Changes, ListedChange{
				Name: name, CompletedTasks: c.Tasks.Done(), TotalTasks: len(c.Tasks),
				LastModified: Timestamp{c.Modified}, Status: c.Status(), Nested: c.Nested, Problems: c.Problems,
				Findings: w.taskFindings(c).sorted(),
			})
			if c.Nested != nil {
				listing.Warnings = append(listing.Warnings, ListWarning{"nested_change_directory", name, c.Nested, c.wrapperMessage()})
			}
		}
		slices.SortStableFunc(listing.Changes, func(a, b ListedChange) int { return b.LastModified.Compare(a.LastModified.Time) })
		return listing, err
	})
}

func (c *Change) wrapperMessage() string {
	return fmt.Sprintf("%s only groups other changes (%s), and changes cannot be nested; move each one directly into %s, for example as %q",
		c.Dir, strings.Join(c.Nested, ", "), changesDir, strings.ReplaceAll(c.Nested[0], "/", "-"))
}

// SpecListing marshals as `openspec list --specs --json`.
type SpecListing struct {
	Specs []ListedSpec `json:"specs"`
	Root  Root         `json:"root"`
}

// ListedSpec is one row of a SpecListing.
type ListedSpec struct {
	ID               string    `json:"id"`
	RequirementCount int       `json:"requirementCount"`   // 0 if the spec does not parse
	Problems         []Problem `json:"problems,omitempty"` // not in OpenSpec's output
}

// ListSpecs counts the requirements of every main spec.
func (r Root) ListSpecs() (SpecListing, error) {
	return within(r, func(w *workspace) (SpecListing, error) {
		ids, err := w.specIDs()
		listing := SpecListing{Specs: []ListedSpec{}, Root: r}
		for _, id := range ids {
			listed := ListedSpec{ID: id}
			if spec, err := w.spec(id); err != nil {
				listed.Problems = []Problem{unreadable(SpecPath(id), err)}
			} else {
				listed.RequirementCount = spec.RequirementCount()
			}
			listing.Specs = append(listing.Specs, listed)
		}
		return listing, err
	})
}

// SpecPath is the file of the main spec with this id.
func SpecPath(id string) string { return specsDir + "/" + id + "/" + specFile }

// SpecIDs lists the main specs, collated. An id is a slash path of any depth.
// A folder that cannot be listed is given as an id, so that reading it names the cause.
func (r Root) SpecIDs() ([]string, error) { return within(r, (*workspace).specIDs) }

func (w *workspace) specIDs() ([]string, error) {
	found := w.specTree()
	if len(found.problems) > 0 && found.problems[0].File == specsDir {
		return nil, errors.New(found.problems[0].String())
	}
	return found.specIDs(specsDir), nil
}

func (t tree) specIDs(dir string) []string {
	files := slices.Concat(t.files, t.unusable)
	for _, problem := range t.problems {
		files = append(files, problem.File+"/"+specFile)
	}
	var ids []string
	for _, file := range files {
		name, inside := strings.CutPrefix(file, dir+"/")
		if id, ok := strings.CutSuffix(name, "/"+specFile); inside && ok && !hidden(id) {
			ids = append(ids, id)
		}
	}
	sortCollated(ids, func(id string) string { return id })
	return ids
}
