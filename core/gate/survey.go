package gate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"specdeck/core/harness"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/store"
)

const (
	changesDir    = "openspec/changes"
	tickPrefix    = "tick: "
	pointerPrefix = "the project's pointer to the store "
)

// Survey is what the guard sees of everything that an agent must leave alone. It is kept as JSON during a stage.
type Survey struct {
	At        time.Time
	Marks     map[string]string // a digest by file, and a mark for each tick that is not an agent's to make
	Tasks     plan.Tasks
	TaskFiles []string
	Schema    string   // the file that the change's schema has, or would have, in the workspace
	Gone      bool     // the change's folder
	Filed     []string // earlier folders of the change's name in the archive
	// Judged is set for a reviewer: the files as it was given them.
	Judged repo.State
	// On is set in the user's checkout, which they may switch to files that are no agent's work.
	On repo.Position
	// Head is set there too: its commit as the stage began.
	Head string
	// Rules has a digest for each file of an agent's instructions, and Linked a path for the digest of each text behind a copied link.
	Rules, Linked map[string]string
	// Fork and Stashes are set in a worktree: the newest commit of the base that it has, and what others have stashed.
	Fork    string
	Stashes []repo.Stash
}

// Warden watches one change, and knows specdeck's own writes from any other.
type Warden struct {
	Root     openspec.Root
	Checkout repo.Checkout
	Store    *store.Store
	Change   string // may be empty, where only the project's files matter
}

func configFiles() []string { return []string{"openspec/config.yaml", "openspec/config.yml"} }

func (w Warden) dir() string { return path.Join(changesDir, w.Change) }

// Survey looks now.
func (w Warden) Survey() (Survey, error) {
	turn, err := w.Store.AwaitSurvey()
	if err != nil {
		return Survey{}, err
	}
	defer turn.Release()
	return w.survey()
}

// Vouch performs one of specdeck's own writes, and records what that changed, so that no stage is held for it.
func (w Warden) Vouch(runID string, write func() error) error {
	turn, err := w.Store.AwaitSurvey()
	if err != nil {
		return err
	}
	defer turn.Release()
	before, err := w.survey()
	if err != nil {
		return err
	}
	failure := write()
	after, err := w.survey()
	for _, name := range differing(before.Marks, after.Marks) {
		if err == nil {
			err = w.Store.NoteWrite(store.Write{RunID: runID, Workdir: w.Checkout.Dir, Name: name, Before: before.Marks[name], After: after.Marks[name]})
		}
	}
	return errors.Join(failure, err)
}

func (w Warden) survey() (Survey, error) {
	s := Survey{At: time.Now(), Marks: map[string]string{}}
	files, err := w.Root.SpecFiles()
	if err != nil {
		return s, err
	}
	settings, err := w.surveyNeighbours(&s)
	if err != nil {
		return s, err
	}
	files = append(files, settings...)
	files = append(files, harness.GlobalFile, harness.ProjectFile, harness.ExemptionsFile)
	files = append(files, configFiles()...)
	if w.Change != "" {
		files = append(files, w.metadata(), w.dir()+"/workbench-disposition.json")
		own, err := w.surveyChange(&s)
		if err != nil {
			return s, err
		}
		files = append(files, own...)
	}
	w.mark(s.Marks, files...)
	if own := w.Root.Own(); !own.HasOwnDocuments() && own.Config().Store != "" {
		s.Marks[pointerPrefix+own.Config().Store] = "x"
	}
	return s, nil
}

// WatchSettings looks at the settings files that a change's runs read. The function that it returns lists those that
// have been edited since, other than through specdeck.
func (w Warden) WatchSettings() func() ([]string, error) {
	look := func() map[string]string {
		marks := map[string]string{}
		w.mark(marks, harness.GlobalFile, harness.ProjectFile, harness.FileOf(w.dir()))
		return marks
	}
	since, expected := time.Now(), look()
	return func() ([]string, error) {
		turn, err := w.Store.AwaitSurvey()
		if err != nil {
			return nil, err
		}
		defer turn.Release()
		writes, err := w.Store.WritesSince(w.Checkout.Dir, since)
		now := look()
		for _, write := range writes {
			if _, watched := now[write.Name]; watched && expected[write.Name] == write.Before {
				expected[write.Name] = write.After
			}
		}
		return differing(expected, now), err
	}
}

func (w Warden) mark(marks map[string]string, files ...string) {
	for _, name := range files {
		if text, err := w.Root.ReadText(name); !errors.Is(err, fs.ErrNotExist) {
			marks[name] = digest(fmt.Sprint(strings.ReplaceAll(text, "\r\n", "\n"), err))
		}
	}
}

func (w Warden) metadata() string { return w.dir() + "/.openspec.yaml" }

// surveyChange also returns the change's deltas and task files.
func (w Warden) surveyChange(s *Survey) (files []string, err error) {
	archived, err := w.Root.Archived()
	if err != nil {
		return nil, err
	}
	for _, a := range archived {
		if a.Name == w.Change {
			s.Filed = append(s.Filed, a.Folder)
		}
	}
	change, err := w.Root.Change(w.Change)
	if s.Gone = err != nil; !s.Gone {
		s.Tasks, s.TaskFiles, s.Schema = plan.TasksOf(change), change.TaskFiles, change.Schema.File()
		files = slices.DeleteFunc(slices.Clone(change.Files), func(name string) bool { return !w.isDelta(name) && !slices.Contains(s.TaskFiles, name) })
		files = append(files, s.Schema)
		for _, task := range s.Tasks.ForOthers().Ticked() {
			s.Marks[tickPrefix+task.Key()] = "x"
		}
		// The rest of the file may be a document of the plan.
		questions, _ := plan.QuestionsOf(w.Root, change)
		for _, q := range questions {
			name := plan.DecisionsFile(change.Dir)
			s.Marks[name] = digest(fmt.Sprintf("%s %q %q %q", s.Marks[name], q.ID, q.Text, q.Answer))
		}
	}
	return files, nil
}

func (w Warden) isDelta(name string) bool {
	return strings.HasPrefix(name, w.dir()+"/specs/") && !strings.HasPrefix(path.Base(name), ".")
}

// Undone reports whether what a hold is about is again as the guard first saw it.
func (w Warden) Undone(h store.Hold) (bool, error) {
	now, err := w.Survey()
	for name, mark := range h.Marks {
		if now.Marks[name] != mark {
			return false, err
		}
	}
	return !now.Gone || h.Kind != store.FolderMoved, err
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func differing(a, b map[string]string) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return a[name] == b[name] })
}
