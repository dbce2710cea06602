package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"specdeck/core/fault"
	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// The versions that are no commit.
const (
	NoVersion      = "nothing" // before the change's first file
	ParentVersion  = "parent"  // just before the version that it is compared with
	WorkingVersion = "working"
)

// shortestID is the least of a commit's id that names a version.
const shortestID = 7

// Version names the documents as a revision left them.
func (r Revision) Version() string { return cmp.Or(r.ID, WorkingVersion) }

// Versions lists the change's commits, and last its working copy.
func (l *Life) Versions() []Revision {
	if n := len(l.Revisions); n > 0 && !l.Revisions[n-1].Committed() {
		return l.Revisions
	}
	return append(slices.Clip(l.Revisions), Revision{Folder: l.Folder, Branch: l.Branch})
}

// Comparison is how a change's documents differ between two of its versions.
type Comparison struct {
	From       *Revision // nil for NoVersion and ParentVersion
	FromParent bool
	To         Revision
	Files      []FileDiff
	Same       int // the files that do not differ
}

// FileDiff is how one document differs. One that is binary or too large has no lines.
type FileDiff struct {
	repo.Touch
	Lines          []repo.Line
	Added, Removed int
}

// Compare diffs two versions, wherever the change's folder was in each. Without from it shows
// what to itself changed, and without either it goes from the first version to the last.
func (l *Life) Compare(change *openspec.Change, from, to string) (c Comparison, err error) {
	versions := l.Versions()
	last, err := l.findVersion(versions, cmp.Or(to, WorkingVersion))
	if err != nil {
		return c, err
	}
	c.To = versions[last]
	after, err := l.documents(change, c.To)
	if err != nil {
		return c, err
	}
	var before map[string]repo.Blob
	switch from = cmp.Or(from, l.usualStart(to)); {
	case from == NoVersion || from == ParentVersion && last == 0:
	case from == ParentVersion:
		c.FromParent = true
		before, err = l.undone(after, c.To)
	default:
		first, findErr := l.findVersion(versions, from)
		if findErr != nil {
			return c, findErr
		}
		c.From = &versions[first]
		before, err = l.documents(change, *c.From)
	}
	c.Files = diff(before, after)
	c.Same = len(after)
	for _, file := range c.Files {
		if file.New != "" {
			c.Same--
		}
	}
	return c, err
}

func (l *Life) usualStart(to string) string {
	switch {
	case to == "" && l.Commits() > 1:
		return l.Revisions[0].Version()
	case to == "" && !l.Uncommitted():
		return NoVersion
	}
	return ParentVersion
}

// undone takes a revision's own edits out of its documents. The revision listed before it may be from another branch.
func (l *Life) undone(documents map[string]repo.Blob, r Revision) (map[string]repo.Blob, error) {
	before, replaced := maps.Clone(documents), map[string]string{}
	for _, file := range r.Files {
		if delete(before, file.Path); file.Old != "" {
			replaced[file.Path] = file.Old
		}
	}
	old, err := l.read(replaced, r)
	maps.Copy(before, old)
	return before, err
}

func (l *Life) findVersion(versions []Revision, name string) (int, error) {
	i := slices.IndexFunc(versions, func(r Revision) bool { return len(name) >= shortestID && strings.HasPrefix(r.Version(), name) })
	if i < 0 {
		return i, fault.New(fault.NotFound, "%s has no version %q: its timeline lists the commits that changed it", l.Name, name)
	}
	return i, nil
}

func (l *Life) documents(change *openspec.Change, version Revision) (map[string]repo.Blob, error) {
	if !version.Committed() {
		names := make([]string, len(change.Files))
		for i, file := range change.Files {
			names[i] = strings.TrimPrefix(file, change.Dir+"/")
		}
		return l.readWorking(names), nil
	}
	files, err := l.record.tree(version)
	if err != nil {
		return nil, unreadable(version, err)
	}
	return l.read(files, version)
}

func unreadable(version Revision, cause error) error {
	return fault.New(fault.Refused, "the documents of version %.7s cannot be read, and a partial clone is never made to fetch them: %w", version.Version(), cause)
}

// read turns the ids of blobs, by their paths, into documents.
func (l *Life) read(files map[string]string, version Revision) (map[string]repo.Blob, error) {
	blobs, err := l.record.blobs(slices.Collect(maps.Values(files)))
	if err != nil {
		return nil, unreadable(version, err)
	}
	documents := map[string]repo.Blob{}
	for name, id := range files {
		documents[name] = blobs[id]
	}
	return documents, nil
}

// textOf leaves out what a checkout may add to a file without anyone having changed it.
func textOf(blob repo.Blob) string {
	return strings.ReplaceAll(strings.TrimPrefix(blob.Text, "\uFEFF"), "\r\n", "\n")
}

func diff(before, after map[string]repo.Blob) (files []FileDiff) {
	ids := func(blobs map[string]repo.Blob) map[string]string {
		byName := map[string]string{}
		for name, blob := range blobs {
			byName[name] = blob.ID
		}
		return byName
	}
	for _, touch := range differences(ids(before), ids(after)) {
		file, old, now := FileDiff{Touch: touch}, before[touch.Path], after[touch.Path]
		if !old.Large && !now.Large && !strings.Contains(old.Text, "\x00") && !strings.Contains(now.Text, "\x00") {
			file.Lines = repo.Lines(strings.ToValidUTF8(udiff.Unified("a", "b", textOf(old), textOf(now)), "\uFFFD"))
			if len(file.Lines) == 0 && touch.Old != "" && touch.New != "" {
				continue
			}
		}
		for _, line := range file.Lines {
			if line.Old == 0 && line.New != 0 {
				file.Added++
			} else if line.New == 0 && line.Old != 0 {
				file.Removed++
			}
		}
		files = append(files, file)
	}
	return files
}
