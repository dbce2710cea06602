package worktree

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"specdeck/core/repo"
)

// These are in bytes. People link what is too large to copy, such as a database.
const shortestSecret, longestLinkedSecret = 8, 1 << 20

// Linked has the path in a worktree of each text that lies behind a copied link, by its digest.
type Linked map[string]string

// BehindLinks reads what the copied links lead to now. Unlike a copy, that changes with the user's own files.
func (t Tree) BehindLinks() Linked {
	linked := Linked{}
	for name, digest := range t.Copied {
		if target, isLink := strings.CutPrefix(digest, linkMark); isLink && filepath.IsAbs(target) {
			linked.add(name, resolved(target))
		}
	}
	return linked
}

func (l Linked) add(link, target string) {
	room := mostCopied
	_ = filepath.WalkDir(target, func(file string, _ fs.DirEntry, _ error) error { // an agent cannot copy what cannot be read
		if room--; room < 0 {
			return fs.SkipAll
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= longestLinkedSecret {
			below, _ := filepath.Rel(target, file)
			if text, err := os.ReadFile(file); err == nil {
				l[digest(string(text))] = path.Join(link, filepath.ToSlash(below))
			}
		}
		return nil
	})
}

// FollowCommits notes the duplicates that its branch has got since its first worktree, whoever has committed them.
func (t *Tree) FollowCommits() (duplicates []string, err error) {
	if len(t.Copied) == 0 || t.Branch == "" {
		return nil, nil
	}
	fork, _ := t.Fork() // a landing says so if the base is gone
	changes, err := t.Checkout.Compare(repo.Snapshot(fork), t.Checkout.Committed())
	// A branch that the user had before may hold the template from which they made their file. A start that git has pruned excuses nothing.
	had, _ := t.Checkout.Compare(repo.Snapshot(fork), repo.Snapshot(cmp.Or(t.FirstStart, t.Start)))
	_, duplicates = t.follow(slices.DeleteFunc(changes, func(f repo.FileChange) bool { return slices.Contains(had, f) }), nil, false)
	return duplicates, err
}

// FollowCopies finds the files that have the text of one that was copied in, and so may hold secrets.
// One that has been moved is taken for such a file too. A duplicate may be meant, and is noted for the landing.
func (t *Tree) FollowCopies(changes []repo.FileChange, before Linked) (moved, duplicates []string) {
	return t.follow(changes, before, true)
}

func (t *Tree) follow(changes []repo.FileChange, before Linked, loose bool) (moved, duplicates []string) {
	if len(changes) == 0 { // which spares reading what lies behind the links
		return nil, nil
	}
	sources := map[string][]string{}
	for name, digest := range t.Copied {
		sources[digest] = append(sources[digest], name)
	}
	linked := t.BehindLinks()
	maps.Copy(linked, before)
	for _, f := range changes {
		if info, err := os.Lstat(filepath.Join(t.Checkout.Top(), f.Path)); err != nil || info.Size() < shortestSecret || t.Copied[f.Path] != "" {
			continue
		}
		switch digest := t.digestAt(f.Path); {
		case sources[digest] == nil && linked[digest] == "" || t.AsCopied[f.Path] == digest || t.Checkout.HasVersion(t.Checkout.Tip(t.Base), f.New):
		case loose && f.Old == "" && slices.ContainsFunc(sources[digest], func(name string) bool { return t.digestAt(name) != t.Copied[name] }):
			t.Copied[f.Path], moved = digest, append(moved, f.Path)
		default:
			source := linked[digest]
			if sources[digest] != nil {
				source = slices.Min(sources[digest])
			}
			t.Duplicates, t.AsCopied = withEntry(t.Duplicates, f.Path, source), withEntry(t.AsCopied, f.Path, digest)
			duplicates = append(duplicates, f.Path)
		}
	}
	return moved, duplicates
}

func withEntry(entries map[string]string, name, value string) map[string]string {
	if entries == nil {
		entries = map[string]string{}
	}
	entries[name] = value
	return entries
}

// IsDuplicate reports whether a file is one that FollowCopies noted, and is as it was then, or still has a line of its source.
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
	return len(original) == 0 || t.digestAt(name) == t.AsCopied[name]
}

func (t Tree) digestAt(name string) string {
	digest, _ := digestOf(filepath.Join(t.Checkout.Top(), name)) // a file that is gone has that of no text
	return digest
}
