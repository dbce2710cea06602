package openspec

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"specdeck/core/disk"
	"specdeck/core/fault"
)

const (
	proposalFile = "proposal.md"
	designFile   = "design.md"
	tasksFile    = "tasks.md"
	specFile     = "spec.md"
)

// Change is one folder under openspec/changes, as it was when it was read.
type Change struct {
	Name      string
	Dir       string // "openspec/changes/<name>"
	Meta      Metadata
	Schema    *Schema // never nil: falls back to the built-in, with a Problem
	Artifacts []ArtifactState
	Files     []string // every regular file under Dir, sorted
	TaskFiles []string
	Tasks     Tasks
	Summary   string // a sentence or two of plain text: the goal, else the opening of the proposal's Why
	Modified  time.Time
	Nested    []string // for a wrapper folder: the changes inside it, relative to openspec/changes
	Problems  []Problem
	// SchemaProblem is the one among them that says why Schema is not the change's own.
	SchemaProblem *Problem

	tree         tree
	metaUnusable bool // the metadata file is invalid, or the schema does not load
	wantsSkip    bool
	wantsRetire  bool
	unknownKeys  []mention
}

// ChangesDir holds the active changes, and the archive.
const ChangesDir = changesDir

// ChangeDir is the folder of an active change.
func ChangeDir(name string) string { return changesDir + "/" + name }

// ChangeNames lists the active changes, sorted.
func (r Root) ChangeNames() ([]string, error) { return within(r, (*workspace).changeNames) }

func (w *workspace) changeNames() ([]string, error) {
	names, err := w.folderNames(changesDir)
	return slices.DeleteFunc(names, func(name string) bool { return name == "archive" }), err
}

func (w *workspace) folderNames(dir string) ([]string, error) {
	entries, err := w.readDir(dir)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Change reads an active change, but not its deltas. What is wrong inside it goes to Problems.
func (r Root) Change(name string) (*Change, error) {
	return within(r, func(w *workspace) (*Change, error) { return w.change(name) })
}

func (w *workspace) change(name string) (*Change, error) {
	if !isSegment(name) || strings.EqualFold(name, "archive") {
		return nil, fault.New(fault.Invalid, "%q cannot be the name of a change; give the name of one folder in %s", name, changesDir)
	}
	dir := changesDir + "/" + name
	info, err := w.dir.Lstat(dir)
	if err == nil && info.IsDir() {
		// Holds, locks and budgets go by the name, so it has one spelling. Nobody can choose how their accents are encoded.
		if own := disk.OwnName(w.dir.FS(), dir); norm.NFC.String(own) == norm.NFC.String(name) {
			return w.describe(w.readChange(own, ChangeDir(own))), nil
		}
	}
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return nil, fault.New(fault.NotFound, "%w %q: %s is a symbolic link; put the folder itself there", ErrNoChange, name, dir)
	case err == nil || absent(err):
		return nil, fault.New(fault.NotFound, "%w %q; %s", ErrNoChange, name, w.hintFor(name))
	}
	return nil, fmt.Errorf("read the change %q: %w", name, err)
}

func (w *workspace) hintFor(name string) string {
	archived, _ := w.archived()
	for _, old := range archived {
		if old.Name == name || old.Folder == name {
			return "it has been archived, in " + archiveDir + "/" + old.Folder
		}
	}
	names, _ := w.changeNames()
	if len(names) == 0 {
		return "there are no active changes, and `specdeck new NAME` starts one"
	}
	return suggest(name, names) + "`specdeck list` shows them all"
}

// readChange reads what listing and validation both need.
func (w *workspace) readChange(name, dir string) *Change {
	meta, found := w.readMetadata(dir), w.walk(dir)
	c := &Change{
		Name: name, Dir: dir, Meta: meta.Metadata, Files: found.files, Modified: found.newest,
		Problems: slices.Concat(meta.problems, found.problems),
		tree:     found, metaUnusable: meta.unusable, wantsSkip: meta.wantsSkip, wantsRetire: meta.wantsRetire,
		unknownKeys: meta.unknownKeys,
	}
	var err error
	if c.Schema, err = w.schema(meta.Schema); err != nil {
		file := configFile
		if meta.Schema != "" {
			file = dir + "/" + MetadataFile
		}
		c.SchemaProblem = &Problem{File: file, Message: err.Error()}
		c.Problems = append(c.Problems, *c.SchemaProblem)
		c.Schema, c.metaUnusable = builtinSchema(), true
	}
	if c.metaUnusable {
		c.Meta.SkipSpecs, c.Meta.RetireCapabilities = false, false
	}
	if len(c.Files) == 0 {
		if info, err := w.dir.Stat(dir); err == nil {
			c.Modified = info.ModTime()
		}
	}
	c.Artifacts = c.artifactStates()
	c.TaskFiles = c.findTaskFiles(slices.Concat(found.files, found.unusable))
	c.Nested = w.nestedChanges(c)
	return c
}

func (w *workspace) addTasks(c *Change) *Change {
	for _, file := range c.TaskFiles {
		text, err := w.readText(file)
		if err != nil {
			c.Problems = append(c.Problems, unreadable(file, err))
		}
		c.Tasks = append(c.Tasks, ParseTasks(file, text)...)
	}
	return c
}

// describe adds the tasks and the summary.
func (w *workspace) describe(c *Change) *Change {
	w.addTasks(c)
	if c.Summary = shorten(c.Meta.Goal); c.Summary != "" {
		return c
	}
	text, err := w.readText(c.Dir + "/" + proposalFile)
	if err != nil && !absent(err) {
		c.Problems = append(c.Problems, unreadable(c.Dir+"/"+proposalFile, err))
	}
	c.Summary = summarize(text)
	return c
}

// Archived is one folder in the archive.
type Archived struct {
	Name   string `json:"name"`   // without the date
	Folder string `json:"folder"` // its name in openspec/changes/archive
	Date   string `json:"date"`   // YYYY-MM-DD, or "" for an undated folder
	// Rejected is set where a decision.md says that the change was turned down. It never landed.
	Rejected bool `json:"rejected,omitempty"`
}

// Dir is the folder's path from the root.
func (a Archived) Dir() string { return archiveDir + "/" + a.Folder }

// Archived lists the archive, newest first.
func (r Root) Archived() ([]Archived, error) {
	return within(r, func(w *workspace) ([]Archived, error) {
		all, err := w.archived()
		for i := range all {
			_, all[i].Rejected = w.rejection(all[i])
		}
		return all, err
	})
}

// archived goes by the folders' names alone, and leaves Rejected unset.
func (w *workspace) archived() ([]Archived, error) {
	folders, err := w.folderNames(archiveDir)
	var all []Archived
	for _, folder := range slices.DeleteFunc(folders, hidden) {
		all = append(all, splitDate(folder))
	}
	slices.SortStableFunc(all, func(a, b Archived) int { return strings.Compare(b.Date, a.Date) })
	return all, err
}

// ArchivedChange reads a folder of the archive as Change reads an active one.
func (r Root) ArchivedChange(folder string) (*Change, error) {
	return within(r, func(w *workspace) (*Change, error) {
		old := splitDate(folder)
		if info, err := w.dir.Lstat(old.Dir()); !isSegment(folder) || err != nil || !info.IsDir() {
			return nil, fault.New(fault.NotFound, "%w %q in the archive; give the name of a folder in %s, with its date", ErrNoChange, folder, archiveDir)
		}
		return w.describe(w.readChange(old.Name, old.Dir())), nil
	})
}

// FiledToday reports whether the archive already has the folder that a change of this name would get now.
func (r Root) FiledToday(name string) bool {
	_, err := inTheWay(func(dir string) (fs.FileInfo, error) { return os.Lstat(filepath.Join(r.Path, dir)) }, name, time.Now())
	return isSegment(name) && err == nil
}

// Filed reads the name of a folder in the archive.
func Filed(folder string) Archived { return splitDate(folder) }

func splitDate(folder string) Archived {
	const size = len(time.DateOnly)
	if len(folder) > size && isDate(folder[:size]) && folder[size] == '-' {
		return Archived{Name: folder[size+1:], Folder: folder, Date: folder[:size]}
	}
	return Archived{Name: folder, Folder: folder}
}
