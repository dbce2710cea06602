package openspec

import (
	"crypto/sha256"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"specdeck/core/disk"
	"specdeck/core/fault"
)

// MaxEditSize is the size in bytes past which a document is not edited as a whole.
const MaxEditSize = 1 << 20

// draft is an unsaved text, which stands in for one file.
type draft struct{ name, text string }

// WithDraft returns the workspace as it would read if a file had this text. It is not to be written to.
func (r Root) WithDraft(name, text string) Root {
	r.draft = &draft{name, text}
	return r
}

// Editable is a document as an editor shows it.
type Editable struct {
	Text    string // with LF for every line end
	Version string // empty where there is no such file yet
}

// OpenToEdit reads a document. It refuses one that an editor could not give back byte for byte.
func (r Root) OpenToEdit(name string) (Editable, error) {
	if err := r.checkTarget(name); err != nil {
		return Editable{}, fmt.Errorf("%w: put the file itself in the link's place", err)
	}
	return within(r, func(w *workspace) (Editable, error) {
		_, editable, err := w.openToEdit(name)
		return editable, err
	})
}

func (w *workspace) openToEdit(name string) (content string, _ Editable, err error) {
	const elsewhere = "edit it in a text editor"
	switch content, err = w.readExact(name); {
	case absent(err):
		return "", Editable{}, nil
	case err != nil:
		return "", Editable{}, fault.New(fault.Refused, "%s cannot be read: %w", name, cause(err))
	case len(content) > MaxEditSize:
		return "", Editable{}, fault.New(fault.Refused, "%s is larger than %d MiB: %s", name, MaxEditSize>>20, elsewhere)
	case !isText(content):
		return "", Editable{}, fault.New(fault.Refused, "%s has a NUL or is not UTF-8 text, and a browser would garble it: %s, or save it as plain UTF-8", name, elsewhere)
	}
	return content, Editable{WithLF(strings.TrimPrefix(content, byteOrderMark)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}, nil
}

func isText(content string) bool {
	return utf8.ValidString(content) && !strings.Contains(content, "\x00")
}

// WithLF gives every line the same end.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// SaveEdit replaces a document that is still at this version, or fails with disk.ErrChanged. The file keeps its byte
// order mark and its line ends. announce is given the text that is replaced, before the write.
func (r Root) SaveEdit(name, version, text string, announce func(was string) error) error {
	if text = WithLF(text); len(text) > MaxEditSize {
		return fault.New(fault.Invalid, "the text is longer than %d MiB: split it, or use a text editor", MaxEditSize>>20)
	}
	if !isText(text) {
		return fault.New(fault.Invalid, "the text holds a NUL or bytes that are not UTF-8: take them out")
	}
	if err := r.checkTarget(name); err != nil {
		return err
	}
	return r.locked(func(w *workspace) error {
		content, was, err := w.openToEdit(name)
		switch {
		case err != nil || was.Version != "" && was.Text == text:
			return err
		case was.Version != version:
			return disk.ErrChanged
		}
		if disk.ReadOnly(w.dir.Stat(name)) {
			return fault.New(fault.Refused, "%s is read-only: make it writable, and save again", name)
		}
		read := func() (string, error) { return w.readExact(name) }
		return disk.Swap(read, content, func() error { return announce(was.Text) }, func() error {
			if err := w.dir.MkdirAll(path.Dir(name), 0o777); err != nil {
				return fmt.Errorf("save %s: %w", name, err)
			}
			return w.replace(name, withEndsOf(content, text))
		})
	})
}

// withEndsOf gives each line the end that it had, and a new line the end of the line before it.
func withEndsOf(content, text string) string {
	var out strings.Builder
	content, marked := strings.CutPrefix(content, byteOrderMark)
	if marked {
		out.WriteString(byteOrderMark)
	}
	ends, last := map[string][]string{}, "\n"
	for at := strings.IndexAny(content, "\r\n"); at >= 0; at = strings.IndexAny(content, "\r\n") {
		end := content[at : at+1]
		if strings.HasPrefix(content[at:], "\r\n") {
			end = "\r\n"
		}
		if len(ends) == 0 {
			last = end
		}
		ends[content[:at]], content = append(ends[content[:at]], end), content[at+len(end):]
	}
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		// After a bare CR an empty line takes no bare LF, or the two ends would read as one CRLF.
		if len(ends[line]) > 0 && last+line+ends[line][0] != "\r\n" {
			last, ends[line] = ends[line][0], ends[line][1:]
		}
		if out.WriteString(line); ended {
			out.WriteString(last)
		}
	}
	return out.String()
}
