package gate

import (
	"maps"
	"path"
	"slices"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/harness"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
)

// A person may write up any change while a run works on another, so of those the guard watches only three things:
// that the folder stays, its settings, and ticks that are a person's. These prefixes name the marks of the first and last.
const (
	activePrefix    = "active: "
	neighbourPrefix = "neighbour: "
)

// surveyNeighbours marks every active change, and returns their settings files.
func (w Warden) surveyNeighbours(s *Survey) (files []string, err error) {
	names, err := w.Root.ChangeNames()
	for _, name := range names {
		change, err := w.Root.Change(name)
		if err != nil {
			continue
		}
		s.Marks[activePrefix+change.Dir], files = "x", append(files, harness.FileOf(change.Dir))
		for _, task := range plan.TasksOf(change).ForOthers().Ticked() {
			s.Marks[neighbourPrefix+task.File+"\n"+task.Key()] = "x"
		}
	}
	return files, err
}

// neighbourOf returns the folder of the other change that a mark belongs to, and the file or folder to restore.
func (w Warden) neighbourOf(mark string) (dir, file string, is bool) {
	file, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(mark, activePrefix), neighbourPrefix), "\n")
	rest, inside := strings.CutPrefix(file, changesDir+"/")
	name, _, _ := strings.Cut(rest, "/")
	return path.Join(changesDir, name), file, inside && name != w.Change
}

// ForeignEdits returns the hold for edits to other changes and to the archive, apart from those that exempt accounts for.
// It is for a worktree, where nobody writes those up. A new change is none, and neither is what came with another branch.
func (w Warden) ForeignEdits(a store.Attempt, before Survey, exempt func(string) bool) ([]store.Hold, error) {
	changes, err := w.Checkout.Compare(repo.Snapshot(a.Before), repo.Snapshot(a.After))
	files := repo.Paths(slices.DeleteFunc(changes, func(f repo.FileChange) bool {
		dir, _, _ := w.neighbourOf(strings.TrimPrefix(f.Path, w.Checkout.Prefix+"/"))
		return exempt(f.Path) || path.Base(f.Path) == disk.FinderFile || f.Old == "" && before.Marks[activePrefix+dir] == ""
	}))
	if len(files) == 0 {
		return nil, err
	}
	own, err := w.Checkout.EditedHere(repo.Snapshot(a.After))
	if files = slices.DeleteFunc(files, func(name string) bool { return !slices.Contains(own, name) }); len(files) == 0 {
		return nil, err
	}
	summary := "another change was edited " + a.During() + ", in " + phrase.List(phrase.Few(files, 3), "and")
	return []store.Hold{w.holdOn(a, store.OtherTouched, summary, store.Subject{Files: files, Before: a.Before})}, err
}

// neighbourHold returns what was done to changes that were there before, if anything was.
func (w Warden) neighbourHold(expected, now map[string]string) (summary string, subject store.Subject) {
	said, files := map[string]bool{}, map[string]bool{}
	subject.Marks = map[string]string{}
	for _, mark := range differing(expected, now) {
		dir, file, is := w.neighbourOf(mark)
		switch gone := now[activePrefix+dir] == ""; {
		case !is || expected[activePrefix+dir] == "" || gone && file != dir:
			continue
		case gone:
			said[path.Base(dir)+" was archived, moved or deleted"] = true
			archived, _ := w.Root.Archived() // without it, an undo leaves the copy there
			if filed, found := plan.Filed(archived, path.Base(dir)); found {
				files[filed.Dir()] = true
			}
		case !strings.HasPrefix(mark, neighbourPrefix):
			said[file+" was edited"] = true
		case now[mark] != "":
			said["a task of "+path.Base(dir)+" that is not an agent's was ticked"] = true
		default:
			continue
		}
		files[file], subject.Marks[mark] = true, expected[mark]
	}
	subject.Files = w.fromTop(slices.Sorted(maps.Keys(files)))
	return phrase.List(slices.Sorted(maps.Keys(said)), "and"), subject
}
