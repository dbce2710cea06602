package live

import (
	"context"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// rescanInterval is how soon a page shows what no file event announces, such as a commit, or a save whose event was lost.
	rescanInterval = 10 * time.Second
	// entriesPerInterval spaces out the rescans of a large workspace, so that they take the same share of a core at any size.
	entriesPerInterval = 1000
)

// keepRescanning has a goroutine of its own, as file events must not wait for it.
func (w *Workspace) keepRescanning(ctx context.Context, entries int) {
	for tick := time.Tick(rescanInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-w.lost:
			entries = 0
		case <-tick:
			entries -= entriesPerInterval
		}
		if entries <= 0 {
			entries = w.rescan()
		} else {
			w.forget(Files)
		}
	}
}

// rescan drops whatever has files of other names, sizes or times than at the last one. It returns how many it looked at.
func (w *Workspace) rescan() (entries int) {
	// A folder that cannot be watched is still looked at by every rescan.
	_ = w.watcher.Add(filepath.Dir(w.marker))
	_ = w.watcher.Add(w.root.Path)
	covered := w.watcher.coverTree(w.top)
	w.renewNoticed()
	stamps := map[Scope]uint64{}
	_ = fs.WalkDir(os.DirFS(w.top), ".", func(name string, entry fs.DirEntry, _ error) error {
		stamp := struct {
			name       string
			size, time int64
		}{name: name}
		switch {
		case entry == nil:
		case entry.IsDir():
			if !covered && !strings.HasPrefix(name, "changes/archive/") { // as watchTree would, without a second walk
				_ = w.watcher.Add(filepath.Join(w.top, name))
			}
		default:
			if info, err := os.Stat(filepath.Join(w.top, name)); err == nil {
				stamp.size, stamp.time = info.Size(), info.ModTime().UnixNano()
			}
		}
		stamps[scopeOf(name)] += maphash.Comparable(w.seed, stamp)
		entries++
		return nil
	})
	changed := []Scope{Files}
	for _, pair := range [][2]map[Scope]uint64{{stamps, w.stamps}, {w.stamps, stamps}} {
		for scope, stamp := range pair[0] {
			if pair[1][scope] != stamp {
				changed = append(changed, scope)
			}
		}
	}
	w.stamps = stamps
	w.forget(changed...)
	return entries
}

// renewNoticed watches again any folder that has been replaced, and lets go of those that are gone.
func (w *Workspace) renewNoticed() {
	for dir := range w.noticed.Range {
		if _, err := os.Stat(dir.(string)); err != nil {
			w.noticed.Delete(dir)
		} else {
			w.watchTree(dir.(string), "")
		}
	}
}
