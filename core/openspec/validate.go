package openspec

import (
	"slices"
	"time"

	"specdeck/core/parallel"
)

// ItemType says what was validated.
type ItemType string

// The types of item.
const (
	ItemChange ItemType = "change"
	ItemSpec   ItemType = "spec"
)

// Validation marshals as `openspec validate --all --json`.
type Validation struct {
	Items   []ValidatedItem   `json:"items"` // changes and specs together, collated by id
	Summary ValidationSummary `json:"summary"`
	Version string            `json:"version"`
	Root    Root              `json:"root"`
}

// ValidatedItem is the verdict on one change or spec.
type ValidatedItem struct {
	ID         string   `json:"id"`
	Type       ItemType `json:"type"`
	Valid      bool     `json:"valid"`
	Issues     Issues   `json:"issues"`
	DurationMs int64    `json:"durationMs"`

	// These are set for a change alone, and are not in OpenSpec's output. They have no bearing on Valid.
	Findings   Findings  `json:"findings,omitzero"`
	Refusals   []Cause   `json:"refusals,omitempty"`
	OpenTasks  int       `json:"openTasks,omitempty"`
	Problems   []Problem `json:"problems,omitempty"`
	Archivable *bool     `json:"archivable,omitempty"` // once its tasks are done
}

// ValidationSummary counts the verdicts.
type ValidationSummary struct {
	Totals Tally `json:"totals"`
	ByType struct {
		Change Tally `json:"change"`
		Spec   Tally `json:"spec"`
	} `json:"byType"`
}

// Tally counts items by verdict.
type Tally struct {
	Items  int `json:"items"`
	Passed int `json:"passed"`
	Failed int `json:"failed"`
}

func (t *Tally) count(valid bool) {
	t.Items++
	if valid {
		t.Passed++
	} else {
		t.Failed++
	}
}

// Valid reports whether every item passed.
func (v Validation) Valid() bool { return v.Summary.Totals.Failed == 0 }

// ValidateOptions are the choices for Validate.
type ValidateOptions struct {
	Strict  bool
	History History // may be nil
}

// ValidateAll is Validate with no History.
func (r Root) ValidateAll(strict bool) (Validation, error) {
	return r.Validate(ValidateOptions{Strict: strict})
}

// Validate checks every active change and every main spec. One broken item never hides another.
func (r Root) Validate(o ValidateOptions) (Validation, error) {
	return within(r, func(w *workspace) (Validation, error) {
		items, err := w.itemsToValidate()
		if err != nil {
			return Validation{}, err
		}
		parallel.Each(len(items), func(i int) { w.validateItem(&items[i], o) })
		result := Validation{Items: items, Version: "1.0", Root: r}
		for _, item := range items {
			result.Summary.Totals.count(item.Valid)
			if item.Type == ItemChange {
				result.Summary.ByType.Change.count(item.Valid)
			} else {
				result.Summary.ByType.Spec.count(item.Valid)
			}
		}
		return result, nil
	})
}

func (w *workspace) itemsToValidate() ([]ValidatedItem, error) {
	names, err := w.changeNames()
	if err != nil {
		return nil, err
	}
	ids, err := w.specIDs()
	if err != nil {
		return nil, err
	}
	items := make([]ValidatedItem, 0, len(names)+len(ids))
	for _, name := range slices.DeleteFunc(names, hidden) {
		items = append(items, ValidatedItem{ID: name, Type: ItemChange})
	}
	for _, id := range ids {
		items = append(items, ValidatedItem{ID: id, Type: ItemSpec})
	}
	sortCollated(items, func(item ValidatedItem) string { return item.ID })
	return items, nil
}

func (w *workspace) validateItem(item *ValidatedItem, o ValidateOptions) {
	start := time.Now()
	if item.Type == ItemChange {
		check := w.newChangeCheck(w.addTasks(w.readChange(item.ID, changesDir+"/"+item.ID)))
		preview := w.preview(check, o.History)
		item.Issues, item.Findings, item.Refusals, item.Archivable = check.validate(), preview.Findings, preview.Refusals, new(preview.Archivable())
		item.OpenTasks, item.Problems = len(check.c.Tasks)-check.c.Tasks.Done(), check.c.Problems
	} else {
		item.Issues = w.validateSpec(item.ID)
	}
	item.Valid, item.DurationMs = item.Issues.Valid(o.Strict), time.Since(start).Milliseconds()
}
