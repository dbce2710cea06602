package openspec

import (
	"fmt"
	"os"

	"specdeck/core/fault"
)

const initialConfig = "schema: " + DefaultSchema + `

# What an agent should know before it writes a change: the stack, the conventions, the words you use.
# context: |
#   A Go service with a Postgres database.

# Your own rules for each kind of document.
# rules:
#   tasks:
#     - End each group of tasks with a test.
`

// Init starts a workspace in dir, and returns the files that it made. It overwrites nothing and can be repeated.
// A folder that points to a store is left as it is, since specs of its own would hide the store's.
func Init(dir string) (root Root, created []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Root{}, nil, fault.New(fault.Invalid, "cannot start a workspace in %s (%w); give a folder that you can write to", dir, cause(err))
	}
	created, err = within(Root{Path: dir}, (*workspace).initialise)
	if err != nil {
		return Root{}, created, fault.New(fault.Refused, "cannot start a workspace in %s: %w; move what is in the way, or check its permissions", dir, err)
	}
	root, err = Find(dir)
	return root, created, err
}

func (w *workspace) initialise() (created []string, err error) {
	if w.config().Store != "" && !exists(w.Path, specsDir, true) && !exists(w.Path, changesDir, true) {
		return nil, nil
	}
	for _, dir := range []string{specsDir, archiveDir} {
		if err := w.dir.MkdirAll(dir, 0o777); err != nil {
			return nil, fmt.Errorf("create %s: %w", dir, cause(err))
		}
	}
	wanted := [][2]string{}
	if w.lacks(configFile) && w.lacks(configFileShort) {
		wanted = append(wanted, [2]string{configFile, initialConfig})
	}
	for _, dir := range []string{specsDir, archiveDir} {
		// Git keeps no empty folder.
		if entries, err := w.readDir(dir); err == nil && len(entries) == 0 {
			wanted = append(wanted, [2]string{dir + "/.gitkeep", ""})
		}
	}
	for _, file := range wanted {
		if err := w.create(file[0], []byte(file[1])); err != nil {
			return created, err
		}
		created = append(created, file[0])
	}
	return created, nil
}

func (w *workspace) lacks(name string) bool {
	_, err := w.dir.Lstat(name)
	return absent(err)
}
