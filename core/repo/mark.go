package repo

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"specdeck/core/disk"
)

// markFile is in a linked worktree's own git folder, which outlasts a move. Its Name would not do: git gives that to the next one.
const markFile = "specdeck-mark"

// Mark tells this checkout from every other that the repository has had. It is empty for the main one, and for one that was never given any.
func (c Checkout) Mark() string {
	if c.Name() == "" {
		return ""
	}
	mark, _ := os.ReadFile(filepath.Join(c.GitDir, markFile))
	return string(mark)
}

// GiveMark returns its Mark, and first makes one if that is due.
func (c Checkout) GiveMark() (string, error) {
	if c.Name() != "" && c.Mark() == "" {
		if err := disk.Replace(filepath.Join(c.GitDir, markFile), []byte(rand.Text()), 0o644); err != nil {
			return "", fmt.Errorf("mark the worktree: %w", err)
		}
	}
	return c.Mark(), nil
}

// Folders gives the project's folder in this checkout and in each linked one that is there, by their Mark. It starts no git.
func (c Checkout) Folders() map[string]string {
	folders := map[string]string{}
	var entries []os.DirEntry
	if c.InGit() {
		entries, _ = os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	}
	for _, e := range entries {
		dir := filepath.Join(c.CommonDir, "worktrees", e.Name())
		pointer, err := os.ReadFile(filepath.Join(dir, "gitdir"))
		top := filepath.Dir(filepath.FromSlash(strings.TrimSpace(string(pointer))))
		if !filepath.IsAbs(top) {
			top = filepath.Join(dir, top)
		}
		if other, there := c.In(top); err == nil && there && other.Mark() != "" {
			folders[other.Mark()] = other.Dir
		}
	}
	if c.Name() == "" || c.Mark() != "" {
		folders[c.Mark()] = c.Dir
	}
	return folders
}
