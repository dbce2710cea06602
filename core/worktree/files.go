package worktree

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/openspec"
	"specdeck/core/repo"
)

// shortestSecret is in bytes.
const shortestSecret = 8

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

// FollowCopies finds the files that have the text of one that was copied in, and so may hold secrets.
// One that has been moved is taken for such a file too. A duplicate may be meant, and is noted for the landing.
func (t *Tree) FollowCopies(changes []repo.FileChange) (moved, duplicates []string) {
	sources := map[string][]string{}
	for name, digest := range t.Copied {
		sources[digest] = append(sources[digest], name)
		if target, isLink := strings.CutPrefix(digest, linkMark); isLink && filepath.IsAbs(target) {
			if behind, err := digestOf(resolved(target)); err == nil {
				sources[behind] = append(sources[behind], name)
			}
		}
	}
	for _, f := range changes {
		if info, err := os.Lstat(filepath.Join(t.Checkout.Top(), f.Path)); err != nil || info.Size() < shortestSecret || t.Copied[f.Path] != "" {
			continue
		}
		switch digest := t.digestAt(f.Path); {
		case sources[digest] == nil || t.Checkout.HasVersion(t.Checkout.Tip(t.Base), f.New):
		case f.Old == "" && slices.ContainsFunc(sources[digest], func(name string) bool { return t.digestAt(name) != t.Copied[name] }):
			t.Copied[f.Path], moved = digest, append(moved, f.Path)
		default:
			if t.Duplicates == nil {
				t.Duplicates = map[string]string{}
			}
			t.Duplicates[f.Path], duplicates = slices.Min(sources[digest]), append(duplicates, f.Path)
		}
	}
	return moved, duplicates
}

// IsDuplicate reports whether a file is one that FollowCopies noted, and still has the text or a line of its source.
func (t Tree) IsDuplicate(name string) bool {
	source, noted := t.Duplicates[name]
	if !noted {
		return false
	}
	text, _ := os.ReadFile(filepath.Join(t.Checkout.Top(), name)) // a file that is gone has no line
	original, _ := os.ReadFile(filepath.Join(t.Checkout.Top(), source))
	for line := range bytes.Lines(original) {
		if line = bytes.TrimSpace(line); len(line) >= shortestSecret && bytes.Contains(text, line) {
			return true
		}
	}
	return len(original) == 0 || t.digestAt(name) == t.Copied[source]
}

func (t Tree) digestAt(name string) string {
	digest, _ := digestOf(filepath.Join(t.Checkout.Top(), name)) // a file that is gone has that of no text
	return digest
}
