//go:build unix

package openspec

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"specdeck/core/fault"
)

func TestABadFileSpoilsOnlyItsOwnItem(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "secret.md")
	succeed(t, os.WriteFile(outside, []byte(specWith("A")), 0o644))
	for want, spoil := range map[string]func(name string) error{
		"not a regular file": func(name string) error { return syscall.Mkfifo(name, 0o644) },
		"escapes":            func(name string) error { return os.Symlink(outside, name) },
		"too large": func(name string) error {
			succeed(t, os.WriteFile(name, nil, 0o644))
			return os.Truncate(name, MaxFileSize+1)
		},
	} {
		root := newRoot(t, files{"specs/good/spec.md": specWith("A"), "specs/bad/": "", "changes/c/specs/good/": ""})
		for _, name := range []string{"specs/bad/spec.md", "changes/c/specs/good/spec.md", "changes/c/tasks.md"} {
			succeed(t, spoil(root.abs(name)))
		}
		_, err := root.ReadText(SpecPath("bad"))
		wantError(t, err, fault.Refused, want)
		for _, item := range must(root.ValidateAll(true))(t).Items {
			if item.Valid != (item.ID == "good") || !item.Valid && !strings.Contains(item.Issues[0].Message, want) {
				t.Errorf("%s: got %+v", want, item)
			}
		}
		wantError(t, root.archive("c", ArchiveOptions{}), fault.Refused, want, "tasks.md", "good/spec.md")
	}
}

func TestReadTextStaysInTheRoot(t *testing.T) {
	root := newRoot(t, files{"a.md": byteOrderMark + "text"})
	wantText(t, must(root.ReadText("openspec/a.md"))(t), "text")
	for _, name := range []string{"../" + filepath.Base(root.Path) + "/openspec/a.md", root.abs("a.md")} {
		_, err := root.ReadText(name)
		wantError(t, err, fault.Refused)
	}
	_, err := root.ReadText("openspec/b.md")
	wantError(t, err, fault.NotFound)
}
