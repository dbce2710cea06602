package openspec

import (
	"fmt"

	"specdeck/core/disk"
)

// Swap replaces the text of a file that still holds was, as disk.Swap does, and lets no other specdeck write meanwhile.
func (r Root) Swap(name, was, text string, before func() error) error {
	return r.locked(func(w *workspace) error {
		if disk.ReadOnly(w.dir.Stat(name)) {
			return fmt.Errorf("%s is read-only", name)
		}
		read := func() (string, error) { return w.readText(name) }
		return disk.Swap(read, was, before, func() error { return w.replace(name, text) })
	})
}
