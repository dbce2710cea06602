//go:build unix

package proc

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"
)

// ownerVariable marks kept processes, so that they can be found if their keeper is killed too.
const ownerVariable = "SPECDECK_KEPT_FOR"

// process is one entry of the system's process table. Its start time tells it from a later one with the same pid.
type process struct {
	pid, parent int
	started     uint64
	program     string
}

// family remembers the descendants of one process, also after their parents have gone.
type family struct {
	mu      sync.Mutex
	root    int
	started map[int]uint64
}

func newFamily(root int) *family {
	return &family{root: root, started: map[int]uint64{}}
}

// living returns the descendants that are alive now.
func (f *family) living() ([]process, error) {
	table, err := processes()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()

	var members []process
	children := map[int][]process{}
	for _, p := range table {
		if started, known := f.started[p.pid]; p.parent == f.root || known && started == p.started {
			members = append(members, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	clear(f.started)
	for i := 0; i < len(members); i++ {
		f.started[members[i].pid] = members[i].started
		members = append(members, children[members[i].pid]...)
	}
	return members, nil
}

// programs names those of the living, each once.
func (f *family) programs() (names []string) {
	members, _ := f.living() // the sweep meets any error again
	for _, p := range members {
		names = append(names, p.program)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// endAll sends SIGTERM, then SIGKILL, until find returns nothing twice running.
// One empty answer is not enough: a process can fork and exit while the table is being read.
func endAll(find func() ([]process, error)) error {
	begun := time.Now()
	warned := map[int]uint64{}
	for empty := 0; ; time.Sleep(sweepInterval) {
		left, err := find()
		if err != nil {
			return err
		}
		if len(left) == 0 {
			if empty++; empty == 2 {
				return nil
			}
			continue
		}
		empty = 0
		if time.Since(begun) > sweepLimit {
			return fmt.Errorf("process %d could not be ended, perhaps because it runs as another user: end it yourself", left[0].pid)
		}
		for _, p := range left {
			if time.Since(begun) > termGrace {
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
			} else if started, ok := warned[p.pid]; !ok || started != p.started {
				warned[p.pid] = p.started
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
			}
		}
	}
}

// EndLeftovers ends the processes that were kept for owner. It spares a keeper that still lives, which knows more of them.
func EndLeftovers(owner string) error {
	return endAll(func() ([]process, error) { return marked(ownerVariable + "=" + owner) })
}

// marked returns the other processes whose environment holds entry.
func marked(entry string) ([]process, error) {
	table, err := processes()
	if err != nil {
		return nil, fmt.Errorf("list processes: %w", err)
	}
	var found []process
	for _, p := range table {
		if p.pid != syscall.Getpid() && hasEntry(environment(p.pid), entry) {
			found = append(found, p)
		}
	}
	return found, nil
}

func hasEntry(environ []byte, entry string) bool {
	for held := range bytes.SplitSeq(environ, []byte{0}) {
		if string(held) == entry {
			return true
		}
	}
	return false
}
