package run

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"specdeck/core/phrase"
	"specdeck/core/repo"
)

// mostWatched bounds the entries of one ignored folder, which may be node_modules.
const mostWatched = 2000

// watchIgnored is called before a stage. The function that it returns warns of what git ignored, and has been moved into its sight:
// that looks new, so a rollback would delete the only copy.
func (a *attempt) watchIgnored() func(changed []repo.FileChange) {
	top := a.site.Checkout.Top()
	names, _ := a.site.Checkout.IgnoredHere() // the guard reports a git that fails
	ignored := ignoredFiles{top: top, byTime: map[int64][]knownFile{}}
	for _, name := range names {
		ignored.note(path.Clean(name))
	}
	return func(changed []repo.FileChange) {
		if from, to := ignored.movedTo(changed); len(from) > 0 {
			a.warn(a.turn.stage, fmt.Sprintf("%s moved your %s, which git ignores, to %s. Move that back before a rollback or an undo, which would delete it",
				a.turn.stage, phrase.List(phrase.Few(from, 5), "and"), phrase.List(phrase.Few(to, 5), "and")))
		}
	}
}

// ignoredFiles knows files by their time as well as their identity, as a new file may be given an old one's inode.
type ignoredFiles struct {
	top    string
	byTime map[int64][]knownFile
}

type knownFile struct {
	name string
	info fs.FileInfo
}

func (f ignoredFiles) look(name string) fs.FileInfo {
	info, _ := os.Lstat(filepath.Join(f.top, name))
	return info
}

// note takes in a file, or a folder and its nearest entries, so that one deep subfolder does not crowd out its neighbours.
func (f ignoredFiles) note(name string) {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		info := f.look(names[i])
		if !os.SameFile(info, info) { // Windows reads the identity only now, from the path
			continue
		}
		at := info.ModTime().UnixNano()
		f.byTime[at] = append(f.byTime[at], knownFile{names[i], info})
		if info.IsDir() && len(names) < mostWatched {
			entries, _ := os.ReadDir(filepath.Join(f.top, names[i])) // an agent cannot move what cannot be listed
			for _, entry := range entries[:min(len(entries), mostWatched-len(names))] {
				names = append(names, path.Join(names[i], entry.Name()))
			}
		}
	}
}

// origin is where a file was, if it has left there.
func (f ignoredFiles) origin(name string) string {
	if now := f.look(name); now != nil {
		for _, was := range f.byTime[now.ModTime().UnixNano()] {
			if os.SameFile(was.info, now) && !os.SameFile(now, f.look(was.name)) {
				return was.name
			}
		}
	}
	return ""
}

// movedTo names a moved folder, and not its files.
func (f ignoredFiles) movedTo(changed []repo.FileChange) (from, to []string) {
	origins := map[string]string{}
	for _, file := range changed {
		for name := file.Path; name != "."; name = path.Dir(name) {
			if _, seen := origins[name]; !seen {
				origins[name] = f.origin(name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(origins)) {
		if origin := origins[name]; origin != "" && origins[path.Dir(name)] != path.Dir(origin) {
			from, to = append(from, origin), append(to, name)
		}
	}
	return from, to
}
