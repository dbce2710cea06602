package gate

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
)

// MergeOptions say what a merge must show beyond valid changes.
type MergeOptions struct {
	Changes []string // these changes' tasks must be closed too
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

// ChangeResult is the verdict on one active change. One that cannot be archived yet may be Valid.
type ChangeResult struct {
	ID          string          `json:"id"`
	Valid       bool            `json:"valid"`
	WellWritten bool            `json:"-"` // it is valid, or would be but for its work
	FailedItems int             `json:"failedItems"`
	TotalItems  int             `json:"totalItems"`
	Issues      openspec.Issues `json:"issues,omitempty"`
	Error       string          `json:"error,omitempty"`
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
	if err := requireChangesOnDisk(root); err != nil {
		return result, err
	}
	active, filed, err := findNamed(root, o.Changes)
	if err != nil {
		return result, err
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
		if change := active[item.ID]; change != nil {
			r.Unfinished, r.Error = unfinished(root, change), turnedDown(item)
			r.Valid = r.Valid && !r.any() && r.Error == ""
		}
		if !r.Valid {
			r.FailedItems, result.OK = 1, false
		}
		result.Results = append(result.Results, r)
	}
	if o.Earlier != nil || len(filed) > 0 {
		if result.Archived, err = unfinishedArchives(root, filed, o.Earlier); err != nil {
			result.ArchiveCheckFailed = err.Error()
		}
		result.OK = result.OK && err == nil && len(result.Archived) == 0
	}
	return result, nil
}

// requireChangesOnDisk keeps the gate from passing on changes that it cannot see.
func requireChangesOnDisk(root openspec.Root) error {
	checkout, _ := repo.Open(root.Path) // without git, nothing is left out
	hidden, err := checkout.LeftOut(openspec.ChangesDir)
	if len(hidden) > 0 {
		return fault.New(fault.Invalid, "a sparse checkout leaves out %s, so the gate cannot check every change: run %s",
			phrase.List(phrase.Few(hidden, 3), "and"), phrase.Command("git sparse-checkout add %s", path.Join(checkout.Prefix, "openspec")))
	}
	for _, dir := range []string{openspec.ChangesDir, openspec.ChangeDir("archive")} {
		links, linkErr := root.LinkedFolders(dir)
		if err = cmp.Or(err, linkErr); len(links) > 0 {
			return fault.New(fault.Invalid, "%s/%s is a symbolic link, which is not read as a change: put the folder itself there", dir, links[0])
		}
	}
	return err
}

// findNamed takes a filed change too, as the merge in question may be the one that archives it.
func findNamed(root openspec.Root, names []string) (active map[string]*openspec.Change, filed []string, _ error) {
	active = map[string]*openspec.Change{}
	for _, name := range names {
		switch change, err := plan.Find(root, name); {
		case errors.Is(err, plan.ErrFiled):
			filed = append(filed, name)
		case err != nil:
			return nil, nil, err
		default:
			active[change.Name] = change
		}
	}
	return active, filed, nil
}

const (
	notToMerge  = ", so its work should not be merged"
	wasSetAside = "it was set aside" + notToMerge
)

// turnedDown says so if an active change was rejected, deferred or cancelled.
func turnedDown(item openspec.ValidatedItem) string {
	switch {
	case slices.ContainsFunc(item.Findings, func(f openspec.Finding) bool { return f.Code == openspec.FindingRejectedChange }):
		return "its decision stands against it" + notToMerge
	case slices.ContainsFunc(item.Refusals, func(c openspec.Cause) bool { return c.Code == openspec.CodeSetAside }):
		return wasSetAside
	}
	return ""
}

// unfinishedArchives judges the newest archive of each name, and all that listEarlier, if given, lacks.
func unfinishedArchives(root openspec.Root, names []string, listEarlier func() ([]string, error)) ([]ArchivedResult, error) {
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
	named := map[string]bool{}
	for _, name := range names {
		newest, _ := plan.Filed(archived, name)
		named[newest.Folder] = true
	}
	var failing []ArchivedResult
	for _, a := range archived {
		_, old := slices.BinarySearch(earlier, a.Folder)
		if !named[a.Folder] && (a.Rejected || old || listEarlier == nil) {
			continue
		}
		r := ArchivedResult{ID: a.Name, Folder: a.Folder}
		if a.Rejected {
			r.Error = "it was rejected" + notToMerge
		} else if root.SetAside(a.Dir()) != "" {
			r.Error = wasSetAside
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
		case !task.Done && task.Excuse() == "":
			u.OpenItems = append(u.OpenItems, item)
		case task.Unrecorded():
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
