package gate

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/phrase"
	"specdeck/core/plan"
	"specdeck/core/repo"
	"specdeck/core/stage"
	"specdeck/core/store"
)

// Inspect holds what an attempt left against the survey from before it, and returns what a person must decide on.
// It undoes nothing, since an edit may be the person's own. A folder found in the archive is moved back,
// after announce: there the change could not be held, and would unblock others.
func (w Warden) Inspect(a store.Attempt, before Survey, announce func(string) error) ([]store.Hold, error) {
	now, err := w.Survey()
	if err != nil {
		return nil, err
	}
	var holds []store.Hold
	hold := func(kind store.HoldKind, summary string, subject store.Subject) {
		if w.Root.StoreID == "" || len(subject.Files) > 0 { // no snapshot has a store that lies elsewhere
			subject.Before = a.Before
		}
		holds = append(holds, w.holdOn(a, kind, summary+" "+a.During(), subject))
	}
	about := func(files []string, names ...string) store.Subject {
		marks := map[string]string{}
		for _, name := range files {
			marks[name] = before.Marks[name]
		}
		return store.Subject{Files: w.fromTop(files), Names: names, Marks: marks}
	}
	i := slices.IndexFunc(now.Filed, func(folder string) bool { return !slices.Contains(before.Filed, folder) })
	archived := now.Gone && i >= 0
	if archived {
		if now, err = w.unfile(now.Filed[i], announce); err != nil {
			return nil, err
		}
	}
	touched, err := w.touched(a, before, now)
	if err != nil {
		return nil, err
	}
	switch {
	case archived:
		hold(store.FolderMoved, strings.TrimSuffix("the change was put in the archive, and "+edited(touched.specs), ", and "), about(touched.specs))
		holds[0].Summary += ". specdeck has moved the folder back"
	case len(touched.specs) > 0:
		hold(store.SpecsEdited, edited(touched.specs), about(touched.specs))
	}
	if len(touched.settings) > 0 {
		hold(store.SettingsEdited, edited(touched.settings), about(touched.settings))
	}
	if summary, subject := w.neighbourHold(touched.expected, now.Marks); summary != "" {
		hold(store.OtherTouched, summary, subject)
	}
	if now.Gone {
		hold(store.FolderMoved, w.dir()+" was moved or deleted", about([]string{w.dir()}))
		return holds, nil
	}
	if altered := alteredIn(a.Stage, before.Tasks, now.Tasks); len(altered) > 0 {
		hold(store.TasksAltered, tasksNamed(altered)+" deleted or reworded", about(filesOf(altered)))
		touched.ticks = slices.DeleteFunc(touched.ticks, func(t plan.Task) bool { return slices.Contains(altered.Keys(), t.Key()) })
	}
	if len(touched.ticks) > 0 {
		why := "though " + touched.ticks[0].Owner()
		if len(touched.ticks) == 1 && touched.ticks[0].ID == a.Task && a.Result == store.Cut {
			why = "by an agent that did not finish"
		}
		hold(store.OthersTicked, tasksNamed(touched.ticks)+" ticked, "+why+",", about(filesOf(touched.ticks), touched.ticks.Keys()...))
	}
	return holds, nil
}

func (w Warden) holdOn(a store.Attempt, kind store.HoldKind, summary string, subject store.Subject) store.Hold {
	return store.Hold{RunID: a.RunID, Change: w.Change, Stage: a.Stage, Kind: kind, Summary: summary, Subject: subject}
}

// ReviewerEdits returns the hold for what changed outside the workspace while it was being judged, if anything did.
func (w Warden) ReviewerEdits(a store.Attempt, judged, now repo.State) ([]store.Hold, error) {
	files, err := w.Checkout.Compare(judged.Whole, now.Whole)
	workspace := w.fromTop([]string{"openspec"})
	code := slices.DeleteFunc(w.Checkout.WithoutForced(files), func(name string) bool { return len(workspace) > 0 && strings.HasPrefix(name, workspace[0]+"/") })
	var holds []store.Hold
	hold := func(files []string, subject store.Subject) {
		summary := edited(files) + " during " + string(a.Stage) + ", which may only judge" + a.OrSince()
		holds = append(holds, w.holdOn(a, store.ReviewerEdited, summary, subject))
	}
	if len(code) > 0 {
		hold(code, store.Subject{Files: code, Before: string(judged.Whole)})
	}
	if judged.Whole != "" && now.Whole != "" && judged.Work.Nested() != now.Work.Nested() {
		hold([]string{"a nested repository"}, store.Subject{})
	}
	return holds, err
}

func (w Warden) unfile(folder string, announce func(string) error) (Survey, error) {
	if err := announce("the change was found in the archive as " + folder + ", where specdeck did not put it, and is moved back"); err != nil {
		return Survey{}, err
	}
	if err := w.Root.Unfile(openspec.Archived{Name: w.Change, Folder: folder}); err != nil {
		return Survey{}, err
	}
	return w.Survey()
}

type touches struct {
	settings, specs []string
	ticks           plan.Tasks
	expected        map[string]string // the marks that specdeck's own writes lead to
}

// touched leaves out what specdeck's own writes account for. One that started from an agent's edit accounts for nothing.
func (w Warden) touched(a store.Attempt, before, now Survey) (touches, error) {
	writes, err := w.Store.WritesSince(w.Checkout.Dir, before.At)
	expected := maps.Clone(before.Marks)
	for _, write := range writes {
		if expected[write.Name] == write.Before {
			expected[write.Name] = write.After
		}
	}
	t := touches{expected: expected}
	own, _ := before.Tasks.Find(a.Task)
	switched := before.Schema != now.Schema && !now.Gone
	for _, name := range differing(expected, now.Marks) {
		switch key, isTick := strings.CutPrefix(name, tickPrefix); {
		case isTick && expected[name] == "" && !movedByTwin(key, before.Tasks, now, expected):
			for _, task := range now.Tasks.ForOthers().Ticked() {
				if task.Key() == key && (task.ID != a.Task || a.Result == store.Cut || !RecordsSomethingNew(own, task)) {
					t.ticks = append(t.ticks, task)
				}
			}
		case isTick, strings.HasPrefix(name, activePrefix), strings.HasPrefix(name, neighbourPrefix):
		case slices.Contains(before.TaskFiles, name), slices.Contains(now.TaskFiles, name):
		case a.Stage == stage.Propose && (name == w.metadata() && !switched || w.isDelta(name)):
		case before.Schema != now.Schema && (name == before.Schema || name == now.Schema): // it has only come into sight, or gone out of it
		case strings.HasPrefix(name, changesDir+"/") && (now.Gone || !strings.HasPrefix(name, w.dir()+"/")):
		case strings.HasPrefix(name, "openspec/specs/"), w.isDelta(name):
			t.specs = append(t.specs, name)
		default:
			t.settings = append(t.settings, name)
		}
	}
	return t, err
}

// movedByTwin reports whether a tick has a new key only as a task with the same words has come or gone.
func movedByTwin(key string, before plan.Tasks, now Survey, expected map[string]string) bool {
	wording, _, _ := strings.Cut(key, "\n")
	was, is := before.Worded(wording), now.Tasks.Worded(wording)
	ticks := slices.DeleteFunc(was.Keys(), func(twin string) bool { return expected[tickPrefix+twin] == "" })
	return len(was) != len(is) && len(is.Ticked()) <= len(ticks)
}

// ClosedSince reports whether a person has ticked a task through specdeck since a survey.
func (w Warden) ClosedSince(task plan.Task, before Survey) (bool, error) {
	writes, err := w.Store.WritesSince(w.Checkout.Dir, before.At)
	return slices.ContainsFunc(writes, func(write store.Write) bool { return write.Name == tickPrefix+task.Key() }), err
}

func edited(files []string) string {
	switch len(files) {
	case 0:
		return ""
	case 1:
		return files[0] + " was edited"
	}
	return phrase.List(files, "and") + " were edited"
}

func tasksNamed(tasks plan.Tasks) string {
	if len(tasks) == 1 {
		return "task " + tasks[0].ID + " was"
	}
	return "tasks " + phrase.List(tasks.IDs(), "and") + " were"
}

func filesOf(tasks plan.Tasks) (files []string) {
	for _, task := range tasks {
		if !slices.Contains(files, task.File) {
			files = append(files, task.File)
		}
	}
	return files
}

// fromTop turns the workspace's names into a snapshot's paths. It drops those outside the worktree.
func (w Warden) fromTop(names []string) (paths []string) {
	for _, name := range names {
		if strings.HasPrefix(name, pointerPrefix) { // a folder beside it overrides it
			paths = append(paths, Warden{Root: w.Root.Own(), Checkout: w.Checkout}.fromTop(append(configFiles(), "openspec/specs", changesDir))...)
		} else if inside, err := filepath.Rel(w.Checkout.Top(), filepath.Join(w.Root.Path, name)); err == nil && filepath.IsLocal(inside) {
			paths = append(paths, filepath.ToSlash(inside))
		}
	}
	return paths
}
