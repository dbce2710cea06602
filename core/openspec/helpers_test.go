package openspec

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const casesDir = "../../testdata/cases"

var testDay = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)

// files maps slash paths to content. In a snapshot, a folder's path ends in a slash.
type files map[string]string

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func succeed(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// newRoot makes a workspace. The paths are relative to its openspec folder.
func newRoot(tb testing.TB, content files) Root {
	tb.Helper()
	dir := must(filepath.EvalSymlinks(tb.TempDir()))(tb)
	root := Root{Path: dir, Project: dir, Source: SourceNearest}
	succeed(tb, os.MkdirAll(root.abs(""), 0o755))
	root.write(tb, content)
	return root
}

func (r Root) abs(name string) string { return filepath.Join(r.Path, baseDir, name) }

func (r Root) write(tb testing.TB, content files) {
	tb.Helper()
	for name, text := range content {
		if strings.HasSuffix(name, "/") {
			succeed(tb, os.MkdirAll(r.abs(name), 0o755))
			continue
		}
		succeed(tb, os.MkdirAll(filepath.Dir(r.abs(name)), 0o755))
		succeed(tb, os.WriteFile(r.abs(name), []byte(text), 0o644))
	}
}

// snapshot reads all under a folder of openspec/.
func (r Root) snapshot(tb testing.TB, dir string) files {
	tb.Helper()
	found, fsys := files{}, os.DirFS(r.abs(dir))
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			found[name+"/"] = ""
		default:
			found[name] = string(must(fs.ReadFile(fsys, name))(tb))
		}
		return err
	})
	if !absent(err) {
		succeed(tb, err)
	}
	return found
}

func copyCase(tb testing.TB, name string) Root {
	tb.Helper()
	return newRoot(tb, Root{Path: filepath.Join(casesDir, name)}.snapshot(tb, ""))
}

func caseNames(tb testing.TB) []string {
	tb.Helper()
	var names []string
	for _, entry := range must(os.ReadDir(casesDir))(tb) {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// wantSame fails on every key whose value differs, or that only one side has.
func wantSame[M ~map[string]string](tb testing.TB, got, want M) {
	tb.Helper()
	keys := maps.Clone(want)
	maps.Copy(keys, got)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		g, inGot := got[key]
		w, inWant := want[key]
		if g != w || inGot != inWant {
			tb.Errorf("%s:\n got %q (present: %t)\nwant %q (present: %t)", key, g, inGot, w, inWant)
		}
	}
}

// digest gives the levels and paths of issues in a form that is easy to compare.
func digest(issues Issues) string {
	var parts []string
	for _, issue := range issues {
		parts = append(parts, string(issue.Level[0])+" "+issue.Path)
	}
	slices.Sort(parts)
	return strings.Join(parts, ", ")
}

func (r Root) archive(name string, o ArchiveOptions) error {
	plan, err := r.PlanArchive(name, o)
	if err != nil {
		return err
	}
	return r.Archive(plan)
}
