package openspec

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"specdeck/core/disk"
	"specdeck/core/fault"
)

// stagingDir is where a new folder is put together. It is used under the lock, so one name will do,
// and the next use clears what a killed process left.
const stagingDir = baseDir + "/.specdeck-new"

// ErrFolderExists marks a new folder whose name is taken.
var ErrFolderExists = errors.New("it already exists")

// Folders lists the folders in dir, and the symlinks, but for hidden ones. A dir that is not there is empty.
func (r Root) Folders(dir string) ([]string, error) {
	return within(r, func(w *workspace) (names []string, _ error) {
		entries, err := w.readDir(dir)
		for _, entry := range entries {
			if (entry.IsDir() || entry.Type()&fs.ModeSymlink != 0) && !hidden(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		return names, err
	})
}

// LinkedFolders lists the symlinks in dir that may lead to a folder, but for hidden ones.
func (r Root) LinkedFolders(dir string) ([]string, error) {
	return within(r, func(w *workspace) (names []string, _ error) {
		entries, err := w.readDir(dir)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink == 0 || hidden(entry.Name()) {
				continue
			}
			if target, err := os.Stat(filepath.Join(r.Path, dir, entry.Name())); err != nil || target.IsDir() {
				names = append(names, entry.Name())
			}
		}
		return names, err
	})
}

// FileSizes gives the size of all but folders and hidden entries under dir, by slash path from dir.
// It refuses as soon as it has met more than most entries.
func (r Root) FileSizes(dir string, most int) (map[string]int64, error) {
	return within(r, func(w *workspace) (map[string]int64, error) {
		sizes, met := map[string]int64{}, 0
		for pending := []string{""}; len(pending) > 0; pending = pending[1:] {
			entries, err := w.readDir(path.Join(dir, pending[0]))
			if err != nil {
				return nil, err
			}
			if met += len(entries); met > most {
				return nil, fault.New(fault.Refused, "%s holds more than %d files and folders; move out what does not belong there", dir, most)
			}
			for _, entry := range entries {
				switch name := path.Join(pending[0], entry.Name()); {
				case hidden(name):
				case entry.IsDir():
					pending = append(pending, name)
				default:
					sizes[name] = 0 // reading a broken link names the cause
					if info, err := w.dir.Stat(dir + "/" + name); err == nil {
						sizes[name] = info.Size()
					}
				}
			}
		}
		return sizes, nil
	})
}

// CreateFolder makes dir with these texts, by slash path from dir, or does nothing. If dir is there, the
// error wraps ErrFolderExists. announce, if not nil, is called before the first write, and its error stops it.
func (r Root) CreateFolder(dir string, texts map[string]string, announce func() error) error {
	return r.locked(func(w *workspace) error {
		return w.createFolder(dir, announce, func() error { return w.stageTexts(texts) })
	})
}

// Contents is what a change starts out with.
type Contents struct {
	Texts     map[string]string // by slash path inside the change
	Schema    string            // "" for the one that new changes get
	SkipSpecs bool
}

// NewChangeWith is NewChange for a change with documents, which it writes as CreateFolder does.
func (r Root) NewChangeWith(name string, contents Contents, now time.Time, announce func() error) (*Change, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	err := r.locked(func(w *workspace) error {
		schema, err := w.schema(contents.Schema)
		if err != nil && contents.Schema == "" {
			return fault.New(fault.Invalid, "%s: %w", configFile, err)
		} else if err != nil {
			return fault.New(fault.Invalid, "create the change %q: %w", name, err)
		}
		return w.createFolder(ChangeDir(name), announce, func() error {
			if err := errors.Join(w.stageTexts(contents.Texts), w.writeMetadata(stagingDir, schema.Name, "", now)); err != nil || !contents.SkipSpecs {
				return err
			}
			metadata, err := w.readExact(stagingDir + "/" + MetadataFile)
			if err != nil {
				return err
			}
			return w.replace(stagingDir+"/"+MetadataFile, metadata+"skip_specs: true\n")
		})
	})
	if errors.Is(err, ErrFolderExists) {
		return nil, fault.New(fault.Refused, "the change %q already exists, in %s; carry on with it, or pick another name", name, ChangeDir(name))
	}
	if err != nil {
		return nil, err
	}
	return r.Change(name)
}

func (w *workspace) createFolder(dir string, announce, stage func() error) error {
	if _, err := w.dir.Lstat(dir); err == nil {
		return fault.New(fault.Refused, "create %s: %w", dir, ErrFolderExists)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.Refused, "cannot create %s (%w); make %s a folder inside the workspace", dir, cause(err), path.Dir(dir))
	}
	if announce != nil {
		if err := announce(); err != nil {
			return err
		}
	}
	for _, step := range []func() error{
		func() error { return w.dir.RemoveAll(stagingDir) },
		func() error { return w.dir.Mkdir(stagingDir, 0o777) },
		stage,
		func() error { return w.dir.MkdirAll(path.Dir(dir), 0o777) },
		func() error { return disk.Rename(w.dir, stagingDir, dir) },
	} {
		if err := step(); err != nil {
			return errors.Join(fmt.Errorf("create %s: %w", dir, err), w.dir.RemoveAll(stagingDir))
		}
	}
	return nil
}

func (w *workspace) stageTexts(texts map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !fs.ValidPath(name) {
			return fault.New(fault.Invalid, "%q is not a path inside the folder", name)
		}
		if err := w.dir.MkdirAll(path.Join(stagingDir, path.Dir(name)), 0o777); err != nil {
			return err
		}
		if err := w.replace(stagingDir+"/"+name, texts[name]); err != nil {
			return err
		}
	}
	return nil
}
