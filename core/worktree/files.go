package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"specdeck/core/openspec"
)

// digests has a digest for each file below a folder, by its slash path from there.
type digests map[string]string

// digestsOf takes no notice of line ends, which git may convert on the way.
func digestsOf(dir string) (digests, error) {
	all := digests{}
	err := filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, _ := filepath.Rel(dir, file)
		all[filepath.ToSlash(name)], err = digestOf(file)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	}
	return all, err
}

// linkMark and its target are the digest of a link.
const linkMark = "link "

func digestOf(file string) (string, error) {
	if target, err := os.Readlink(file); err == nil {
		return linkMark + target, nil
	}
	if info, err := os.Lstat(file); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeDevice) != 0 {
		return info.Mode().Type().String(), nil // reading it may never end
	}
	data, err := os.ReadFile(file)
	return digest(string(data)), err
}

// openDigestOf is the digest that a file had before any task in it was closed.
func openDigestOf(file string) string {
	data, _ := os.ReadFile(file) // digestOf reports that
	return digest(openspec.Reopened(string(data)))
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
}

// copyFile keeps a link a link, and writes nowhere outside to.
func copyFile(from, to, name, newName string) error {
	source := filepath.Join(from, name)
	info, err := os.Lstat(source)
	if err != nil {
		return err
	}
	if target, err := os.Readlink(source); err == nil {
		return makeLink(to, newName, target)
	}
	data, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return create(to, newName, func(root *os.Root) error { return root.WriteFile(newName, data, info.Mode().Perm()) })
}

func makeLink(dir, name, target string) error {
	return create(dir, name, func(root *os.Root) error { return root.Symlink(target, name) })
}

func create(dir, name string, write func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return write(root)
}

// leadsOut gives the full target of a link that leaves dir by a relative path, which a copy elsewhere could not follow.
func leadsOut(dir, name string) (full string, does bool) {
	target, err := os.Readlink(filepath.Join(dir, name))
	fromDir := filepath.Join(filepath.Dir(name), target)
	return filepath.Join(dir, fromDir), err == nil && !filepath.IsAbs(target) && !filepath.IsLocal(fromDir)
}

// removeEmpty removes the folders below and at dir that hold no file.
func removeEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeEmpty(filepath.Join(dir, entry.Name())))
		}
	}
	_ = os.Remove(dir) // it fails, as it should, on one that holds a file
	return err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
