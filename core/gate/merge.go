package gate

import (
	"errors"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/plan"
)

// MergeOptions say what a merge must show beyond valid changes.
type MergeOptions struct {
	Change string // this change's tasks must be closed too
	// Earlier, if set, lists the archive's folders before the merge. Those filed since must have their tasks closed.
	Earlier func() ([]string, error)
	History openspec.History
}

// MergeResult has the shape of OpenSpec Workbench's `validate`.
type MergeResult struct {
	OK                 bool             `json:"ok"`
	Results            []ChangeResult   `json:"results"`
	Archived           []ArchivedResult `json:"archived,omitempty"`
	ArchiveCheckFailed string           `json:"archiveCheckFailed,omitempty"`
}

// ChangeResult is the verdict on one active change. Archivable and Findings never alter Valid.
type ChangeResult struct {
	ID          string          `json:"id"`
	Valid       bool            `json:"valid"`
	WellWritten bool            `json:"-"` // it is valid, or would be but for its work
	FailedItems int             `json:"failedItems"`
	TotalItems  int             `json:"totalItems"`
	Issues      openspec.Issues `json:"issues,omitempty"`
	Unfinished
	Refusals   []openspec.Cause   `json:"refusals,omitempty"`
	Archivable bool               `json:"archivable"`
	Findings   openspec.Findings  `json:"findings"`
	OpenTasks  int                `json:"openTasks,omitempty"`
	Problems   []openspec.Problem `json:"problems,omitempty"`
}

// ArchivedResult is a newly archived change whose work is not finished.
type ArchivedResult struct {
	ID     string `json:"id"`
	Folder string `json:"folder"`
	Error  string `json:"error,omitempty"`
	Unfinished
}

// Unfinished is what keeps a change's work from being called complete.
type Unfinished struct {
	OpenItems []string `json:"openItems,omitempty"`
	// UnrecordedItems are ticked tasks of a person or a delegate, with nothing written under them.
	UnrecordedItems []string `json:"unrecordedItems,omitempty"`
}

func (u Unfinished) any() bool { return len(u.OpenItems)+len(u.UnrecordedItems) > 0 }

// CheckMerge validates every active change strictly. One that is broken hides no other.
func CheckMerge(root openspec.Root, o MergeOptions) (MergeResult, error) {
	result := MergeResult{OK: true, Results: []ChangeResult{}}
	var named Unfinished
	var filedName string
	if o.Change != "" {
		change, err := plan.Find(root, o.Change)
		switch {
		case errors.Is(err, plan.ErrFiled): // the merge in question may be the one that archives it
			filedName = o.Change
		case err != nil:
			return result, err
		default:
			o.Change, named = change.Name, unfinished(root, change)
		}
	}
	validation, err := root.Validate(openspec.ValidateOptions{Strict: true, History: o.History})
	if err != nil {
		return result, err
	}
	for _, item := range validation.Items {
		if item.Type != openspec.ItemChange {
			continue
		}
		r := ChangeResult{
			ID: item.ID, Valid: item.Valid, WellWritten: item.Valid, TotalItems: 1, Issues: item.Issues, Problems: item.Problems,
			Archivable: *item.Archivable, Findings: item.Findings, Refusals: item.Refusals, OpenTasks: item.OpenTasks,
		}
		if item.ID == o.Change {
			r.Unfinished, r.Valid = named, r.Valid && !named.any()
		}
		if !r.Valid {
			r.FailedItems, result.OK = 1, false
		}
		result.Results = append(result.Results, r)
	}
	if o.Earlier != nil || filedName != "" {
		if result.Archived, err = unfinishedArchives(root, filedName, o.Earlier); err != nil {
			result.ArchiveCheckFailed = err.Error()
		}
		result.OK = result.OK && err == nil && len(result.Archived) == 0
	}
	return result, nil
}

// unfinishedArchives judges the newest archive of this name, if one is given, and all that listEarlier, if given, lacks.
func unfinishedArchives(root openspec.Root, name string, listEarlier func() ([]string, error)) ([]ArchivedResult, error) {
	archived, err := root.Archived()
	if err != nil {
		return nil, err
	}
	var earlier []string
	if listEarlier != nil {
		if earlier, err = listEarlier(); err != nil {
			return nil, err
		}
		slices.Sort(earlier)
	}
	named, _ := plan.Filed(archived, name)
	var failing []ArchivedResult
	for _, a := range archived {
		_, old := slices.BinarySearch(earlier, a.Folder)
		if a.Folder != named.Folder && (a.Rejected || old || listEarlier == nil) {
			continue
		}
		r := ArchivedResult{ID: a.Name, Folder: a.Folder}
		if a.Rejected {
			r.Error = "it was rejected, so its work should not be merged"
		} else if change, err := root.ArchivedChange(a.Folder); err != nil {
			r.Error = err.Error()
		} else {
			r.Unfinished = unfinished(root, change)
		}
		if r.Error != "" || r.any() {
			failing = append(failing, r)
		}
	}
	return failing, nil
}

func unfinished(root openspec.Root, change *openspec.Change) Unfinished {
	var u Unfinished
	for _, task := range plan.TasksOf(change) {
		item := strings.TrimSpace(task.Number + " " + task.Text)
		switch {
		case !task.Done && !task.Excused():
			u.OpenItems = append(u.OpenItems, item)
		case task.Done && (task.HumanOnly || task.DelegatedTo != "") && strings.TrimSpace(task.Body) == "":
			u.UnrecordedItems = append(u.UnrecordedItems, item)
		}
	}
	for _, finding := range root.TaskFindings(change).Holding() {
		u.OpenItems = append(u.OpenItems, finding.String())
	}
	for _, problem := range change.Problems {
		if slices.Contains(change.TaskFiles, problem.File) {
			u.OpenItems = append(u.OpenItems, problem.String())
		}
	}
	return u
}
