package openspec

import (
	"fmt"
	"path"
	"strings"

	"specdeck/core/disk"
	"specdeck/core/fault"
)

// Edit replaces a file's text with what change makes of it. A file that is not there starts out empty.
// change sees and writes bare line feeds; the file keeps its own line ends and byte order mark.
func (r Root) Edit(name string, change func(text string) (string, error)) error {
	return r.locked(func(w *workspace) error {
		content, err := w.readExact(name)
		if err != nil && !absent(err) {
			return fmt.Errorf("edit %s: %w", name, err)
		}
		if isUTF16(content) {
			return fault.New(fault.Refused, "%s is saved as UTF-16; save it as UTF-8 and try again", name)
		}
		edited, err := change(WithLF(strings.TrimPrefix(content, byteOrderMark)))
		if err != nil {
			return err
		}
		return w.replace(name, withEndsOf(content, edited))
	})
}

// CloseTask ticks t, and writes a note of one line below its words, and above any list under it.
func (r Root) CloseTask(t Task, note string) error {
	return r.Edit(t.File, func(text string) (string, error) {
		lines := strings.Split(text, "\n")
		box, found := findTask(lines, t)
		if !found {
			return "", taskMoved(t)
		}
		line, last := lines[t.Line-1], t.Line-1
		lines[last] = box.marked(line, true)
		body := splitAtLF(t.Body)
		commented := body.commented()
		for i, l := range body {
			if !l.fenced && !commented[i] && isListItem(l.text) {
				break
			} else if !blank(l.text) {
				last = min(t.Line-1+l.number, len(lines)-1)
			}
		}
		margin := line[:len(line)-len(trimLeft(line))]
		marker, _, _ := strings.Cut(trimLeft(line), "[")
		lines[last] += "\n" + margin + strings.Repeat(" ", max(len(marker), 2)) + note
		return strings.Join(lines, "\n"), nil
	})
}

// SpecFiles lists every file under openspec/specs, but for hidden ones.
func (r Root) SpecFiles() ([]string, error) {
	return within(r, func(w *workspace) (names []string, _ error) {
		for _, name := range w.specTree().files {
			if !hidden(name) {
				names = append(names, name)
			}
		}
		return names, nil
	})
}

// Unfile moves a folder of the archive back among the active changes. It touches no spec.
func (r Root) Unfile(filed Archived) error {
	return r.locked(func(w *workspace) error {
		if err := disk.Rename(w.dir, filed.Dir(), path.Join(changesDir, filed.Name)); err != nil {
			return fmt.Errorf("move %s out of the archive: %w", filed.Folder, err)
		}
		return nil
	})
}
