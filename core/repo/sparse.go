package repo

import (
	"path"
	"path/filepath"
	"strings"
)

// sparse reports whether the checkout may leave tracked files out. Its patterns stay when that is turned off.
func (c Checkout) sparse() bool { return present(filepath.Join(c.GitDir, "info", "sparse-checkout")) }

// beyondCone puts the flag into a git command without which that passes over files outside a sparse checkout's patterns.
func (c Checkout) beyondCone(command string, args ...string) []string {
	if c.sparse() {
		return append([]string{command, "--sparse"}, args...)
	}
	return append([]string{command}, args...)
}

// CoverWorkspace has a sparse checkout hold all of openspec/.
func (c Checkout) CoverWorkspace() error {
	if !c.sparse() || !c.turnedOn("core.sparseCheckout") {
		return nil
	}
	_, err := c.atTop().git(nil, "sparse-checkout", "add", path.Join(c.Prefix, workspaceDir))
	return err
}

// LeftOut returns those of these tracked files that a sparse checkout keeps off the disk.
func (c Checkout) LeftOut(names ...string) (hidden []string, err error) {
	if !c.InGit() || !c.sparse() || len(names) == 0 {
		return nil, nil
	}
	c.options = withoutHooks()
	out, err := c.git([]string{literalPaths}, append([]string{"ls-files", "-t", "-z", "--"}, names...)...)
	for _, entry := range splitZero(out) {
		if name, skipped := strings.CutPrefix(entry, "S "); skipped && !present(filepath.Join(c.Dir, name)) {
			hidden = append(hidden, name)
		}
	}
	return hidden, err
}

func (c Checkout) turnedOn(key string) bool {
	value, _ := c.git(nil, "config", "--type=bool", key) // git fails where it is not set
	return value == "true"
}
