package history

import (
	"os"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// Turn is what a revision meant for the change as a whole. Most have none.
type Turn string

// The turns.
const (
	Begun     Turn = "begun" // before there was a proposal
	Proposed  Turn = "proposed"
	Found     Turn = "found"    // in a shallow clone's first commit
	Squashed  Turn = "squashed" // it first appears in the archive
	Renamed   Turn = "renamed"
	Restored  Turn = "restored"
	Filed     Turn = "filed"
	TakenBack Turn = "taken back" // out of the archive
)

// Step is a revision with what it meant.
type Step struct {
	Revision
	Turn             Turn
	First            bool // nothing earlier is known of the change
	Revised          bool // it did more than move the change and tick tasks
	Retasked         bool // it changed a task list
	Ticked, Unticked openspec.Tasks
	Done, Tasks      int // after it
}

// Steps reads the change's revisions. If the old task lists cannot be read, it returns the steps without ticks, and why.
func (l *Life) Steps(change *openspec.Change) ([]Step, error) {
	lists := map[string]bool{"tasks.md": true}
	for _, file := range change.TaskFiles {
		lists[strings.TrimPrefix(file, change.Dir+"/")] = true
	}
	blobs, err := l.taskBlobs(lists)
	if err != nil {
		clear(lists)
	}
	parsed := map[string]openspec.Tasks{}
	for id, blob := range blobs {
		parsed[id] = openspec.ParseTasks("", textOf(blob))
	}
	steps, current := make([]Step, len(l.Revisions)), map[string]openspec.Tasks{}
	proposal, credited := l.proposal(), map[[2]string]bool{}
	for i, r := range l.Revisions {
		step := Step{Revision: r, Turn: turnOf(r, i, proposal), First: i == 0}
		for _, file := range r.Files {
			if !lists[file.Path] {
				step.Revised = true
				continue
			}
			step.Retasked, current[file.Path] = true, parsed[file.New]
			step.compareTasks(parsed[file.Old], parsed[file.New])
		}
		for _, tasks := range current {
			step.Done, step.Tasks = step.Done+tasks.Done(), step.Tasks+len(tasks)
		}
		step.creditOnce(credited)
		steps[i] = step
	}
	return steps, err
}

// creditOnce keeps from a merge the ticks that a commit of its branch has made. credited is how each task was last left.
func (s *Step) creditOnce(credited map[[2]string]bool) {
	repeated := func(t openspec.Task) bool {
		key := [2]string{t.Number, t.Text}
		done, known := credited[key]
		credited[key] = t.Done
		return s.IsMerge() && known && done == t.Done
	}
	s.Ticked, s.Unticked = slices.DeleteFunc(s.Ticked, repeated), slices.DeleteFunc(s.Unticked, repeated)
}

func (l *Life) taskBlobs(lists map[string]bool) (map[string]repo.Blob, error) {
	var ids, working []string
	for _, r := range l.Revisions {
		for _, file := range r.Files {
			switch {
			case !lists[file.Path]:
			case r.Committed():
				ids = append(ids, file.Old, file.New)
			default:
				ids, working = append(ids, file.Old), append(working, file.Path)
			}
		}
	}
	blobs, err := l.record.blobs(ids)
	for _, blob := range l.readWorking(working) {
		blobs[blob.ID] = blob
	}
	return blobs, err
}

// readWorking reads those of the change's files that are there, by their path in the change.
func (l *Life) readWorking(names []string) map[string]repo.Blob {
	blobs := map[string]repo.Blob{}
	dir, err := os.OpenRoot(l.record.dir)
	if err != nil {
		return blobs // its worktree is gone
	}
	defer dir.Close()
	for _, name := range names {
		if blob, there := repo.WorkingBlob(dir, l.Folder.Dir()+"/"+name, l.record.head); there {
			blobs[name] = blob
		}
	}
	return blobs
}

func turnOf(r Revision, index, proposal int) Turn {
	switch {
	case r.Boundary && index == 0:
		return Found
	case index == 0 && r.Folder.Archived():
		return Squashed
	case index == proposal:
		return Proposed
	case index == 0:
		return Begun
	case r.From == "":
		return ""
	case r.From == r.Folder:
		return Restored
	case r.From.Archived() == r.Folder.Archived():
		return Renamed
	case r.Folder.Archived():
		return Filed
	}
	return TakenBack
}

// compareTasks knows a task again by its number and text, else by its text, else by its number.
func (s *Step) compareTasks(before, after openspec.Tasks) {
	keys := func(t openspec.Task) [][2]string {
		return [][2]string{{t.Number, t.Text}, {"", t.Text}, {t.Number, ""}}
	}
	known, kept := map[[2]string][]bool{}, map[string]bool{}
	for _, task := range after {
		kept[task.Text] = true
	}
	for _, task := range before {
		own := keys(task)
		if kept[task.Text] { // its number may have gone to another task
			own = own[:2]
		}
		for _, key := range slices.Compact(own) {
			known[key] = append(known[key], task.Done)
		}
	}
	delete(known, [2]string{})
	flips := len(s.Ticked) + len(s.Unticked)
	for _, task := range after {
		wasDone := false
		for _, key := range keys(task) {
			if states := known[key]; len(states) > 0 {
				wasDone, known[key] = states[0], states[1:]
				break
			}
		}
		if task.Done && !wasDone {
			s.Ticked = append(s.Ticked, task)
		} else if wasDone && !task.Done {
			s.Unticked = append(s.Unticked, task)
		}
	}
	sameWords := slices.EqualFunc(before, after, func(a, b openspec.Task) bool { return a.Number == b.Number && a.Text == b.Text })
	s.Revised = s.Revised || !sameWords || flips == len(s.Ticked)+len(s.Unticked)
}
