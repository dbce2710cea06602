package live

import (
	"errors"
	"hash/maphash"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"specdeck/core/openspec"
	"specdeck/core/plan"
)

// Change is a parsed change, and what archiving it would come to as far as the files alone tell.
type Change struct {
	*openspec.Change
	Preview func() openspec.Preview
	Touches func() []plan.Touch
	Issues  func() openspec.Issues
}

// Of reads what else there is to know about a change only when it is asked for, and then once.
func Of(root openspec.Root, change *openspec.Change) *Change {
	return of(func() openspec.Root { return root }, change)
}

func of(root func() openspec.Root, change *openspec.Change) *Change {
	return &Change{
		Change: change,
		Preview: sync.OnceValue(func() openspec.Preview {
			preview := root().Preview(change, nil)
			preview.Specs = nil // whole specs, twice over, for every change
			return preview
		}),
		Touches: sync.OnceValue(func() []plan.Touch {
			deltas, _ := root().Deltas(change) // the preview names one that cannot be read
			return plan.TouchesOf(deltas)
		}),
		Issues: sync.OnceValue(func() openspec.Issues { return root().ValidateChange(change) }),
	}
}

// Indexed returns the root with the workspace's present indexes, so that judging a change lists neither the specs nor
// the archive again. Use it at once, and only to read.
func Indexed(w *Workspace, root openspec.Root) openspec.Root {
	specs, _ := Keep(w, Specs, "index", func() (*openspec.SpecIndex, error) { return &openspec.SpecIndex{}, nil })
	archive, _ := Keep(w, Archive, "index", func() (*openspec.ArchiveIndex, error) { return &openspec.ArchiveIndex{}, nil })
	return root.Sharing(specs, archive)
}

// grounds is all that a change is judged by.
type grounds struct {
	change   *openspec.Change
	specList uint64 // which specs there are
	edition  uint64 // of the archive, and of the specs that it has deltas for
}

func specList(w *Workspace, root openspec.Root) (sum uint64, _ error) {
	files, _ := Indexed(w, root).SpecFiles() // the Specs page says why they cannot be listed
	for _, file := range files {
		if strings.EqualFold(path.Base(file), "spec.md") {
			sum += maphash.String(w.seed, file)
		}
	}
	return sum, nil
}

func judgedBy(change *openspec.Change) []Scope {
	scopes := []Scope{Archive}
	for _, file := range change.Files {
		if id, isDelta := strings.CutPrefix(file, change.Dir+"/specs/"); isDelta {
			scopes = append(scopes, OfSpec(id))
		}
	}
	return scopes
}

// Changes returns the active changes. Callers must not modify the list.
func Changes(w *Workspace, root openspec.Root) ([]*Change, error) {
	if err := root.Present(); err != nil {
		return nil, err
	}
	type version struct {
		edition uint64
		listed  int64 // so that a new change shows at once where no file event comes
	}
	now := version{edition: w.Edition(Specs, Archive)}
	if folder, err := os.Stat(filepath.Join(root.Path, openspec.ChangesDir)); err == nil {
		now.listed = folder.ModTime().UnixNano()
	}
	return KeepAt(w, Active, "changes", now, func() ([]*Change, error) { return readChanges(w, root) })
}

// readChanges reads only those that have changed, and judges only those whose grounds have.
func readChanges(w *Workspace, root openspec.Root) ([]*Change, error) {
	names, err := root.ChangeNames()
	if err != nil {
		return nil, err
	}
	indexed := func() openspec.Root { return Indexed(w, root) }
	var specs uint64
	if w == nil {
		indexed = sync.OnceValue(indexed)
	} else {
		specs, _ = Keep(w, Specs, "list", func() (uint64, error) { return specList(w, root) })
	}
	changes := make([]*Change, 0, len(names))
	for _, name := range names {
		parsed, err := Keep(w, OfChange(name), "parsed", func() (*openspec.Change, error) { return root.Change(name) })
		if errors.Is(err, openspec.ErrNoChange) {
			continue // it was archived since it was listed
		} else if err != nil {
			return nil, err
		}
		change, _ := KeepAt(w, OfChange(name), "judged", grounds{parsed, specs, w.Edition(judgedBy(parsed)...)}, func() (*Change, error) { return of(indexed, parsed), nil })
		changes = append(changes, change)
	}
	return changes, nil
}
