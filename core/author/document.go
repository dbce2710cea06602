// Package author makes a person's edits to the workspace: documents, ticks, relations and templates, each on the record.
package author

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bmatcuk/doublestar/v4"

	"specdeck/core/disk"
	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/plan"
	"specdeck/core/run"
	"specdeck/core/store"
)

// Place is a document, and what it belongs to. At most one of Change, Folder and Spec is set.
type Place struct {
	Site   run.Site
	File   string
	Change string
	Folder string // in the archive
	Spec   string
}

// Locate finds a file of the workspace. One of a change that has a worktree is the one there.
func Locate(home run.Site, file string) (p Place, err error) {
	p = Place{Site: home, File: file}
	parts := strings.Split(file, "/")
	if !fs.ValidPath(file) || parts[0] != "openspec" || len(parts) < 2 || strings.ContainsAny(file, "\\\x00") {
		return p, fault.New(fault.NotFound, "%q is no file of the workspace: give its path from openspec/ on", file)
	}
	switch {
	case parts[1] == "specs" && len(parts) > 3 && path.Base(file) == "spec.md":
		p.Spec = strings.Join(parts[2:len(parts)-1], "/")
	case parts[1] != "changes" || len(parts) < 4:
	case parts[2] != "archive":
		p.Change = parts[2]
		p.Site, err = home.Of(p.Change)
	case len(parts) > 4:
		p.Folder = parts[3]
		err = p.turnToBranch()
	}
	return p, err
}

// turnToBranch finds a folder that is in the archive only on its change's branch.
func (p *Place) turnToBranch() error {
	trees, err := p.Site.Grove().List()
	for i, t := range trees {
		if filed, is := t.Filed(); is && filed.Folder == p.Folder && t.Landed != t.Head {
			p.Change, p.Folder = t.Name, ""
			p.Site, err = p.Site.In(&trees[i])
			return err
		}
	}
	return err
}

// Refusal says why the file cannot be edited here, or is nil.
func (p Place) Refusal() error {
	switch {
	case !openspec.IsMarkdown(p.File) && path.Base(p.File) != openspec.MetadataFile && !p.isArtifact():
		return fault.New(fault.Refused, "%s is no document: edit it on the Settings page, or in a text editor", p.File)
	case p.Change != "" && !strings.HasPrefix(p.File, openspec.ChangeDir(p.Change)+"/"):
		return fault.New(fault.Refused, "%s is archived on its branch: land it first, or edit and commit in %s", p.Change, p.Site.Tree.Path)
	case p.Change != "":
		_, err := plan.Find(p.Site.Root, p.Change)
		return err
	case p.Folder != "":
		_, err := p.Site.Root.ArchivedChange(p.Folder)
		return err
	}
	return nil
}

func (p Place) isArtifact() bool {
	change, err := p.Site.Root.Change(p.Change)
	return err == nil && (slices.Contains(change.TaskFiles, p.File) || slices.ContainsFunc(change.Artifacts, func(a openspec.ArtifactState) bool {
		return slices.Contains(a.Files, p.File) || path.Join(change.Dir, a.Generates) == p.File
	}))
}

// Template is what the change's schema has a new document of this name start with.
func (p Place) Template() string {
	if change, err := p.Site.Root.Change(p.Change); err == nil && !slices.Contains(change.Files, p.File) {
		for _, a := range change.Artifacts {
			if is, _ := doublestar.Match(a.Generates, strings.TrimPrefix(p.File, change.Dir+"/")); is {
				return a.Template
			}
		}
	}
	return ""
}

// Check is what validation says of a document.
type Check struct {
	Applies  bool // it is a part of an active change or a spec
	Issues   openspec.Issues
	Refusals []openspec.Cause
	Findings openspec.Findings
}

// Check validates what the file belongs to as if it had this text, and keeps what concerns the file or the whole.
func (p Place) Check(text string) Check {
	if p.Spec != "" {
		return Check{Applies: true, Issues: openspec.ParseSpec(p.Spec, text).Validate()}
	}
	root := p.Site.Root.WithDraft(p.File, text)
	change, err := root.Change(p.Change)
	if err != nil {
		return Check{}
	}
	elsewhere := func(file string) bool { return file != p.File && file != change.Dir && file != "" }
	preview := root.Preview(change, nil)
	issues := plan.IssuesBeside(root.ValidateChange(change), preview.Refusals)
	for _, problem := range change.Problems {
		issues = append(issues, openspec.Issue{Level: openspec.LevelError, File: problem.File, Line: problem.Line, Message: problem.Message})
	}
	return Check{
		Applies:  true,
		Issues:   slices.DeleteFunc(issues, func(i openspec.Issue) bool { return elsewhere(i.File) }),
		Refusals: slices.DeleteFunc(preview.Refusals, func(c openspec.Cause) bool { return elsewhere(c.File) }),
		Findings: slices.DeleteFunc(preview.Findings, func(f openspec.Finding) bool { return elsewhere(f.File) }),
	}
}

// Pen writes in one person's name.
type Pen struct {
	Site   run.Site
	Person run.Person
}

func (pen Pen) record(action store.Action, change, detail string) error {
	return pen.Site.Store.Record(pen.Person.Key, store.Entry{Action: action, Actor: pen.Person.Name, KeyID: pen.Person.Key.ID(), Change: change, Detail: detail})
}

// write makes an edit that the guard will take for a person's. It refuses while an agent may be writing the same files.
func (pen Pen) write(p Place, edit func() error) error {
	if err := p.Refusal(); err != nil {
		return err
	}
	live, err := pen.Site.LiveRuns()
	if i := slices.IndexFunc(live, func(r store.Run) bool { return r.Change == p.Change && !r.Progress.AtRest() }); i >= 0 {
		return fault.New(fault.Refused, "run %s is at work on %s, and its agent may be writing the same file: try again once it pauses or ends", live[i].ID, p.Change)
	}
	if err != nil {
		return err
	}
	return p.Site.Warden(p.Change).Vouch("", edit)
}

// Save replaces a document that is still at the version that was shown. Otherwise its error wraps disk.ErrChanged.
func (pen Pen) Save(graph func() (plan.Graph, error), p Place, version, text string) error {
	err := pen.write(p, func() error {
		if err := p.checkTypedLinks(graph, text); err != nil {
			return err
		}
		return p.Site.Root.SaveEdit(p.File, version, text, func(was string) error {
			return pen.record(store.DocumentEdited, p.Change, udiff.Unified(p.File, p.File, was, openspec.WithLF(text)))
		})
	})
	if errors.Is(err, disk.ErrChanged) {
		return fault.New(fault.Refused, "nothing was saved, as %w since you opened it", err)
	}
	return err
}

// Tick sets the box of the task that is on a line, if that is still the task with this Mark.
func (pen Pen) Tick(p Place, line int, mark string, done bool) error {
	return pen.write(p, func() error {
		change, err := plan.Find(p.Site.Root, p.Change)
		if err != nil {
			return err
		}
		tasks := plan.TasksOf(change)
		i := slices.IndexFunc(tasks, func(t plan.Task) bool { return t.File == p.File && t.Line == line && tasks.Mark(t) == mark })
		switch {
		case i < 0:
			return fault.New(fault.Refused, "that task has moved or been reworded since it was shown: look again")
		case tasks[i].Done == done:
			return nil
		case done && !tasks[i].ForAgent():
			return fault.New(fault.Refused, "task %s is %s, and is closed with a note: do that in the Inbox", tasks[i].ID, tasks[i].Owner())
		}
		action := map[bool]store.Action{true: store.TaskTicked, false: store.TasksReopened}[done]
		if err := pen.record(action, p.Change, tasks[i].Wording()); err != nil {
			return err
		}
		return p.Site.Root.SetTask(tasks[i].Task, done)
	})
}
