package openspec

import (
	"iter"
	"os"
	"path/filepath"
	"strings"

	"specdeck/core/fault"
)

// ReadDocument is ReadText for a page, which must not pass off a secret or a program as a document.
func (r Root) ReadDocument(name string) (string, error) {
	if err := r.checkTarget(name); err != nil {
		return "", err
	}
	return r.ReadText(name)
}

// checkTarget lets a symlink lead out of openspec/ only to Markdown that is there already, and not hidden.
func (r Root) checkTarget(name string) error {
	top, err := filepath.EvalSymlinks(filepath.Join(r.Path, baseDir))
	for there := filepath.Join(r.Path, name); err == nil && there != r.Path; there = filepath.Dir(there) {
		target, unresolved := filepath.EvalSymlinks(there)
		if _, missing := os.Lstat(there); missing != nil {
			continue
		}
		inProject, _ := filepath.Rel(r.Path, target)
		isDocument := there == filepath.Join(r.Path, name) && IsMarkdown(target) && !hidden(filepath.ToSlash(inProject))
		if inside, _ := filepath.Rel(top, target); unresolved == nil && (filepath.IsLocal(inside) || isDocument) {
			return nil
		}
		return fault.New(fault.Refused, "%s is behind a symlink that leads to no document of the workspace", name)
	}
	return nil // reading it will say what is missing
}

// Documents yields the name and the text of each file that ReadDocument would give. For those that stay
// inside dir it spares the check of each one's path, which takes longer than reading it.
func (r Root) Documents(dir string, names []string) iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		folder, err := within(r, func(w *workspace) (*workspace, error) { return w.confinedTo(dir) })
		if err == nil {
			defer folder.close()
		}
		read := func(name string) (string, error) {
			if rest, inside := strings.CutPrefix(name, dir+"/"); inside && err == nil {
				if text, err := folder.readText(rest); err == nil {
					return text, nil
				}
			}
			return r.ReadDocument(name)
		}
		for _, name := range names {
			if text, err := read(name); err == nil && !yield(name, text) {
				return
			}
		}
	}
}

// confinedTo opens a folder for reading its files, unless a symlink takes it out of openspec/.
func (w *workspace) confinedTo(dir string) (*workspace, error) {
	top, err := w.dir.OpenRoot(baseDir + "/.")
	if err != nil {
		return nil, err
	}
	defer top.Close()
	folder, err := top.OpenRoot(strings.TrimPrefix(dir, baseDir+"/") + "/.")
	return &workspace{dir: folder}, err
}
