package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// HasSubmodules reports whether the project declares any. It starts no git.
func (c Checkout) HasSubmodules() bool { return present(filepath.Join(c.Top(), ".gitmodules")) }

func present(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Submodules reports whether any is checked out here, and lists those with commits that no remote has.
func (c Checkout) Submodules() (some bool, unpushed []string, err error) {
	if present(filepath.Join(c.GitDir, "modules")) {
		var out string
		out, err = c.atTop().git(nil, "submodule", "foreach", "--quiet", "--recursive",
			`test -z "$(git rev-list --max-count=1 --all --not --remotes --tags)" || printf '%s\0' "$displaypath"`)
		some, unpushed = true, splitZero(out)
	}
	return some, unpushed, err
}

// FilledPlaceholders lists, from the top, the submodules that are not checked out and hold files even so. git sees none of those.
func (c Checkout) FilledPlaceholders() (filled []string, err error) {
	if !c.HasSubmodules() {
		return nil, nil
	}
	out, err := c.atTop().git(nil, "ls-tree", "-r", "-d", "-z", "HEAD")
	for _, entry := range splitZero(out) {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, gitlink) && !c.checkedOut(name) {
			if files, _ := os.ReadDir(filepath.Join(c.Top(), name)); len(files) > 0 {
				filled = append(filled, name)
			}
		}
	}
	return filled, err
}

func (c Checkout) checkedOut(submodule string) bool {
	return present(filepath.Join(c.Top(), submodule, ".git"))
}

// stagedSubmodules lists those that are checked out, and that the index has at another commit than HEAD, or no longer has.
func (c Checkout) stagedSubmodules() (moved, removed []string, err error) {
	if !present(filepath.Join(c.GitDir, "modules")) {
		return nil, nil, nil
	}
	out, err := c.atTop().git(nil, "diff-index", "--cached", "-z", "--ignore-submodules=none", "--diff-filter=MD", "HEAD")
	for pair := range slices.Chunk(splitZero(out), 2) {
		switch facts, name := pair[0], pair[1]; {
		case !strings.HasPrefix(facts, ":"+gitlink) || !c.checkedOut(name):
		case strings.HasSuffix(facts, "D"):
			removed = append(removed, name)
		default:
			moved = append(moved, name)
		}
	}
	return moved, removed, err
}

// followMerge gives the submodules what a merge has staged for them. git leaves them as they were, and the next commit would take that back.
func (c Checkout) followMerge() error {
	moved, removed, err := c.stagedSubmodules()
	if err != nil {
		return err
	}
	for _, name := range removed {
		folder := filepath.Join(c.Top(), name)
		if c.atTop().isFolder(name + "/.git") {
			return fmt.Errorf("the submodule %s has been removed, and its folder holds its repository: move %s out of the way", name, folder)
		}
		if err := os.RemoveAll(folder); err != nil {
			return fmt.Errorf("remove the submodule %s: %w", name, err)
		}
	}
	return c.updateSubmodules(moved)
}

func (c Checkout) updateSubmodules(names []string) error {
	if len(names) == 0 {
		return nil
	}
	if _, err := c.atTop().git([]string{literalPaths}, append([]string{"submodule", "--quiet", "update", "--checkout", "--recursive", "--"}, names...)...); err != nil {
		return fmt.Errorf("check out the commit that the submodule %s is to have, which must have been pushed: %w", strings.Join(names, ", "), err)
	}
	return nil
}
